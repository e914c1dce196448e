"""Run the compiler and its tools, confined and limited."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from grader.errors import UsageError
from grader.files import write_whole
from grader.languages.protocol import Setup
from grader.model.evidence import AbortReason
from grader.model.limits import Limits, Usage
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.interpreter import ChildProgram
from grader.sandbox.process import SandboxProcess
from grader.sandbox.sandbox import Sandbox, can_fork
from grader.sandbox.workdir import new_workdir

CHILD = "grader.languages.compiled.child"
LIMITS = Limits(cpu_seconds=20, wall_seconds=30, memory_mb=1536, output_kb=4096, disk_mb=256)
_SYSTEM = ("/usr/libexec", "/etc/ld.so.conf", "/etc/ld.so.conf.d")
_PROGRAM_FOLDERS = ("/usr/bin", "/bin")
_TOO_MUCH = (
    "the compiler ran out of {}. Does a template or a macro use itself without end, or does "
    "an `#include` name something that is no source file"
)

T = TypeVar("T")
Run = Callable[[list[str]], tuple[int, str]]  # It gives the exit status, and all that was printed.


def require_linux(language: str) -> None:
    if not can_fork():
        raise UsageError(
            f"{language} can be graded only on Linux. On Windows, use WSL. On macOS, use a "
            "container or a virtual machine, or push your work and read the result there."
        )


def folders_of(compiler: str) -> list[str]:
    """Where a compiler keeps its parts. Its whole prefix could be someone's home folder."""
    prefixes = {Path(compiler).parent.parent, Path(compiler).resolve().parent.parent}
    patterns = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
    return [str(it) for prefix in prefixes for each in patterns for it in prefix.glob(each)]


def remembered(path: Path, key: object, kind: type[T], make: Callable[[], T]) -> T:
    """Make something once for an assignment. `key` has all that it depends on."""
    path = path.with_name(f"{path.name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}")
    with contextlib.suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=kind)
    made = make()
    with contextlib.suppress(UsageError):  # A read-only assignment is only slower.
        write_whole(path, msgspec.msgpack.encode(made))
    return made


class Tools:
    def __init__(
        self, setup: Setup, compiler: str, readable: Iterable[str], is_jvm: bool = False
    ) -> None:
        self.search_path = os.pathsep.join([os.path.dirname(compiler), *_PROGRAM_FOLDERS])
        program = ChildProgram(
            CHILD,
            {},
            {"PATH": self.search_path, "LC_ALL": "C.UTF-8" if is_jvm else "C"},
            crash_pattern="$^",
            may_start_processes=True,
            readable=(*_SYSTEM, *_PROGRAM_FOLDERS, *readable),
            reserves_addresses=is_jvm,
        )
        secrets = [*setup.secrets, setup.scratch]
        self.sandbox = Sandbox(program, LIMITS, new_workdir(setup.scratch), secrets)
        self.folder = self.sandbox.workdir.path

    @contextlib.contextmanager
    def among(self, files: Files, limits: Limits = LIMITS) -> Iterator[Run]:
        """Run commands in a folder with these files. Together they may raise ProcessStopped."""
        self.sandbox.wait_until_ready()
        self.sandbox.workdir.reset(files)
        usage, printed = Usage(limits), list[str]()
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


def why_stopped(stop: ProcessStopped) -> AbortReason:
    if stop.cause in ("memory", "output", "disk"):
        what = "memory" if stop.cause == "memory" else "room for its output"
        return AbortReason("compile", _TOO_MUCH.format(what), importing="?")
    if stop.cause in ("cpu", "wall"):  # Honest code can be slow to compile on a slow machine.
        return AbortReason("fault", f"compiling took over {LIMITS.cpu_seconds} seconds")
    return AbortReason("fault", stop.detail or f"the compiler was stopped ({stop.cause})")
