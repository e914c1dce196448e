"""What a check that runs together may ask of the grader. The student's code may ask it too."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from grader.checks.student.session import CheckAborted, StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.python.proxy.oracle import Oracle
from grader.languages.python.proxy.shared import Shared
from grader.model.check import Check
from grader.model.evidence import AbortReason, Call, Sign
from grader.sandbox.errors import ProcessStopped

from . import messages

_MOST_SIGNS = 50


class Seen(NamedTuple):
    """What the watch has reported of one process."""

    signs: set[Sign]
    opened: set[str]


class Services:
    def __init__(self, shared: Shared, session: StudentSession) -> None:
        self._shared = shared
        self._session = session
        self._oracles: dict[tuple[str, str], Oracle] = {}
        self.check: Check | None = None  # The one that is running.
        self.seen = Seen(set(), set())
        self.by_name: dict[str, Callable[..., Any]] = {
            "call": self._note_call,
            "program": self._run_program,
            "reference": self._ask_reference,
            "sign": self._note_sign,
            "opened": self._note_opened,
        }

    def close(self) -> None:
        while self._oracles:
            self._oracles.popitem()[1].close()

    def _note_call(self, text: str, module: str, name: str, count: int) -> None:
        """If the process is stopped, the report can still show the calls that led there."""
        recording = self._session.recording
        if text:
            recording.live_calls.append(
                Call(str.__str__(text), (f"{module}", f"{name}"), int(count))
            )
            recording.live_call_count += 1
        else:  # No more calls will be announced, so those so far would mislead.
            recording.live_calls.clear()
            recording.live_call_count = 0

    def _note_sign(self, kind: str, subject: str) -> None:
        if len(self.seen.signs) < _MOST_SIGNS:
            self.seen.signs.add(msgspec.convert((kind, subject[:100]), Sign))

    def _note_opened(self, name: str) -> None:
        """This is believed only of the reference."""
        self.seen.opened.add(str.__str__(name))

    def _run_program(self, text: str, scripts: tuple[Any, ...]) -> str:
        kind = tuple[str, list[str] | str, tuple[str, ...], int | None]
        run = ProgramRun(*messages.from_text(text, kind))._replace(replace=dict(scripts))
        terminal = Terminal(run)
        try:
            ending = self._session.code.run_program(run, terminal)
        except CheckAborted as aborted:
            ending = aborted.reason
        except ValueError as error:
            ending = AbortReason("fault", str(error))
        if isinstance(ending, AbortReason):
            return messages.to_text((terminal.dialogue, replace(ending, dialogue=None)))
        return messages.to_text((terminal.dialogue, ending))

    def _ask_reference(self, module: str, name: str, arguments: tuple[Any, ...]) -> Any:
        """Only a check that compares with the reference gets answers, for its own functions."""
        function = (str.__str__(module), str.__str__(name))
        if function not in self._oracles:
            if not self.check or not self._shared.analysis.may_ask_reference(self.check, function):
                raise ValueError(function)
            self._oracles[function] = Oracle(self._shared, function)
        try:
            return ("", *self._oracles[function].answer(arguments))
        except ProcessStopped as stop:
            return (stop.detail,)
