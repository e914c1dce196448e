"""The screen and keyboard of a program that a check runs."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from grader.model.evidence import Dialogue
from grader.model.limits import Place
from grader.sandbox.errors import ProcessStopped

# A program that reads this often past the end of its input is asking in an endless loop.
MAX_READS_AT_END = 20


class ProgramRun(NamedTuple):
    """How to run a program. `docs/checks.md` describes the options under `run_program`."""

    file: str
    typed: list[str] | str  # Lines are typed one by one. A string is piped in as it is.
    args: tuple[str, ...] = ()
    seed: int | None = None
    replace: Mapping[str, Iterable[Any]] | None = None
    may_crash: bool = False


class Terminal:
    """Types a line whenever the program reads one, and writes both sides into `dialogue`."""

    def __init__(self, run: ProgramRun) -> None:
        typed = run.typed
        self.is_piped = isinstance(typed, str)
        self.input = typed if isinstance(typed, str) else "".join(f"{line}\n" for line in typed)
        self.dialogue = Dialogue("", run.file, piped=self.input if self.is_piped else "")
        self._waiting = [] if self.is_piped else list(reversed(typed))
        self._reads_at_end = 0

    @property
    def has_run_out(self) -> bool:
        return self.is_piped or self._reads_at_end > 0

    def write(self, text: str, is_error: bool) -> None:
        if is_error:
            self.dialogue.errors += text
        else:
            self.dialogue.events.append((text, False))

    def read_line(self, places: list[Place]) -> str:
        if self._waiting:
            line = self._waiting.pop() + "\n"
            self.dialogue.events.append((line, True))
            self.dialogue.unread, self.dialogue.last_read = len(self._waiting), places
            return line
        self._reads_at_end += 1
        if self._reads_at_end > MAX_READS_AT_END:
            raise ProcessStopped("input", places=places)
        return ""

    def on_replaced_call(self, name: str, ran_out: bool, places: list[Place]) -> None:
        """The program called a function that `replace` names, first or once too often."""
        if ran_out:
            raise ProcessStopped("script", name[:100], places)
        with contextlib.suppress(ValueError):
            self.dialogue.never_called.remove(name)
