"""The clean interpreter that student processes come from.

It is started new, never forked from the grader, so no check is in its memory. Where the
platform can fork, it stays warm and forks on request; elsewhere it serves one check.
"""

import contextlib
import faulthandler
import gc
import json
import os
import signal
import socket
import struct
import sys
import threading
from typing import Any, NoReturn

from . import child
from .channel import Channel
from .limits import Limits

# A request is a process to end, or 0 with descriptors for a new one. A reply is a number.
NUMBER = struct.Struct("q")


def main() -> None:
    config = json.loads(sys.argv[1])
    sys.argv[:] = [""]
    child.prepare(config["path"])
    if "port" in config:
        _serve_once(config)
    elif sys.platform != "win32":
        _serve_forks(config)


def _serve_once(config: dict[str, Any]) -> NoReturn:
    address = ("127.0.0.1", config["port"])
    talk, lifeline = socket.create_connection(address), socket.create_connection(address)
    talk.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    token = os.environ.pop("FAIRDEAL_TOKEN").encode()
    talk.sendall(token)
    lifeline.sendall(token)

    def dump_when_cut() -> None:
        with contextlib.suppress(OSError):
            lifeline.recv(1)
        faulthandler.dump_traceback(2)
        os._exit(1)

    threading.Thread(target=dump_when_cut, daemon=True).start()
    child.serve(talk)


if sys.platform != "win32":
    from .confine import Confinement

    def _serve_forks(config: dict[str, Any]) -> None:
        control = socket.socket(fileno=config["control"])
        confinement = Confinement(
            Limits(*config["limits"]), config["path"], config["secrets"], config["mode"]
        )
        Channel(control).send(json.dumps(confinement.probe()).encode())
        gc.freeze()  # keeps the collector from copying every page in each child
        running: set[int] = set()
        try:
            while True:
                request, fds, _, _ = socket.recv_fds(control, NUMBER.size, 4)
                if not request:
                    break
                (pid,) = NUMBER.unpack(request)
                if pid:
                    running.remove(pid)
                    control.sendall(NUMBER.pack(_end(pid)))
                    continue
                pid = os.fork()
                if pid == 0:
                    control.close()
                    _become_child(fds, confinement)
                running.add(pid)
                for fd in fds:
                    os.close(fd)
                control.sendall(NUMBER.pack(pid))
        finally:
            for pid in running:
                _end(pid)
        os._exit(0)

    def _end(pid: int) -> int:
        for kill in (os.kill, os.killpg):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def _become_child(fds: list[int], confinement: Confinement) -> NoReturn:
        try:
            for number, fd in enumerate(fds[:3]):
                os.dup2(fd, number)
                os.close(fd)
            os.setpgid(0, 0)
            talk = socket.socket(fileno=fds[3])
            confinement.apply()
            child.serve(talk)
        except BaseException as error:
            os.write(2, f"{type(error).__name__}: {error}".encode())
        finally:
            os._exit(1)
