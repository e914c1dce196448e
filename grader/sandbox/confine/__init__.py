"""Confine a newly forked process as far as this kernel allows, and say how far that is."""

import os
import resource
import socket
import sys
from collections.abc import Callable
from typing import Any

from ..limits import MEGABYTE, Limits

Step = Callable[[], object]
# From this version on, Landlock also covers signals; below it, root is not trusted to it.
_COMPLETE_LANDLOCK = 6
_MAX_OPEN_FILES = 128


class Confinement:
    def __init__(self, limits: Limits, path: list[str], secrets: list[str], mode: str) -> None:
        self._limits = limits
        self._path = path
        self._secrets = secrets
        self._mode = mode
        self._steps: list[Step] = []
        self._shared_steps: list[Step] = []
        self._can_fork = True
        self._address_space = limits.memory_mb * MEGABYTE

    def probe(self) -> dict[str, Any]:
        """Keep each protection that a trial process shows to work."""
        if sys.platform != "linux" or self._mode == "unconfined":
            return {}
        from . import landlock, libc, privileges, seccomp

        with open("/proc/self/statm") as usage:  # the interpreter's own share is not charged
            self._address_space += int(usage.read().split()[0]) * resource.getpagesize()
        self._address_space += 8 * MEGABYTE
        libc.forbid_new_privileges()
        abi = landlock.version()
        if self._mode.startswith("landlock-"):
            abi = min(abi, int(self._mode.removeprefix("landlock-")))
        files = landlock.prepare(abi, self._path, self._secrets) if abi else None
        if files and not _holds(files, lambda: os.listdir("/")):
            abi, files = 0, None
        calls = seccomp.prepare(may_truncate=abi >= 3)  # from then on, Landlock guards it
        if calls and not _holds(calls, lambda: socket.socket(socket.AF_UNIX)):
            calls = None
        nobody = None
        if os.geteuid() == 0 and (abi < _COMPLETE_LANDLOCK or not calls):
            nobody = privileges.become_nobody
            if not _holds(nobody, lambda: os.setuid(0)):
                nobody = None
        # Changing user takes the capabilities along; until then the server needs them.
        self._shared_steps = [] if nobody else [privileges.drop_capabilities]
        steps = (
            nobody,
            nobody and privileges.drop_capabilities,
            privileges.die_with_parent,
            files,
            calls,
        )
        self._steps = [step for step in steps if step]
        privileges.keep_interpreter_reachable(as_nobody=nobody is not None)
        if calls:
            self._can_fork = False
            seccomp.excuse_harmless_changes()
        return {"landlock": abi, "seccomp": calls is not None, "unprivileged": nobody is not None}

    def apply_shared(self) -> None:
        """What the server can bear itself, and so need not be done for each child."""
        largest = max(self._limits.disk_mb * MEGABYTE, self._limits.output_kb * 1024)
        # The watchdog keeps the real limit; this one ends a loop if the grader is frozen.
        _limit(resource.RLIMIT_CPU, int(40 * self._limits.backstop_seconds))
        _limit(resource.RLIMIT_CORE, 0)
        _limit(resource.RLIMIT_FSIZE, largest + 1)
        _limit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
        if self._steps:  # macOS refuses any practical value, so there the watchdog does it
            _limit(resource.RLIMIT_AS, self._address_space)
        for step in self._shared_steps:
            step()

    def apply(self) -> None:
        if self._can_fork:  # so that what it starts can be ended with it
            os.setpgid(0, 0)
        for step in self._steps:
            step()


def _limit(which: int, value: int) -> None:
    ceiling = resource.getrlimit(which)[1]
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(which, (value, value))


def _holds(step: Step, forbidden: Callable[[], object]) -> bool:
    pid = os.fork()
    if pid == 0:
        status = 1
        try:
            step()
            try:
                forbidden()
            except PermissionError:
                status = 0
        finally:
            os._exit(status)
    return os.waitpid(pid, 0)[1] == 0
