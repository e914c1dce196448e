"""The record of one graded submission. Every output is a view of a Result."""

from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.text import printable

from .grid import Grid

FORMAT = 1
Outcome = Literal[
    "passed", "failed", "crashed", "timeout", "memory", "output", "missing", "forbidden",
    "skipped", "error",
]  # fmt: skip
NOT_THE_STUDENTS: tuple[Outcome, ...] = ("skipped", "error")
REDACTED = "hidden"  # The cause of a hidden check that failed, in a student's copy.
Points = int | float


class Line(Struct, omit_defaults=True):
    """A line of the student's own code."""

    file: str
    number: int
    text: str
    function: str = ""
    column: int = 0  # The character of `text` to point at, counted from 1.
    cell: tuple[int, int] | None = None  # In a notebook: the cell's number, and the line's in it.

    @property
    def place(self) -> str:
        if self.cell:
            return "cell {}, line {}".format(*self.cell)
        return f"{self.file}, line {self.number}"


class Change(Struct, omit_defaults=True):
    """A line that ran, and the variables that it gave new values."""

    line: Line
    values: dict[str, str]
    omitted_before: int = 0


class Replay(Struct, omit_defaults=True):
    """How the code came to the last line of a check's `trace`, seen by running it again."""

    role: str  # What that line did, such as "Returned at".
    values: dict[str, str] = {}
    reason: str = ""  # The condition that led there.
    changes: list[Change] = []
    is_innocent: bool = False  # Whether that line is right, and only shows how far the code came.
    leading: list[Line] = []  # The lines that can affect it, in the order of the file.


class Span(Struct, omit_defaults=True):
    text: str
    differs: bool = False
    typed: bool = False


class Row(Struct, omit_defaults=True):
    """One line of a transcript beside the line that was expected. None is no line at all."""

    kind: Literal["same", "different", "omitted"]
    number: int = 0  # Its line in the actual output, or how many rows are omitted.
    expected: list[Span] | None = None
    actual: list[Span] | None = None


class Cells(Struct, omit_defaults=True):
    """A stretch of two lists, item by item."""

    expected: list[str]
    actual: list[str]
    differing: list[int]
    before: list[str] | None = None
    start: int = 0
    more: int = 0


class Comparison(Struct, omit_defaults=True):
    expected: list[Span]
    actual: list[Span]
    subject: str = ""  # What the check looked at, if that is not simply the value returned.
    cells: Cells | None = None


class CheckResult(Struct, omit_defaults=True):
    id: str
    outcome: Outcome
    message: str
    title: str = ""
    hint: str = ""
    cause: str = ""  # It is equal for checks that one change would mend.
    blocks_file: bool = False  # Whether the file, or a cell, could not even be run.
    calls: list[str] = []
    typed: str = ""
    comparison: Comparison | None = None
    transcript: list[Row] = []
    expected_table: Grid | None = None
    actual_table: Grid | None = None
    trace: list[Line] = []
    definition: Line | None = None  # Where the code that the check ran begins.
    printed: str = ""
    compiler_output: str = ""
    isolation: str = ""  # "apart" or "together". It is empty in older results, where all ran apart.
    why_together: str = ""
    hidden: bool = False  # Set for a hidden check in a criterion that is not hidden.
    mistake: str = ""  # The kind of mistake, in words that are the same for every student.
    label: str = ""  # It is shown in place of the outcome, where that would mislead.
    lost: float | None = None  # Its share of the points that its criterion did not earn.
    points: float | None = None  # Its share of its criterion's points.
    visibility: str = ""  # See `Check`.
    cut_short: bool = False  # Whether it had less than the usual time.
    is_wrong_output: bool = False  # Whether its `cause` is a slip in what was printed.
    replay: Replay | None = None
    # These two are for staff only.
    unconfirmed: float | None = None  # The points that rest on a pass which could be forged.
    suspicions: list[str] = []  # Why a person must confirm its pass.

    @property
    def line(self) -> Line | None:
        """The line of the student's that says most about a failure."""
        return self.trace[-1] if self.trace else self.definition


class Remark(Struct, omit_defaults=True):
    """An item that a marker chose, or a comment that they wrote."""

    text: str
    points: Points = 0
    line: Line | None = None


class CriterionResult(Struct):
    name: str
    score: Points
    max_score: Points
    checks: list[CheckResult]
    hidden: bool = False
    all_or_nothing: bool = False
    hint: str = ""
    graded_later: bool = False  # If so, these points are not in the result's score.
    extra_credit: bool = False  # If so, its `max_score` is not in the result's.
    by_hand: bool = False  # Set in a class's results, whose maximum includes these points.
    remarks: list[Remark] = []

    @property
    def unconfirmed(self) -> Points:
        points = round(sum(check.unconfirmed or 0 for check in self.checks), 2)
        return int(points) if points == int(points) else points


class Plot(Struct):
    cell: int
    png: str  # In Base64.
    file: str = ""  # The notebook. It is empty in older results, which had only one.


class Adjustment(Struct, omit_defaults=True):
    """A change that the instructor made by hand."""

    before: Points
    after: Points
    comment: str
    criterion: str = ""  # If this is empty, the total was changed.


class LatePenalty(Struct):
    before: Points
    after: Points
    explanation: str
    free_days: int = 0  # How many were spent.


class Protection(Struct):
    """What kept the student's code in, as probed on this run."""

    level: Literal["full", "partial", "limits only"]
    landlock: int = 0
    seccomp: bool = False
    unprivileged: bool = False
    gaps: list[str] = []
    seatbelt: bool = False


class Result(Struct, kw_only=True):
    format: int = FORMAT
    status: Literal["graded", "review"]
    score: Points
    max_score: Points
    title: str = ""
    submission: str = ""
    notes: list[str]
    criteria: list[CriterionResult]
    protection: Protection | None = None
    adjustments: list[Adjustment] = []
    late: LatePenalty | None = None
    plots: list[Plot] = []
    partial: bool = False  # If only some checks were run, the points mean nothing.


def shows_hidden_checks(result: Result) -> bool:
    return any(each.hidden or check.hidden for each in result.criteria for check in each.checks)


def redacted(result: Result) -> Result:
    """What a student may see: of a hidden criterion, only its name and points."""
    criteria = [
        replace(each, checks=[], hint="", remarks=[])
        if each.hidden
        else replace(each, checks=[redacted_check(*pair) for pair in enumerate(each.checks, 1)])
        for each in result.criteria
    ]
    return replace(result, criteria=criteria)


def redacted_check(number: int, check: CheckResult) -> CheckResult:
    """Of a hidden check among visible ones, they may see only whether it passed."""
    if not check.hidden:
        return replace(check, unconfirmed=None, suspicions=[])
    shown = CheckResult(f"hidden {number}", "passed", "", "Hidden check", isolation=check.isolation)
    if check.outcome == "passed":
        return shown
    if check.outcome in NOT_THE_STUDENTS:
        return replace(shown, outcome="error", message="A hidden check could not be judged.")
    return replace(shown, outcome="failed", message="A hidden check did not pass.", cause=REDACTED)


def made_printable(result: Result) -> Result:
    """Spell out control characters in all its text, so that no report has to."""

    def clean(node: Any) -> Any:
        if type(node) is str:
            return printable(node)
        if type(node) is dict:
            return {key: clean(value) for key, value in node.items()}
        return list(map(clean, node)) if type(node) is list else node

    return msgspec.convert(clean(msgspec.to_builtins(result)), Result)


def to_json(result: Result) -> bytes:
    return msgspec.json.format(msgspec.json.encode(result), indent=1) + b"\n"
