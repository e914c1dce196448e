"""The sandbox's side of `copier`: fork, so that the copy talks to the grader on a new socket."""

import contextlib
import os
import socket
import time

from grader.sandbox.channel import READY, Channel


def fork_on_request(line: socket.socket, copies: list[int]) -> bool:
    """Gives True in the copy, whose socket and streams are then new.

    `copies` has the ids of the earlier copies. Those that have ended are collected here, by when
    the grader has read their status.
    """
    for pid in copies[:]:
        with contextlib.suppress(ChildProcessError):
            if not os.waitpid(pid, os.WNOHANG)[0]:
                continue
        copies.remove(pid)
    Channel(line).send(b"")  # Descriptors that came with the request itself could be dropped.
    fds = socket.recv_fds(line, 1, 4)[1]
    try:
        if pid := os.fork():
            copies.append(pid)
            Channel(line).send(b"%d" % pid)
            return False
        copies.clear()
        for fd, target in zip(fds, (0, 1, 2, line.fileno()), strict=True):
            os.dup2(fd, target, inheritable=target <= 2)
    finally:
        for fd in fds:
            os.close(fd)
    Channel(line).send(READY.pack(time.process_time()))
    return True
