"""Compile a test file with one submission."""

import re
from collections.abc import Iterator
from dataclasses import replace

from grader.languages.compiled import syntax
from grader.languages.compiled.frameworks.suite import BuildError
from grader.languages.compiled.tools import Run
from grader.languages.native.building.builder import source_files
from grader.languages.native.building.diagnostics import Diagnostic
from grader.languages.native.building.units import Compiler, Unit
from grader.languages.native.running.shared import Shared
from grader.model.evidence import AbortReason, Unset
from grader.model.submission import Files
from grader.model.suffixes import HEADER_SUFFIXES

from .descriptions import CATCH2, CONTROL, RUN_TEST, UNITY, Framework, is_frameworks_own
from .prebuilt import Prebuilt
from .reading import read_test_file

BINARY = "fairdeal-tests"
_RENAME_MAIN = "main=fairdeal_students_main"


def as_compiled(file: str, source: bytes, framework: Framework) -> bytes:
    """The test file with the control, and with a way to choose one test."""
    has_main = syntax.has_main(file, source)
    # A source file of the student's that the tests include may have a `main` too.
    before = "" if has_main else f"#define {_RENAME_MAIN.replace('=', ' ')}\n"
    after = f"\n#undef main\n{framework.control}\n"
    source = re.sub(rb"(?m)^[ \t]*#[ \t]*define[ \t]+CATCH_CONFIG_MAIN.*", b"", source)
    if framework is CATCH2:
        for test in reversed(read_test_file(file, source, framework).tests):
            at = source.index(b'"', test.parts[0].start)
            source = source[:at] + f'"{test.selector} " '.encode() + source[at:]
    if framework is UNITY:
        before += '#ifdef __cplusplus\nextern "C"\n#endif\nint fairdeal_is_chosen(const char *);\n'
        before += f"static void {CONTROL}(void);\n"
        source += after.encode()
        after = ""
        if not has_main:
            tests = read_test_file(file, source, framework).tests
            runs = "".join(f"RUN_TEST({test.name});" for test in tests).encode()
            source += b"int main(void) { UNITY_BEGIN(); %s return UNITY_END(); }\n" % runs
        control = f"RUN_TEST({CONTROL}); ".encode()
        source = RUN_TEST.sub(lambda it: control + it[0], source)
        source = RUN_TEST.sub(rb'{ if (fairdeal_is_chosen("\1")) \g<0> }', source)
    return f"{before}#line 1\n".encode() + source + after.encode()


class TestBuild:
    def __init__(
        self, shared: Shared, run: Run, work: Files, code: Files, prebuilt: Prebuilt
    ) -> None:
        self._setup, self._toolchain = shared.setup, shared.toolchain
        self._run = run
        self._work = work
        self._code = code
        self._prebuilt = prebuilt
        provided = set(self._setup.expected_files) - set(self._setup.wanted)
        self._own = set(work) - provided
        self._compiler = Compiler(self._toolchain, run, work, self._own)
        self.warnings: list[str] = []
        self.unset: list[Unset] = []
        self.used: set[str] = set()  # The files of the work that were compiled.

    def build(self, file: str) -> list[BuildError]:
        """Raises ProcessStopped."""
        sources = [
            it
            for it in self._code
            if not it.endswith(HEADER_SUFFIXES) and not is_frameworks_own(it)
        ]
        objects = [f"fairdeal-test-{number}.o" for number in range(len(sources))]
        for source, target in zip(sources, objects, strict=True):
            if errors := self._compile_test(source, target):
                return self._blamed(errors)

        included = syntax.included_by(file, {**self._work, **self._code})
        units = [Unit(it, []) for it in source_files(self._setup, self._work) if it not in included]
        objects += self._compile_work(units)
        used = (name for unit in units for name in syntax.included_by(unit.file, self._work))
        self.used = self._own.intersection([*included, *used])
        names = {
            it for each in syntax.sources_in(self._work).items() for it in syntax.globals_in(*each)
        }
        parts = [*self._prebuilt.objects, *objects, *self._prebuilt.libraries, "-pthread", "-ldl"]
        errors = self._compiler.errors_of(*self._run(self._toolchain.link(parts, BINARY, names)))
        # A file that is missing or broken is the likelier cause of an undefined name.
        causes = [*(unit.error for unit in units if unit.error), *self._absent()]
        found = self._blamed(errors)
        return [it._replace(reason=causes[0]) for it in found] if causes else found

    def _compile_test(self, file: str, target: str) -> list[Diagnostic]:
        toolchain, flags = self._toolchain, self._prebuilt.flags
        has_own_header = not self._own.isdisjoint(
            syntax.included_by(file, {**self._work, **self._code})
        )
        if toolchain.has_strict_flags and has_own_header:
            errors = self._compiler.errors_of(*self._run([*toolchain.judge(file), *flags]))
            if own := [each for each in errors if each.file in self._own]:
                return own
        status, output = self._run([*toolchain.compile(file, target), *flags])
        self.warnings += self._compiler.warnings_in(output)
        self.unset += self._compiler.unset_in(output)
        return self._compiler.errors_of(status, output)

    def _compile_work(self, units: list[Unit]) -> list[str]:
        """A file with a `main` goes in an archive, so that it is linked only if it is needed."""
        plain, programs = list[str](), list[str]()
        for number, unit in enumerate(units):
            is_program = syntax.has_main(unit.file, self._work[unit.file])
            flags = [f"-D{_RENAME_MAIN}", "-Wno-return-type"] if is_program else []
            self._compiler.compile(unit, f"fairdeal-{number}.o", False, flags)
            self.warnings += unit.warnings
            self.unset += unit.unset
            (programs if is_program else plain).extend(filter(None, [unit.object]))
        if programs:
            self._run([self._toolchain.tool("ar") or "ar", "rcs", "fairdeal-programs.a", *programs])
        return [*plain, "fairdeal-programs.a"] if programs else plain

    def _absent(self) -> Iterator[AbortReason]:
        wanted = syntax.sources_in(dict.fromkeys(self._setup.wanted, b""))
        return (AbortReason("no file", file=file) for file in wanted if file not in self._work)

    def _blamed(self, errors: list[Diagnostic]) -> list[BuildError]:
        """An error in the work comes first, since those in the tests may only follow from it."""
        if not errors:
            return []
        if missing := [it for it in self._absent() if it.file in errors[0].message]:
            return [BuildError(missing[0])]
        in_work = [each for each in errors if each.file in self._work]
        if for_all := [it for it in in_work if not any(at.file in self._code for at in it.places)]:
            return [BuildError(self._compiler.reason_for(for_all))]
        return [self._blamed_on_a_test(error) for error in (*in_work, *errors)]

    def _blamed_on_a_test(self, error: Diagnostic) -> BuildError:
        """A template of the student's is compiled only where a test uses it."""
        places = (
            it for it in error.places if it.file in self._code and not is_frameworks_own(it.file)
        )
        reason = replace(self._compiler.reason_for([error]), importing="")
        if re.search("No such file|file not found", error.message):
            reason = AbortReason(
                "fault", f"a test includes a file that is not there ({error.message})"
            )
        elif error.file not in self._work:
            reason = replace(reason, is_in_test=True, places=[])
        return BuildError(reason, next(places, None))
