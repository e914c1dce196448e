"""A sandbox for binaries. It can read only the binaries of the work that it is running."""

import shutil
from collections.abc import Callable
from pathlib import Path

from grader.console.terminal import ProgramRun, Terminal
from grader.languages.compiled.tools import CHILD, folders_of
from grader.languages.native.building.toolchain import Toolchain
from grader.languages.protocol import Setup
from grader.model.limits import Usage
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.interpreter import ChildProgram
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.workdir import empty_folder, new_workdir

from .findings import FINDING
from .process import Console, Launch, NativeProcess


class BinarySandbox:
    def __init__(self, setup: Setup, toolchain: Toolchain) -> None:
        workdir = new_workdir(setup.scratch)
        self._binaries = workdir.path.with_name("binaries")
        self._binaries.mkdir()
        self._binaries.chmod(0o755)
        libraries = [it for it in folders_of(toolchain.compiler[0]) if not it.endswith("bin")]
        program = ChildProgram(
            CHILD,
            {},
            {"FAIRDEAL_SANITIZE": setup.build.sanitize},
            crash_pattern=FINDING,
            may_start_processes=True,  # Becoming the binary needs that right.
            readable=(str(self._binaries), *libraries),
            reserves_addresses=True,
        )
        self.sandbox = Sandbox(program, setup.limits, workdir, [*setup.secrets, setup.scratch])

    def clear(self) -> None:
        empty_folder(self._binaries)

    def start(
        self, binary: Path, launch: Launch, usage: Callable[[], Usage], console: Console
    ) -> NativeProcess:
        """Raises ProcessStopped."""
        copy = self._binaries / binary.name
        if not copy.exists():
            shutil.copyfile(binary, copy)
            copy.chmod(0o755)
        return NativeProcess(self.sandbox, copy, launch, usage, console)

    def can_start(self, binary: Path) -> bool:
        usage = Usage(self.sandbox.limits)
        try:
            process = self.start(
                binary, Launch("piped"), lambda: usage, Terminal(ProgramRun("", ""))
            )
            return process.wait() == 0
        except ProcessStopped:
            return False
        finally:
            self.clear()
