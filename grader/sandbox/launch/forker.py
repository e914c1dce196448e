"""Get sandboxed processes from the fork server.

No answer to a request comes back on the control socket. So a fork of the grader can use it
too, and die at any moment, without leaving it out of step.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from grader.model.limits import Limits
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.output_file import OutputFile

from .interpreter import START_SECONDS, ChildProgram, Interpreter, Started, hidden_paths


class Forker:
    def __init__(
        self, program: ChildProgram, limits: Limits, folder: Path, secrets: list[Path], mode: str
    ) -> None:
        self._config = {"secrets": hidden_paths(secrets), "mode": mode}
        self._interpreter = Interpreter(program, limits, folder)
        self._folder = folder
        self._start_server()

    def _start_server(self) -> None:
        self._control, theirs = _socket_pair(socket.SOCK_SEQPACKET)
        self._protections: dict[str, Any] | None = None
        with theirs:
            self._server = self._interpreter.start(
                {**self._config, "control": theirs.fileno()},
                {},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )

    def wait_until_ready(self) -> dict[str, Any]:
        """A server that has been lost or closed is started again."""
        if self._protections is not None and not self._is_connected():
            self.close()
        if self._control.fileno() < 0:
            self._start_server()
        if self._protections is None:
            with _talking():
                protections = json.loads(_receive(self._control))
                self._baseline_bytes = psutil.Process(self._server.pid).memory_info().rss
            self._control.setblocking(False)
            self._protections = protections
        return self._protections

    def _is_connected(self) -> bool:
        try:
            return bool(self._control.recv(1))
        except OSError as error:
            return isinstance(error, BlockingIOError)

    def start(self) -> Started:
        assert sys.platform == "linux"
        with contextlib.ExitStack() as on_error:
            streams = [
                on_error.enter_context(
                    contextlib.closing(OutputFile(self._folder.parent, in_memory=True))
                )
                for _ in range(3)
            ]
            line, their_line = map(on_error.enter_context, _socket_pair(socket.SOCK_STREAM))
            lifeline, their_end = map(on_error.enter_context, _socket_pair(socket.SOCK_SEQPACKET))
            fds = [*(stream.fd for stream in streams), their_line.fileno(), their_end.fileno()]
            with _talking():
                with their_line, their_end:
                    socket.send_fds(self._control, [b"+"], fds)
                pid = int(_receive(lifeline))
            on_error.pop_all()

        def end() -> int | None:
            with lifeline, _talking():
                lifeline.shutdown(socket.SHUT_WR)
                status = _receive(lifeline)
            return None if status == b"None" else int(status)

        def ask_for_stack_dump() -> None:
            os.kill(pid, signal.SIGUSR2)

        return Started(pid, line, streams, self._baseline_bytes, ask_for_stack_dump, end)

    def close(self) -> None:
        self._control.close()  # The server then ends its children, and itself.
        try:
            self._server.wait(5)
        except subprocess.TimeoutExpired:
            self._server.kill()
            self._server.wait()


def _socket_pair(kind: socket.SocketKind) -> tuple[socket.socket, socket.socket]:
    ours, theirs = socket.socketpair(type=kind)
    # Both are set explicitly, because a check may have changed the default timeout.
    ours.settimeout(START_SECONDS)
    theirs.setblocking(True)
    return ours, theirs


def _receive(sock: socket.socket) -> bytes:
    if message := sock.recv(400):
        return message
    raise ConnectionError


@contextlib.contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = f" ({error.strerror})" if error.strerror else ""
        raise ProcessStopped("fault", f"the sandbox's server was lost{reason}") from error
