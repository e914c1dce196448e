"""List and run the tests of a framework. A language gives the reading, building and running."""

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from textwrap import dedent
from typing import NamedTuple, Protocol

from grader.checks.source.statements import CheckFiles
from grader.checks.student.recording import Recording
from grader.checks.student.runtime import LimitsFor
from grader.checks.student.session import StudentSession
from grader.errors import UsageError
from grader.languages.compiled import syntax
from grader.languages.compiled.tools import why_stopped
from grader.languages.protocol import Setup
from grader.model.check import Check, Needs
from grader.model.evidence import AbortReason, Call, CheckEvidence, Origin, Sign
from grader.model.limits import Place
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped
from grader.text import decode

from .data_files import data_for
from .endings import Ending, aborted, failure_of
from .parts import Part, Test, left_out, needed_by, without

_TOGETHER = Needs("its framework runs in one process with the student's code", "always")
_SHOWN_LINES = 12


class BuildError(NamedTuple):
    reason: AbortReason
    in_tests: Place | None = None  # Without this, it is in the work, and costs every test.


class Reading(NamedTuple):
    tests: list[Test]
    parts: list[Part]  # Those that are no test.
    problem: str = ""  # Why its tests cannot be listed.
    comments: Sequence[Part] = ()  # Those between the parts, which may speak of any test.


class Batch(Protocol):
    """Some tests of one file, with one submission."""

    def build(self, code: Files) -> list[BuildError]:
        """Raises ProcessStopped."""

    def run(self, test: Test, recording: Recording) -> Ending:
        """This adds what was printed, and any sign of tampering, to the recording."""

    def close(self) -> None: ...


class Suite(ABC):
    """It implements `Frameworks`."""

    files: list[str]

    def __init__(self, setup: Setup, check_files: CheckFiles, suffixes: tuple[str, ...]) -> None:
        self.setup = setup
        self.paths = check_files.paths
        self.sources = {
            name: decode(path.read_bytes()).encode(errors="replace")
            for name, path in self.paths.items()
            if name.endswith(suffixes) and not name.startswith("../")
        }

    @abstractmethod
    def read(self, file: str) -> Reading: ...

    @abstractmethod
    def prepare(self, file: str) -> None:
        """Build the framework's own code, once. Raises UsageError if it is not installed."""

    @abstractmethod
    def new_batch(self, session: StudentSession, file: str) -> Batch: ...

    def used_by(self, file: str, sources: Files) -> Iterable[str]:
        """The files beside it that it needs directly."""
        return syntax.used_by(file, sources)

    @cached_property
    def _readings(self) -> dict[str, Reading]:
        return {file: self.read(file) for file in self.sources}

    @cached_property
    def _parts(self) -> list[Part]:
        return [part for reading in self._readings.values() for part in reading.parts]

    def list_file(self, file: str) -> list[Check]:
        tests, _, problem, _ = self._readings[file]
        if problem:
            raise ValueError(problem)
        self.prepare(file)
        titles = {test.name: test.title for test in tests}
        return [
            Check(f"{file}::{it}", titles[it], file, "framework", needs=_TOGETHER) for it in titles
        ]

    def _test_of(self, check: Check) -> Test:
        """Tests of one name, such as overloads, make one check."""
        name = check.id.partition("::")[2]
        alike = [test for test in self._readings[check.source].tests if test.name == name]
        return alike[0]._replace(parts=tuple(part for test in alike for part in test.parts))

    def material_for(self, checks: list[Check], secrets: list[Check]) -> tuple[Files, list[str]]:
        code = self._code_for(checks)
        tidy = {name: re.sub(rb"\n([ \t]*\n){2,}", b"\n\n", it) for name, it in code.items()}
        shown = {name: it if it == self.sources[name] else tidy[name] for name, it in code.items()}
        return shown, self._data_for(checks, secrets)

    def shared_with(self, checks: list[Check], secrets: list[Check]) -> list[tuple[str, int]]:
        own, others = (
            needed_by([part for check in each for part in self._test_of(check).parts], self._parts)
            for each in (checks, secrets)
        )
        shared = sorted(own & others, key=lambda part: (part.file, part.start))
        for part in (it for it in shared if len(it.variables) > 1):
            in_use = {word for it in own - {part} for word in it.words}
            if names := (part.variables - in_use) & {
                word for it in others - {part} for word in it.words
            }:
                raise UsageError(
                    f"No handout was written: {part.file}, line "
                    f"{self._lines_of(part, part.file)[0]}, is needed by visible tests, but also "
                    f"makes {min(names)}, which only hidden tests use. Declare that on its own."
                )
        with_values = (it for it in shared if self._holds_values(it))
        return [(part.file, self._lines_of(part, part.file)[0]) for part in with_values]

    def _holds_values(self, part: Part) -> bool:
        """A class is passed over, since its members are parts too."""
        tests, parts, *_ = self._readings[part.file]
        every = [*parts, *(test.parts[0] for test in tests)]
        is_outer = any(it.file == part.file and part.start < it.start < part.end for it in every)
        text = self.sources[part.file][part.start : part.end]
        return not is_outer and re.search(rb'[={"]|#\s*define|\(\s*-?\d', text) is not None

    def _code_for(self, checks: list[Check]) -> dict[str, bytes]:
        chosen = list(map(self._test_of, checks))
        tests = [test for reading in self._readings.values() for test in reading.tests]
        files = {check.source for check in checks}
        while True:
            others = left_out(files, chosen, tests, self._parts)
            comments = (
                it for file in {it.file for it in others} for it in self._readings[file].comments
            )
            cut = without([*others, *comments], {file: self.sources[file] for file in files})
            used = {name for file in files for name in self.used_by(file, self.sources | cut)}
            if used <= files:
                return cut
            files |= used

    def _data_for(self, checks: list[Check], secrets: list[Check]) -> list[str]:
        others = (it for it in self.paths if it not in self.sources and not it.startswith("../"))
        files = [it for it in others if not it.endswith(".py")]
        if not files:
            return []
        return data_for(files, self._code_for(checks), self._code_for(secrets), self.sources)

    def run(
        self, session: StudentSession, checks: list[Check], secrets: list[Check], limits: LimitsFor
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        tests = {check: self._test_of(check) for check in checks}
        enabled = [check for check in checks if not tests[check].is_disabled]
        session.data = {it: self.paths[it] for it in self._data_for(enabled, secrets)}
        session.hides_data = False
        batch = self.new_batch(session, checks[0].source)
        with session.for_file(), contextlib.closing(batch):
            endings = self._build(batch, enabled)
            for check, test in tests.items():
                with session.for_check(check, limits(check)) as recording:
                    if test.is_disabled:
                        ending = Ending("skipped", "it is disabled")
                    else:
                        ending = endings.get(check) or batch.run(test, recording)
                    self._record(recording, test, ending, session.files)
                yield check, recording.finish()

    def _build(self, batch: Batch, checks: list[Check]) -> dict[Check, Ending]:
        """Gives the checks that do not compile. The rest are built again without them."""
        failed: dict[Check, Ending] = {}
        while rest := [check for check in checks if check not in failed]:
            try:
                errors = batch.build(self._code_for(rest))
            except ProcessStopped as stop:
                errors = [BuildError(why_stopped(stop))]
            if not errors:
                break
            for reason, place in errors:
                for check in rest:
                    if place and check not in failed and self._uses_line(check, place):
                        failed[check] = aborted(reason, place)
            if failed.keys().isdisjoint(rest):
                failed |= dict.fromkeys(rest, aborted(*errors[0]))
        return failed

    def _uses_line(self, check: Check, place: Place) -> bool:
        tests, parts, *_ = self._readings[place.file]
        test, every = self._test_of(check), [*parts, *(part for it in tests for part in it.parts)]
        holding = [
            it for it in (*test.parts, *every) if place.line in self._lines_of(it, place.file)
        ]
        innermost = min(holding, key=lambda it: it.end - it.start, default=None)
        return innermost in needed_by(test.parts, self._parts)

    def _lines_of(self, part: Part, file: str) -> range:
        if part.file != file:
            return range(0)
        source = self.sources[file]
        return range(source.count(b"\n", 0, part.start) + 1, source.count(b"\n", 0, part.end) + 2)

    def _record(self, recording: Recording, test: Test, ending: Ending, work: Files) -> None:
        recording.isolation, recording.why_together = "together", _TOGETHER.reason
        recording.ran_student_code = True
        words = {word for part in needed_by(test.parts, self._parts) for word in part.words}
        recording.reached.definitions |= {("", word) for word in words}
        if ending.status == "skipped":
            recording.skipped = ending.message
        if ending.status in ("passed", "skipped"):
            return
        lines = self._lines_up_to(test, ending.place)
        last = lines[-1] if ending.place and lines else ""
        origin = _only_function(last, work) or _only_function(" ".join(lines), work)
        recording.calls, recording.call_count = [Call(dedent("\n".join(lines)), origin, 0)], 1
        if ending.abort:
            recording.abort = replace(ending.abort)
        else:
            recording.failure = failure_of(ending, last)

    def _lines_up_to(self, test: Test, place: Place | None) -> list[str]:
        """The test's body, up to the end of the statement that failed."""
        part = test.parts[0]
        source = self.sources[part.file]
        opening = re.compile(rb"\)[\w\s.,]*\{").search(source, part.start, part.end)
        start = opening.end() if opening else part.start
        body = source[start : max(start, source.rfind(b"}", start, part.end))].decode().split("\n")
        if body[0].strip():  # It stands on the line of the brace.
            body = [line.strip() for line in body]
        if place and place.line in self._lines_of(part, place.file):
            at = max(0, place.line - 1 - source.count(b"\n", 0, start))
            ends = (end for end in range(at, len(body)) if body[end].rstrip().endswith(";"))
            end = next(ends, at)
            body = [*body[:at], "\n".join(body[at : end + 1])]
        return [line for line in body if line.strip()][-_SHOWN_LINES:]


def _only_function(code: str, work: Files) -> Origin | None:
    """The function of the student's that this code calls, if it calls just one."""
    called = set(re.findall(r"(\w+)\s*\(", code))
    found = {
        (syntax.module_of(file), name)
        for file, source in syntax.sources_in(work).items()
        for name, _ in syntax.functions_in(file, source)
        if name.rpartition(".")[2] in called
    }
    return found.pop() if len(found) == 1 else None


def signs_in(work: Files, names: re.Pattern[str]) -> set[Sign]:
    """Names with which the student's code could reach the framework."""
    texts = (" ".join(_code_tokens(file, source)) for file, source in work.items())
    return {
        Sign("framework", found[0].replace(" ", "")) for it in texts for found in names.finditer(it)
    }


def _code_tokens(file: str, source: bytes) -> Iterator[str]:
    for node in syntax.walk(syntax.parse(file, source)):
        if not node.children and not syntax.is_comment(node):
            yield syntax.text_of(node)
