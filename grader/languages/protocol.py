"""What a language implements. Its `Runtime` is described in `checks.student.runtime`."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from grader.checks.student.runtime import Runtime
from grader.model.build import BuildOptions
from grader.model.evidence import AbortReason, Call, CheckEvidence, Offence, Origin, Trace
from grader.model.limits import Limits, Place
from grader.model.notebook import Seed
from grader.model.result import Line
from grader.model.submission import Files


class Unreadable(Exception):
    """A file cannot be what its name says. The text completes "The file is"."""


class Setup(NamedTuple):
    """What a language is told about an assignment."""

    checks: Path
    wanted: Sequence[str]  # The files that students hand in.
    expected_files: Sequence[str]  # Those that students hand in, and those that are provided.
    template: Files
    reference: Files | None  # With the provided files.
    requirements: str
    limits: Limits
    build: BuildOptions
    scratch: Path
    secrets: list[Path]
    seed: Seed | None = None
    seatbelt: str = ""  # On macOS, the library that confines, if it has passed its trial.


class Cause(NamedTuple):
    """It is equal for checks that one change would mend."""

    kind: str  # A word or two that never change, such as "stub". The report does not show them.
    subject: str = ""  # Such as the function or the line.

    @property
    def key(self) -> str:
        """As a result stores it."""
        return f"{self.kind} {self.subject}" if self.subject else self.kind


class Diagnosis(NamedTuple):
    cause: Cause | None  # None if it is not known.
    sentence: str
    blocks_file: bool = False  # Whether the mistake keeps a whole file from loading.
    mistake: str = ""  # See `CheckResult` for this and for `label`.
    label: str = ""
    column: int = 0  # Where in the last line of the trace the mistake is.
    place: Place | None = None  # The line to change, if no trace leads there.


class Loop(NamedTuple):
    line: int
    is_stuck: bool  # Whether nothing in it changes its condition, or leaves it.


class Slice(NamedTuple):
    """The statements of a file that can affect one of them."""

    lines: list[int]  # The nearest causes come first.
    names: set[str]


class Reading(NamedTuple):
    """What the source says about one step of a trace."""

    line: int  # Where its statement begins.
    values: dict[str, str]  # Those of the variables on its line.
    reason: str  # The condition that led there.
    is_return: bool  # Whether the call surely ended in a `return` there.
    diagnosis: Diagnosis | None  # A mistake that the whole trace shows.


class Definition(NamedTuple):
    """A function or class in the student's source."""

    file: str
    line: int
    parameters: Sequence[str] = ()
    is_stub: bool = False
    why_no_result: Diagnosis | None = None  # Why a call may return nothing, if the source shows it.
    assignments: Sequence[tuple[str, int]] = ()  # Names that it binds to new values, and the lines.


class Mutant(NamedTuple):
    file: str
    line: int
    name: str  # It holds no line number, so that it stays the same after an edit elsewhere.
    source: bytes


class Explainer(Protocol):
    """Reads one submission's source for the feedback. Nothing here affects a score."""

    def definition(self, origin: Origin) -> Definition | None: ...

    def loops_around(self, line: Line) -> list[Loop]:
        """Those that might never end, from the outermost in."""

    def slice_for(self, line: Line) -> Slice: ...

    def find_slip(self, file: str, function: str) -> Diagnosis | None:
        """A mistake that the source shows, in a function or else in a whole program."""

    def uses_of_chance(self, file: str) -> list[int]:
        """The lines that seed or draw random numbers."""

    def why_silent(self, file: str) -> Diagnosis | None:
        """Why this program ended without printing anything."""

    def explain_abort(
        self, abort: AbortReason, general: Diagnosis, trace: list[Line], last_call: Call | None
    ) -> Diagnosis:
        """Improve on the `general` wording with what is known about this language."""

    def read_step(self, trace: Trace, index: int) -> Reading | None:
        """A language whose calls get no `Trace` is never asked."""


class Language(Protocol):
    name: str

    def is_source(self, file: str) -> bool: ...

    def read_source(self, file: str, data: bytes) -> tuple[bytes, str | None]:
        """The source as UTF-8 with LF line ends, and its encoding if that had to be assumed.

        Raises Unreadable.
        """

    def is_same_code(self, one: bytes, other: bytes) -> bool:
        """Whether two sources differ only in comments and layout."""

    def start(self, setup: Setup) -> Runtime:
        """Prepare to run submissions. This should return before the sandbox is ready."""

    def find_forbidden(
        self, files: Files, forbidden: Collection[str], checks: Sequence[CheckEvidence]
    ) -> list[Offence]:
        """Uses of forbidden names in the code that these checks reached."""

    def explainer(self, files: Files, stubs: Files, reference: Files) -> Explainer: ...

    def functions_in(self, file: str, source: bytes) -> Iterable[tuple[str, str, str]]:
        """Each function's name, its whole text, and the text of its body alone."""

    def mutants(self, file: str, source: bytes, stub: bytes) -> Iterable[Mutant]:
        """Versions of a file of the reference, each with one small bug."""
