"""What there is to mark. `grade class` writes it, so a marker needs only the class folder."""

import contextlib
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.errors import UsageError
from grader.files import write_whole
from grader.grading.fingerprint import digest
from grader.model.result import CheckResult, Plot
from grader.rubric import Criterion

_FOLDER = "staff/by-hand"


class Question(Struct):
    """A criterion that is marked by hand."""

    name: str
    points: float
    items: dict[str, float]  # The rubric's own, by their text.

    @classmethod
    def of(cls, criterion: Criterion) -> "Question":
        items = {item.text: float(item.points) for item in criterion.items}
        return cls(criterion.name, float(criterion.points), items)

    @property
    def from_zero(self) -> bool:
        """Whether the items build the score up from 0, and do not take it down from full marks."""
        added = sum(Fraction(repr(points)) for points in self.items.values() if points > 0)
        all_add = all(points >= 0 for points in self.items.values())
        return added > 0 and (all_add or added >= Fraction(repr(self.points)))


class Picture(Struct):
    type: str  # Such as "image/png".
    base64: str


class CellExtras(Struct):
    """What a notebook's cell holds that no check sees."""

    prose: str = ""
    pasted: list[Picture] = []
    outputs: list[str | Picture] = []  # As they were saved in the notebook.


class Work(Struct):
    """The files that a marker reads."""

    files: dict[str, bytes]  # Those that were graded.
    others: dict[str, bytes] = {}
    left_out: list[str] = []  # These are too large, or could not be read.
    cells: dict[str, list[CellExtras]] = {}  # For each notebook that was graded.

    def key(self, owner: str) -> str:
        """It is equal for identical work. Work that is partly unknown is like nobody else's."""
        parts = [ascii((sorted(self.files), self.left_out and (owner, self.left_out))).encode()]
        parts += [self.files[name] for name in sorted(self.files)]
        key = digest([*parts, *sorted(self.others.values())])[:20]
        cells = msgspec.json.encode(self.cells, order="sorted")
        return f"{key}-{digest([cells])[:12]}" if self.cells else key


def released_key(key: str) -> str:
    """The key that format 1 had for this work. It did not cover `Work.cells`."""
    return key.partition("-")[0]


class Answer(Struct):
    """One piece of work, and everyone who handed it in."""

    key: str
    students: dict[str, str]  # The label of each, by id.
    failed: list[CheckResult]  # One check for each problem.
    checks: int  # How many there are in all.
    passed: int = 0


class Sheet(Struct):
    title: str
    questions: list[Question]
    answers: list[Answer]
    format: int = 1
    arrivals: list[str] = []  # Every key that there has been. Its place here decides its part.

    def __post_init__(self) -> None:
        self.arrivals = self.arrivals or [answer.key for answer in self.answers]


def sheet_path(folder: Path) -> Path:
    return folder / _FOLDER / "sheet"


def work_path(folder: Path, key: str) -> Path:
    return folder / _FOLDER / f"{key}.work"


def save_work(folder: Path, key: str, work: Work) -> None:
    if not work_path(folder, key).is_file():
        write_whole(work_path(folder, key), msgspec.json.encode(work))


def load_work(folder: Path, key: str) -> Work:
    try:
        return msgspec.json.decode(work_path(folder, key).read_bytes(), type=Work)
    except (OSError, msgspec.DecodeError):
        raise UsageError(
            f"Cannot read {work_path(folder, key)}. Delete it if it is there, and run "
            "`grade class` again."
        ) from None


def save_plots(folder: Path, key: str, plots: list[Plot]) -> None:
    """What a notebook drew when it was graded. It is kept apart, because a regrade changes it."""
    path = work_path(folder, key).with_suffix(".plots")
    if plots or path.exists():
        write_whole(path, msgspec.json.encode(plots))


def load_plots(folder: Path, key: str) -> list[Plot]:
    path = work_path(folder, key).with_suffix(".plots")
    return msgspec.json.decode(path.read_bytes(), type=list[Plot]) if path.exists() else []


def save_sheet(
    folder: Path, title: str, questions: list[Question], answers: Iterable[Answer]
) -> None:
    """The answers are ordered by their keys, which says nothing about whose they are."""
    path = sheet_path(folder)
    if questions:
        ordered, arrivals = sorted(answers, key=lambda answer: answer.key), []
        with contextlib.suppress(UsageError):
            arrivals = load_sheet(folder).arrivals
        for key in sorted({answer.key for answer in ordered} - set(arrivals)):
            if released_key(key) in arrivals:
                arrivals[arrivals.index(released_key(key))] = key
            else:
                arrivals.append(key)
        sheet = Sheet(title, questions, ordered, arrivals=arrivals)
        write_whole(path, msgspec.json.encode(sheet))
    else:
        path.unlink(missing_ok=True)


def load_sheet(folder: Path) -> Sheet:
    try:
        return msgspec.json.decode(sheet_path(folder).read_bytes(), type=Sheet)
    except (OSError, msgspec.DecodeError):
        raise UsageError(
            f'There is nothing to mark in {folder}. Give a criterion "by_hand: true", run '
            "`grade class`, and name the folder that it wrote."
        ) from None
