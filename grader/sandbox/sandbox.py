"""A sandbox: the means to start confined processes in one working directory."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.model.limits import Limits

from .launch.forker import Forker
from .launch.interpreter import ChildProgram
from .launch.spawner import Spawner
from .workdir import Workdir

_MODE_VARIABLE = "FAIRDEAL_SANDBOX"


def forced_mode() -> str:
    """Tests set a mode to act as a less capable system would."""
    mode = os.environ.get(_MODE_VARIABLE, "")
    if not re.fullmatch(r"|portable|unconfined|landlock-\d+", mode):
        raise UsageError(
            f"{_MODE_VARIABLE} is {mode!r}. Unset it, or use portable, unconfined or landlock-N."
        )
    return mode


def can_fork() -> bool:
    """Windows has no fork, and on macOS a forked process may crash in a system library."""
    return sys.platform == "linux" and forced_mode() != "portable"


def seatbelt_library() -> str:
    return "/usr/lib/libSystem.B.dylib" if sys.platform == "darwin" and not forced_mode() else ""


class Sandbox:
    def __init__(
        self,
        program: ChildProgram,
        limits: Limits,
        workdir: Workdir,
        secrets: list[Path],
        seatbelt: str = "",
    ) -> None:
        """Returns at once, so the caller can do other work while the fork server starts.

        `secrets` stay unreadable even where they lie among the installed packages.
        `seatbelt` is the library that confines on macOS.
        """
        self.program = program
        self.limits = limits
        self.workdir = workdir
        self.launcher: Forker | Spawner
        if can_fork():
            self.launcher = Forker(program, limits, self.workdir.path, secrets, forced_mode())
        else:
            self.launcher = Spawner(program, limits, self.workdir.path, secrets, seatbelt)

    def wait_until_ready(self) -> dict[str, Any]:
        """Gives what the kernel was seen to enforce. `grading.protection` reads the keys."""
        protections = self.launcher.wait_until_ready()
        if protections.get("unprivileged") and self.workdir.owner is None:
            self.workdir.give_to_nobody()
        return protections

    def close(self) -> None:
        """Ends every process. The sandbox starts anew if it is used again."""
        self.launcher.close()
