"""Let a confined process start others, without letting them multiply or reach anyone else.

The seccomp filter hands each fork and each signal to the fork server, which decides here.
RLIMIT_NPROC would be simpler, but it does not bind root, and it counts a user's other processes.
"""

import contextlib
import errno
import fcntl
import os
import select
import signal
import socket
import struct

from grader.model.limits import MAX_PROCESSES

from . import libc, seccomp

_RECEIVE, _SEND = 0xC0502100, 0xC0182101  # SECCOMP_IOCTL_NOTIF_RECV and SECCOMP_IOCTL_NOTIF_SEND.
_REQUEST = struct.Struct("QIIiIQ6Q")
_RESPONSE = struct.Struct("QqiI")
_CONTINUE = 1
# The watchdog keeps a check's own limit. This leaves room for a notebook's other processes.
MOST_AT_ONCE = MAX_PROCESSES + 100
_TRIAL_SECONDS = 10


class Family:
    """A process and all that it starts. They cannot leave its process group."""

    def __init__(self, leader: int, listener: int) -> None:
        self._leader = leader
        self.listener = listener
        self._alive = 1  # This may be too high, since we do not hear when a process ends.

    def decide(self) -> bool:
        """Allow or refuse the system call that is waiting on `listener`. False if that failed."""
        with contextlib.suppress(OSError):  # The caller may have died in the meantime.
            request = bytearray(_REQUEST.size)
            fcntl.ioctl(self.listener, _RECEIVE, request)
            ticket, _, _, number, _, _, *arguments = _REQUEST.unpack(request)
            error = self._refusal(seccomp.name_of(number), arguments)
            response = _RESPONSE.pack(ticket, 0, -error, 0 if error else _CONTINUE)
            fcntl.ioctl(self.listener, _SEND, response)
            return True
        return False

    def _refusal(self, call: str, arguments: list[int]) -> int:
        """The error number, or 0 to allow the call."""
        if call not in ("kill", "tgkill"):
            if self._alive >= MOST_AT_ONCE:
                self._alive = _alive_in_group(self._leader)
            self._alive += 1
            return errno.EAGAIN if self._alive > MOST_AT_ONCE else 0
        # The kernel reads only the low 32 bits, as a signed number.
        target, *rest = struct.unpack("i4xi4xi4x", struct.pack("3Q", *arguments[:3]))
        sent = rest[0] if call == "kill" else rest[1]
        # The leader dies of SIGKILL only from outside, so that is never the student's doing.
        if target <= 0 or (target == self._leader and sent == signal.SIGKILL):
            return errno.EPERM
        try:
            return 0 if os.getpgid(target) == self._leader else errno.EPERM
        except ProcessLookupError:
            return errno.ESRCH


def _alive_in_group(leader: int) -> int:
    count = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as file:
            state, _, group, *_ = file.read().rpartition(b")")[2].split()
            count += int(group) == leader and state != b"Z"
    return count


def can_listen(install: libc.Step) -> bool:
    """Whether a trial process under this filter can start another, once we have allowed that.

    Linux before 5.5 cannot do this, and neither can a host that already holds the one listener.
    """
    ours, theirs = socket.socketpair()
    pid = os.fork()
    if pid == 0:
        status = 1
        try:
            socket.send_fds(theirs, [b"+"], [listener := install()])
            os.close(listener)
            status = os.waitpid(child, 0)[1] if (child := os.fork()) else 0
        finally:
            os._exit(int(status != 0))
    theirs.close()
    with ours:
        for listener in socket.recv_fds(ours, 1, 1)[1]:
            if not (
                select.select([listener], [], [], _TRIAL_SECONDS)[0]
                and Family(pid, listener).decide()
            ):
                os.kill(pid, signal.SIGKILL)
            status = os.waitpid(pid, 0)[1]
            os.close(listener)
            return status == 0
    os.waitpid(pid, 0)
    return False
