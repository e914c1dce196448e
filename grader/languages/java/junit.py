"""Run JUnit files. One JVM serves a file's tests, until one of them stops it."""

import re
from collections.abc import Collection
from dataclasses import replace

from grader.checks.source.statements import CheckFiles
from grader.checks.student.recording import Recording
from grader.checks.student.session import StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.compiled import syntax
from grader.languages.compiled.frameworks.endings import Ending, aborted
from grader.languages.compiled.frameworks.parts import Test
from grader.languages.compiled.frameworks.suite import Batch, BuildError, Reading, Suite, signs_in
from grader.languages.compiled.tools import LIMITS
from grader.model.check import Check
from grader.model.evidence import AbortReason, Sign
from grader.model.limits import Place, Usage
from grader.model.submission import Files
from grader.model.suffixes import JAVA_SUFFIXES
from grader.sandbox.errors import ProcessStopped

from .building import STANDARD_NAMES, Shared, build
from .jars import JUNIT4, JUNIT5, system_jars
from .junit_reading import JUnitFiles
from .jvm import (
    OUT_OF_MEMORY,
    Jvm,
    Launch,
    places_in,
    reason_for_exception,
    reason_for_stop,
    short_name,
)

_TELLING_NAMES = re.compile(
    r"\b(?:org \. (?:junit|opentest4j|assertj)|junit \. framework|fairdeal\b|FAIRDEAL_\w+"
    r"|setAccessible|trySetAccessible|privateLookupIn|StackWalker|sun \. misc)"
)
_SIDES = re.compile(r"(?s)(.*?)expected: ?<(.*)> but was: ?<(.*)>")
_ARRAY_ITEM = re.compile(
    r"array(?: contents differ at index|s first differed at element) ([][\d]+)"
)
_NOT_THROWN = re.compile(r"Expected exception: (\S+)|[Ee]xpected (\S+) to be thrown, but nothing.*")
_OWN_TIMEOUT = re.compile(r"timed out after|execution exceeded timeout")
_LEAST_SHARE_OF_MACHINE = 0.7


class JUnitSuite(Suite):
    def __init__(self, shared: Shared, check_files: CheckFiles) -> None:
        super().__init__(shared.setup, check_files, JAVA_SUFFIXES)
        self._shared = shared
        self._reader = JUnitFiles(self.sources)
        self._launches: dict[str, Launch] = {}
        self.files = sorted(file for file, it in self._readings.items() if it.tests or it.problem)

    def read(self, file: str) -> Reading:
        return self._reader.read(file)

    def prepare(self, file: str) -> None:
        text = b"\n".join(self.sources[it] for it in syntax.included_by(file, self.sources))
        framework = next((it for it in (JUNIT5, JUNIT4) if re.search(it.used, text)), None)
        if framework is None:
            raise ValueError("it imports neither JUnit 4 nor JUnit 5")
        if framework is JUNIT5 and re.search(rb"org\.junit\.Test\b", self.sources[file]):
            raise ValueError("it mixes the tests of JUnit 4 and JUnit 5. Use one of them")
        jdk, jars = self._shared.jdk, self._shared.jars
        if file not in self._launches:
            system = system_jars(text, jars)
            self._launches[file] = Launch(
                framework.name, jdk.launcher(framework.name, jars, system), {}, system
            )

    def material_for(self, checks: list[Check], secrets: list[Check]) -> tuple[Files, list[str]]:
        code, data = super().material_for(checks, secrets)
        return code, [*data, *(f"../lib/{jar}" for jar in self._shared.jars)]

    def new_batch(self, session: StudentSession, file: str) -> Batch:
        return JUnitBatch(self._shared, session, self._launches[file])


class JUnitBatch:
    def __init__(self, shared: Shared, session: StudentSession, launch: Launch) -> None:
        self._shared = shared
        self._session = session
        self._launch = launch
        self._jvm: Jvm | None = None
        self._work: Collection[str] = ()
        self._tests: Collection[str] = ()
        self._notes: list[str] = []
        self._signs: set[Sign] = set()

    def close(self) -> None:
        """No later work may read these tests."""
        self._end_jvm()
        self._shared.jvm.clear()

    def _end_jvm(self) -> None:
        if self._jvm:
            self._jvm.end()
        self._jvm = None

    def build(self, code: Files) -> list[BuildError]:
        built = build(self._shared, self._session.files, [], code, self._launch.system_jars)
        uses_resources = any(b"resource" in source.lower() for source in code.values())
        data = self._session.data if uses_resources else {}
        resources = {name: path.read_bytes() for name, path in data.items()}
        self._launch = self._launch._replace(classes={**resources, **built.classes})
        self._work, self._tests, self._notes = list(built.work), list(code), built.notes
        self._signs = self._signs_in(built.work, code)
        return built.errors

    def _signs_in(self, work: Files, tests: Files) -> set[Sign]:
        setup = self._shared.setup
        own = {it: work[it] for it in work if it in setup.wanted or it not in setup.expected_files}
        used = {word for each in tests.items() for word in syntax.words_in(syntax.parse(*each))}
        classes = {name for each in own.items() for name in syntax.classes_in(*each)}
        shadowed = (classes & used & STANDARD_NAMES) - set(map(syntax.module_of, setup.wanted))
        return signs_in(own, _TELLING_NAMES) | {Sign("shadowed", name) for name in shadowed}

    def run(self, test: Test, recording: Recording) -> Ending:
        terminal, usage = Terminal(ProgramRun("", "")), self._session.usage
        recording.warnings = self._notes[:]
        try:
            jvm = self._jvm = self._jvm or Jvm(self._shared.jvm, self._launch, terminal)
            jvm.terminal = terminal
            status, state, *details = (*jvm.exchange(test.selector.encode(), usage), "")
            if status == "passed":
                is_sound = jvm.exchange(b"control", Usage(LIMITS))[0] == "failed"
                recording.signs = set(self._signs) if is_sound else {*self._signs, Sign("control")}
            if state != "alone" or OUT_OF_MEMORY in details:
                self._end_jvm()
            return self._ending(status, details[:-1], usage)
        except ProcessStopped as stop:
            self._end_jvm()
            return self._aborted(reason_for_stop(stop, [*self._work, *self._tests], usage.limits))
        finally:
            recording.printed = terminal.dialogue.output + terminal.dialogue.errors

    def _ending(self, status: str, details: list[str], usage: Usage) -> Ending:
        match status, details:
            case "passed", _:
                return Ending("passed")
            case "skipped", [reason]:
                return Ending("skipped", reason)
            case "failed", [name, message, frames, kind, case, *sides]:
                is_starved = usage.wall_seconds < _LEAST_SHARE_OF_MACHINE * usage.real_seconds
                if is_starved and _OWN_TIMEOUT.search(message):
                    return aborted(
                        AbortReason("fault", "the machine was too busy for the test's own timeout")
                    )
                places = places_in(frames, [*self._work, *self._tests])
                is_in_work = bool(places) and places[-1].file in self._work
                is_called_back = any(it.file in self._work for it in places) and kind != "assertion"
                if is_in_work or is_called_back or name == OUT_OF_MEMORY:
                    return self._aborted(reason_for_exception(name, message, places))
                exception = "" if kind == "assertion" else short_name(name)
                ending = Ending(
                    "failed", message.strip(), self._place_in_test(places), exception=exception
                )
                return _with_sides(ending, sides, case)
        return aborted(AbortReason("fault", "JUnit gave no result for this test"))

    def _place_in_test(self, places: list[Place]) -> Place | None:
        return next((place for place in places if place.file in self._tests), None)

    def _aborted(self, reason: AbortReason) -> Ending:
        own = [place for place in reason.places if place.file in self._work]
        return aborted(replace(reason, places=own), self._place_in_test(reason.places))


def _with_sides(ending: Ending, sides: list[str], case: str) -> Ending:
    """The message is kept only where it says more than the two values do."""
    written = _SIDES.fullmatch(ending.message)
    values = (
        (sides[0], sides[1]) if len(sides) == 2 else (written[2], written[3]) if written else None
    )
    is_plain = (written and not written[1]) or re.match(r"Expecting:\s|expected: ", ending.message)
    message = "" if values and is_plain else ending.message.replace(" ==> ", ": ")
    if thrown := _NOT_THROWN.fullmatch(message):
        message = f"This should throw {short_name(thrown[1] or thrown[2])}, but nothing was thrown."
    if values and (item := _ARRAY_ITEM.match(message)):
        message = f"At index {item[1]}, the array has {values[1]}, but {values[0]} was expected."
    return ending._replace(
        message=message, values=values, subject=f"the result for {case}" if case else ""
    )
