"""An autograder for Gradescope whose tests use gradescope-utils."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from grader.checks.kinds.patterns import matches
from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import last_name
from grader.errors import UsageError
from grader.model.check import Check
from grader.text import decode, listing

from .draft import Draft, Paths, paths_under

_SCRIPTS = ("run_autograder", "setup.sh")
_COPY = re.compile(r"cp( -\w+)* /autograder/submission/(\S*) /autograder/source\S*")
# These lines do what Fairdeal does itself.
_ORDINARY = re.compile(
    r"#.*|set -.*|cd /autograder/source/?|python[\d.]* (\./)?\w+\.py"
    r"|apt(-get)? (update|install)( -\w+| python3[\w.-]*)*"
    r"|(python[\d.]* -m )?pip[\d.]* install -r \S*requirements\.txt"
)
_SOLUTION_FOLDERS = ("solution", "solutions", "reference")
_DEFAULT_VISIBILITY = '''def pytest_collection_modifyitems(items):
    """The old runner gave this visibility to each test that names none."""
    for item in items:
        vars(getattr(item.function, "__func__", item.function)).setdefault("__visibility__", {!r})
'''


def read(folder: Path, draft: Draft) -> None:
    """The criteria are only a first guess, until `criteria_for` has seen the tests' weights."""
    paths = paths_under(folder)
    code = {name: decode(path.read_bytes()) for name, path in paths.items() if name.endswith(".py")}
    runner = next((name for name in code if "JSONTestRunner(" in code[name]), None)
    if runner is None:
        raise UsageError(
            f"The autograder in {folder} does not use gradescope-utils' JSONTestRunner, so it "
            "cannot be converted. If it is Otter's, name the master notebook."
        )
    draft.add_requirements(folder / "requirements.txt")
    draft.files = _files_handed_in(paths, code.values(), draft)
    solution = _solution_folder(paths, draft.files)
    if solution is not None:
        draft.reference = {name: paths[solution + name].read_bytes() for name in draft.files}
        draft.may_be_solved = not solution
    if draft.may_be_solved:
        draft.template, draft.reference = draft.reference, {}
    else:
        draft.left_out.append(
            "The students' stubs. Put them in student_template/, if you have any."
        )
    pattern = _read_runner(code[runner], draft)
    own = {runner, *_SCRIPTS, "requirements.txt", *draft.files}
    _add_other_files({name: paths[name] for name in paths if name not in own}, pattern, draft)
    draft.criteria = [{"name": "All", "points": 1, "checks": [pattern]}]


def _files_handed_in(paths: Paths, code: Iterable[str], draft: Draft) -> list[str]:
    """This also lists the lines of the scripts that do anything unusual."""
    names = []
    for script in (name for name in _SCRIPTS if name in paths):
        for line in map(str.strip, decode(paths[script].read_bytes()).splitlines()):
            if copy := _COPY.fullmatch(line):
                names.append(copy[2])
            elif line and not _ORDINARY.fullmatch(" ".join(line.split())):
                draft.left_out.append(f"`{line}` in {script}.")
    for text in code:
        for call in re.findall(r"check_submitted_files\(\s*\[([^][]*)\]", text):
            names += re.findall(r"""["']([^"']+)["']""", call)
    names = [name for name in names if re.fullmatch(r"[\w./-]+\.\w+", name)]
    names = names or [name for name in draft.solutions if name.endswith(".py")]
    if not names:
        raise UsageError(
            "The autograder does not say which files students hand in. Name a folder that holds "
            "just those, solved, with --reference."
        )
    if not any(name.endswith(".py") for name in names):
        raise UsageError(
            f"Students hand in {listing(names)}, and only autograders for Python can be "
            "converted. For other work, write a rubric as docs/cpp.md shows."
        )
    return list(dict.fromkeys(names))


def _solution_folder(paths: Paths, files: list[str]) -> str | None:
    """It is empty for the autograder's own folder, whose copies may also be stubs."""
    for folder in (*(f"{name}/" for name in _SOLUTION_FOLDERS), ""):
        if all(folder + name in paths for name in files):
            return folder
    return None


def _read_runner(source: str, draft: Draft) -> str:
    """Gives the pattern of the files that it finds tests in."""
    pattern = ""
    for call in (
        it for it in ast.walk(parse_or_empty(source.encode())) if isinstance(it, ast.Call)
    ):
        keywords = {each.arg: getattr(each.value, "value", None) for each in call.keywords}
        if last_name(call.func) == "discover":
            given = dict(zip(("start_dir", "pattern"), map(_text_of, call.args), strict=False))
            given |= {key: str(value) for key, value in keywords.items() if key}
            start = given["start_dir"].removeprefix("/autograder/source").strip("/")
            pattern = str(PurePosixPath(start, given.get("pattern", "test*.py")))
        elif last_name(call.func) == "JSONTestRunner":
            if (visibility := keywords.get("visibility")) not in (None, "visible"):
                draft.checks["conftest.py"] = _DEFAULT_VISIBILITY.format(visibility).encode()
            for key in sorted(map(str, keywords.keys() - {"stream", "visibility", "buffer"})):
                draft.left_out.append(f'The runner\'s setting "{key}".')
    if not pattern:
        draft.left_out.append("How the runner chooses its tests. Every test*.py is counted.")
    return pattern or "*test*.py"


def _text_of(node: ast.expr) -> str:
    return str(ast.literal_eval(node))


def _add_other_files(paths: Paths, pattern: str, draft: Draft) -> None:
    """What the solution needs is provided to students. What only the tests need is not."""
    work = [*draft.reference.values(), *draft.template.values(), *draft.solutions.values()]
    work = [content for content in work if b"\0" not in content]
    draft.template |= draft.modules_used_by(work, paths)
    tests = {name: it.read_bytes() for name, it in paths.items() if matches(pattern, name)}
    folder = pattern.rpartition("/")[0]
    near = {name.removeprefix(f"{folder}/"): it for name, it in paths.items()}
    helpers = {near[name] for name in draft.modules_used_by(tests.values(), near)}
    helpers |= {paths[name] for name in draft.modules_used_by(tests.values(), paths)}
    wanted = {PurePosixPath(name).name for name in draft.files}
    tests_text = b"\n".join([*tests.values(), *(path.read_bytes() for path in helpers)])
    for name, path in paths.items():
        if name in draft.template or (path.name == "__init__.py" and not path.stat().st_size):
            continue
        if path.name in wanted:  # It is somebody's solution.
            if name.partition("/")[0] not in _SOLUTION_FOLDERS:
                draft.unused[name] = None
        elif not name.endswith(".py") and _is_named(name, b"\n".join(work)):
            draft.template[name] = path.read_bytes()
        elif name in tests or path in helpers or _may_be_data_of(name, folder, tests_text):
            draft.checks[name] = path.read_bytes()
        else:
            draft.unused[name] = None
    if b"leaderboard" in tests_text:
        draft.left_out.append("The leaderboard.")


def _is_named(name: str, source: bytes) -> bool:
    return re.search(rb"['\"/]" + re.escape(name.encode()) + rb"['\"/]", source) is not None


def _may_be_data_of(name: str, folder: str, tests: bytes) -> bool:
    """A test may build a path from the name of a folder, or from a suffix."""
    top, suffix = name.partition("/")[0], PurePosixPath(name).suffix.encode()
    is_by_suffix = suffix not in (b"", b".py") and re.search(re.escape(suffix) + rb"['\"]", tests)
    return top == folder or _is_named(top, tests) or bool(is_by_suffix)


def criteria_for(checks: Iterable[Check]) -> list[dict[str, object]]:
    """One for each class of tests, with the sum of their weights."""
    points: dict[str, float] = {}
    for check in checks:
        if check.weight_from:  # unittest would not run a plain function.
            owner = check.function.rpartition("::")[0]
            points[owner] = points.get(owner, 0) + check.weight * (
                check.weight_from == "gradescope"
            )
    classes = [owner.rpartition("::")[2] for owner in points]
    return [
        {"name": name if classes.count(name) == 1 else owner, "points": total, "checks": [owner]}
        for name, (owner, total) in zip(classes, points.items(), strict=True)
    ]
