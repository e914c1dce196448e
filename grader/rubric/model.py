"""A rubric once read."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.model.build import BuildOptions
from grader.model.check import Isolation
from grader.model.limits import Limits
from grader.model.notebook import Seed
from grader.text import count, one_line


class Problem(NamedTuple):
    line: int
    text: str


class RubricError(UsageError):
    def __init__(self, path: Path, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        lines = [f"{path}, line {line}: {one_line(text)}" for line, text in self.problems]
        super().__init__(
            "\n".join([*lines, f"{count(len(lines), 'problem')} to fix. Nothing was graded."])
        )


class Item(NamedTuple):
    """A remark that a marker can choose, with the points that it adds or takes off."""

    text: str
    points: Fraction


class Criterion(NamedTuple):
    name: str
    points: Fraction
    line: int
    patterns: dict[str, int]  # Each has the line that it stands on.
    program: str
    cases: str
    exact: bool
    tolerance: float
    forbid: tuple[str, ...]
    hidden: bool
    all_or_nothing: bool
    hint: str
    graded_later: bool  # A criterion that is marked by hand is graded later too.
    by_hand: bool
    items: tuple[Item, ...]
    doctests: dict[str, int]
    module: str
    until: str
    extra_credit: bool
    isolation: Isolation


class Amount(NamedTuple):
    """A number of points, or a percentage."""

    number: Fraction
    is_percentage: bool = False

    def of(self, whole: Fraction) -> Fraction:
        return self.number * whole / 100 if self.is_percentage else self.number


class LatePolicy(NamedTuple):
    deduct: Amount = Amount(Fraction(0))
    per: timedelta | None = None  # Without this, `deduct` is taken once.
    steps: tuple[tuple[timedelta, Amount], ...] = ()  # Each holds up to its length of time.
    of_earned: bool = False
    grace: timedelta = timedelta()
    cap: Amount | None = None
    cutoff: timedelta | None = None
    free_days: int = 0


class Rubric(NamedTuple):
    path: Path
    title: str
    files: tuple[str, ...]
    limits: Limits
    build: BuildOptions
    criteria: tuple[Criterion, ...]
    # These are raised later, together with the problems found when the checks are listed.
    problems: tuple[Problem, ...]
    due: datetime | None = None
    late: LatePolicy | None = None
    seed: Seed | None = None
    copied_from: Path | None = None  # The instructor's own folder, if this is in a snapshot of it.

    @property
    def points(self) -> Fraction:
        """Full marks. Extra credit, and points that are graded later, are left out."""
        counted = (
            each for each in self.criteria if not each.graded_later and not each.extra_credit
        )
        return sum((each.points for each in counted), Fraction(0))

    @property
    def class_points(self) -> Fraction:
        """Full marks, once the points that a person gives are in."""
        by_hand = (each for each in self.criteria if each.by_hand and not each.extra_credit)
        return sum((each.points for each in by_hand), self.points)

    @property
    def extra_points(self) -> Fraction:
        return sum((each.points for each in self.criteria if each.extra_credit), Fraction(0))

    @property
    def root(self) -> Path:
        return self.path.parent

    @property
    def checks_folder(self) -> Path:
        return self.root / "assignment" / "checks"

    @property
    def template_folder(self) -> Path:
        return self.root / "student_template"

    @property
    def reference_folder(self) -> Path:
        return self.root / "reference"

    @property
    def requirements_file(self) -> Path:
        return self.root / "requirements.txt"

    @property
    def folders(self) -> tuple[Path, ...]:
        return self.checks_folder.parent, self.template_folder, self.reference_folder
