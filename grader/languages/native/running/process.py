"""The grader's end of the conversation with a binary. It trusts nothing that `support.c` sends."""

import contextlib
import json
import re
import struct
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from grader.model.limits import Place, Usage
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.process import SandboxProcess
from grader.sandbox.sandbox import Sandbox

from .findings import FINDING, NOTE, WARNING

MAX_CALL_BYTES = 16_000_000
_HEAD = struct.Struct("qd")
# Older sanitizers fail to start now and then, where the kernel spreads addresses widely.
_TRIES = 6


class Kind(IntEnum):
    STARTED, READ, RETURNED, THREW, EXITED, UNFIT, TOO_LARGE = range(7)


class Console(Protocol):
    def write(self, text: str, is_error: bool) -> None: ...

    def read_line(self, places: list[Place]) -> str: ...


class Launch(NamedTuple):
    mode: Literal["calls", "typed", "piped"]
    arguments: tuple[str, ...] = ("program",)
    stdin: bytes = b""
    seed: int | None = None
    is_traced: bool = False
    test: str = ""  # The one test of a test file that is to run.


class NativeProcess:
    """Each method raises ProcessStopped, once the process has been ended."""

    def __init__(
        self,
        sandbox: Sandbox,
        binary: Path,
        launch: Launch,
        usage: Callable[[], Usage],
        console: Console,
    ) -> None:
        self.binary = binary
        self._console = console
        self.errors = ""  # The end of its standard error, where the C++ library says why it aborts.
        self.warnings: list[str] = []
        self.notes: dict[str, list[list[str]]] = {}  # Stacks of addresses, by the kind of note.
        self.printers: dict[int, list[str]] = {}  # Stacks, by the first byte that each printed.
        self._finding = ""  # It can arrive with the output of a message that is read late.
        variables: dict[str, str] = {"FAIRDEAL_MODE": launch.mode}
        if launch.seed is not None:
            variables["FAIRDEAL_TIME"] = str(launch.seed)
        if launch.is_traced:
            variables["FAIRDEAL_TRACE"] = "1"
        if launch.test:
            variables["FAIRDEAL_TEST"] = launch.test
        request = {"command": [str(binary), *launch.arguments], "variables": variables}
        for _ in range(_TRIES):
            self._printed: list[tuple[str, bool]] = []  # A failed start's output is thrown away.
            self._process = SandboxProcess(sandbox, usage, self._write, launch.stdin)
            with contextlib.suppress(ProcessStopped):
                self._exchange(json.dumps(request).encode())
                return
        raise ProcessStopped("fault", f"the compiled program did not start ({self.errors[-200:]})")

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive

    def end(self) -> None:
        self._process.end()

    def wait(self) -> int:
        """Let a program run to its end, and give its exit status."""
        try:
            self._exchange(None)
        except ProcessStopped as stop:
            if stop.cause == "exit":
                return int(stop.detail)
            raise
        finally:
            self._pass_on_output()
        self.end()
        raise ProcessStopped("garbled")

    def wait_for_main(self) -> int:
        """Give what a test file's `main` returns."""
        return int.from_bytes(self.call(None)[1][:4], "little")

    def call(self, request: bytes | None) -> tuple[bool, bytes]:
        """Gives whether the call threw an exception, and the words of its reply."""
        try:
            kind, words = self._exchange(request)
        finally:
            self._pass_on_output()
        return kind == Kind.THREW, words

    def _write(self, text: str, is_error: bool) -> None:
        if is_error:
            self.warnings += re.findall(f"{WARNING}.*", text)
            self._finding += "".join(re.findall(f"{FINDING}.*", text))
            for kind, addresses in re.findall(rf"{NOTE}(\w+)\|\|([0-9a-f ]*)", text):
                self.notes.setdefault(kind, []).append(addresses.split())
            for offset, addresses in re.findall(rf"{NOTE}printed\|(\d{{1,9}})\|([0-9a-f ]*)", text):
                self.printers[int(offset)] = addresses.split()
            text = re.sub(f"({WARNING}|{FINDING}|{NOTE}).*\n", "", text)
            self.errors = (self.errors + text)[-2000:]
        if text:
            self._printed.append((text, is_error))

    def _pass_on_output(self) -> None:
        for each in self._printed:
            self._console.write(*each)
        self._printed.clear()

    def _exchange(self, request: bytes | None) -> tuple[int, bytes]:
        try:
            if request is not None:
                self._process.send(request)
            while (message := self._receive())[0] == Kind.READ:
                self._pass_on_output()
                self._process.send(self._console.read_line([]).encode("utf-8", "surrogateescape"))
        except (EOFError, ProcessStopped) as error:
            stop = self._process.halt(error)
            stop.stack_dump += self._finding
            raise stop from None
        kind, words = message
        if kind in (Kind.STARTED, Kind.RETURNED, Kind.THREW):
            return message
        self.end()
        if kind == Kind.EXITED and len(words) == 8:
            raise ProcessStopped("exit", str(words[0]))
        if kind == Kind.UNFIT:
            raise ProcessStopped("uncrossable", "it passes a value that is too large for its type")
        raise (
            ProcessStopped("oversized", "too large")
            if kind == Kind.TOO_LARGE
            else ProcessStopped("garbled")
        )

    def _receive(self) -> tuple[int, bytes]:
        data = self._process.receive()
        if len(data) < _HEAD.size:
            raise ProcessStopped("garbled")
        kind, cpu_seconds = _HEAD.unpack_from(data)
        self._process.account_for_message(cpu_seconds)
        return kind, data[_HEAD.size :]
