"""What running a check needs from the student's language. See also `languages.protocol`."""

import ast
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from grader.checks.request import Request
from grader.console.terminal import ProgramRun, Terminal
from grader.model.check import Check
from grader.model.evidence import AbortReason, CheckEvidence
from grader.model.limits import Limits
from grader.model.submission import Files

if TYPE_CHECKING:
    from grader.checks.source.statements import CheckFiles
    from grader.sandbox.sandbox import Sandbox

    from .session import StudentSession


class Answer(NamedTuple):
    """What a function of the reference did."""

    result: Any
    arguments: tuple[Any, ...]  # As the call left them.
    exception: str = ""


AskReference = Callable[[tuple[Any, ...]], Answer]


class StudentCode(Protocol):
    """One submission's code, ready to be run and called."""

    @property
    def has_crashed(self) -> bool:
        """Whether the process that served calls has died."""

    def importable(self) -> AbstractContextManager[None]:
        """Inside this, a check can import the student's files and call what is in them."""

    def begin_check(self, function: Any) -> None:
        """A pytest check or a doctest is about to run. `function` is None for a doctest."""

    def end_check(self) -> None:
        """Add to the recording whatever is known only at the end. It may be called twice."""

    def end_process(self) -> None:
        """End the process that serves calls. The next call starts a new one."""

    def run_program(self, run: ProgramRun, terminal: Terminal) -> int | AbortReason:
        """Run a file in a process of its own. Gives its exit status, or why it was stopped."""

    def reason_for(self, error: BaseException) -> AbortReason | None:
        """None unless the student's code raised this error."""

    def owns(self, value: Any) -> bool:
        """Whether the value is an object of the student's, or a proxy for one."""

    def describing(self, compared: list[Any]) -> AbstractContextManager[Callable[[Any], str]]:
        """Gives a function that writes any value as text, for the report of a failure."""

    def recorded(self, function: Any) -> Any:
        """The student's function, such that the calls which the grader itself makes are shown."""

    def reference_for(self, function: Any) -> AbstractContextManager[AskReference]:
        """The reference's version of a student's function. It raises ProcessStopped."""


# It is called once for each file of checks, whose tree it may change. It gives names to add to it.
PrepareCheckFile = Callable[[ast.Module], dict[str, Any]]
LimitsFor = Callable[[Check], Limits]


class Together(Protocol):
    """Runs checks inside the sandbox, beside the student's code."""

    sandbox: "Sandbox"

    def code_for(self, session: "StudentSession") -> StudentCode:
        """Code that runs in this sandbox, where it may start processes."""

    def list_file(self, session: "StudentSession", file: str) -> list[Check]:
        """Raises CheckAborted if the file cannot be imported."""

    def prepare_to_confirm(self) -> None:
        """Load, before the worker forks, the libraries whose values a confirmation copies."""

    def run(
        self, session: "StudentSession", checks: list[Check], request: Request, limits: LimitsFor
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        """The checks are of one file, and are all visible or all of the same hidden criteria."""


class Watch(Protocol):
    """Looks for signs of tampering, in a process that runs a check beside the student's code."""

    def rewritten(self, example: str, names: dict[str, Any]) -> str:
        """A doctest's example, such that what it compares is noted. This adds to `names`."""

    def note_standard_name(self, name: str, dotted: str, value: Any) -> None:
        """The check got this value from the student's module, for a name such as `len` or `np`."""


class Runtime(Protocol):
    """A language's sandboxes, which serve all the submissions of one assignment."""

    sandboxes: list["Sandbox"]  # Those that have been started. The first is the student's.
    check_files: "CheckFiles"
    can_run_together: bool
    can_trace: bool

    @property
    def placeholders(self) -> Files:
        """Files that accept any use, to see what a check does where there is no reference."""

    @property
    def tools(self) -> str:
        """Names any program besides Python that a result depends on, such as the compiler."""
        return ""

    def prepare_check_file(self, tree: ast.Module) -> dict[str, Any]:
        """See `PrepareCheckFile`."""

    def code_for(self, session: "StudentSession") -> StudentCode: ...

    def with_needs(self, checks: list[Check]) -> list[Check]:
        """The checks of one file, each with its `needs` filled in."""

    def together(self) -> Together:
        """Its sandbox starts on the first call, since most assignments never need it."""

    # Only notebooks need to override the rest.

    def has_place(self, marker: str) -> bool:
        """Whether the instructor's notebook has a cell that begins so."""
        return False

    def running(
        self, files: Files, checks: list[Check], limits: Limits
    ) -> AbstractContextManager[None]:
        """Around all the sessions for these files."""
        return nullcontext()

    def files_for(self, files: Files, until: tuple[str, ...]) -> Files:
        """What a check's working directory starts with."""
        return files

    def may_be_answered_later(self, check: Check, evidence: CheckEvidence) -> bool:
        """Whether a cell after the check's `until` makes a name that it uses."""
        return False

    def finish(self, check: Check, evidence: CheckEvidence) -> None:
        """Add to the evidence what is known of the run as a whole."""
        return
