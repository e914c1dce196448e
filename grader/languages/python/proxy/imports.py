"""Import the student's modules in the student's process."""

import contextlib
from collections.abc import Mapping

from grader.checks.student.console import CallConsole
from grader.checks.student.session import CheckAborted, StudentSession
from grader.languages.python import exceptions
from grader.model.evidence import AbortReason
from grader.model.limits import LIMIT_CAUSES, Usage

from .process import StudentProcess, raised_by_student
from .processes import Processes


class Imports:
    def __init__(
        self,
        session: StudentSession,
        modules: Mapping[str, str],
        processes: Processes,
        console: CallConsole,
    ) -> None:
        self._session = session
        self._modules = modules
        self._processes = processes
        self._console = console
        self.file = ""  # The file that is being imported, if any.
        self._module = ""
        self._is_inside_check = False
        self._at_top: list[str] = []  # The modules that the check file imports at its top.
        self._has_failed_half_way = False
        # An import that exceeded a limit is not tried again, so it costs only one timeout.
        self.runaways: dict[str, AbortReason] = {}

    @property
    def is_unseen(self) -> bool:
        """Whether an import is running whose output the check would not see in plain pytest."""
        return bool(self._module) and not self._is_inside_check

    def begin_file(self) -> None:
        self._at_top, self._has_failed_half_way = [], False

    def begin_check(self) -> None:
        """Give the check a process in which its file's imports have been done."""
        processes = self._processes
        # The first check takes over the import's process only if it is just like a new one.
        is_used = self._has_failed_half_way or processes.has_crashed or processes.has_lent_objects
        if is_used and not self._session.sharing.is_on:
            processes.end()
            self._session.reset_folder()
            self._has_failed_half_way = False
        processes.prepare()
        with contextlib.suppress(CheckAborted):  # The check meets it again if it uses the module.
            for module in self._at_top:
                self._load_with_own_limits(module)

    def load(self, module: str) -> StudentProcess:
        """The process, with the module imported. The check's patches do not apply to the import."""
        processes = self._processes
        if processes.for_calls and module in processes.for_calls.imported and not processes.program:
            return processes.current()
        return self._import(module)

    def import_at_top(self, module: str) -> None:
        """An `import` at the top of a check file. Each check's process repeats it."""
        sharing = self._session.sharing
        if sharing.is_intended or (sharing.is_on and self._processes.has_lent_objects):
            return  # A crash now would destroy the objects that checks share.
        try:
            self._load_with_own_limits(module)
        except CheckAborted:  # Only the checks that use this module will fail.
            self._processes.end()
        else:
            self._at_top.append(module)

    def import_inside_check(self, module: str) -> None:
        """An `import` in a check's function. Its patches apply, and it sees the output."""
        recording = self._session.recording
        recording.ran_student_code = self._is_inside_check = True
        recording.reached.imported.add(self._modules[module])
        try:
            self._processes.prepare_for_call()
            self._import(module, again=True)
        finally:
            self._is_inside_check = False

    def reason_for(self, error: BaseException, has_no_input: bool = False) -> AbortReason | None:
        """None unless the student's code raised this error."""
        raised = raised_by_student(error)
        if raised is None:
            return None
        has_no_input |= self._console.reads_at_end > 0
        files = self._session.files
        return exceptions.reason_for(raised, self.file, has_no_input, self._modules, files)

    def note_stop(self, reason: AbortReason) -> None:
        session = self._session
        had_full_limits = (
            session.usage.limits == session.limits and not session.recording.live_call_count
        )
        if self._module and reason.cause in LIMIT_CAUSES and had_full_limits:
            self.runaways[self._module] = reason
            session.usage = Usage(session.limits)

    def _load_with_own_limits(self, module: str) -> None:
        session = self._session
        outer, session.usage = session.usage, Usage(session.limits)
        try:
            self.load(module)
        finally:
            recording = session.recording
            recording.cpu_seconds = max(recording.cpu_seconds, session.usage.cpu_seconds)
            session.usage = outer

    def _import(self, module: str, again: bool = False) -> StudentProcess:
        session, file = self._session, self._modules.get(module, "")
        if module in self.runaways:
            session.abort(self.runaways[module])
        if file.endswith(".py") and file not in session.files:
            session.abort(AbortReason("no file", file=file))
        process = self._processes.current()
        if module in process.imported and not again:
            return process
        outer = self._module, self.file
        self._module, self.file = module, file
        try:
            with session.sharing.ignoring_new_files():
                process.request("import", module, module in process.imported)
        except BaseException as error:
            reason = self.reason_for(error)
            if reason is None or again:
                raise
            self._has_failed_half_way |= session.is_loading_checks
            session.abort(reason)
        finally:
            self._module, self.file = outer
        process.imported.add(module)
        return process
