"""The sandbox's side: run pytest on the checks that the grader names, and send their evidence."""

import contextlib
import faulthandler
import os
import signal
import socket
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import grader
from grader.checks.pytest_files.process_state import set_seed
from grader.checks.pytest_files.runner import LoadedFile, PytestRunner
from grader.checks.student.session import CheckAborted, StudentSession
from grader.languages.python.child import main
from grader.model.check import Check, Needs
from grader.model.limits import Limits
from grader.sandbox.workdir import Workdir

from . import messages
from .calls import watch_calls
from .local_code import LocalCode
from .originals import Originals
from .tampering import Watch


class _Session(StudentSession):
    """The grader looks after the folder and the limits."""

    def reset_folder(self) -> None:
        pass

    def clean_up(self, limits: Limits) -> None:
        pass

    def excuse_host_problem(self) -> None:
        pass


class _Child(main.Child):
    options: dict[str, Any]
    runner: PytestRunner
    originals: Originals
    _file: LoadedFile
    _checks: list[Check]  # The grader names each by its place here.
    _closing: contextlib.ExitStack
    _watch: Watch | None = None
    _seed_of_notebook: int | None = None

    def _take_over(self) -> None:
        """For a new process, or a copy of one."""
        self._pid = os.getpid()
        if sys.platform != "win32":  # A check may redirect standard error, as `capfd` does.
            faulthandler.register(signal.SIGUSR2, os.dup(2), all_threads=True)

    def _do_fork(self) -> None:
        original = os.getpid()
        super()._do_fork()
        if os.getpid() != original:
            self._take_over()

    def _session(
        self, files: tuple[str, ...], needs: list[Needs], watch: Watch | None = None
    ) -> _Session:
        self._take_over()
        checks, modules = Path(self.options["checks"]), self.options["modules"]
        return _Session(
            Workdir(Path(self.folder)),
            dict.fromkeys(files, b""),
            Limits(*self.options["limits"]),
            lambda session: LocalCode(session, self._ask, modules, checks, needs, watch),
        )

    def _ask(self, operation: str, *parts: Any) -> Any:
        """A process that the check has forked shares our socket, but must not talk on it."""
        if os.getpid() == self._pid:
            return self.request(operation, *parts)
        if operation not in ("call", "sign", "opened"):
            os._exit(0)
        return None

    def _do_list(self, file: str, files: tuple[str, ...]) -> tuple[str, str]:
        """Gives the checks, or what is wrong with the file."""
        try:
            return messages.to_text(self.runner.list_file(self._session(files, []), file)), ""
        except CheckAborted:
            return "", "it uses the student's code on import, and needs a solution in reference/"
        except BaseException as error:
            return "", f"{type(error).__name__}: {error}"

    def _do_load(self, text: str, files: tuple[str, ...]) -> tuple[bool, tuple[int, ...]]:
        """Import the checks' file. Gives whether that worked, and pytest's order of the checks."""
        self._checks, options = messages.from_text(text, tuple[list[Check], messages.Options])
        needs, self._seed_of_notebook = [check.needs for check in self._checks], options.seed
        if options.is_watched:
            folder, checks = self.folder, self.options["checks"]
            self._watch = Watch(self.originals, self._ask, folder, checks, needs)
        session = self._session(files, needs, self._watch)
        session.is_traced, session.watch = options.is_traced, self._watch
        session.shares_process = options.shares_process
        if self._watch:
            self._watch.start()
        self._closing = contextlib.ExitStack()
        loading = self.runner.loaded(session, self._checks, options.has_secret_setup)
        self._file = self._closing.enter_context(loading)
        numbers = {check: number for number, check in enumerate(self._checks)}
        return self._file.is_imported, tuple(numbers[check] for check in self._file.checks)

    def _do_run(self, number: int) -> tuple[bool, messages.Packed]:
        """Gives whether the next check has to share this process, and the evidence."""
        session = self._file.session
        if self._seed_of_notebook is not None:
            set_seed(self._seed_of_notebook)
        evidence = self.runner.run_check(self._file, self._checks[number], session.limits)
        return session.sharing.is_on, messages.pack(evidence)

    def _do_finish(self, has_earned: bool) -> None:
        self._closing.close()
        if self._watch and has_earned:
            self._watch.finish(self.runner.can_still_fail)


def prepare(folder: str, options: dict[str, Any], line: socket.socket) -> Callable[[], NoReturn]:
    """See `ChildProgram`. Our own modules are imported now, since the sandbox cannot read them."""
    for name in grader.__all__:
        getattr(grader, name)
    for name in ("charset_normalizer", "unittest.mock", "asyncio"):
        import_module(name)
    sys.executable = options["python"]
    child = _Child(line, folder)
    child.options = options
    limits, checks = Limits(*options["limits"]), Path(options["checks"])
    checks.mkdir(parents=True, exist_ok=True)
    child.runner = PytestRunner(checks, Path(folder), limits, watch_calls, True, options["plugins"])
    main.set_up_interpreter(folder, options["preload"])
    child.originals = Originals()
    return child.serve
