"""Notice when the machine, and not the student's code, may have made a check fail."""

import errno
import os
import re
import shutil
from pathlib import Path

from grader.model.limits import (
    MAX_OPEN_FILES,
    MAX_THREADS,
    MEGABYTE,
    OPEN_FILES_FOR_FAMILIES,
    Limits,
)

from .host_limits import closed_to_others, has_low_file_limit, is_below

_SIGNALS = {
    "SIGXFSZ": "this machine limits the size of files (ulimit -f)",
    "SIGXCPU": "this machine limits CPU time (ulimit -t)",
    "SIGKILL": "this machine killed the process, perhaps for lack of memory or CPU time",
}
_DISK_IS_FULL = "the disk that holds the temporary folder is full"
_AMPLE_BYTES = 256 * MEGABYTE  # A rubric may allow far more than any right answer writes.
_AMPLE_PROCESSES = 512
# An interpreter and its libraries reserve address space beyond the memory that they use.
_ADDRESS_SPACE_MARGIN = 512 * MEGABYTE


def find_host_problem(
    cause: str, message: str, limits: Limits, folder: Path, may_start_processes: bool
) -> str | None:
    """What about this machine may have made a check fail.

    `cause` says how the student's process ended, if it did. `message` is the error's text.
    A process that the check has started can meet a limit without our hearing of it.
    """
    if cause == "signal" and message in _SIGNALS:
        return _SIGNALS[message]
    if cause in ("disk", "no file", "no name"):
        return None
    return (
        _lack_of_disk(cause, message, limits, folder, may_start_processes)
        or _lack_of_files_or_processes(message, may_start_processes)
        or _lack_of_access(message)
        or _lack_of_memory(cause, limits)
    )


def _lack_of_disk(
    cause: str, message: str, limits: Limits, folder: Path, may_start_processes: bool
) -> str | None:
    disk = shutil.disk_usage(folder)
    needed = min(limits.disk_mb * MEGABYTE, _AMPLE_BYTES) if may_start_processes else MEGABYTE
    is_nearly_full = disk.total > 0 and disk.free < needed  # Some file systems report no size.
    if _mentions(message, errno.ENOSPC, errno.EDQUOT) or is_nearly_full:
        return _DISK_IS_FULL
    is_too_large = _mentions(message, errno.EFBIG)
    if (is_too_large and not cause) or (
        has_low_file_limit(limits) and (is_too_large or may_start_processes)
    ):
        return _SIGNALS["SIGXFSZ"]
    return None


def _lack_of_files_or_processes(message: str, may_start_processes: bool) -> str | None:
    open_files = OPEN_FILES_FOR_FAMILIES if may_start_processes else MAX_OPEN_FILES
    if _mentions(message, errno.ENFILE) or (
        _mentions(message, errno.EMFILE) and is_below("NOFILE", open_files)
    ):
        return "this machine limits the number of open files (ulimit -n)"
    if re.search(r"\bthread", message) and is_below("NPROC", 32 * MAX_THREADS):
        return "this machine limits the number of threads (ulimit -u)"
    if may_start_processes and is_below("NPROC", _AMPLE_PROCESSES):
        return "this machine limits the number of processes (ulimit -u)"
    return None


def _lack_of_access(message: str) -> str | None:
    if closed := next((it for it in closed_to_others() if re.search(it.pattern, message)), None):
        return f"{closed.path} is closed to other users, and root runs student code as one"
    return None


def _lack_of_memory(cause: str, limits: Limits) -> str | None:
    """It can show as almost any crash, such as a library that fails to load."""
    memory = limits.memory_mb * MEGABYTE + _ADDRESS_SPACE_MARGIN
    is_crash = cause in ("memory", "exception", "signal", "exit", "garbled")
    if is_crash and (is_below("AS", memory) or is_below("DATA", memory)):
        return "this machine allows less memory than the rubric does (ulimit -v)"
    return None


def _mentions(message: str, *numbers: int) -> bool:
    return any(os.strerror(number) in message for number in numbers)
