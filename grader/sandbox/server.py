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
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from . import child
from .channel import NUMBER, Channel
from .limits import Limits
from .wire.decode import Decoder, Named
from .wire.encode import Encoder
from .wire.table import Table


def main() -> None:
    config = json.loads(sys.argv[1])
    sys.argv[:] = [""]
    child.prepare(config["folder"], config["path"])
    if "port" in config:
        _serve_once(config)
    elif sys.platform != "win32":
        with contextlib.suppress(EOFError):  # the grader ended before it needed us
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
    child.Child(talk, config["folder"]).serve()


if sys.platform != "win32":
    import ctypes

    from .confine import Confinement

    def _serve_forks(config: dict[str, Any]) -> None:
        control = socket.socket(fileno=config["control"])
        confinement = Confinement(
            Limits(*config["limits"]), config["path"], config["secrets"], config["mode"]
        )
        Channel(control).send(json.dumps(confinement.probe()).encode())
        confinement.apply_shared()
        # All that can be is made here, once: in a child, each page first touched costs a fault.
        line = socket.socket(fileno=os.dup(control.fileno()))
        ready = child.Child(line, config["folder"])
        fork = _bare_fork()
        _warm_up()
        gc.collect()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # fewer pages to copy
            trim(0)
        gc.freeze()  # keeps the collector from copying every page in each child
        running: set[int] = set()
        control_fd, line_fd = control.fileno(), line.fileno()
        try:
            while True:
                request, fds, _, _ = socket.recv_fds(control, NUMBER.size, 4)
                if not request:
                    break
                (pid,) = NUMBER.unpack(request)
                if pid:
                    running.remove(pid)
                    _end(pid, lambda status: control.sendall(NUMBER.pack(status)))
                    continue
                pid = fork()
                if pid == 0:
                    os.close(control_fd)
                    _become_child(fds, line_fd, confinement, ready)
                if pid < 0:
                    raise OSError("cannot fork")
                running.add(pid)
                control.sendall(NUMBER.pack(pid))
                for fd in fds:
                    os.close(fd)
        except ConnectionError:  # the grader has gone
            pass
        finally:
            for pid in running:
                _end(pid, lambda _: None)
        os._exit(0)

    def _bare_fork() -> Callable[[], int]:
        """fork() without Python's handlers, which are for threads and would reseed `random`.

        This process has no threads, and the handlers would take as long as the fork.
        """
        return ctypes.PyDLL(None).fork

    def _end(pid: int, report: Callable[[int], None]) -> None:
        """Freeze it and report at once: freeing its memory takes far longer, and can wait."""
        _signal(pid, signal.SIGSTOP)
        status = os.waitpid(pid, os.WUNTRACED)[1]
        is_frozen = os.WIFSTOPPED(status)
        _signal(pid, signal.SIGKILL, is_frozen)
        report(-signal.SIGKILL if is_frozen else os.waitstatus_to_exitcode(status))
        if is_frozen:
            os.waitpid(pid, 0)

    def _signal(pid: int, number: int, is_unreaped: bool = True) -> None:
        for target in (pid, -pid) if is_unreaped else (-pid,):
            try:  # noqa: SIM105
                os.kill(target, number)
            except (ProcessLookupError, PermissionError):
                pass

    def _warm_up() -> None:
        """Python rewrites code as it first runs it, which would otherwise happen in every child."""
        named = Named(lambda _: None)  # type: ignore[arg-type, return-value]
        ours, theirs = Table(0), Table(1)
        for _ in range(40):
            asked = Encoder(ours, True).message(("call", 0.0, len, (1, [2], "3"), ()))
            Decoder(theirs, None, None).message(asked)  # type: ignore[arg-type]
            Decoder(ours, None, named).message(Encoder(theirs, False).message(("returned", 0.0, 1)))  # type: ignore[arg-type]

    def _become_child(
        fds: list[int], line: int, confinement: Confinement, ready: child.Child
    ) -> NoReturn:
        try:
            for number, fd in zip((0, 1, 2, line), fds, strict=True):
                os.dup2(fd, number)
                os.close(fd)
            confinement.apply()
            ready.serve()
        except BaseException as error:
            os.write(2, f"{type(error).__name__}: {error}".encode())
        finally:
            os._exit(1)
