"""Confine a newly forked process as far as this kernel allows, and say how far that is."""

import os
import resource
import socket
from functools import partial
from typing import Any, NamedTuple

from grader.model.limits import MAX_OPEN_FILES, MEGABYTE, OPEN_FILES_FOR_FAMILIES, Limits
from grader.sandbox.errors import is_refused

from . import compat, family, landlock, libc, seccomp
from .libc import Step

# From this version on, Landlock also covers signals; below it, root is not trusted to it.
_COMPLETE_LANDLOCK = 6
_SPARE_TASKS = 2000  # Several workers' checks share these.


class Confinement(NamedTuple):
    steps: list[Step]  # What each new process does to itself. The seccomp filter comes last.
    protections: dict[str, Any]  # What the kernel was seen to enforce.

    @property
    def gives_a_listener(self) -> bool:
        return bool(self.protections.get("listener") and self.protections["may_start_processes"])


def plan_confinement(limits: Limits, config: dict[str, Any]) -> Confinement:
    """Use each protection that a trial process shows to work. The fork server calls this once."""
    mode, may_start_processes = config["mode"], config["may_start_processes"]
    open_files = OPEN_FILES_FOR_FAMILIES if may_start_processes else MAX_OPEN_FILES
    steps: list[Step] = [
        # With a process group, the processes that it starts can be ended along with it.
        partial(os.setpgid, 0, 0),
        libc.adopt_orphans,
        # The watchdog keeps the real limit; this one ends a loop if the grader is frozen.
        partial(_limit, resource.RLIMIT_CPU, int(40 * limits.backstop_seconds)),
        partial(_limit, resource.RLIMIT_CORE, 0),
        partial(_limit, resource.RLIMIT_FSIZE, limits.largest_file_bytes + 1),
        partial(_limit, resource.RLIMIT_NOFILE, open_files),
    ]
    if mode == "unconfined":
        return Confinement(steps, {})
    with open("/proc/self/statm") as usage:  # The memory in use by now is not the student's.
        in_use = int(usage.read().split()[0]) * resource.getpagesize()
    if not config["reserves_addresses"]:  # If it does, only the watchdog keeps the limit on memory.
        address_space = in_use + (limits.memory_mb + 8) * MEGABYTE
        steps.append(partial(_limit, resource.RLIMIT_AS, address_space))
    libc.forbid_new_privileges()
    abi = landlock.version()
    if mode.startswith("landlock-"):
        abi = min(abi, int(mode.removeprefix("landlock-")))
    readable = config["path"] + config["readable"]
    files = (
        landlock.prepare(abi, readable, config["secrets"], config["reserves_addresses"])
        if abi
        else []
    )
    if files and not _blocks(files, lambda: os.listdir("/")):
        abi, files = 0, []
    may_truncate = abi >= 3  # Landlock 3 guards truncation.
    calls = seccomp.prepare(may_truncate, "refused")
    if calls and not _blocks(calls, lambda: socket.socket(socket.AF_UNIX), os.fork):
        calls = []
    has_listener = bool(calls) and family.can_listen(
        *seccomp.prepare(may_truncate, "with a listener")
    )
    if calls and may_start_processes:
        calls = seccomp.prepare(
            may_truncate, "with a listener" if has_listener else "without a listener"
        )
        if not has_listener:  # The watchdog polls, and a fork bomb is faster.
            steps.append(partial(_limit, resource.RLIMIT_NPROC, _tasks_now() + _SPARE_TASKS))
    as_nobody = (
        os.geteuid() == 0
        and (abi < _COMPLETE_LANDLOCK or not has_listener)
        and _blocks([libc.become_nobody], lambda: os.setuid(0))
    )
    if calls:
        compat.ignore_harmless_changes()
    if may_start_processes:
        compat.use_unnamed_semaphores()
    if as_nobody:
        steps.append(libc.become_nobody)
    steps += [libc.drop_capabilities, libc.die_with_parent, *files, *calls]
    compat.keep_interpreter_reachable(as_nobody)
    protections = {"landlock": abi, "seccomp": bool(calls), "unprivileged": as_nobody}
    protections |= {
        "listener": has_listener,
        "may_start_processes": may_start_processes or not calls,
    }
    return Confinement(steps, protections)


def _tasks_now() -> int:
    """RLIMIT_NPROC counts all of a user's processes and threads, which are at most this many."""
    with open("/proc/loadavg") as load:
        return int(load.read().split()[3].partition("/")[2])


def _limit(which: int, value: int) -> None:
    ceiling = resource.getrlimit(which)[1]
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(which, (value, value))


def _blocks(steps: list[Step], *forbidden: Step) -> bool:
    """Whether a trial process that takes the steps is then refused all that is forbidden."""
    pid = os.fork()
    if pid == 0:
        status = 1
        try:
            for step in steps:
                step()
            status = int(not all(map(is_refused, forbidden)))
        finally:
            os._exit(status)
    return os.waitpid(pid, 0)[1] == 0
