"""Start the interpreter that runs `server`, with none of the grader's environment."""

import json
import os
import site
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from grader.model.limits import Limits
from grader.sandbox.output_file import OutputFile

PACKAGE = Path(__file__).resolve().parents[2]
START_SECONDS = 120
BOOT = (
    "import sys; sys.path[:] = [*filter(None, sys.path), sys.argv.pop(1)];"
    " from grader.sandbox.launch.server import main; main()"
)


class ChildProgram(NamedTuple):
    """What each sandboxed process runs.

    `module` has a function `prepare(folder, options, socket)`. It runs before confinement, and
    only once where processes are forked. It returns the function that each process then calls.
    """

    module: str
    options: dict[str, Any]
    variables: dict[str, str]
    # It matches where a crashed process's stack dump begins in its standard error.
    crash_pattern: str
    may_start_processes: bool = False
    readable: tuple[str, ...] = ()  # Files and folders beyond the interpreter's own.
    # A sanitizer or a JVM reserves far more than it uses, and reads the map of its own memory.
    reserves_addresses: bool = False
    overhead_mb: int = 0  # What its runtime needs beyond the student's limit on memory.


class Started(NamedTuple):
    pid: int
    socket: socket.socket
    streams: list[OutputFile]  # Its standard input, output and error.
    baseline_bytes: int  # The memory that it held before any student code ran.
    ask_for_stack_dump: Callable[[], None]
    # It kills whatever is left. It gives the exit status, or None if the process was still alive.
    end: Callable[[], int | None]


def search_path() -> list[str]:
    """The interpreter's own folders. An editable install adds a project's folder to `sys.path`."""
    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    standard = [sysconfig.get_path(name, vars=base) for name in ("stdlib", "platstdlib")]
    extensions = [entry for entry in sys.path if Path(entry).name in ("lib-dynload", "DLLs")]
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    in_use = [entry for entry in sys.path if entry in packages and entry != sys.prefix]
    return list(dict.fromkeys([*standard, *extensions, *in_use]))


def hidden_paths(secrets: list[Path]) -> list[str]:
    """Any installed copy of this package carries the bundled assignment's answers too."""
    copies = [Path(entry, PACKAGE.name) for entry in search_path()]
    return [str(path.resolve()) for path in (*secrets, PACKAGE, *copies) if path.exists()]


class Interpreter:
    """Made before any check runs, since a check may change the environment or `sys.path`."""

    def __init__(self, program: ChildProgram, limits: Limits, folder: Path) -> None:
        self._folder = folder
        self._config = {
            "module": program.module,
            "options": program.options,
            "limits": limits,
            "path": search_path(),
            "readable": program.readable,
            "may_start_processes": program.may_start_processes,
            "reserves_addresses": program.reserves_addresses,
            "folder": str(folder),
        }
        inherited = [name for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ]
        self._environment = {
            **{name: os.environ[name] for name in inherited},
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(folder)),
            "USER": "student",  # `getpass` would otherwise read the list of this machine's users.
            "MALLOC_ARENA_MAX": "1",  # Otherwise each thread reserves memory against the limit.
            **program.variables,
        }

    def start(
        self, config: dict[str, Any], variables: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        # On Windows a virtual environment's python.exe only launches the real one.
        python = getattr(sys, "_base_executable", "") if sys.platform == "win32" else sys.executable
        arguments = [str(PACKAGE.parent), json.dumps({**self._config, **config})]
        return subprocess.Popen(
            [python, "-S", "-X", "utf8", "-c", BOOT, *arguments],
            cwd=self._folder.parent,  # Python may import from here, so no student's file is here.
            env={**self._environment, **variables},
            start_new_session=True,  # Ctrl-C must reach only the grader, which then cleans up.
            **options,
        )
