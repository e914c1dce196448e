"""Read rubric.yaml, and apply the rules that span more than one key."""

import contextlib
import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import yaml

from grader.errors import UsageError
from grader.model.build import BuildOptions
from grader.model.limits import Limits
from grader.model.notebook import Seed
from grader.model.suffixes import PYTHON_SUFFIXES, language_name, why_not_runnable
from grader.text import closest, decode, listing, with_plain_spaces

from .late import read_deadline
from .model import Criterion, Item, Problem, Rubric, RubricError
from .schema import RubricKeys
from .validation import Keys, read_keys

_WALL_PER_CPU_SECOND = 5
_LIST_CHECKS = {"checks", "doctests"}
_RUN_CASES = {"program", "cases"}
_ONLY_FOR_CHECKS = {*_LIST_CHECKS, *_RUN_CASES, "forbid", "all_or_nothing"}
_RELATIVE_PATH = re.compile(r"(?!/)(?!(.*/)?\.\.?(/|$))[^\\:,*?\"<>|\0]+(?<!/)")


def read_rubric(path: Path) -> Rubric:
    """Read as much of the rubric as possible. It is usable only if its `problems` is empty."""
    path = path.absolute()
    try:
        source = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read the rubric {path}: {error.strerror}.") from None
    with contextlib.suppress(RubricError):
        rubric = _parse(source, path)
        if not rubric.problems:
            return rubric
    # Pasted text brings no-break spaces, which YAML takes for letters. They are replaced only
    # now, so that one in a valid rubric, such as in a French title, is kept.
    return _parse(with_plain_spaces(source), path)


def _parse(source: str, path: Path) -> Rubric:
    problems: list[Problem] = []
    try:
        node = yaml.compose(source, yaml.SafeLoader)
        if node is None:
            problem = Problem(1, 'The rubric is empty. Add "files" and "criteria".')
            raise RubricError(path, [problem])
        top = read_keys(node, RubricKeys, "The rubric", problems)
    except yaml.YAMLError as error:
        raise RubricError(path, [_syntax_problem(error, source)]) from None
    files = _files(top, problems)
    template = path.parent / "student_template"
    for keys in top.get("criteria", []):
        keys.setdefault("isolation", top.get("isolation", "auto"))
    criteria = [_criterion(keys, files, template, problems) for keys in top.get("criteria", [])]
    _check_names_and_total(criteria, top, problems)
    limits = dict(top.get("limits", {}))
    cpu_seconds = limits.get("cpu_seconds", Limits().cpu_seconds)
    limits.setdefault("wall_seconds", _WALL_PER_CPU_SECOND * cpu_seconds)
    title = top.get("title", path.resolve().parent.name)
    build = _build(top, template, problems)
    seed = _seed(top, files, problems)
    due, late = read_deadline(top, problems)
    return Rubric(
        path,
        title,
        files,
        Limits(**limits),
        build,
        tuple(criteria),
        tuple(problems),
        due,
        late,
        seed,
    )


def _build(top: Keys, template: Path, problems: list[Problem]) -> BuildOptions:
    keys = top.get("build", {})
    sources = [_path(name) for name in keys.get("sources", ())]
    for name in sources:
        if not (template / name).is_file():
            text = f'"{name}" is not in student_template/. Put it there, or correct the name.'
            problems.append(Problem(keys.line_of("sources"), text))
    if keys and language_name(_files(top, [])) == "java":
        text = '"build" is for C and C++. Remove it. Jars go in assignment/lib/.'
        problems.append(Problem(top.line_of("build"), text))
    flags = [word for flag in keys.get("flags", ()) for word in flag.split()]
    return BuildOptions(**{**keys, "sources": tuple(sources), "flags": tuple(flags)})


def _seed(top: Keys, files: tuple[str, ...], problems: list[Problem]) -> Seed | None:
    variable = top.get("seed_variable", "")
    if "seed" in top and language_name(files) != "notebook":
        text = '"seed" is for notebooks. Remove it, and call `random.seed` in the checks.'
        problems.append(Problem(top.line_of("seed"), text))
    if variable and not ("seed" in top and variable.isidentifier()):
        text = '"seed_variable" must be a name such as rng_seed, and needs a "seed" to give it.'
        problems.append(Problem(top.line_of("seed_variable"), text))
    return Seed(top["seed"], variable) if "seed" in top else None


def _syntax_problem(error: yaml.YAMLError, source: str) -> Problem:
    mark = getattr(error, "problem_mark", None)
    if re.search("flow|quoted", str(getattr(error, "context", ""))):
        # The mistake is more likely where the bracket or quote opened than where YAML gave up.
        mark = getattr(error, "context_mark", None) or mark
    line = mark.line if mark else source.count("\n", 0, getattr(error, "position", 0))
    written = source.split("\n")[line]
    if "\t" in written:
        fix = "Use spaces, not tabs."
    elif re.search(r":\s*\[.*[\[*?]", written):
        fix = "Put quotes around a pattern that holds [ or ?, or starts with *."
    else:
        fix = 'Check the indentation and brackets, and put quotes around text that holds ": ".'
    reason = getattr(error, "problem", None) or getattr(error, "reason", "")
    return Problem(line + 1, f'"{written.strip()}" is not valid YAML ({reason}). {fix}')


def _files(top: Keys, problems: list[Problem]) -> tuple[str, ...]:
    files: dict[str, str] = {}
    lines = top.item_lines("files")
    for written in top.get("files", []):
        name = _path(written)
        if not _RELATIVE_PATH.fullmatch(name):
            text = f'"{written}" is not a file name inside the submission. Write it like stats.py.'
            problems.append(Problem(lines[written], text))
        elif name.casefold() in files:
            problems.append(Problem(lines[written], f'"{written}" is listed twice. Remove one.'))
        else:
            files[name.casefold()] = name
    return tuple(files.values())


def _path(written: str) -> str:
    return written.replace("\\", "/").removeprefix("./")


def _module(file: str) -> str:
    stem = file.rpartition(".")[0] if file.endswith(PYTHON_SUFFIXES) else file
    return stem.replace("/", ".")


def _modules_of(files: tuple[str, ...]) -> list[str]:
    return [_module(file) for file in files if file.endswith(PYTHON_SUFFIXES)]


def _misplaced_keys(keys: Keys, name: str) -> Iterator[tuple[str, str]]:
    """Each key that does not go with the criterion's other keys, and what to do about it."""
    given = {*_LIST_CHECKS, *_RUN_CASES}.intersection(keys.nodes)
    if keys.get("by_hand"):
        for key in sorted(_ONLY_FOR_CHECKS.intersection(keys.nodes)):
            yield key, f'"{name}" is marked by hand. Move "{key}" to another criterion.'
    elif "items" in keys.nodes:
        yield "items", f'"{name}" has "items", which a person chooses. Add "by_hand: true".'
    elif keys.get("graded_later"):
        if given:
            text = f'"{name}" is graded later, so it can have nothing to run. Use "hidden" instead.'
            yield "graded_later", text
    elif not given and keys.nodes:
        yield "name", f'"{name}" has nothing to run. Add "checks", or "program" and "cases".'
    elif given & _LIST_CHECKS and given & _RUN_CASES:
        key = min(given & _LIST_CHECKS)
        yield key, f'"{name}" has both "{key}" and a program. Make it two criteria.'
    elif len(given & _RUN_CASES) == 1:
        (present,), (absent,) = given, _RUN_CASES - given
        yield present, f'"{name}" has "{present}" but no "{absent}". Add it.'
    if "module" in keys and "doctests" not in given:
        yield "module", f'"{name}" has "module" but no "doctests". Add them, or remove it.'


def _problem_with_program(program: str, files: tuple[str, ...], template: Path) -> str:
    if program not in files and not (template / program).is_file():
        guess = closest(program, files)
        fix = f'Did you mean "{guess}"?' if guess else f"Use {listing(files, 'or')}, or add it."
        return f'"{program}" is not in "files" or in student_template/. {fix}'
    if reason := why_not_runnable(program, files):
        return f"{reason}. Name another program, or start it from a check, with `subprocess`."
    return ""


def _problem_with_module(module: str, files: tuple[str, ...], template: Path) -> str:
    modules = _modules_of(files)
    if module in modules or (template / f"{module.replace('.', '/')}.py").is_file():
        return ""
    fix = f"Use {listing(modules, 'or')}." if modules else "Add a Python file there."
    return f'The doctests need a module, and "{module}" is not in "files". {fix}'


def _forbidden_names(keys: Keys, problems: list[Problem]) -> tuple[str, ...]:
    names = tuple(
        word.removesuffix("()").replace("::", ".").strip(".<>").removeprefix("builtins.")
        for word in keys.get("forbid", [])
    )
    for name in names:
        if not all(part.isidentifier() for part in name.split(".")):
            text = f'"{name}" is not a name. Write names like [sorted, math.sqrt].'
            problems.append(Problem(keys.line_of("forbid"), text))
    return names


def _criterion(
    keys: Keys, files: tuple[str, ...], template: Path, problems: list[Problem]
) -> Criterion:
    name = keys.get("name", "This criterion")
    program = _path(keys.get("program", ""))
    module = _module(_path(keys.get("module", next(iter(_modules_of(files)), ""))))
    found = list(_misplaced_keys(keys, name))
    if program and files:
        found.append(("program", _problem_with_program(program, files, template)))
    if "doctests" in keys.nodes and files:
        found.append(("module", _problem_with_module(module, files, template)))
    problems += [Problem(keys.line_of(key), text) for key, text in found if text]
    return Criterion(
        name=name,
        points=Fraction(repr(keys.get("points", 1))),
        line=keys.line_of("cases"),
        patterns=keys.item_lines("checks"),
        program=program,
        cases=_path(keys.get("cases", "")).rstrip("/"),
        exact=keys.get("match") == "exact",
        tolerance=keys.get("tolerance", 0),
        forbid=_forbidden_names(keys, problems),
        hidden=keys.get("hidden", False),
        all_or_nothing=keys.get("all_or_nothing", False),
        hint=keys.get("hint", ""),
        graded_later=keys.get("graded_later", False) or keys.get("by_hand", False),
        by_hand=keys.get("by_hand", False),
        items=_items(keys, problems),
        doctests={_path(file): line for file, line in keys.item_lines("doctests").items()},
        module=module,
        until=keys.get("until", ""),
        extra_credit=keys.get("extra_credit", False),
        isolation=keys["isolation"],
    )


def _items(criterion: Keys, problems: list[Problem]) -> tuple[Item, ...]:
    items: dict[str, Item] = {}
    for keys in criterion.get("items", []):
        text = keys.get("text", "")
        if text and text in items:
            problems.append(Problem(keys.line, f'The item "{text}" is listed twice. Remove one.'))
        items[text] = Item(text, Fraction(repr(keys.get("points", 0))))
    return tuple(items.values())


def _check_names_and_total(criteria: list[Criterion], top: Keys, problems: list[Problem]) -> None:
    first_lines: dict[str, int] = {}
    for keys in top.get("criteria", []):
        name, line = keys.get("name"), keys.line_of("name")
        if name in first_lines:
            text = f'"{name}" is also the name on line {first_lines[name]}. Rename one.'
            problems.append(Problem(line, text))
        elif name:
            first_lines[name] = line
    if criteria and not any(each.points for each in criteria if not each.extra_credit):
        text = "The points add up to 0. Give points to a criterion that is not extra credit."
        problems.append(Problem(top.line_of("criteria"), text))
