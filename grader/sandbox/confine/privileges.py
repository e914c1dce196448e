"""Give up what root may do, and keep the interpreter readable afterwards."""

import os
import signal
import struct
import sys

from ..limits import NOBODY
from . import libc

_SET_PARENT_DEATH_SIGNAL = 1
_CAPABILITY_VERSION = 0x20080522


def become_nobody() -> None:
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, NOBODY)
    os.setresuid(NOBODY, NOBODY, NOBODY)


def drop_capabilities() -> None:
    libc.call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))


def dying_with_parent() -> libc.Step:
    """Take this step after any change of user, which would undo it."""
    return libc.prepared("prctl", _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)


def keep_interpreter_reachable(as_nobody: bool) -> None:
    """Reach a Python that lies in a closed home folder through descriptors opened now.

    Without this, a correct submission would fail at its first `import`.
    """
    if os.geteuid() != 0:
        return
    user = NOBODY if as_nobody else 0
    detours = {
        folder: f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
        for folder in sys.path
        if os.path.isdir(folder) and _is_closed(folder, user)
    }
    packages = (getattr(module, "__path__", None) for module in list(sys.modules.values()))
    for search in (sys.path, *filter(None, packages)):
        for position, folder in enumerate(search):
            root = max((root for root in detours if folder.startswith(root)), key=len, default="")
            if root:
                search[position] = detours[root] + folder[len(root) :]


def _is_closed(folder: str, user: int) -> bool:
    folder = os.path.realpath(folder)
    while folder != "/":
        folder = os.path.dirname(folder)
        status = os.stat(folder)
        if status.st_uid != user and not status.st_mode & 0o001:
            return True
    return False
