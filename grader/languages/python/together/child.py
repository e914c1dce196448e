"""The sandbox's side: run pytest on the checks that the grader names, and send their evidence."""

import contextlib
import faulthandler
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import grader
from grader.checks.pytest_files.runner import PytestRunner
from grader.checks.student.recording import Recording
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
    """The grader looks after the folder and the limits, and has to know when each check begins."""

    announce: Callable[[Check], None]

    @contextlib.contextmanager
    def for_check(self, check: Check, limits: Limits) -> Iterator[Recording]:
        self.announce(check)
        with super().for_check(check, limits) as recording:
            yield recording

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

    def _session(
        self, files: tuple[str, ...], needs: list[Needs], watch: Watch | None = None
    ) -> _Session:
        self._pid = os.getpid()
        if sys.platform != "win32":  # A check may redirect standard error, as `capfd` does.
            faulthandler.register(signal.SIGUSR2, os.dup(2), all_threads=True)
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

    def _do_checks(
        self,
        text: str,
        files: tuple[str, ...],
        has_secret_setup: bool,
        is_traced: bool,
        is_watched: bool,
    ) -> None:
        checks: list[Check] = messages.from_text(text, list[Check])
        needs, watch = [check.needs for check in checks], None
        if is_watched:
            watch = Watch(self.originals, self._ask, self.folder, self.options["checks"], needs)
        session = self._session(files, needs, watch)
        session.is_traced, session.watch = is_traced, watch
        session.announce = lambda check: self._ask("begin", checks.index(check))
        if watch:
            watch.start()
        finished = self.runner.run_file(session, checks, lambda _: session.limits, has_secret_setup)
        has_earned = False
        for _, evidence in finished:
            has_earned |= evidence.share > 0
            self._ask("evidence", *messages.pack(evidence))
        if watch and has_earned:
            watch.finish(self.runner.can_still_fail)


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
