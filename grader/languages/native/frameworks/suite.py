"""The test files of a C or C++ assignment, and their frameworks' own code."""

import posixpath
from collections.abc import Iterable

from grader.checks.source.statements import CheckFiles
from grader.checks.student.session import StudentSession
from grader.languages.compiled.frameworks.suite import Batch, Reading, Suite
from grader.languages.compiled.syntax import has_main, included_by
from grader.languages.native.running.shared import Shared
from grader.model.submission import Files
from grader.model.suffixes import HEADER_SUFFIXES, NATIVE_SUFFIXES

from .batch import NativeBatch
from .descriptions import Framework, framework_of, is_frameworks_own
from .prebuilt import Prebuilt, build_framework
from .reading import read_test_file


class NativeSuite(Suite):
    def __init__(self, shared: Shared, check_files: CheckFiles) -> None:
        super().__init__(shared.setup, check_files, NATIVE_SUFFIXES)
        self._shared = shared
        self._own = {name: it for name, it in self.sources.items() if is_frameworks_own(name)}
        self._prebuilt: dict[str, Prebuilt] = {}
        self._frameworks: dict[str, Framework] = {}
        for file in self.sources.keys() - self._own.keys():
            if not file.endswith(HEADER_SUFFIXES) and (
                found := framework_of(self._with_headers(file))
            ):
                self._frameworks[file] = found
        readings = {file: self.read(file) for file in sorted(self._frameworks)}
        self.files = [file for file, it in readings.items() if it.tests or it.problem]

    @property
    def system_packages(self) -> list[str]:
        lacking = (self._frameworks[file] for file in self.files if not self._own_files(file))
        return sorted({package for framework in lacking for package in framework.packages})

    def _with_headers(self, file: str) -> bytes:
        return b"\n".join(
            self.sources[it] for it in included_by(file, self.sources) if it not in self._own
        )

    def read(self, file: str) -> Reading:
        if file in self._own:
            return Reading([], [])
        return read_test_file(file, self.sources[file], self._frameworks.get(file))

    def used_by(self, file: str, sources: Files) -> Iterable[str]:
        """A header brings its source file along, and a test file its whole framework."""
        stem = posixpath.splitext(file)[0]
        beside = [
            it for it in sources if posixpath.splitext(it)[0] == stem and it not in self.files
        ]
        own = self._own_files(file) if file in self._frameworks else {}
        return [*super().used_by(file, sources), *beside, *own]

    def _own_files(self, file: str) -> Files:
        pattern = self._frameworks[file].own_files
        return {name: source for name, source in self._own.items() if pattern.fullmatch(name)}

    def prepare(self, file: str) -> None:
        framework, text = self._frameworks[file], self._with_headers(file)
        if framework.name == "Catch2" and has_main(file, self.sources[file]):
            raise ValueError("it has a `main` of its own. Remove that, since Fairdeal gives one")
        if framework.name not in self._prebuilt:
            toolchain, own = self._shared.toolchain, self._own_files(file)
            self._prebuilt[framework.name] = build_framework(toolchain, framework, file, text, own)

    def new_batch(self, session: StudentSession, file: str) -> Batch:
        framework = self._frameworks[file]
        return NativeBatch(self._shared, session, file, framework, self._prebuilt[framework.name])
