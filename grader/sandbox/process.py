"""One sandboxed process: its messages, its output, its limits and its end."""

import contextlib
import os
import re
import signal
import time
from collections.abc import Callable

import psutil

from grader.model.limits import Usage

from .channel import READY, Channel
from .errors import ProcessStopped
from .launch.copier import start_copy
from .launch.interpreter import Started
from .sandbox import Sandbox
from .watchdog import POLL_SECONDS, Watchdog

_DUMP_BYTES = 65536
_FIRST_WINDOWS_CRASH_CODE = 0xC0000000
_TRIED = {
    "landlock": "Landlock",
    "seccomp": "seccomp",
    "seatbelt": "Seatbelt",
    "unprivileged": "the user nobody",
}


class SandboxProcess:
    """After an EOFError or a ProcessStopped from any method, call `halt` to learn the cause."""

    def __init__(
        self,
        sandbox: Sandbox,
        usage: Callable[[], Usage],
        write: Callable[[str, bool], None],
        stdin: bytes = b"",
        start: Callable[[], Started] | None = None,
    ) -> None:
        """Raises ProcessStopped if the process cannot start.

        `usage` gives the account to charge, since one process may serve several checks.
        `write` gets what the process prints, and whether that went to standard error.
        """
        self._usage = usage
        self._write = write
        self._workdir = sandbox.workdir
        self._crash_pattern = sandbox.program.crash_pattern
        protections = sandbox.wait_until_ready()
        can_fork = protections.get("may_start_processes", True)
        try:
            self._started = (start or sandbox.launcher.start)()
        except OSError as error:
            detail = f"no process could be started ({error.strerror})"
            raise ProcessStopped("fault", detail) from error
        self.is_alive = True
        stdin_file, self._stdout, self._stderr = self._started.streams
        self._started.socket.settimeout(POLL_SECONDS)
        self._watchdog = Watchdog(
            self._started, sandbox.workdir, can_fork, sandbox.program.overhead_mb
        )
        self.channel = Channel(self._started.socket, lambda: self._watchdog.poll(usage()))
        try:
            if stdin:
                stdin_file.fill(stdin)
            self._watchdog.on_message(usage(), *READY.unpack(self.channel.receive()))
        except BaseException as error:
            reason = self._stderr.take(1000)
            self.end()
            if isinstance(error, EOFError | OSError | ProcessStopped):
                detail = f"the sandbox did not start ({reason or error})"
                raise ProcessStopped("fault", detail) from error
            raise

    def cpu_seconds(self) -> float:
        """For a process whose messages do not report it."""
        with contextlib.suppress(psutil.Error):
            return sum(psutil.Process(self._started.pid).cpu_times()[:4])
        return 0

    def open_files(self) -> set[str]:
        """Its files, pipes and sockets. It is empty if the process is gone, or outside Linux."""
        try:
            return {os.readlink(it.path) for it in os.scandir(f"/proc/{self._started.pid}/fd")}
        except OSError:
            return set()

    def can_be_copied(self) -> bool:
        """A fork loses threads and children, and shares or loses whatever is open in the folder."""
        folder, pid = str(self._workdir.path), self._started.pid
        try:
            process = psutil.Process(pid)
            opened = self.open_files()
            is_alone = process.num_threads() == 1 and not process.children()
            has_file_open = not opened or any(folder in path for path in opened)
            return is_alone and process.cwd() == folder and not has_file_open
        except (OSError, psutil.Error):
            return False

    def start_copy(self, request: bytes) -> Started:
        """For `start` of another SandboxProcess. Raises ProcessStopped."""
        return start_copy(self._started, request, self._workdir.path.parent)

    def send(self, data: bytes) -> None:
        self._watchdog.begin_request()
        self.channel.send(data)

    def receive(self) -> bytes:
        data = self.channel.receive()
        self._workdir.sent.append(data)
        return data

    def account_for_message(self, cpu_seconds: float) -> None:
        """Call this for each message received, with the CPU time that it reports."""
        self._watchdog.on_message(self._usage(), cpu_seconds)
        if self._watchdog.output_seen:
            self._pass_on_output(self._stderr.size())

    def _pass_on_output(self, end_of_errors: int) -> None:
        room = self._usage().limits.output_kb * 1024
        if text := self._stdout.take(room):
            self._workdir.sent.append(text.encode(errors="replace"))
            self._write(text, False)
        if text := self._stderr.take(min(room, end_of_errors - self._stderr.taken)):
            self._write(text, True)

    def halt(self, error: EOFError | ProcessStopped) -> ProcessStopped:
        """End the process, and find out why it stopped and where it was."""
        dump_start = self._stderr.size()
        if isinstance(error, EOFError):
            time.sleep(0.01)  # The socket closes just before the exit status is set.
        elif error.cause in ("cpu", "wall", "memory", "output", "disk") and not error.places:
            self._wait_for_stack_dump(dump_start)
        self.is_alive = False
        try:
            status = self._started.end()
            stop = error if isinstance(error, ProcessStopped) else _ending(status)
        except ProcessStopped as fault:
            stop = fault
        tail_start = max(self._stderr.taken, self._stderr.size() - _DUMP_BYTES)
        tail = self._stderr.read(tail_start, _DUMP_BYTES).decode("latin-1")
        if stop.cause == "signal" and (crash := re.search(self._crash_pattern, tail)):
            dump_start = tail_start + crash.start()
        stop.stack_dump = tail[max(0, dump_start - tail_start) :]
        self._pass_on_output(dump_start)
        try:
            if stop.cause == "exit":  # Exiting at once must not escape the limit on output.
                self._watchdog.charge_output(self._usage())
        except ProcessStopped as excess:
            stop = excess
        self._close()
        return stop

    def _wait_for_stack_dump(self, size_before: int) -> None:
        with contextlib.suppress(OSError):
            self._started.ask_for_stack_dump()
        size = size_before
        for _ in range(50):
            time.sleep(0.01)
            earlier, size = size, self._stderr.size()
            if size_before < size == earlier or size > size_before + _DUMP_BYTES // 2:
                return

    def end(self) -> None:
        try:
            if self.is_alive:
                self.is_alive = False
                with contextlib.suppress(ProcessStopped):  # A lost server's children died with it.
                    self._started.end()
        finally:
            self._close()

    def _close(self) -> None:
        self.channel.close()
        while self._started.streams:
            self._started.streams.pop().close()


def require_start(sandbox: Sandbox) -> None:
    """Raises ProcessStopped, with what was tried, unless a process starts in the sandbox."""
    found = sandbox.wait_until_ready()
    try:
        SandboxProcess(sandbox, lambda: Usage(sandbox.limits), lambda *_: None).end()
    except ProcessStopped as stop:
        tried = ["resource limits", *(words for key, words in _TRIED.items() if found.get(key))]
        raise ProcessStopped(
            "fault", f"{stop.detail}. It was tried with {', '.join(tried)}"
        ) from None


def _ending(status: int | None) -> ProcessStopped:
    if status is None:  # It closed its socket, and went on running.
        return ProcessStopped("garbled")
    if 0 <= status < _FIRST_WINDOWS_CRASH_CODE:
        return ProcessStopped("exit", str(status))
    with contextlib.suppress(ValueError):
        return ProcessStopped("signal", signal.Signals(-status).name)
    return ProcessStopped("signal", hex(status))
