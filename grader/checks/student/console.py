"""Standard input and output of the process that serves a check's calls."""

import sys
from collections.abc import Callable

from grader.checks.student.session import StudentSession
from grader.console.terminal import MAX_READS_AT_END
from grader.model.limits import Place
from grader.sandbox.errors import ProcessStopped

_KEPT_PRINTED = 20_000


class CallConsole:
    """Relays the check's own streams, so that `capsys` and a patched `sys.stdin` work."""

    def __init__(self, session: StudentSession, is_unseen: Callable[[], bool]) -> None:
        self._session = session
        self._is_unseen = is_unseen
        self.reads_at_end = 0

    def write(self, text: str, is_error: bool) -> None:
        recording = self._session.recording
        if not self._session.is_secret:
            recording.printed += text[: max(0, _KEPT_PRINTED - len(recording.printed))]
        if not self._is_unseen():
            (sys.stderr if is_error else sys.stdout).write(text)

    def read_line(self, places: list[Place]) -> str:
        line = sys.stdin.readline()  # This is empty, unless the check has put something there.
        if not line:
            self.reads_at_end += 1
        if self.reads_at_end > MAX_READS_AT_END:
            raise ProcessStopped("input", places=places)
        return line if type(line) is str else ""

    def on_replaced_call(self, name: str, ran_out: bool, places: list[Place]) -> None:
        raise ProcessStopped("garbled")  # Only a program has replaced functions.
