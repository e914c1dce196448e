"""Decide whether the checks of one file must share a process and a folder.

Normally each check gets a new process and a clean folder. A file's import, and any fixture that
is wider than one check, run in the "wide scope". If code there keeps an object of the student's
or writes a file, all the checks of that file share the process and the folder.
"""

import contextlib
from collections.abc import Iterator

from grader.sandbox.workdir import Workdir


class Sharing:
    def __init__(self, workdir: Workdir, is_forced: bool = False) -> None:
        self._workdir = workdir
        self._files_seen: object = None
        self._depth = 0
        self.is_intended = False  # Whether the wide scope ran the student's code or wrote a file.
        self.is_on = is_forced

    @property
    def is_wide(self) -> bool:
        return self._depth > 0

    @contextlib.contextmanager
    def wide_scope(self) -> Iterator[None]:
        if not self.is_wide:
            self._files_seen = self._workdir.state()
        self._depth += 1
        try:
            yield
        finally:
            if self._files_seen != self._workdir.state():
                self.note_lasting_use()
            self._depth -= 1

    def note_lasting_use(self) -> None:
        """The check file did something that a new process would not remember."""
        if self.is_wide:
            self.is_on = self.is_intended = True

    def note_kept_value(self) -> None:
        """The check file holds a list or an object that lives only as long as this process."""
        self.is_on |= self.is_wide

    @contextlib.contextmanager
    def ignoring_new_files(self) -> Iterator[None]:
        """A log file that the student's code writes on import is no reason to share a folder."""
        was_unchanged = self.is_wide and self._files_seen == self._workdir.state()
        try:
            yield
        finally:
            if was_unchanged:
                self._files_seen = self._workdir.state()
