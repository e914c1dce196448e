"""The fork server: fork, confine and end processes as `forker` asks.

A request carries five descriptors: three standard streams, the socket to talk on, and a
lifeline. The server answers on the lifeline with the process id. When the grader closes its
end, or dies, the server ends the process and answers with the exit status.
"""

import contextlib
import gc
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from grader.model.limits import Limits
from grader.sandbox.confine import Confinement, libc, plan_confinement
from grader.sandbox.confine.family import Family

assert sys.platform == "linux"


class _ForkServer:
    def __init__(
        self,
        control: socket.socket,
        line: socket.socket,
        confinement: Confinement,
        run_child: Callable[[], NoReturn],
    ) -> None:
        self._control = control
        self._line = line
        self._confinement = confinement
        self._run_child = run_child
        self._children: dict[int, int] = {}  # The process id for each lifeline.
        self._families: dict[int, Family] = {}  # These are by lifeline too.

    def serve(self) -> None:
        try:
            while self._serve_one_round():
                pass
        finally:
            for pid in self._children.values():
                _end(pid)

    def _serve_one_round(self) -> bool:
        """Gives False when the grader has gone."""
        waiting = select.poll()
        for fd in self._own_descriptors():
            waiting.register(fd, select.POLLIN)
        events = dict(waiting.poll())
        for lifeline, family in list(self._families.items()):
            event = events.get(family.listener, 0)
            if event & select.POLLIN and lifeline not in events:
                family.decide()
            elif event or lifeline in events:
                os.close(self._families.pop(lifeline).listener)
        for lifeline in self._children.keys() & events:
            _answer(lifeline, _end(self._children.pop(lifeline)))
            os.close(lifeline)
        if self._control.fileno() not in events:
            return True
        request, fds, _, _ = socket.recv_fds(self._control, 1, 5)
        if request:
            self._fork(fds[:-1], lifeline=fds[-1])
        return bool(request)

    def _own_descriptors(self) -> list[int]:
        listeners = (family.listener for family in self._families.values())
        return [self._control.fileno(), *self._children, *listeners]

    def _fork(self, passed_on: list[int], lifeline: int) -> None:
        ours, theirs = socket.socketpair()
        pid = os.fork()
        if pid == 0:
            self._become_child(passed_on, [lifeline, ours.detach()], theirs)
        self._children[lifeline] = pid
        theirs.close()
        with ours:
            if self._confinement.gives_a_listener:
                for listener in socket.recv_fds(ours, 1, 1)[1]:
                    self._families[lifeline] = Family(pid, listener)
        _answer(lifeline, pid)
        for fd in passed_on:
            os.close(fd)

    def _become_child(self, fds: list[int], unwanted: list[int], server: socket.socket) -> NoReturn:
        try:
            for fd, target in zip(fds, (0, 1, 2, self._line.fileno()), strict=True):
                os.dup2(fd, target, inheritable=target <= 2)
            for fd in (*fds, *unwanted, *self._own_descriptors()):
                os.close(fd)
            with server:
                *_, listener = (step() for step in self._confinement.steps)
                if self._confinement.gives_a_listener:
                    socket.send_fds(server, [b"+"], [listener])
                    os.close(listener)  # With it, the process could allow its own calls.
            self._run_child()
        except BaseException as error:
            os.write(2, f"{type(error).__name__}: {error}".encode())
        finally:
            os._exit(1)


def serve_forks(
    config: dict[str, Any], limits: Limits, line: socket.socket, run_child: Callable[[], NoReturn]
) -> NoReturn:
    control = socket.socket(fileno=config["control"])
    confinement = plan_confinement(limits, config)
    control.send(json.dumps(confinement.protections).encode())
    libc.adopt_orphans()
    gc.freeze()  # Otherwise a collection in a child would copy every page of the server.
    _ForkServer(control, line, confinement, run_child).serve()
    os._exit(0)


def _answer(lifeline: int, number: int | None) -> None:
    with contextlib.suppress(ConnectionError):
        os.write(lifeline, str(number).encode())


def _end(pid: int) -> int | None:
    had_ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
    for target in (pid, -pid):  # The second is its group, which has those that it started.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:  # No descendant may still be writing when the folder is cleared.
            os.waitpid(-pid, 0)
    return status if had_ended or status != -signal.SIGKILL else None
