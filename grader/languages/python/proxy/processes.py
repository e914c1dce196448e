"""Which process runs the student's code for the current check."""

import contextlib
from collections.abc import Callable, Iterator

from grader.checks.student.session import StudentSession
from grader.languages.python.child import precompiled
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.sandbox import Sandbox

from . import crossings
from .patches import Patches
from .process import Console, Owner, StudentProcess


class Processes:
    """One process serves a check's calls, and each program that it runs gets another."""

    def __init__(
        self,
        sandbox: Sandbox,
        session: StudentSession,
        owner: Owner,
        console: Console,
        prepared: Callable[[StudentSession], StudentProcess | None],
    ) -> None:
        self._prepared = prepared
        self._sandbox = sandbox
        self._session = session
        self._owner = owner
        self._console = console
        self._compiled = precompiled.pack(session.files, str(sandbox.workdir.path))
        self.patches = Patches(session)
        self.for_calls: StudentProcess | None = None
        self.program: StudentProcess | None = None

    @property
    def has_crashed(self) -> bool:
        return self.for_calls is not None and not self.for_calls.is_alive

    @property
    def has_lent_objects(self) -> bool:
        table = self.for_calls.table if self.for_calls else None
        return table is not None and (crossings.any_objects(table) or bool(table.kinds_held))

    def prepare_for_call(self) -> None:
        """Before the student's code runs, bring over what the check has changed."""
        process = self.current()
        self._session.workdir.hand_over_all()
        if process is not self.program:
            self.patches.send(process)

    def prepare(self) -> None:
        """A notebook may have to run again in the folder. Do that before a check writes there."""
        with contextlib.suppress(ProcessStopped):  # `current` tries again, and reports it.
            if self.for_calls is None and (process := self._prepared(self._session)):
                self.for_calls = process.hand_to(self._owner, self._console)

    def current(self) -> StudentProcess:
        """The process for the next call. It is started if there is none."""
        if self.program:  # The values for `replace` are being made, in the program's own process.
            return self.program
        if self.has_crashed and self._session.is_loading_checks and not self._session.sharing.is_on:
            self.end()  # One module's crash must not make the next import fail too.
        if self.for_calls is None:
            self.for_calls = self._take_prepared() or self._start(self._console)
        if self._session.is_confirming and not self.for_calls.table.copies_tables:
            self.for_calls.table.copies_tables = True
            self.for_calls.request("copy_tables")
        check = self._session.check
        if check and check.needs.compares_identity and not self.for_calls.table.keeps_identity:
            self.for_calls.request("keep_identity")
            self.for_calls.table.keeps_identity = True
        return self.for_calls

    @contextlib.contextmanager
    def for_program(self, console: Console, stdin: bytes) -> Iterator[StudentProcess]:
        process = self.program = self._start(console, stdin)
        try:
            yield process
        finally:
            self.program = None
            process.end()

    def _take_prepared(self) -> StudentProcess | None:
        try:
            process = self._prepared(self._session)
        except ProcessStopped as stop:
            self._owner.stopped(stop)
        return process and process.hand_to(self._owner, self._console)

    def _start(self, console: Console, stdin: bytes = b"") -> StudentProcess:
        try:
            return StudentProcess(self._sandbox, self._compiled, self._owner, console, stdin)
        except ProcessStopped as stop:
            self._owner.stopped(stop)

    def end(self) -> None:
        process, self.for_calls = self.for_calls, None
        if process:
            process.end()
