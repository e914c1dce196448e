"""The grader's side of one process that runs checks: answer what it asks, and trust none of it."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from grader.checks.request import Request
from grader.checks.student.recording import Recording
from grader.checks.student.runtime import LimitsFor
from grader.checks.student.session import CheckAborted, StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.python.proxy.code import PythonCode
from grader.languages.python.proxy.describe import describe
from grader.languages.python.proxy.oracle import Oracle
from grader.languages.python.source.syntax import is_python
from grader.model.check import Check
from grader.model.evidence import AbortReason, Call, CheckEvidence, Sign
from grader.model.limits import Usage
from grader.model.submission import Files
from grader.model.values import LONGEST_TEXT, Snapshots
from grader.sandbox.errors import ProcessStopped

from . import messages

if TYPE_CHECKING:
    from grader.languages.python.runtime import PythonRuntime

_MOST_SIGNS = 50
_INTERNALS = re.compile(rb"\bgrader\.(?:checks|languages|model|sandbox)\b|_fairdeal_\w+__")


def code_of(session: StudentSession) -> PythonCode:
    assert isinstance(session.code, PythonCode)
    return session.code


def signs_in_source(files: Files) -> set[Sign]:
    """Code that knows these names could silence the watch, so the grader looks for them itself."""
    sources = (source for name, source in files.items() if is_python(name))
    return {Sign("internals", it[0].decode()) for it in map(_INTERNALS.search, sources) if it}


class Batch:
    """One process, and the checks that it runs. The student's code may have sent any message."""

    def __init__(
        self,
        runtime: "PythonRuntime",
        session: StudentSession,
        pending: list[Check],
        request: Request,
        limits_for: LimitsFor,
    ) -> None:
        self._runtime = runtime
        self._session = session
        self._pending = pending[:]
        is_shared = pending[0].needs.shares_state or session.shares_process
        self.checks = pending[:] if is_shared else pending[:1]
        self._has_secret_setup = request.together[pending[0]].has_secret_setup
        self._is_watched = any(check in request.watched for check in self.checks)
        self._signs: set[Sign] = set()
        self._opened: set[str] = set()
        self._limits_for = limits_for
        self._current: Check | None = None
        self._oracles: dict[tuple[str, str], Oracle] = {}
        self.finished: dict[Check, CheckEvidence] = {}

    def run(self) -> None:
        session, code = self._session, code_of(self._session)
        checks = messages.to_text(self.checks)
        has_ended = False
        try:
            process = code.processes.current()
            process.services = {
                "begin": self._begin,
                "call": self._note_call,
                "evidence": self._take_evidence,
                "program": self._run_program,
                "reference": self._ask_reference,
                "sign": self._note_sign,
                "opened": self._note_opened,
            }
            options = self._has_secret_setup, session.is_traced, self._is_watched
            process.request("checks", checks, (*session.files,), *options)
            has_ended = True
            reason = AbortReason("garbled")  # This counts only for a check with no evidence.
        except CheckAborted as aborted:
            reason = aborted.reason
        except BaseException as error:
            if (found := code.reason_for(error)) is None:
                raise
            reason = found
        finally:
            for oracle in self._oracles.values():
                oracle.close()
        code.end_process()
        if self._current:
            self._finish([self._current], self._stopped_by(reason))
        elif not self.finished:  # The import failed, and would fail again for every other check.
            imports = [place.file for place in reason.places if place.function == "<module>"]
            reason.importing = imports[0] if imports else ""
            self._finish(self._pending, self._stopped_by(reason))
        elif not has_ended:  # It gave its verdicts, and ended before they could be looked into.
            self._signs.add(Sign("control"))
        if self._is_watched:
            self._signs |= signs_in_source(session.files)
            for evidence in self.finished.values():
                evidence.signs, evidence.opened = set(self._signs), set(self._opened)

    def _stopped_by(self, reason: AbortReason) -> CheckEvidence:
        self._session.recording.abort = reason
        return self._session.recording.finish()

    def _finish(self, checks: list[Check], evidence: CheckEvidence) -> None:
        session = self._session
        printed = session.recording.printed
        session.recording = Recording(evidence.abort, evidence.failure, ran_student_code=True)
        session.enforce_disk_limit(session.usage.limits)
        session.excuse_host_problem()
        for check in checks:
            # Only these fields are taken from the sandbox. The grader knows the others better.
            self.finished[check] = CheckEvidence(
                session.recording.abort,
                evidence.failure,
                evidence.skipped,
                evidence.calls,
                evidence.call_count,
                printed="" if self._has_secret_setup and not self._current else printed,
                dialogue=evidence.dialogue,
                cpu_seconds=session.usage.cpu_seconds,
                ran_student_code=True,
                used_reference=evidence.used_reference,
                credit=evidence.credit if 0 <= (evidence.credit or 0) <= 1 + 1e-9 else None,
            )
        self._current, session.recording = None, Recording()
        if len(self.finished) == len(self.checks):  # What follows is the watch's work.
            session.usage = Usage(session.limits)

    def _begin(self, number: int) -> None:
        check = self.checks[number]
        if self._current or check in self.finished:  # Otherwise it could renew its limits.
            raise ValueError(check.id)
        self._current = check
        self._session.recording = Recording()
        self._session.usage = Usage(self._limits_for(check))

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
        if len(self._signs) < _MOST_SIGNS:
            self._signs.add(msgspec.convert((kind, subject[:100]), Sign))

    def _note_opened(self, name: str) -> None:
        """This is believed only of the reference."""
        self._opened.add(str.__str__(name))

    def _take_evidence(self, text: str, values: tuple[Any, ...]) -> None:
        snapshots = Snapshots(lambda value: describe(value, LONGEST_TEXT))
        evidence = messages.unpack(text, values, snapshots.take)
        self._finish([self._current] if self._current else self._unfinished(), evidence)

    def _unfinished(self) -> list[Check]:
        return [check for check in self.checks if check not in self.finished][:1]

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
            if not self._current or not self._runtime.analysis.may_ask_reference(
                self._current, function
            ):
                raise ValueError(function)
            self._oracles[function] = Oracle(self._runtime, function)
        try:
            return ("", *self._oracles[function].answer(arguments))
        except ProcessStopped as stop:
            return (stop.detail,)
