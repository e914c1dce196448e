"""Statistics about a class. Results are added one by one, and only a summary of each is kept."""

import contextlib
import math
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean, median
from typing import NamedTuple

from msgspec.structs import replace

from grader.classroom.platforms.rows import Row, by_name
from grader.classroom.platforms.students import Student
from grader.model.result import NOT_THE_STUDENTS, CriterionResult, Points
from grader.model.submission import Files
from grader.reports import words
from grader.reports.remarks import describe_remarks

from .final import Final, Terms
from .mistakes import Mistakes

_MAX_BARS = 12


@dataclass
class Tally:
    """One criterion, over the students for whom it could be judged."""

    hidden: bool
    max_score: Points
    students: int = 0
    full_marks: int = 0
    unconfirmed: Points = 0  # The most points that rest on passes which could be forged.


@dataclass
class Rate:
    """One check, over the students for whom it could be judged."""

    id: str
    title: str
    criterion: str
    hidden: bool
    position: tuple[int, int]  # Its place in the rubric.
    students: int = 0
    passed: int = 0
    is_unconfirmed: bool = False


class Bar(NamedTuple):
    start: float
    students: int


class Scores(NamedTuple):
    students: int
    mean: float
    median: float
    maximum: Points
    bars: list[Bar]


class Overview:
    def __init__(self) -> None:
        self._rows: list[Row] = []
        self._rates: dict[tuple[str, str], Rate] = {}
        self.tallies: dict[str, Tally] = {}
        self.mistakes = Mistakes()

    @property
    def rows(self) -> list[Row]:
        return sorted(self._rows, key=lambda row: by_name(row.student))

    def add(self, student: Student, final: Final, terms: Terms, files: Files) -> None:
        """`terms` and `files` are those of the attempt that counts."""
        result, late = final.result, student.late
        if terms.lateness and terms.lateness.story:
            late = "yes" if terms.lateness.late_by > timedelta() else "no"
        row = Row(
            student,
            result.status,
            result.score,
            result.max_score,
            criteria=[
                None if it.by_hand and it.graded_later else it.score for it in result.criteria
            ],
            notes=result.notes,
            adjustments=result.adjustments,
            before_late=final.before_late,
            penalty=result.late,
            late=late,
            submitted=terms.time,
            extended_to=terms.lateness.extended_to if terms.lateness else "",
            remarks={it.name: describe_remarks(it) for it in result.criteria if it.by_hand},
            only_waits_for_marks=final.only_waits_for_marks,
            suspicions=words.suspicions(result),
        )
        self._rows.append(row)
        if student.is_absent:  # Their failed checks say nothing about the class.
            result = replace(result, criteria=[replace(it, checks=[]) for it in result.criteria])
        with contextlib.suppress(Exception):  # The same fault spoils their report, which is listed.
            self.mistakes.add(row, result, files)
        for index, criterion in enumerate(result.criteria):
            self._count(index, criterion)

    def _count(self, index: int, criterion: CriterionResult) -> None:
        name = criterion.name
        tally = self.tallies.setdefault(name, Tally(criterion.hidden, criterion.max_score))
        tally.unconfirmed = max(tally.unconfirmed, criterion.unconfirmed)
        outcomes = {check.outcome for check in criterion.checks}
        tally.full_marks += outcomes == {"passed"}
        tally.students += outcomes == {"passed"} or bool(outcomes - {"passed", *NOT_THE_STUDENTS})
        if criterion.by_hand and not criterion.graded_later:
            tally.students += 1
            tally.full_marks += criterion.score >= criterion.max_score
        for at, check in enumerate(criterion.checks):
            hidden = criterion.hidden or check.hidden
            new = Rate(check.id, check.title or check.id, name, hidden, (index, at))
            rate = self._rates.setdefault((name, check.id), new)
            rate.students += check.outcome not in NOT_THE_STUDENTS
            rate.is_unconfirmed |= check.unconfirmed is not None
            rate.passed += check.outcome == "passed"

    def rates(self) -> list[Rate]:
        """The hardest check comes first."""
        judged = [rate for rate in self._rates.values() if rate.students]
        return sorted(judged, key=lambda rate: (rate.passed / rate.students, rate.position))

    def scores(self) -> Scores | None:
        """Of the scores that are final, if there are any."""
        scores = [row.score for row in self._rows if row.status == "graded"]
        if not scores:
            return None
        maximum = self._rows[0].max_score
        middle = round(fmean(scores), 1), round(median(scores), 2)
        return Scores(len(scores), *middle, maximum, _histogram(scores, maximum))


def _histogram(scores: list[Points], maximum: Points) -> list[Bar]:
    """Each bar is a round number of points wide. Full marks have their own bar."""
    widths = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
    width = next(width for width in widths if maximum / width < _MAX_BARS)
    below = Counter(int(score // width) for score in scores if score < maximum)
    bars = [Bar(index * width, below[index]) for index in range(math.ceil(maximum / width))]
    return [*bars, Bar(maximum, len(scores) - below.total())]
