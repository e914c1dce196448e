"""The patterns with which a rubric names files and checks."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from grader.model.check import Check
from grader.rubric import Criterion, Problem
from grader.text import closest, listing

# It gives a file's checks, or what is wrong with it. That is empty if it has been said already.
ListFile = Callable[[str], list[Check] | str]


def matches(pattern: str, name: str) -> bool:
    """Only * and ? are wildcards. A file or class also matches all the checks inside it."""
    expression = re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".")
    return re.fullmatch(rf"{expression}((::|\[).*)?", name, re.DOTALL) is not None


def normalised(pattern: str) -> str:
    file, separator, rest = pattern.partition("::")
    return file.replace("\\", "/").removeprefix("./") + separator + rest


def check_files(folder: Path) -> list[str]:
    return sorted(
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*.py")
        if not path.name.startswith((".", "__")) and path.name != "conftest.py"
    )


def why_no_match(pattern: str, files: Collection[str], available: list[Check]) -> str:
    """It completes "The criterion lists PATTERN,". `available` are those of the files it names."""
    file_pattern, _, rest = pattern.partition("::")
    if any(matches(file_pattern, file) for file in files):
        problem = "which matches no check"
        choices = list(dict.fromkeys(check.function for check in available))
        by_name = {choice.partition("::")[2]: choice for choice in choices}
        guess = by_name.get(closest(rest, by_name) or "")
    else:
        problem = "which is not a file under assignment/checks/"
        choices = list(files)
        guess = closest(file_pattern.rpartition("checks/")[2], choices)
    if guess:
        return f'{problem}. Did you mean "{guess}"?'
    fix = f"There is {listing(choices)}." if choices else "Add a function named test_… there."
    return f"{problem}. {fix}"


def find_listed(
    criterion: Criterion, own: list[str], others: list[str], list_file: ListFile
) -> Iterator[Check | Problem]:
    """What the criterion's "checks" name among the `own` files. `others` are of another kind."""
    for written, line in criterion.patterns.items():
        pattern = normalised(written)
        file_pattern = pattern.partition("::")[0]
        sources = [file for file in own if matches(file_pattern, file)]
        listed = [list_file(source) for source in sources]
        problems = [each for each in listed if isinstance(each, str)]
        yield from (Problem(line, text) for text in problems if text)
        available = [check for each in listed if isinstance(each, list) for check in each]
        found = [check for check in available if matches(pattern, check.id)]
        yield from found
        is_for_others = not sources and any(matches(file_pattern, file) for file in others)
        if not (found or problems or is_for_others):
            why = why_no_match(pattern, sorted([*own, *others]), available)
            yield Problem(line, f'"{criterion.name}" lists "{written}", {why}')
