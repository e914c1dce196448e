"""One submission's Python code. This joins the parts of the package into a `StudentCode`."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from grader.checks.student import guard
from grader.checks.student.console import CallConsole
from grader.checks.student.protocol import AskReference
from grader.checks.student.session import CheckAborted, StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.python import exceptions, missing
from grader.languages.python.wire.decode import SharedProxies
from grader.languages.python.wire.proxies import remote_of
from grader.model.evidence import AbortReason, Origin
from grader.model.limits import Usage
from grader.model.values import LONGEST_TEXT
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.sandbox import Sandbox

from . import calls, crossings, modules, programs
from .describe import ask_for_reprs, describe
from .imports import Imports
from .oracle import Oracle
from .patches import Patches
from .process import StudentProcess, raised_by_student
from .processes import Processes

if TYPE_CHECKING:
    from grader.languages.python.runtime import PythonRuntime


_MUCH_COPYING = 0.1  # As a share of the limit on CPU time.


class PythonCode:
    def __init__(self, runtime: "PythonRuntime", session: StudentSession, sandbox: Sandbox) -> None:
        self.runtime = runtime
        self.session = session
        self.modules = runtime.modules
        self.shared_proxies = SharedProxies(self._process_for)
        self.patches = Patches(session.is_confirming)
        self.imports = Imports(self)
        self._console = CallConsole(session, lambda: self.imports.is_unseen)
        self.processes = Processes(sandbox, session, self, self._console, runtime.prepared_process)

    # These implement `StudentCode`.

    @property
    def has_crashed(self) -> bool:
        return self.processes.has_crashed

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        guard.install()
        self.processes.prepare()
        self.imports.begin_file()
        with modules.installed(self.modules), self.patches.watching():
            yield

    def begin_check(self, function: Any) -> None:
        self.processes.prepare()
        self._console.reads_at_end = 0
        self.imports.begin_check()
        self.session.recording.abort = missing.unavailable_to(function)

    def end_check(self) -> None:
        recording, usage = self.session.recording, self.session.usage
        recording.copied_much = usage.copying_seconds > _MUCH_COPYING * usage.limits.cpu_seconds
        if process := self.processes.for_calls:
            recording.used_proxies |= crossings.any_objects(process.table)
            recording.library_object = crossings.library_object(process.table, self.session.files)
            recording.bytes_received = process.channel.received

    def end_process(self) -> None:
        self.processes.end()

    def run_program(self, run: ProgramRun, terminal: Terminal) -> int | AbortReason:
        return programs.run_program(self, run, terminal)

    def reason_for(self, error: BaseException, has_no_input: bool = False) -> AbortReason | None:
        raised = raised_by_student(error)
        if raised is None:
            return None
        has_no_input |= self._console.reads_at_end > 0
        return exceptions.reason_for(
            raised, self.imports.file, has_no_input, self.modules, self.session.files
        )

    def owns(self, value: Any) -> bool:
        return remote_of(value) is not None or type(value) is missing.Unavailable

    @contextlib.contextmanager
    def describing(self, compared: list[Any]) -> Iterator[Callable[[Any], str]]:
        reprs = ask_for_reprs(compared, self.session.quietly)
        yield partial(describe, most=LONGEST_TEXT, reprs=reprs)

    def recorded(self, function: Any) -> Any:
        return function  # A proxy records every call.

    @contextlib.contextmanager
    def reference_for(self, function: Any) -> Iterator[AskReference]:
        remote = remote_of(function)
        origin = min(remote.imported_as, default=None) if remote else None
        origin = missing.require_function(self.session, origin)
        with contextlib.closing(Oracle(self.runtime, origin)) as oracle:
            yield oracle.answer

    # These implement the `Owner` of the student's processes.

    @property
    def usage(self) -> Usage:
        return self.session.usage

    def operate(
        self, perform: calls.Perform, name: str, target: Any, /, *args: Any, **keywords: Any
    ) -> Any:
        return calls.operate(self, perform, name, target, args, keywords)

    def stopped(self, stop: ProcessStopped) -> NoReturn:
        reason = AbortReason(stop.cause, stop.detail, stop.places, limits=self.usage.limits)
        if self.processes.program and self.processes.program.stop is stop:
            raise CheckAborted(reason)  # `run_program` catches this, and decides what it means.
        reason.importing = self.imports.file
        self.imports.note_stop(reason)
        self.session.abort(reason)

    # The rest is for the other modules of this package.

    def send_patches(self) -> None:
        """Before the student's code runs, bring over what the check has changed."""
        process = self.processes.current()
        self.session.workdir.hand_over_all()
        if process is not self.processes.program:
            self.patches.send(process)

    def require_open(self) -> None:
        if self.session.phase == "closed":
            detail = "an object was kept after its check had ended"
            self.session.abort(AbortReason("uncrossable", detail))

    def _process_for(self, origin: Origin) -> StudentProcess:
        self.require_open()
        if origin[0] in self.modules:
            return self.imports.load(origin[0])
        return self.processes.current()
