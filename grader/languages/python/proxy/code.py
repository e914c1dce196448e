"""One submission's Python code. This joins the parts of the package into a `StudentCode`."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

from grader.checks.student import guard
from grader.checks.student.console import CallConsole
from grader.checks.student.protocol import AskReference
from grader.checks.student.session import CheckAborted, StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.python import missing
from grader.languages.python.wire.decode import SharedProxies
from grader.languages.python.wire.proxies import remote_of
from grader.model.evidence import AbortReason, Origin
from grader.model.limits import Usage
from grader.model.values import LONGEST_TEXT
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.sandbox import Sandbox

from . import crossings, programs
from .calls import Calls, Perform
from .describe import ask_for_reprs, describe
from .imports import Imports
from .modules import Modules
from .oracle import Oracle
from .process import StudentProcess
from .processes import Processes
from .shared import Shared

_MUCH_COPYING = 0.1  # As a share of the limit on CPU time.


class PythonCode:
    def __init__(self, shared: Shared, session: StudentSession, sandbox: Sandbox) -> None:
        self._shared = shared
        self.session = session
        self.shared_proxies = SharedProxies(self._process_for)
        self._console = CallConsole(session, lambda: self._imports.is_unseen)
        self.processes = Processes(sandbox, session, self, self._console, shared.prepared_process)
        self._imports: Imports = Imports(session, shared.modules, self.processes, self._console)
        self._modules = Modules(shared, session, self._imports)
        self._calls = Calls(session, self.processes, self._imports, shared.setup.checks)

    # These implement `StudentCode`.

    @property
    def has_crashed(self) -> bool:
        return self.processes.has_crashed

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        guard.install()
        self.processes.prepare()
        self._imports.begin_file()
        with self._modules.installed(), self.processes.patches.watching():
            yield

    def begin_check(self, function: Any) -> None:
        self._console.reads_at_end = 0
        self._imports.begin_check()
        if self.session.check and self.session.check.needs.compares_identity:
            self.session.quietly(self._modules.recognise_constants)
        self.session.recording.abort = missing.unavailable_to(function)

    def end_check(self) -> None:
        recording, usage = self.session.recording, self.session.usage
        recording.copied_much = usage.copying_seconds > _MUCH_COPYING * usage.limits.cpu_seconds
        # A check can look at a class without asking the student's process. One that runs a
        # program only names the class to make values for it.
        if (check := self.session.check) and not recording.reached.programs:
            recording.used_proxies |= not self._modules.classes.isdisjoint(check.needs.uses)
        if process := self.processes.for_calls:
            recording.used_proxies |= crossings.any_objects(process.table)
            recording.library_object = crossings.library_object(process.table, self.session.files)
            recording.bytes_received = process.channel.received

    def end_process(self) -> None:
        self.processes.end()

    def run_program(self, run: ProgramRun, terminal: Terminal) -> int | AbortReason:
        programs.require_runnable(self.session, self._shared.setup, run.file)
        return programs.run_program(self.session, self.processes, self._imports, run, terminal)

    def reason_for(self, error: BaseException) -> AbortReason | None:
        return self._imports.reason_for(error)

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
        with contextlib.closing(Oracle(self._shared, origin)) as oracle:
            yield oracle.answer

    # These implement the `Owner` of the student's processes.

    @property
    def usage(self) -> Usage:
        return self.session.usage

    def operate(
        self, perform: Perform, name: str, target: Any, /, *args: Any, **keywords: Any
    ) -> Any:
        return self._calls.operate(perform, name, target, *args, **keywords)

    def stopped(self, stop: ProcessStopped) -> NoReturn:
        reason = AbortReason(stop.cause, stop.detail, stop.places, limits=self.usage.limits)
        if self.processes.program and self.processes.program.stop is stop:
            raise CheckAborted(reason)  # `run_program` catches this, and decides what it means.
        reason.importing = self._imports.file
        self._imports.note_stop(reason)
        self.session.abort(reason)

    def _process_for(self, origin: Origin) -> StudentProcess:
        self.session.require_open()
        if origin[0] in self._shared.modules:
            return self._imports.load(origin[0])
        return self.processes.current()
