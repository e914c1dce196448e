"""The grader's side of one import of a file of checks. It trusts nothing that the sandbox sends.

Each check runs in a copy of the process that did the import, so that the file is imported once
however many checks it has. Where a copy would not be exact, a batch runs only its first check.
"""

import contextlib
import copy
import re
from collections.abc import Generator, Iterator
from dataclasses import replace

import msgspec

from grader.checks.kinds.protocol import Finished
from grader.checks.student.recording import Recording
from grader.checks.student.runtime import LimitsFor
from grader.checks.student.session import CheckAborted, StudentSession
from grader.languages.python.proxy.code import PythonCode
from grader.languages.python.proxy.describe import describe
from grader.languages.python.proxy.process import StudentProcess
from grader.languages.python.proxy.shared import Shared
from grader.languages.python.source.syntax import is_python
from grader.model.check import Check
from grader.model.evidence import AbortReason, CheckEvidence, Sign
from grader.model.limits import Usage
from grader.model.submission import Files
from grader.model.values import LONGEST_TEXT, Snapshots
from grader.sandbox.errors import ProcessStopped

from . import messages
from .services import Services

_INTERNALS = re.compile(rb"\bgrader\.(?:checks|languages|model|sandbox)\b|_fairdeal_\w+__")


def code_of(session: StudentSession) -> PythonCode:
    assert isinstance(session.code, PythonCode)
    return session.code


def signs_in_source(files: Files) -> set[Sign]:
    """Code that knows these names could silence the watch, so the grader looks for them itself."""
    sources = (source for name, source in files.items() if is_python(name))
    return {Sign("internals", it[0].decode()) for it in map(_INTERNALS.search, sources) if it}


class Batch:
    def __init__(
        self,
        shared: Shared,
        session: StudentSession,
        checks: list[Check],
        options: messages.Options,
        limits_for: LimitsFor,
    ) -> None:
        self._session = session
        self._code = code_of(session)
        self._services = Services(shared, session)
        self._checks = checks
        self._options = options
        self._limits_for = limits_for
        self._pending: list[int] = []  # These are places in `checks`.

    def run(self) -> Finished:
        """Gives at least one check. The caller starts another batch for any that are left."""
        workdir = self._session.workdir
        try:
            original = self._code.processes.current()
            original.services = self._services.by_name
            before = workdir.state(), original.open_files()
            failed_import = self._load(original)
        except BaseException as error:
            failed_import = self._stopped_by(error, is_importing=True)
        if failed_import:  # It would fail again for every other check.
            evidence = self._trusted_part(failed_import, is_import=True)
            yield from ((check, self._with_signs(replace(evidence))) for check in self._checks)
            return
        is_as_new = before == (workdir.state(), original.open_files())
        is_as_new &= not original.table.objects
        needs_copies = len(self._checks) > 1 and not self._options.shares_process
        if needs_copies and is_as_new and original.can_be_copied():
            yield from self._run_in_copies(original)
        else:
            yield from self._run_in(original)

    def _load(self, process: StudentProcess) -> CheckEvidence | None:
        """Gives evidence if the import fails."""
        text = messages.to_text((self._checks, self._options))
        reply = process.request("load", text, (*self._session.files,))
        with _garbled_unless_valid(self._session):
            is_imported, self._pending = msgspec.convert(reply, tuple[bool, list[int]])
            if sorted(self._pending) != list(range(len(self._checks))):
                raise ValueError(reply)
        return None if is_imported else self._ask_to_run(process, 0)[1]

    def _run_in_copies(self, original: StudentProcess) -> Finished:
        """Once it has had copies, the original runs no check: it would be charged their time."""
        seen_on_import = self._services.seen
        while self._pending:
            try:
                process = original.fork()
            except ProcessStopped:
                if len(self._pending) == len(self._checks):
                    yield from self._run_in(original)
                return
            process.services = original.services
            self._services.seen = copy.deepcopy(seen_on_import)
            has_ended_well = yield from self._run_in(process)
            if not has_ended_well:  # It may have died holding a lock that the copies share.
                return
            if not self._session.workdir.is_unchanged():
                self._session.reset_folder()

    def _run_in(
        self, process: StudentProcess
    ) -> Generator[tuple[Check, CheckEvidence], None, bool]:
        """Run the next check, and any that share its process. Gives whether it ended well."""
        session, finished = self._session, dict[Check, CheckEvidence]()
        goes_on = has_ended_well = True
        with contextlib.closing(self._services), contextlib.ExitStack() as stack:
            stack.callback(process.end)
            while self._pending and goes_on:
                number = self._pending.pop(0)
                check = self._services.check = self._checks[number]
                session.recording, session.usage = Recording(), Usage(self._limits_for(check))
                try:
                    goes_on, evidence = self._ask_to_run(process, number)
                except BaseException as error:
                    goes_on = has_ended_well = False
                    evidence = self._stopped_by(error)
                    process.end()
                finished[check] = self._trusted_part(evidence)
            has_earned = any(evidence.share > 0 for evidence in finished.values())
            has_ended_well = has_ended_well and self._finish(process, has_earned)
        for check, evidence in finished.items():
            yield check, self._with_signs(evidence)
        return has_ended_well

    def _ask_to_run(self, process: StudentProcess, number: int) -> tuple[bool, CheckEvidence]:
        reply = process.request("run", number)
        snapshots = Snapshots(lambda value: describe(value, LONGEST_TEXT))
        with _garbled_unless_valid(self._session):
            goes_on, (text, values) = reply
            return goes_on is True, messages.unpack(text, values, snapshots.take)

    def _finish(self, process: StudentProcess, has_earned: bool) -> bool:
        session = self._session
        session.recording, session.usage = Recording(), Usage(session.limits)
        self._services.check = None
        try:
            process.request("finish", has_earned)
        except BaseException as error:
            self._stopped_by(error)
            # It gave its verdicts, and ended before they could be looked into.
            self._services.seen.signs.add(Sign("control"))
            return False
        return True

    def _stopped_by(self, error: BaseException, is_importing: bool = False) -> CheckEvidence:
        """Raises the error again unless the sandbox caused it."""
        reason = error.reason if isinstance(error, CheckAborted) else self._code.reason_for(error)
        if reason is None:
            raise error
        if is_importing:
            imports = (place.file for place in reason.places if place.function == "<module>")
            reason.importing = next(imports, "")
        self._session.recording.abort = reason
        return self._session.recording.finish()

    def _trusted_part(self, evidence: CheckEvidence, is_import: bool = False) -> CheckEvidence:
        """Only these fields are taken from the sandbox. The grader knows the others better."""
        session = self._session
        printed = "" if is_import and self._options.has_secret_setup else session.recording.printed
        session.recording = Recording(evidence.abort, evidence.failure, ran_student_code=True)
        session.enforce_disk_limit(session.usage.limits)
        session.excuse_host_problem()
        return CheckEvidence(
            session.recording.abort,
            evidence.failure,
            evidence.skipped,
            evidence.calls,
            evidence.call_count,
            printed=printed,
            dialogue=evidence.dialogue,
            cpu_seconds=session.usage.cpu_seconds,
            ran_student_code=True,
            used_reference=evidence.used_reference,
            credit=evidence.credit if 0 <= (evidence.credit or 0) <= 1 + 1e-9 else None,
            is_measured=evidence.is_measured,
            shared_a_process=evidence.shared_a_process,
        )

    def _with_signs(self, evidence: CheckEvidence) -> CheckEvidence:
        if self._options.is_watched:
            seen = self._services.seen
            evidence.signs = seen.signs | signs_in_source(self._session.files)
            evidence.opened = set(seen.opened)
        return evidence


@contextlib.contextmanager
def _garbled_unless_valid(session: StudentSession) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, LookupError, RecursionError, msgspec.ValidationError):
        session.abort(AbortReason("garbled"))
