"""Have a sandboxed process fork, so that its copy can be watched and ended like any other.

The copy inherits the confinement, and dies with the original's process group.
"""

import contextlib
import os
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from grader.sandbox.channel import Channel
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.output_file import OutputFile

from .interpreter import Started
from .spawner import kill_tree

_SECONDS = 20


def start_copy(original: Started, request: bytes, folder: Path) -> Started:
    """`request` makes the process call `fork_on_request`, and then send one reply."""
    with contextlib.ExitStack() as on_error:
        files = (contextlib.closing(OutputFile(folder, in_memory=True)) for _ in range(3))
        streams = list(map(on_error.enter_context, files))
        line, theirs = map(on_error.enter_context, socket.socketpair())
        try:
            with theirs:
                theirs.setblocking(True)
                pid = _ask(original, request, [*(each.fd for each in streams), theirs.fileno()])
            end = _ender(psutil.Process(pid))
        except (EOFError, OSError, ValueError, OverflowError, psutil.Error) as error:
            raise ProcessStopped("fault", "a process could not be copied") from error
        on_error.pop_all()
    return Started(
        pid, line, streams, original.baseline_bytes, lambda: os.kill(pid, signal.SIGUSR2), end
    )


def _ask(original: Started, request: bytes, fds: list[int]) -> int:
    deadline = time.monotonic() + _SECONDS

    def on_wait() -> None:
        if time.monotonic() > deadline:
            raise EOFError

    channel = Channel(original.socket, on_wait)
    channel.send(request)
    channel.receive()
    socket.send_fds(original.socket, [b"+"], fds)
    pid = int(channel.receive()[:20])
    channel.receive()
    # We will kill this process, so it must not be just any that the student's code names.
    if os.getpgid(pid) != os.getpgid(original.pid) or pid in (os.getpgid(pid), original.pid):
        raise ValueError(pid)
    return pid


def _ender(process: psutil.Process) -> Callable[[], int | None]:
    def end() -> int | None:
        with contextlib.suppress(psutil.Error, OSError):
            if process.status() == psutil.STATUS_ZOMBIE:  # Its parent has not collected the status.
                status = int(Path(f"/proc/{process.pid}/stat").read_text().split()[-1])
                return os.waitstatus_to_exitcode(status)
            if process.is_running():
                kill_tree(process.pid)
            for _ in range(1000):  # It must not still be writing when the folder is cleared.
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.001)
        return None

    return end
