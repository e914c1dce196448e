"""Group the students of a class by the mistakes that they made."""

from dataclasses import dataclass
from textwrap import dedent
from typing import NamedTuple

from grader.classroom.platforms.rows import Row, by_name
from grader.model.grouping import most_telling
from grader.model.notebook import as_written
from grader.model.result import NOT_THE_STUDENTS, CheckResult, Line, Result
from grader.model.submission import Files
from grader.reports import words
from grader.reports.problems import Problem, problems_of
from grader.text import printable, shorten

_LINES_BEFORE = 9
_LINES_AFTER = 3


class Example(NamedTuple):
    row: Row
    check: CheckResult
    hidden: bool
    code: list[Line]

    @property
    def rank(self) -> tuple[object, ...]:
        """It ends in the name, so that the order of grading has no effect."""
        return self.hidden, most_telling(self.check), by_name(self.row.student)


@dataclass
class Mistake:
    name: str
    subject: str  # The function, file or criterion that it is in.
    example: Example
    rows: list[Row]


class Mistakes:
    def __init__(self) -> None:
        self._found: dict[tuple[str, str], Mistake] = {}
        self.students = 0  # How many made any.

    def add(self, row: Row, result: Result, files: Files) -> None:
        made: dict[tuple[str, str], Example] = {}
        answered: set[str] = set()
        for check, problem in _telling_checks(result):
            name, subject = _name(check), _subject(check, problem)
            is_explained = not check.mistake and any(subject == known for _, known in made)
            is_repeat = problem.hidden and check.transcript and any(name == it for it, _ in made)
            # Two accounts of one function's wrong answers may contradict each other.
            is_repeat = is_repeat or (_is_wrong_answer(check) and subject in answered)
            if not is_explained and not is_repeat:
                if _is_wrong_answer(check):
                    answered.add(subject)
                made.setdefault((name, subject), Example(row, check, problem.hidden, []))
        self.students += bool(made)
        for key, example in made.items():
            mistake = self._found.setdefault(key, Mistake(*key, example, []))
            mistake.rows.append(row)
            if example.rank <= mistake.example.rank:
                mistake.example = example._replace(code=_excerpt(example.check, files))

    def commonest_first(self) -> list[Mistake]:
        for mistake in self._found.values():
            mistake.rows.sort(key=lambda row: by_name(row.student))
        return sorted(self._found.values(), key=lambda it: (-len(it.rows), it.name, it.subject))


def _telling_checks(result: Result) -> list[tuple[CheckResult, Problem]]:
    """One check for each cause, with its card. Named mistakes come first."""
    found = [
        (check, problem)
        for problem in problems_of(result)
        for check in (problem.lead, *problem.others)
        if check is problem.lead or check.cause not in ("", problem.lead.cause)
        if check.outcome not in NOT_THE_STUDENTS
    ]
    return sorted(found, key=lambda pair: not pair[0].mistake)


def _is_wrong_answer(check: CheckResult) -> bool:
    return check.outcome == "failed" and check.definition is not None and not check.transcript


def _name(check: CheckResult) -> str:
    if check.mistake or check.outcome != "failed":
        return check.mistake or words.label(check)
    if not check.definition:
        return f"Fails “{check.title or check.id}”"
    return f"Wrong {'output' if check.transcript else 'answer'}, of no known kind"


def _subject(check: CheckResult, problem: Problem) -> str:
    if check.outcome == "missing":
        return ""
    if check.blocks_file and check.trace and not check.trace[-1].cell:
        return check.trace[-1].file
    if check.is_wrong_output:
        # Each student has their own functions, but a criterion says which part of the output it is.
        return next(iter(problem.criteria.values())).name
    return (check.definition.function or check.definition.file) if check.definition else ""


def _excerpt(check: CheckResult, files: Files) -> list[Line]:
    line, start = check.line, check.definition
    if line is None or line.file not in files:
        return []
    first = max(1, line.number - _LINES_BEFORE)
    if start and start.file == line.file and start.number <= line.number:
        first = max(first, start.number)
    last = max(line.number + _LINES_AFTER, first + _LINES_BEFORE)
    source = b"\n".join(files[line.file].split(b"\n", last)[first - 1 : last])
    texts = dedent(printable(as_written(source).decode(errors="replace"))).rstrip().split("\n")
    return [Line(line.file, number, shorten(text, 200)) for number, text in enumerate(texts, first)]
