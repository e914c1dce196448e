"""Start each sandboxed process as a new interpreter, for systems that cannot fork."""

import contextlib
import hmac
import os
import signal
import socket
import subprocess
import sys
from collections import deque
from pathlib import Path
from typing import Any

import psutil

from grader.model.limits import Limits
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.output_file import OutputFile

from .interpreter import START_SECONDS, ChildProgram, Interpreter, Started, hidden_paths

_MOST_AHEAD = 4


class Spawner:
    """Starting an interpreter takes longer than most checks, so spare cores start the next ones."""

    def __init__(
        self,
        program: ChildProgram,
        limits: Limits,
        folder: Path,
        secrets: list[Path],
        seatbelt: str,
    ) -> None:
        self._config = {"seatbelt": seatbelt, "secrets": hidden_paths(secrets)}
        self._interpreter = Interpreter(program, limits, folder)
        self._folder = folder
        self._ahead: deque[_Launch] = deque()
        self._taken = 0

    def wait_until_ready(self) -> dict[str, Any]:
        return {"seatbelt": bool(self._config["seatbelt"])}

    def start(self) -> Started:
        self._taken += 1
        spares = min(self._taken, (os.cpu_count() or 1) - 1, _MOST_AHEAD)
        while len(self._ahead) <= spares:
            self._ahead.append(_Launch(self._interpreter, self._folder.parent, self._config))
        try:
            return self._ahead.popleft().connect()
        except ProcessStopped:  # The folders may have been reset while it was starting.
            return _Launch(self._interpreter, self._folder.parent, self._config).connect()

    def close(self) -> None:
        while self._ahead:
            self._ahead.pop().cancel()


class _Launch:
    """A new process. It connects over the loopback interface, and proves itself with a token."""

    def __init__(self, interpreter: Interpreter, scratch: Path, config: dict[str, Any]) -> None:
        self._token = os.urandom(16).hex()
        with contextlib.ExitStack() as held:
            self._listener = held.enter_context(socket.create_server(("127.0.0.1", 0)))
            self._streams = [
                held.enter_context(contextlib.closing(OutputFile(scratch))) for _ in range(3)
            ]
            self._process = interpreter.start(
                {**config, "port": self._listener.getsockname()[1]},
                {"FAIRDEAL_TOKEN": self._token},
                stdin=self._streams[0].fd,
                stdout=self._streams[1].fd,
                stderr=self._streams[2].fd,
            )
            held.callback(_end, self._process)
            self.cancel = held.pop_all().close

    def connect(self) -> Started:
        process = self._process
        try:
            line, lifeline = (_accept(self._listener, self._token, process) for _ in range(2))
            baseline_bytes = psutil.Process(process.pid).memory_info().rss
        except BaseException:
            self.cancel()
            raise
        self._listener.close()
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def end() -> int | None:
            with lifeline:
                return _end(process)

        def ask_for_stack_dump() -> None:
            lifeline.sendall(b"?")

        return Started(process.pid, line, self._streams, baseline_bytes, ask_for_stack_dump, end)


def _accept(
    listener: socket.socket, token: str, process: "subprocess.Popen[bytes]"
) -> socket.socket:
    listener.settimeout(1)
    for _ in range(START_SECONDS):
        with contextlib.suppress(TimeoutError):
            connection = listener.accept()[0]
            connection.settimeout(START_SECONDS)
            if hmac.compare_digest(connection.recv(len(token)), token.encode()):
                return connection
            connection.close()
        if process.poll() is not None:
            break
    raise ProcessStopped("fault", "a new Python process did not start")


def kill_tree(pid: int) -> None:
    """Kill a process and all its descendants."""
    with contextlib.suppress(psutil.Error):
        top = psutil.Process(pid)
        for process in (top, *top.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                process.kill()


def _end(process: "subprocess.Popen[bytes]") -> int | None:
    was_alive = process.poll() is None
    if was_alive:
        kill_tree(process.pid)
    if sys.platform == "win32":
        killed = int(signal.SIGTERM)
    else:
        killed = -signal.SIGKILL
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # This reaches descendants that were orphaned.
    status = process.wait()
    return None if was_alive and status == killed else status
