"""A built submission, or the reference: its programs, its functions, and why either failed."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.console.terminal import ProgramRun, Terminal
from grader.languages.compiled import syntax
from grader.languages.native.building.builder import Binary
from grader.languages.native.calling.adapters import Adapter
from grader.languages.native.calling.types import Function
from grader.model.evidence import AbortReason
from grader.model.limits import Place, Usage
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped

from .binary_sandbox import BinarySandbox
from .calls import Connection
from .classes import unsupported
from .process import Console, Launch, NativeProcess
from .shared import Shared
from .stacks import Stacks


class Failed(Exception):
    def __init__(self, reason: AbortReason) -> None:
        super().__init__(reason.detail or reason.cause)
        self.reason = reason


class BuiltSubmission:
    def __init__(
        self,
        shared: Shared,
        binaries: BinarySandbox,
        files: Files,
        usage: Callable[[], Usage],
        class_for: Callable[[str], type],
    ) -> None:
        self._shared = shared
        self._binaries = binaries
        self._files = files
        self._usage = usage
        self._class_for = class_for
        self.build = shared.builds.of(files)
        self._folder = shared.builds.folder_of(files)
        self._connections: dict[str, Connection] = {}
        self._stops: dict[str, AbortReason] = {}  # Why each binary's process ended.
        self._warned: list[NativeProcess] = []
        binaries.clear()

    @property
    def has_crashed(self) -> bool:
        return bool(self._stops)

    def end(self) -> None:
        while self._connections:
            self._connections.popitem()[1].process.end()
        self._stops.clear()

    def call(self, functions: list[Function], arguments: tuple[Any, ...], console: Console) -> Any:
        """Raises Failed, Unfit, or what the function throws."""
        function = functions[0]
        binary = self._usable(
            self.build.modules.get(syntax.module_of(function.file)), function.file
        )
        adapters = self._adapters_for(functions, len(arguments))
        if binary.name in self._stops:
            raise Failed(self._stops[binary.name])
        process = None
        try:
            if binary.name not in self._connections:
                process = self._start(binary, Launch("calls"), console)
                compiled = [it for it in self._shared.adapters if it.number in self.build.adapters]
                self._connections[binary.name] = Connection(process, compiled, self._class_for)
            process = self._connections[binary.name].process
            return self._connections[binary.name].call(adapters, arguments)
        except ProcessStopped as stop:
            self._stops[binary.name] = self._reason_for(stop, binary, process, function)
            raise Failed(self._stops[binary.name]) from None

    def run_program(self, run: ProgramRun, terminal: Terminal, is_traced: bool) -> int:
        """Raises Failed."""
        if (
            run.file in self._files
            and run.file not in self.build.programs
            and not self.build.failure
        ):
            detail = f'{run.file} is not a source file in "files" or in the sources of "build"'
            raise Failed(AbortReason("uncrossable", detail))
        binary = self._usable(self.build.programs.get(run.file), run.file)
        arguments = (f"./{Path(run.file).stem}", *run.args)
        stdin = terminal.input.encode(errors="replace")
        launch = Launch(
            "piped" if terminal.is_piped else "typed", arguments, stdin, run.seed, is_traced
        )
        process = None
        try:
            process = self._start(binary, launch, terminal)
            status = process.wait()
            if is_traced:
                stacks = self._stacks(process.binary)
                terminal.dialogue.trace = stacks.trace_of(process, terminal.dialogue.output)
            return status
        except ProcessStopped as stop:
            reason = self._reason_for(stop, binary, process)
        # Unlike Python, C goes on after the end of its input, and often asks again for ever.
        if reason.cause in ("cpu", "output") and terminal.has_run_out and not terminal.is_piped:
            reason = replace(reason, cause="input", detail="")
        raise Failed(reason)

    def take_warnings(self) -> list[str]:
        """What the sanitizers found since the last call, where they only warn."""
        warnings = [
            it
            for process in self._warned
            for it in self._stacks(process.binary).warnings_of(process)
        ]
        self._warned = [process for process in self._warned if process.is_alive]
        return warnings

    def places_at(self, binary: Path, addresses: list[str]) -> list[Place]:
        return self._stacks(binary).places_at(addresses)

    def _stacks(self, binary: Path) -> Stacks:
        return Stacks(self._shared.builds, self._folder / binary.name, self._files)

    def _start(self, binary: Binary, launch: Launch, console: Console) -> NativeProcess:
        process = self._binaries.start(self._folder / binary.name, launch, self._usage, console)
        self._warned.append(process)
        return process

    def _usable(self, binary: Binary | None, file: str) -> Binary:
        if binary and binary.name:
            return binary
        error = binary.error if binary else self.build.failure
        raise Failed(error or AbortReason("no file", file=file))

    def _adapters_for(self, functions: list[Function], count: int) -> list[Adapter]:
        first = functions[0]
        key = (first.file, first.scope, first.name, first.kind)
        named = [
            it
            for it in self._shared.adapters
            if (it[1].file, it[1].scope, it[1].name, it[1].kind) == key
        ]
        if not named:
            raise Failed(unsupported(first))
        fitting = [it for it in named if len(it.function.parameters) == count] or named
        compiled = [it for it in fitting if it.number in self.build.adapters]
        # Without this test, C would call its library's function of the same name.
        if not self._mentions(first.name) and first.kind in (
            "function",
            "method",
            "static",
            "get global",
        ):
            raise Failed(self._undefined(first))
        if not compiled:
            function = fitting[0].function
            places = [Place(file, line, "") for file, line in self._definitions(function)]
            detail = f"has no `{function.dotted_name}` that can be used as `{function.text}`"
            raise Failed(AbortReason("finding", detail, places[:1], "signature"))
        return compiled

    def _mentions(self, name: str) -> bool:
        return name.startswith("operator") or name in self._own_names

    @cached_property
    def _own_names(self) -> set[str]:
        """The words outside the bodies of functions. A prototype is the linker's to judge."""
        return {
            it
            for file in syntax.sources_in(self._files).items()
            for it in syntax.outer_words(*file)
        }

    def _definitions(self, function: Function) -> list[tuple[str, int]]:
        return [
            (file, syntax.line_of(node))
            for file, source in syntax.sources_in(self._files).items()
            for name, node in syntax.functions_in(file, source)
            if name == function.dotted_name
        ]

    def _undefined(self, function: Function) -> AbortReason:
        module = syntax.module_of(function.file)
        own = [file for file in self._shared.setup.wanted if syntax.module_of(file) == module]
        return AbortReason("no name", function.dotted_name, file=own[-1] if own else function.file)

    def _reason_for(
        self,
        stop: ProcessStopped,
        binary: Binary,
        process: NativeProcess | None,
        called: Function | None = None,
    ) -> AbortReason:
        reason = self._stacks(Path(binary.name)).reason_for(stop, process, self._usage().limits)
        if reason.exception == "undefined" and binary.error:
            is_own_fault = binary.error.detail.startswith("undefined") and not reason.places
            return self._undefined(called) if called and is_own_fault else binary.error
        return reason
