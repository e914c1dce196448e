"""What a running check needs from one submission's code, whatever its language."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from grader.console.terminal import ProgramRun, Terminal
from grader.model.evidence import AbortReason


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


class Watch(Protocol):
    """Looks for signs of tampering, in a process that runs a check beside the student's code."""

    def rewritten(self, example: str, names: dict[str, Any]) -> str:
        """A doctest's example, such that what it compares is noted. This adds to `names`."""

    def note_standard_name(self, name: str, dotted: str, value: Any) -> None:
        """The check got this value from the student's module, for a name such as `len` or `np`."""
