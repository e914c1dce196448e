"""Which checks each criterion counts. This is settled once, before any student's code runs."""

import re
import traceback
from collections.abc import Iterator
from pathlib import Path

from grader.console.cases import find_cases
from grader.files import files_under
from grader.model.check import Check, Plan
from grader.model.submission import Files
from grader.rubric import Criterion, Problem, Rubric, RubricError
from grader.text import closest, listing, shorten

from .runner import Runner
from .student.session import CheckAborted


def make_plan(rubric: Rubric, runner: Runner, files: Files) -> Plan:
    """Checks are listed against `files`, the reference's if there is one. Raises RubricError."""
    planner = _Planner(rubric, runner, files)
    plan = {criterion.name: planner.checks_of(criterion) for criterion in rubric.criteria}
    problems = [*rubric.problems, *planner.problems, *_hidden_checks_shown(rubric, plan)]
    if problems:
        raise RubricError(rubric.path, problems)
    return plan


def cannot_run_apart(check: Check, reason: str) -> str:
    return (
        f"{check.function} cannot run apart, because {reason}. "
        'Give its criterion "isolation: auto", or change the check.'
    )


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


class _Planner:
    def __init__(self, rubric: Rubric, runner: Runner, files: Files) -> None:
        self._rubric = rubric
        self._runner = runner
        self._files = files
        self._sources = check_files(rubric.checks_folder)
        self._listed: dict[str, list[Check] | None] = {}
        self.problems: list[Problem] = []

    def checks_of(self, criterion: Criterion) -> list[Check]:
        found = self._cases(criterion) if criterion.cases else []
        for pattern, line in criterion.patterns.items():
            found += self._matching(criterion, pattern, line)
        for file, line in criterion.doctests.items():
            found += self._doctests(criterion, file, line)
        for check in found if criterion.isolation == "apart" else ():
            if check.needs.reason and check.needs.strength != "guess":
                self.problems.append(
                    Problem(criterion.line, cannot_run_apart(check, check.needs.reason))
                )
        isolation = criterion.isolation if self._runner.runtime.can_run_together else "apart"
        if criterion.isolation == "together" and isolation == "apart":
            text = 'Checks of this language cannot run together. Remove "isolation".'
            self.problems.append(Problem(criterion.line, text))
        if criterion.until and not self._runner.runtime.has_place(criterion.until):
            text = f'No cell of the template and the reference begins with "{criterion.until}".'
            self.problems.append(Problem(criterion.line, f'{text} Correct "until", or remove it.'))
        return [
            check._replace(
                until=(criterion.until, *check.until) if criterion.until else check.until,
                hidden=criterion.hidden or check.hidden,
                exact=criterion.exact,
                isolation=isolation,
            )
            for check in dict.fromkeys(found)
        ]

    def _doctests(self, criterion: Criterion, pattern: str, line: int) -> list[Check]:
        folder = self._rubric.checks_folder
        every = [path.relative_to(folder).as_posix() for path in files_under(folder)]
        files = [file for file in every if matches(pattern, file)]
        if not files:
            guess = closest(pattern.rpartition("checks/")[2], every)
            fix = f'Did you mean "{guess}"?' if guess else "Add it, or correct the name."
            text = f'"{criterion.name}" lists "{pattern}", which is not under assignment/checks/.'
            self.problems.append(Problem(line, f"{text} {fix}"))
        found = []
        for file in files:
            try:
                found += self._runner.list_doctests(file, criterion.module)
            except ValueError as error:
                self.problems.append(Problem(line, f"{file} cannot be used: {error}"))
        return found

    def _matching(self, criterion: Criterion, written: str, line: int) -> list[Check]:
        pattern = normalised(written)
        file_pattern, _, rest = pattern.partition("::")
        sources = [source for source in self._sources if matches(file_pattern, source)]
        listed = [self._list(source, line) for source in sources]
        available = [check for checks in listed for check in checks or ()]
        found = [check for check in available if matches(pattern, check.id)]
        if found or None in listed:
            return found
        if not sources:
            problem = "which is not a file under assignment/checks/"
            guess = closest(file_pattern.rpartition("checks/")[2], self._sources)
            choices = self._sources
        else:
            problem = "which matches no check"
            choices = list(dict.fromkeys(check.function for check in available))
            by_name = {choice.partition("::")[2]: choice for choice in choices}
            guess = by_name.get(closest(rest, by_name) or "")
        if guess:
            fix = f'Did you mean "{guess}"?'
        else:
            fix = (
                f"There is {listing(choices)}." if choices else "Add a function named test_… there."
            )
        self.problems.append(
            Problem(line, f'"{criterion.name}" lists "{written}", {problem}. {fix}')
        )
        return []

    def _list(self, source: str, line: int) -> list[Check] | None:
        if source not in self._listed:
            self._listed[source] = None
            try:
                if self._rubric.files:  # Without them, every import would fail too.
                    self._listed[source] = self._runner.list_file(source, self._files)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self.problems.append(Problem(line, self._import_problem(source, error)))
        return self._listed[source]

    def _import_problem(self, source: str, error: BaseException) -> str:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [
            line for frame, line in frames if frame.f_code.co_filename.endswith(Path(source).name)
        ]
        line = error.lineno if isinstance(error, SyntaxError) else next(reversed(lines), None)
        where = f"{source}, line {line}," if line else source
        if isinstance(error, CheckAborted):
            if error.reason.cause in ("fault", "uncrossable"):
                return f"{where} cannot be loaded: {error.reason.detail}."
            return (
                f"{where} uses the student's code as it is imported, so it needs a working "
                "solution in reference/. Add or mend that, or move the use into a fixture."
            )
        fix = "Mend the file."
        if isinstance(error, ModuleNotFoundError):
            fix = 'If that is the student\'s module, add its file to "files"; if not, install it.'
        reason = error.msg if isinstance(error, SyntaxError) else shorten(str(error), 300)
        return f"{where} cannot be imported ({type(error).__name__}: {reason}). {fix}"

    def _cases(self, criterion: Criterion) -> list[Check]:
        cases, problems = find_cases(self._rubric.checks_folder, criterion.cases, criterion.program)
        self.problems += [Problem(criterion.line, text) for text in problems]
        return cases


def _hidden_checks_shown(rubric: Rubric, plan: Plan) -> Iterator[Problem]:
    visible = {check.id: name for name in plan for check in plan[name] if not check.hidden}
    for criterion in rubric.criteria:
        shared = [
            check.id for check in plan[criterion.name] if check.hidden and check.id in visible
        ]
        if shared:
            yield Problem(
                min(criterion.patterns.values(), default=criterion.line),
                f'"{criterion.name}" is hidden, but "{visible[shared[0]]}" would show its check '
                f"{shared[0]}. Narrow the pattern of one of them.",
            )
