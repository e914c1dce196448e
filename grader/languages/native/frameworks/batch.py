"""Run each test of a C or C++ file in a process of its own."""

import contextlib
import re
from dataclasses import replace
from functools import cached_property

from grader.checks.student.recording import Recording
from grader.checks.student.session import StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.compiled.frameworks.endings import Ending, aborted
from grader.languages.compiled.frameworks.parts import Test
from grader.languages.compiled.frameworks.suite import BuildError, signs_in
from grader.languages.compiled.syntax import sources_in
from grader.languages.native.building.cache import inputs_of
from grader.languages.native.running.process import Launch, NativeProcess
from grader.languages.native.running.shared import Shared
from grader.languages.native.running.stacks import Stacks
from grader.model.doubt import Doubt
from grader.model.evidence import AbortReason, Sign, Unset
from grader.model.limits import Place, Usage
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped

from .building import BINARY, TestBuild, as_compiled
from .descriptions import CONTROL, REPORT, Framework, is_frameworks_own
from .prebuilt import Prebuilt

_TELLING_NAMES = re.compile(
    r"\b(?:(?:EXPECT|GTEST|TEST_ASSERT|UNITY|(?:INTERNAL_)?CATCH|FAIRDEAL|fairdeal|__sanitizer)_\w+"
    r"|ASSERT_(?:EQ|NE|[LG][TE]|TRUE|FALSE|NEAR|THAT|STR\w+|\w*THROW|\w+_EQ)\b"
    r"|fairdeal\b|Unity(?:[A-Z]\w*| \.)|(?:testing|Catch) ::"
    r"|(?:define|undef) (?:TEST|REQUIRE|CHECK|SECTION)(?:_FALSE|_THROWS\w*|_THAT|_CASE|_F)?\b)"
)
_MAX_WARNINGS = 5
_MAX_REPORT_BYTES = 1_000_000


class NativeBatch:
    def __init__(
        self,
        shared: Shared,
        session: StudentSession,
        file: str,
        framework: Framework,
        prebuilt: Prebuilt,
    ) -> None:
        self._shared = shared
        self._session = session
        self._file = file
        self._framework = framework
        self._prebuilt = prebuilt
        self._work = inputs_of(session.files)
        self._binary = shared.setup.scratch / BINARY
        self._stacks = Stacks(shared.builds, self._binary, ())
        self._warnings: list[str] = []
        self._unset: list[Unset] = []
        self._compiled: Files = {}
        shared.binaries.clear()

    def close(self) -> None:
        """No later work may read these tests."""
        self._shared.binaries.clear()
        self._binary.unlink(missing_ok=True)

    def build(self, code: Files) -> list[BuildError]:
        toolchain, file = self._shared.toolchain, self._file
        code = {**code, file: as_compiled(file, code[file], self._framework)}
        work = {name: source for name, source in self._work.items() if name not in code}
        work = {name: source for name, source in work.items() if not is_frameworks_own(name)}
        files = {**work, **code, **self._prebuilt.objects, "support.o": toolchain.support}
        with toolchain.tools.among(files) as run:
            build = TestBuild(self._shared, run, work, code, self._prebuilt)
            if errors := build.build(file):
                return errors
            self._binary.write_bytes((toolchain.tools.folder / BINARY).read_bytes())
        self._binary.chmod(0o600)
        self._warnings = list(dict.fromkeys(build.warnings))[:_MAX_WARNINGS]
        self._unset, self._compiled = build.unset, {it: work[it] for it in build.used}
        tests = [name for name in code if not is_frameworks_own(name)]
        self._stacks = self._stacks._replace(files=[*work, *tests])
        return []

    def run(self, test: Test, recording: Recording) -> Ending:
        ending, recording.printed, process = self._run(test.selector, self._session.usage)
        recording.warnings, recording.unset = self._warnings[:], self._unset
        if process:
            recording.warnings += self._stacks.warnings_of(process)
        if process and ending.status == "passed":
            ending = self._with_leaks(process, recording) or ending
            recording.signs = set(self._signs)
        return ending

    @cached_property
    def _signs(self) -> set[Sign]:
        control = self._run(CONTROL, Usage(self._session.limits))[0]
        self._session.reset_folder()
        signs = signs_in(sources_in(self._compiled), _TELLING_NAMES)
        return signs if control.status == "failed" else {*signs, Sign("control")}

    def _run(self, selector: str, usage: Usage) -> tuple[Ending, str, NativeProcess | None]:
        """Also gives what the student's code printed."""
        framework, terminal, process = self._framework, Terminal(ProgramRun("", "")), None
        launch = Launch("piped", ("./tests", *framework.arguments(selector)), test=selector)
        self._session.workdir.hand_over_all()
        try:
            process = self._shared.binaries.start(self._binary, launch, lambda: usage, terminal)
            status = process.wait_for_main()
            report = self._take_report()
            process.wait()
        except ProcessStopped as stop:
            printed = framework.read_report(selector, "", terminal.dialogue.output)[1]
            return (
                self._aborted(self._stacks.reason_for(stop, process, usage.limits)),
                printed,
                process,
            )
        ending, printed = framework.read_report(selector, report, terminal.dialogue.output)
        if ending is None or (ending.status == "passed" and status):
            ending = aborted(AbortReason("fault", f"{framework.name} gave no result for this test"))
        elif ending.exception and (places := self._last_throw(process)):
            ending = self._aborted(
                AbortReason("exception", ending.message, places, ending.exception)
            )
        return ending, printed + terminal.dialogue.errors, process

    def _take_report(self) -> str:
        path, report = self._session.workdir.path / REPORT, b""
        with contextlib.suppress(OSError):
            with path.open("rb") as file:
                report = file.read(_MAX_REPORT_BYTES)
            path.unlink()
        return report.decode(errors="replace")

    def _aborted(self, reason: AbortReason) -> Ending:
        """The lines of the work lead to the fault, and the test's line shows how far it came."""
        in_tests = [place for place in reason.places if place.file not in self._work]
        own = [place for place in reason.places if place.file in self._work]
        return aborted(replace(reason, places=own), in_tests[0] if in_tests else None)

    def _last_throw(self, process: NativeProcess) -> list[Place]:
        """The framework may throw an exception of its own after the student's."""
        stacks = map(self._stacks.places_at, process.notes.get("thrown", [])[:-3:-1])
        return next((it for it in stacks if any(place.file in self._work for place in it)), [])

    def _with_leaks(self, process: NativeProcess, recording: Recording) -> Ending | None:
        stacks = dict.fromkeys(map(tuple, process.notes.get("leaked", ())))
        leaks = [self._stacks.places_at(list(addresses)) for addresses in list(stacks)[:5]]
        if not leaks:
            return None
        own = [places for places in leaks if any(it.file in self._work for it in places)]
        places = [*own, *leaks][0]
        detail = "never freed the memory that it allocated" if own else "never freed some memory"
        reason = AbortReason("finding", detail, places, "leak")
        if places and not own:
            reason.allocated_at = places[-1]
        if self._shared.setup.build.sanitize == "warn":
            at = f" for {places[-1].file}, line {places[-1].line}" if own else ""
            recording.warnings.append(f"Warning{at}: your code {detail}.")
            return None
        if not own and not self._shared.setup.reference:  # The test itself may have lost it.
            recording.doubt = Doubt("check broke")
        return self._aborted(reason)._replace(place=None)
