"""Run the compiler and its tools, confined and limited."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.languages.protocol import Setup
from grader.model.limits import Limits, Usage
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.interpreter import ChildProgram
from grader.sandbox.process import SandboxProcess
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.workdir import new_workdir

CHILD = "grader.languages.compiled.child"
LIMITS = Limits(cpu_seconds=20, wall_seconds=30, memory_mb=1024, output_kb=4096, disk_mb=256)
_SYSTEM = (
    "/usr/include",
    "/usr/local/include",
    "/usr/libexec",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
)
_PROGRAM_FOLDERS = ("/usr/bin", "/bin")
Run = Callable[[list[str]], tuple[int, str]]  # It gives the exit status, and all that was printed.


def folders_of(compiler: str) -> list[str]:
    """Where a compiler keeps its parts. Its whole prefix could be someone's home folder."""
    prefixes = {Path(compiler).parent.parent, Path(compiler).resolve().parent.parent}
    patterns = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
    return [str(it) for prefix in prefixes for each in patterns for it in prefix.glob(each)]


class Tools:
    def __init__(self, setup: Setup, compiler: str) -> None:
        self.search_path = os.pathsep.join([os.path.dirname(compiler), *_PROGRAM_FOLDERS])
        program = ChildProgram(
            CHILD,
            {},
            {"PATH": self.search_path, "LC_ALL": "C"},
            crash_pattern="$^",
            may_start_processes=True,
            readable=(*_SYSTEM, *_PROGRAM_FOLDERS, *folders_of(compiler)),
        )
        secrets = [*setup.secrets, setup.scratch]
        self.sandbox = Sandbox(program, LIMITS, new_workdir(setup.scratch), secrets)
        self.folder = self.sandbox.workdir.path

    @contextlib.contextmanager
    def among(self, files: Files) -> Iterator[Run]:
        """Run commands in a folder with these files. Together they may raise ProcessStopped."""
        self.sandbox.wait_until_ready()
        self.sandbox.workdir.reset(files)
        usage, printed = Usage(LIMITS), list[str]()
        process = SandboxProcess(self.sandbox, lambda: usage, lambda text, _: printed.append(text))

        def run(command: list[str]) -> tuple[int, str]:
            printed.clear()
            try:
                process.send(json.dumps({"command": command}).encode())
                status = int(process.channel.receive())
                process.account_for_message(0)
            except (EOFError, ProcessStopped) as error:
                raise process.halt(error) from None
            return status, "".join(printed).replace(f"{self.folder}/", "")

        try:
            yield run
        finally:
            process.end()
            self.sandbox.workdir.reset({})

    def write(self, name: str, content: bytes) -> None:
        (self.folder / name).write_bytes(content)
        self.sandbox.workdir.hand_over(self.folder / name)
