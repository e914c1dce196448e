"""A test file in the work's own language as a kind of check. The language lists and runs it."""

from collections.abc import Iterator
from pathlib import Path

from grader.checks.student.runtime import Frameworks
from grader.model.check import Check
from grader.model.submission import Files
from grader.rubric import Criterion, Problem

from .patterns import check_files, find_listed
from .protocol import Finished, Group


class FrameworkFiles:
    def __init__(self, folder: Path, frameworks: Frameworks) -> None:
        self._folder = folder
        self._frameworks = frameworks

    def find(self, criterion: Criterion, files: Files) -> Iterator[Check | Problem]:
        return find_listed(criterion, self._frameworks.files, check_files(self._folder), self._list)

    def _list(self, file: str) -> list[Check] | str:
        try:
            return self._frameworks.list_file(file)
        except ValueError as error:
            return f"{file} cannot be used: {error}."

    def run(self, group: Group) -> Finished:
        secrets = [it for it in group.secrets if it.kind == "framework"]
        return self._frameworks.run(group.session, group.checks, secrets, group.limits_for)
