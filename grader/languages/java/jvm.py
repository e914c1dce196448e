"""Run a JVM in a sandbox, and talk to `launcher/Line.java`. Nothing that it sends is trusted."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.console.terminal import Terminal
from grader.languages.compiled.tools import CHILD, LIMITS
from grader.languages.protocol import Setup
from grader.model.evidence import AbortReason
from grader.model.limits import Limits, Place, Usage
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.interpreter import ChildProgram
from grader.sandbox.process import SandboxProcess
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.workdir import empty_folder, new_workdir

from .jars import is_for_tests
from .jdk import JVM_OPTIONS, Jdk

OUT_OF_MEMORY = "java.lang.OutOfMemoryError"
_FRAME = r"\nfairdeal-frame\|"
_OVERHEAD_MB = 256
_VARIABLES = {
    "LC_ALL": "C.UTF-8",
    # The grader asks for a stack with SIGUSR2, which the JVM would otherwise keep for itself.
    "_JAVA_SR_SIGNUM": "40",
}


class Launch(NamedTuple):
    main: str  # A class of `launcher/`.
    launcher: Files
    classes: Files
    system_jars: list[str]
    arguments: tuple[str, ...] = ()
    stdin: bytes = b""


class JvmSandbox:
    """It can read only the classes that it is running."""

    def __init__(self, setup: Setup, jdk: Jdk, jars: Files) -> None:
        self._java, self._jars, self._limits = jdk.java, jars, setup.limits
        workdir = new_workdir(setup.scratch)
        self._folder = workdir.path.with_name("classes")
        self._folder.mkdir()
        self._folder.chmod(0o755)
        program = ChildProgram(
            CHILD,
            {},
            _VARIABLES,
            crash_pattern=_FRAME,
            may_start_processes=True,  # Becoming the JVM needs that right.
            readable=(str(self._folder), *jdk.readable),
            reserves_addresses=True,
            overhead_mb=_OVERHEAD_MB,
        )
        self.sandbox = Sandbox(program, setup.limits, workdir, [*setup.secrets, setup.scratch])

    def clear(self) -> None:
        empty_folder(self._folder)

    def command_for(self, launch: Launch) -> list[str]:
        self.clear()
        launcher, work = (
            self._write("launcher", launch.launcher),
            self._write("work", launch.classes),
        )
        lib = self._write("lib", self._jars)
        lasting = [
            launcher,
            *(lib / it for it in self._jars if is_for_tests(it)),
            *launch.system_jars,
        ]
        afresh = [work, *(lib / it for it in self._jars if not is_for_tests(it))]
        return [
            *(self._java, *JVM_OPTIONS, f"-Xmx{self._limits.memory_mb}m"),
            *("-XX:-OmitStackTraceInFastThrow", "--add-opens=java.base/java.io=ALL-UNNAMED"),
            *("-cp", os.pathsep.join(map(str, lasting)), f"fairdeal.{launch.main}"),
            *(os.pathsep.join(map(str, afresh)), *launch.arguments),
        ]

    def _write(self, name: str, files: Files) -> Path:
        """The sandbox may run as another user."""
        folder = self._folder / name
        for file, content in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        for path in folder.parent.rglob("*"):
            path.chmod(0o755)
        return folder


class Jvm:
    """Each method raises ProcessStopped, once the process has been ended."""

    def __init__(self, jvm: JvmSandbox, launch: Launch, terminal: Terminal) -> None:
        """Its start is charged to nobody."""
        self.terminal = terminal
        self._usage = Usage(LIMITS)
        command, usage = jvm.command_for(launch), lambda: self._usage
        jvm.sandbox.workdir.hand_over_all()
        self._process = SandboxProcess(jvm.sandbox, usage, self._write, launch.stdin)
        try:
            self.exchange(
                json.dumps({"command": [command[0], *command], "variables": {}}).encode(),
                self._usage,
            )
        except ProcessStopped as stop:
            said = (terminal.dialogue.errors or terminal.dialogue.output).strip()[:300]
            raise ProcessStopped("fault", f"Java did not start ({said or stop.cause})") from None

    def _write(self, text: str, is_error: bool) -> None:
        self.terminal.write(text, is_error)

    def end(self) -> None:
        self._process.end()

    def exchange(self, request: bytes | None, usage: Usage) -> list[str]:
        """Send a request, if any, and give the next message that does not ask for input."""
        self._usage, process = usage, self._process
        try:
            if request is not None:
                process.send(request)
            while True:
                message = process.receive().decode(errors="replace").split("\0")
                process.account_for_message(process.cpu_seconds())
                if message != ["read"]:
                    return message
                process.send(self.terminal.read_line([]).encode(errors="replace"))
        except (EOFError, ProcessStopped) as error:
            raise process.halt(error) from None


def places_in(frames: str, files: Collection[str]) -> list[Place]:
    """The outermost call is first. A stack names only a file, and not its folder."""
    by_name = {PurePosixPath(file).name: file for file in files}
    found = re.findall(rf"{_FRAME}([^|\n]*)\|(\d{{1,9}})\|([\w$<>]*)", frames)
    return [
        Place(by_name[name], int(line), "" if "$" in method else method)
        for name, line, method in reversed(found)
        if name in by_name
    ]


def reason_for_stop(stop: ProcessStopped, files: Collection[str], limits: Limits) -> AbortReason:
    return AbortReason(stop.cause, stop.detail, places_in(stop.stack_dump, files), limits=limits)


def reason_for_exception(name: str, message: str, places: list[Place]) -> AbortReason:
    if name == OUT_OF_MEMORY:
        return AbortReason("memory", places=places)
    return AbortReason("exception", message, places, short_name(name))


def short_name(exception: str) -> str:
    return re.split(r"[.$]", exception)[-1]
