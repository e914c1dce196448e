"""The sandbox's side: run the compiler's tools, or become the student's binary."""

import contextlib
import json
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from grader.model.limits import MEGABYTE
from grader.sandbox.channel import Channel

if sys.platform == "linux":
    import resource

# The sanitizers make each frame several times larger, which must not end an honest recursion.
_STACK_BYTES = 64 * MEGABYTE


def prepare(folder: str, options: dict[str, Any], line: socket.socket) -> Callable[[], NoReturn]:
    """See `ChildProgram`."""

    def serve() -> NoReturn:
        channel = Channel(line)
        os.chdir(folder)
        with contextlib.suppress(EOFError):
            while True:
                request = json.loads(channel.receive())
                if "variables" in request:
                    _become(request["command"], request["variables"], line)
                tool = os.posix_spawn(request["command"][0], request["command"], os.environ)
                channel.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(tool, 0)[1]))
        os._exit(0)

    return serve


def _become(command: list[str], variables: dict[str, str], line: socket.socket) -> NoReturn:
    line.set_inheritable(True)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited.
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    soft = _STACK_BYTES if hard == resource.RLIM_INFINITY else min(_STACK_BYTES, hard)
    resource.setrlimit(resource.RLIMIT_STACK, (soft, hard))
    variables = {**os.environ, **variables, "FAIRDEAL_SOCKET": str(line.fileno())}
    os.execve(command[0], command[1:], variables)
