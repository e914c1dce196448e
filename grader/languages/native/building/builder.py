"""Build a submission: a binary for each program, and one behind each module that checks call."""

import re
from dataclasses import dataclass, field

from grader.languages.compiled import syntax
from grader.languages.compiled.syntax import included_by, module_of
from grader.languages.compiled.tools import Run
from grader.languages.native.calling.adapters import MARK, Adapter
from grader.languages.protocol import Setup
from grader.model.evidence import AbortReason, Unset
from grader.model.submission import Files
from grader.model.suffixes import HEADER_SUFFIXES

from .toolchain import Toolchain
from .units import Compiler, Unit

_MAX_WARNINGS = 5


@dataclass
class Binary:
    name: str  # It is empty if there is none, and then `error` says why.
    error: AbortReason | None = None  # With a name, this is about a function that was left out.
    is_whole_program: bool = True  # False if the student's own code uses what was left out.


@dataclass
class Build:
    programs: dict[str, Binary] = field(default_factory=dict)  # By source file.
    modules: dict[str, Binary] = field(default_factory=dict)
    adapters: set[int] = field(default_factory=set)  # Those that compiled.
    warnings: list[str] = field(default_factory=list)
    unset: list[Unset] = field(default_factory=list)
    failure: AbortReason | None = None  # This stands for every program and module.


def source_files(setup: Setup, files: Files) -> list[str]:
    """A further file of the student's counts only if its header is included somewhere."""
    provided = set(setup.expected_files) - set(setup.wanted)
    listed = setup.build.sources or sorted(provided)
    present = syntax.sources_in(files)
    sources = [file for file in present if not file.endswith(HEADER_SUFFIXES)]
    found = [file for file in (*listed, *setup.wanted) if file in sources]
    for file in (*found, *setup.wanted):
        pending = [file]
        for each in pending:
            stems = {name.rpartition(".")[0] for name in included_by(each, present)}
            new = [it for it in sources if it.rpartition(".")[0] in stems and it not in found]
            new = [it for it in new if it not in provided and not syntax.has_main(it, files[it])]
            found += new
            pending += new
    return found


class Builder:
    def __init__(self, setup: Setup, toolchain: Toolchain, run: Run, files: Files) -> None:
        self._setup = setup
        self._toolchain = toolchain
        self._files = files
        self._provided = set(setup.expected_files) - set(setup.wanted)
        self._compiler = Compiler(toolchain, run, files, set(files) - self._provided)
        self._units = {file: Unit(file, []) for file in source_files(setup, files)}
        sources = syntax.sources_in(files).items()
        self._global_names = {name for each in sources for name in syntax.globals_in(*each)}
        self._binaries: dict[tuple[str, ...], Binary] = {}

    def build(self, adapters: list[Adapter]) -> Build:
        """Raises ProcessStopped if the compiler meets a limit, or fails."""
        build, hosts = Build(), self._place(adapters)
        for number, unit in enumerate(self._units.values()):
            guests = [it for it in hosts if hosts[it] is unit and not self._is_own_file(it, unit)]
            self._compiler.compile(unit, f"fairdeal-{number}.o", may_lose_functions=bool(guests))
            build.warnings += unit.warnings
            build.unset += unit.unset
            build.adapters.update(each.number for each in unit.adapters)
        build.warnings = list(dict.fromkeys(build.warnings))[:_MAX_WARNINGS]
        for module, unit in hosts.items():
            build.modules[module] = self._binary_for_calls(module, unit, list(hosts.values()))
        for file, unit in self._units.items():
            if not file.endswith(HEADER_SUFFIXES):
                build.programs[file] = self._program(unit)
        return build

    def _has_main(self, file: str) -> bool:
        return syntax.has_main(file, self._files[file])

    def _is_own_file(self, module: str, unit: Unit) -> bool:
        return unit.file not in self._provided and module_of(unit.file) == module

    def _place(self, adapters: list[Adapter]) -> dict[str, Unit]:
        """Choose the file that each module's adapters are appended to.

        A header is compiled where it is included, since it may rely on what comes before it.
        """
        hosts = {}
        for adapter in adapters:
            declared_in = adapter.function.file
            module = module_of(declared_in)
            if declared_in not in self._files:
                continue
            if module not in hosts:
                includers = [
                    it for it in self._units if declared_in in included_by(it, self._files)
                ]
                same_name = [file for file in self._units if module_of(file) == module]
                sources = [it for it in includers if not it.endswith(HEADER_SUFFIXES)]
                in_order = [*(it for it in same_name if it in includers), *sources, declared_in]
                hosts[module] = self._units.setdefault(in_order[0], Unit(in_order[0], []))
            hosts[module].adapters.append(adapter)
        return hosts

    def _binary_for_calls(self, module: str, unit: Unit, hosts: list[Unit]) -> Binary:
        if unit.error and (not unit.object or self._is_own_file(module, unit)):
            return self._failed(unit.error)
        if not self._has_main(unit.file):
            # In one binary, an object from one module can be passed to another.
            shared = [it.object for it in hosts if it.object and not self._has_main(it.file)]
            if (binary := self._link(tuple(dict.fromkeys(shared)))).name:
                return binary
        return self._link((unit.object,))

    def _program(self, unit: Unit) -> Binary:
        if unit.error:
            return self._failed(unit.error)
        if not self._has_main(unit.file):
            detail = f"{unit.file} has no main function"
            return Binary("", AbortReason("compile", detail, importing=unit.file))
        binary = self._link((unit.object,))
        return binary if binary.is_whole_program else Binary("", binary.error)

    def _absent(self) -> list[str]:
        return [
            file
            for file in syntax.sources_in(dict.fromkeys(self._setup.wanted, b""))
            if file not in self._files
        ]

    def _failed(self, error: AbortReason) -> Binary:
        missing = [file for file in self._absent() if file in error.detail]
        return Binary("", AbortReason("no file", file=missing[0]) if missing else error)

    def _link(self, roots: tuple[str, ...]) -> Binary:
        if roots not in self._binaries:
            self._binaries[roots] = self._link_anew(roots, f"fairdeal-binary-{len(self._binaries)}")
        return self._binaries[roots]

    def _link_anew(self, roots: tuple[str, ...], name: str) -> Binary:
        run = self._compiler.run
        others = [
            unit.object
            for unit in self._units.values()
            if not unit.error and unit.object not in roots and not self._has_main(unit.file)
        ]
        objects = list(roots)
        if others:
            # This comes first, since a sanitizer's `read` would win over one in an archive.
            if run(self._toolchain.link([*roots, *others], name, self._global_names))[0] == 0:
                return Binary(name)
            # From an archive, the linker takes only the files that are needed.
            run([self._toolchain.tool("ar") or "ar", "rcs", f"{name}.a", *others])
            objects.append(f"{name}.a")
        command = self._toolchain.link(objects, name, self._global_names)
        errors = self._compiler.errors_of(*run(command))
        if not errors:
            return Binary(name)
        undefined = [each for each in errors if each.message.startswith("undefined reference")]
        in_own_code = [each for each in undefined if not each.file.startswith(MARK)]
        reason = self._compiler.reason_for(in_own_code or undefined or errors)
        if not undefined:
            return Binary("", reason, is_whole_program=False)
        # A file that is missing or broken is the likelier cause of an undefined name.
        broken = [
            it.error for it in self._units.values() if it.error and not self._has_main(it.file)
        ]
        absent = [AbortReason("no file", file=file) for file in self._absent()]
        reason = [*broken, *absent, reason][0]
        # Each undefined function gets a stand-in, so that only the checks which reach it fail.
        output = run([*command, "-Wl,--no-demangle"])[1]
        symbols = set(re.findall(r"undefined reference to ['`]([\w.$]+)'", output))
        status = run([*command, *(f"-Wl,--defsym={it}=fairdeal_undefined" for it in symbols)])[0]
        return Binary("" if status else name, reason, not status and not in_own_code)
