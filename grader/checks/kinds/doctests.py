"""Doctests as a kind of check. They are found in their own way, and run as pytest files do."""

from collections.abc import Iterator
from pathlib import Path

from grader.checks.student.runtime import Runtime
from grader.files import files_under
from grader.model.check import Check
from grader.model.submission import Files
from grader.rubric import Criterion, Problem
from grader.text import closest

from .doctest_files import read_doctests
from .patterns import matches
from .protocol import Finished, Group
from .pytest_files import PytestFiles


class Doctests:
    def __init__(self, folder: Path, runtime: Runtime, pytest_files: PytestFiles) -> None:
        self._folder = folder
        self._runtime = runtime
        self._pytest_files = pytest_files

    def find(self, criterion: Criterion, files: Files) -> Iterator[Check | Problem]:
        folder = self._folder
        for pattern, line in criterion.doctests.items():
            self._pytest_files.load_pytest()  # Each submission's fork then has it.
            every = [path.relative_to(folder).as_posix() for path in files_under(folder)]
            sources = [file for file in every if matches(pattern, file)]
            if not sources:
                guess = closest(pattern.rpartition("checks/")[2], every)
                fix = f'Did you mean "{guess}"?' if guess else "Add it, or correct the name."
                listed = f'"{criterion.name}" lists "{pattern}"'
                yield Problem(line, f"{listed}, which is not under assignment/checks/. {fix}")
            is_empty = bool(sources)
            for source in sources:
                try:
                    checks = read_doctests(folder, source, criterion.module)
                except ValueError as error:
                    is_empty = False
                    yield Problem(line, f"{source} cannot be used: {error}")
                else:
                    is_empty &= not checks
                    yield from self._runtime.with_needs(checks)
            if is_empty and criterion.points:
                yield Problem(line, f'"{pattern}" only asks questions, and has nothing to run.')

    def run(self, group: Group) -> Finished:
        return self._pytest_files.run(group)
