"""The limits that this machine imposes on us, as `ulimit` and `ls -l` show them."""

import os
import re
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.model.limits import Limits


def use_all_that_is_allowed() -> None:
    """Raise each soft limit of this process to its hard limit."""
    if sys.platform == "linux":
        import resource

        for name in ("FSIZE", "CPU", "AS", "DATA", "NPROC"):
            which = getattr(resource, f"RLIMIT_{name}")
            hard = resource.getrlimit(which)[1]
            resource.setrlimit(which, (hard, hard))


def is_below(name: str, needed: int) -> bool:
    if sys.platform == "win32":
        return False
    import resource

    soft, hard = resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))
    limit = hard if sys.platform == "linux" else soft
    return limit != resource.RLIM_INFINITY and limit < needed


def has_low_file_limit(limits: Limits) -> bool:
    return is_below("FSIZE", limits.largest_file_bytes + 1)


class Closed(NamedTuple):
    path: Path
    pattern: str  # It is found in an error that this may have caused.


@cache
def closed_to_others() -> list[Closed]:
    """For root: the interpreter and the packages, if the user `nobody` could not use them."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return []
    folders = [Path(folder) for folder in sys.path if folder.endswith("-packages")]
    packages = (path for folder in folders for path in folder.glob("*") if path.exists())
    closed = [
        Closed(path, rf"'{re.escape(path.name.partition('.')[0])}['.]")
        for path in packages
        if not path.stat().st_mode & 0o004
    ]
    python = Path(sys.executable)
    if any(not folder.stat().st_mode & 0o001 for folder in python.parents):
        closed.append(Closed(python, rf"Permission denied.*{re.escape(str(python))}"))
    return closed
