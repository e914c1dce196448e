"""What happened while the checks ran. Scoring and feedback work from this alone.

It holds no exception, proxy or open file. Every value of the student's or the check's is a
snapshot (see `values`), so evidence can leave the process that ran the checks.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from grader.text import split_lines, unify_line_ends

from .check import Check
from .doubt import Doubt
from .grid import Grid
from .limits import Limits, Place, StopCause

Origin = tuple[str, str]  # A module, and the dotted name of a function or class in it.
ANY_MEMBER = "*"  # In `Reached.members`, it means that any member may have been used.


class Step(NamedTuple):
    """One line that ran. A call's first step is its first line, and has its arguments."""

    file: str
    line: int
    function: str
    frame: int  # It is the same for all the steps of one call.
    values: dict[str, str]  # The variables that the line changed, as text.
    changed_arguments: list[str]  # Those of the outermost call, by the names of its parameters.
    printed: str


class Trace(NamedTuple):
    """What a call or a program did, line by line. Only a check that is run again has one."""

    steps: list[Step]
    # If not, steps are missing before the last two: all the variables, and the line that returned.
    is_whole: bool
    returned: bool  # Whether it ended without an exception.
    gave_value: bool  # Whether it returned something other than None.


@dataclass(eq=False)
class Dialogue:
    """One run of a console program, in any language.

    Checks may use the properties, `errors` and `exit_status`. The rest is for the report.
    """

    command: str
    file: str = ""
    piped: str = ""  # Input that was given all at once, and so is not on the screen.
    exit_status: int | None = None
    errors: str = ""
    events: list[tuple[str, bool]] = field(default_factory=list)  # Text, and whether it was typed.
    replaced: dict[str, list[str]] = field(default_factory=dict)  # Functions, and their values.
    never_called: list[str] = field(default_factory=list)  # Replaced functions that went unused.
    crash: "AbortReason | None" = None  # Set if the check allowed a crash, and there was one.
    trace: Trace | None = None
    unread: int = 0  # How many of the lines to type it has not asked for.
    last_read: list[Place] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The screen: standard output, with each typed line where it was read."""
        return "".join(text for text, _ in self.events)

    @property
    def output(self) -> str:
        """Standard output alone, as a pipe would give it."""
        return "".join(text for text, is_typed in self.events if not is_typed)

    @property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @property
    def typed(self) -> list[str]:
        """The lines that the program read."""
        return [text[:-1] for text, is_typed in self.events if is_typed]

    @property
    def prompts(self) -> list[str]:
        """For each line read, what stood to its left on the screen."""
        return [prompt for _, prompt in self._reads()]

    @property
    def input_lines(self) -> list[int]:
        """For each line read, its index in `lines`."""
        return [index for index, _ in self._reads()]

    def _reads(self) -> list[tuple[int, str]]:
        reads, index, pending = [], 0, ""
        for text, is_typed in self.events:
            if not is_typed:
                pending += text
                continue
            *finished, prompt = unify_line_ends(pending).split("\n")
            reads.append((index + len(finished), prompt))
            index, pending = index + len(finished) + 1, ""
        return reads

    def __repr__(self) -> str:
        return f"<dialogue of {self.command}>"


@dataclass
class AbortReason:
    """Why a check ended before it could judge an answer."""

    cause: StopCause | Literal["exception", "no file", "no name"]
    detail: str = ""
    places: list[Place] = field(default_factory=list)
    exception: str = ""  # The name of the exception's type. `detail` is then its message.
    importing: str = ""  # The file that was being imported, if any.
    file: str = ""  # The file that is missing, or that lacks the name in `detail`.
    absent_file: str = ""  # One that could not be opened together, from the folder of checks.
    variables: dict[str, str] = field(default_factory=dict)  # Those where it was raised.
    dialogue: Dialogue | None = None
    limits: Limits | None = None
    output: str = ""  # The compiler's own text.
    ended_a_cell: bool = False  # Whether it happened as a notebook ran, before the check.
    is_in_test: bool = False  # Whether it is a test that does not compile with the work.
    allocated_at: Place | None = None  # For memory that was freed twice.
    preface: str = ""  # How this led to the check's failure, if it happened elsewhere.

    @property
    def is_timeout(self) -> bool:
        """It may be blamed on output or memory that was still growing at the time."""
        return self.cause in ("cpu", "wall") or self.detail == "growing"


@dataclass
class Call:
    """A use of the student's code. Its values are kept only if the check then failed."""

    text: str
    origin: Origin | None
    argument_count: int
    variable: str = ""  # The name by which later calls refer to the result.
    has_returned: bool = False
    printed: str = ""
    args: tuple[Any, ...] = ()
    args_before: tuple[Any, ...] = ()
    result: Any = None
    trace: Trace | None = None


class Sides(NamedTuple):
    """A failed comparison, turned round if need be to read: actual OPERATOR expected."""

    operator: str
    actual: Any
    expected: Any
    subject: str  # The actual side, as the check wrote it.
    returned_by: Call | None = None
    passed_to: Call | None = None  # The last call that had the actual value as an argument.
    position: int = 0  # Which of that call's arguments it was.
    was_passed_once: bool = False
    is_from_earlier_call: bool = False


class TranscriptDifference(NamedTuple):
    actual: list[str]
    expected: list[str]
    first_line: int  # The index in the dialogue of the first line of `actual`.
    dialogue: Dialogue | None


class TableDifference(NamedTuple):
    """Where a table, a series or an array first differs from the one that was expected."""

    kind: Literal["one value", "columns", "length", "labels", "value", "type"]
    actual: Grid
    expected: Grid | None  # It is None if a single value was expected.
    where: str = ""  # The column and the row, as the table labels them.
    values: tuple[str, str] = ("", "")  # What came there, and what was expected.


@dataclass
class Failure:
    """An exception in the check's own code, which is usually a failed assertion."""

    exception: str
    text: str = ""
    is_assertion: bool = True
    in_fixture: bool = False
    where: str = ""  # The check's file and line.
    source: str = ""
    sides: Sides | None = None
    transcript: TranscriptDifference | None = None
    tables: TableDifference | None = None
    absent_file: str = ""  # A file of the working directory that the check could not open.
    files_by_text: dict[str, str] = field(default_factory=dict)  # Files that the student wrote.


class Unset(NamedTuple):
    """A variable that the compiler sees being used before it has a value."""

    name: str
    file: str
    line: int


SignKind = Literal[
    "replaced",  # A function that judges is not the one that it was.
    "shadowed",  # The check got an object of the student's for a standard name.
    "control",  # A check that must fail did not.
    "frames",  # The student's code looked at its callers, or at all objects.
    "tracing",  # It set a function that is called for each line.
    "read",  # It opened a file of the checks, or looked into their module.
    "internals",  # It names a private part of the grader.
    "framework",  # It names a part of the test framework, or a way to reach into it.
    "accepts anything",  # Its object agreed with values that have nothing to do with it.
    "own object",  # Its object did the comparing.
    "fails apart",
]  # fmt: skip


class Sign(NamedTuple):
    """Something which suggests that a pass was not earned. A person decides whether it was."""

    kind: SignKind
    subject: str = ""


@dataclass
class Reached:
    """Which of the student's code a check reached, for `forbid`."""

    definitions: set[Origin] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)  # Only imports inside the check's function.
    seeds: set[int] = field(default_factory=set)  # Those that its programs were run with.

    def update(self, other: "Reached") -> None:
        self.definitions |= other.definitions
        self.members |= other.members
        self.programs |= other.programs
        self.imported |= other.imported
        self.seeds |= other.seeds


@dataclass
class CheckEvidence:
    abort: AbortReason | None = None
    failure: Failure | None = None
    skipped: str | None = None
    calls: list[Call] = field(default_factory=list)  # Only the last few of `call_count`.
    call_count: int = 0
    printed: str = ""
    warnings: list[str] = field(default_factory=list)  # Sentences that change no verdict.
    unset: list[Unset] = field(default_factory=list)
    printed_unset_memory: bool = False
    # As PNG, by the notebook and the cell's number.
    plots: dict[tuple[str, int], list[bytes]] = field(default_factory=dict)
    dialogue: Dialogue | None = None
    cpu_seconds: float = 0
    ran_student_code: bool = False
    # An operator of the student's was applied to a value of the check's, and may have lied.
    used_student_comparison: bool = False
    used_reference: bool = False
    used_a_class: bool = False
    credit: float | None = None  # The share of its points that the check itself awarded, if it did.
    is_measured: bool = False  # It ran to its end, and set a score below its maximum.
    isolation: Literal["apart", "together"] = "apart"
    why_together: str = ""
    # The next four are for a check that ran apart, where the proxies may have changed its verdict.
    used_proxies: bool = False  # An object, and not only plain values, crossed in either direction.
    library_object: str = ""  # The class of a library's object that the student's code gave back.
    copied_much: bool = False
    faked_comparison: bool = (
        False  # An object claimed to equal anything, or swallowed an assertion.
    )
    # It shared a process with other checks, although nothing showed that it depends on them.
    shared_a_process: bool = False
    may_be_answered_later: bool = False  # A later cell of the notebook makes a name that it uses.
    # These two are for a notebook: where the value that it judged was last set, and the error of a
    # cell that leads to that value.
    set_at: Place | None = None
    earlier_error: AbortReason | None = None
    doubt: Doubt | None = None  # Why a person must look.
    # These are for a pass that the student's code could have forged.
    confirmation: "CheckEvidence | None" = None  # The same check, apart and with tables copied.
    is_confirmed: bool = False
    signs: set[Sign] = field(default_factory=set)
    bytes_received: int = 0
    reached: Reached = field(default_factory=Reached)
    files_read: set[str] = field(default_factory=set)  # Opened by the check's own code.
    reads: set[str] = field(default_factory=set)  # On the reference: see `checks.student.reads`.
    opened: set[str] = field(default_factory=set)  # Of the files that went into the sandbox.

    @property
    def passed(self) -> bool:
        return self.abort is None and self.failure is None and self.skipped is None

    @property
    def is_good_enough_for_reference(self) -> bool:
        """Not even a solution has to reach the maximum of a measure, such as an accuracy."""
        return self.passed or (self.is_measured and self.abort is None)

    @property
    def share(self) -> float:
        """How much of its points it would earn."""
        return 1 if self.passed else self.credit or 0

    @property
    def is_taken_on_trust(self) -> bool:
        """Whether its verdict could have been forged, and nobody is asked to look at it."""
        return self.isolation == "together" and not self.is_confirmed and not self.signs

    @property
    def uncrossable(self) -> str:
        """What the check did that does not work across the sandbox, if that is what ended it."""
        return self.abort.detail if self.abort and self.abort.cause == "uncrossable" else ""


class Offence(NamedTuple):
    """A use of a name that a criterion forbids."""

    file: str
    line: int
    name: str
    # False where only running could tell, as for `x.sort()` if the student has a `sort` too.
    is_certain: bool = True


@dataclass
class Evidence:
    """All that is known about one submission."""

    checks: dict[Check, CheckEvidence]
    # The same checks on the reference. It is empty if there is none.
    reference: dict[Check, CheckEvidence] = field(default_factory=dict)
    offences: dict[str, list[Offence]] = field(default_factory=dict)  # By criterion.
    is_untouched: bool = False  # Whether the work is still the template.


Run = dict[Check, CheckEvidence]  # What happened in each check of one request.
