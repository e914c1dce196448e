"""The interpreter that sandboxed processes come from.

It is started new, never forked from the grader, so no check is in its memory. Where the
system can fork, it stays warm and forks on request. Elsewhere it is itself the one process.
"""

import contextlib
import faulthandler
import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from time import process_time
from typing import Any, NoReturn

from grader.model.limits import Limits
from grader.sandbox import host_limits, seatbelt
from grader.sandbox.channel import READY, Channel
from grader.warming import without_collecting

if sys.platform == "linux":
    from .fork_server import serve_forks


def main() -> None:
    config = json.loads(sys.argv[1])
    limits = Limits(*config["limits"])
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A class's workers ignore it.
    host_limits.use_all_that_is_allowed()
    sys.argv[:], sys.path[:] = [""], config["path"]
    line = socket.socket()  # It is connected, or replaced, when there is a process to talk to.
    with without_collecting():
        run = import_module(config["module"]).prepare(config["folder"], config["options"], line)
    os.chdir(config["folder"])
    has_low_file_limit = host_limits.has_low_file_limit(limits)

    def run_child() -> NoReturn:
        if has_low_file_limit and sys.platform != "win32":
            # A write past the machine's limit now ends the process, so that it cannot be missed.
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        Channel(line).send(READY.pack(process_time()))
        run()
        os._exit(0)

    if "port" in config:
        _serve_once(config, line, run_child)
    elif sys.platform == "linux":
        with contextlib.suppress(ConnectionError):  # The grader ended before it needed us.
            serve_forks(config, limits, line, run_child)


def _serve_once(config: dict[str, Any], line: socket.socket, run_child: Callable[[], Any]) -> None:
    port = config["port"]
    line.connect(("127.0.0.1", port))
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    lifeline = socket.create_connection(("127.0.0.1", port))
    token = os.environ.pop("FAIRDEAL_TOKEN").encode()
    line.sendall(token)
    lifeline.sendall(token)

    def dump_stack_and_exit() -> None:
        with contextlib.suppress(OSError):
            lifeline.recv(1)
        faulthandler.dump_traceback(2)
        os._exit(1)

    threading.Thread(target=dump_stack_and_exit, daemon=True).start()
    if config["seatbelt"]:  # If this fails, the process ends before it has run any student's code.
        seatbelt.enter(config["seatbelt"], seatbelt.profile_for(config))
    run_child()
