"""Say which files a check that runs apart may read while it judges a student.

Such a check has the grader's rights, and a path may come from the student's code in ways that
nobody can trace. So it gets what it read at the same line on the reference, and what its source
names, but nothing that is another check's secret or another person's work.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks.request import ReadLimits
from grader.checks.source.statements import CheckFiles
from grader.model.check import Check, Plan, secrets_of
from grader.sandbox.workdir import Workdir

from .relative_data import may_use_relative_data, relative_data
from .session import StudentSession

if TYPE_CHECKING:
    from grader.checks.source.material import Audience

_TELLING_LENGTH = 4  # A shorter word could be in any message by chance.


class Reads:
    def __init__(self, files: CheckFiles, plan: Plan, limits: ReadLimits | None) -> None:
        """Without `limits`, every read is allowed, and is noted."""
        self._files = files
        self._plan = plan
        self._limits = limits
        self._noted: set[str] = set()

    def take_noted(self) -> set[str]:
        noted, self._noted = self._noted, set()
        return noted

    def give_to(self, session: StudentSession, checks: list[Check]) -> None:
        """Say what these checks may read. They are of one file, and all visible or all hidden."""

        @cache
        def audience() -> "Audience":
            from grader.checks.source.material import Audience

            secrets = (each for each in secrets_of(checks[0], self._plan) if each not in checks)
            return Audience(self._files, checks, secrets)

        session.may_read = partial(self._allows, checks[0].hidden, audience, session.workdir)
        session.data = {}
        if may_use_relative_data(self._files, checks[0]):
            found = relative_data(self._files, checks[0], audience())
            session.data = {name: path for name, path in found.items() if name not in session.files}

    def _allows(
        self,
        is_hidden: bool,
        audience: Callable[[], "Audience"],
        workdir: Workdir,
        given: str,
        place: str,
    ) -> bool:
        path = os.path.realpath(given)
        name, limits = self._name_of(Path(path)), self._limits
        read = f"{place} {name}"
        if limits is None:
            self._noted.add(read)
            return True
        if limits.on_reference and read in limits.on_reference[is_hidden]:
            return True
        if _is_in(path, limits.public):
            return True
        if name not in self._files.paths:
            # The source names a link, and not the file that it leads to.
            names = (name, self._name_of(Path(os.path.abspath(given))))
            is_named = any(self._is_named(audience(), each, path, workdir) for each in names)
            return is_named and not _is_in(path, limits.closed)
        if not audience().secrets_could_mean(name):
            return True
        if audience().is_secret_code(name):
            return False
        if limits.on_reference:
            return audience().names_exactly(name)
        return self._is_named(audience(), name, path, workdir)

    def _is_named(self, audience: "Audience", name: str, path: str, workdir: Workdir) -> bool:
        """A pattern counts only if the student's code cannot have filled it in."""
        if audience.names_exactly(name):
            return True
        file = Path(path)
        word = file.stem if len(file.stem) >= _TELLING_LENGTH else file.name
        is_students = workdir.has_sent(word) or workdir.has_written(word)
        return audience.could_mean(name) and not is_students

    def _name_of(self, path: Path) -> str:
        """From the folder of checks, so that what is remembered holds after the course moves."""
        if path.is_relative_to(self._files.folder.parent.parent):
            return Path(os.path.relpath(path, self._files.folder)).as_posix()
        return path.as_posix()


def _is_in(path: str, folders: list[Path]) -> bool:
    return any(map(Path(path).is_relative_to, folders))
