"""The files that students start from."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.languages import language_of
from grader.languages.protocol import Language, Unreadable
from grader.model.submission import Files, Submission

from .entries import Refusal, folder_entries


class Template(NamedTuple):
    wanted: tuple[str, ...]  # Students hand in these files.
    stubs: dict[str, bytes]  # These are the template's versions of the wanted files.
    provided: dict[str, bytes]  # The template's other files always replace a student's copies.

    @property
    def known(self) -> tuple[str, ...]:
        return (*self.wanted, *self.provided)

    @property
    def language(self) -> Language:
        return language_of(self.wanted)

    def cleaned(self, name: str, data: bytes) -> bytes:
        """Source code becomes UTF-8 with LF line ends. Any other file stays as it is."""
        with contextlib.suppress(Unreadable):
            return (
                self.language.read_source(name, data)[0] if self.language.is_source(name) else data
            )
        return data

    def source_of(self, submission: Submission) -> bytes:
        """All the source code as one text, to search in."""
        is_source = self.language.is_source
        return b"\n".join(data for name, data in submission.files.items() if is_source(name))

    def is_untouched(self, name: str, files: Files) -> bool:
        """Whether the file is there, and differs from its stub only in comments and layout."""
        if name not in files or name not in self.stubs:
            return False
        if self.language.is_source(name):
            return self.language.is_same_code(files[name], self.stubs[name])
        return files[name].split() == self.stubs[name].split()

    def has_work_in(self, name: str, submission: Submission) -> bool:
        if name in submission.undecided:
            return True
        is_blank = not submission.files.get(name, b"").strip()
        return not is_blank and not self.is_untouched(name, submission.files)


def read_template(folder: Path, wanted: tuple[str, ...]) -> Template:
    template = Template(wanted, {}, {})
    if not folder.is_dir():
        return template
    try:
        for entry in folder_entries(folder):
            files = template.stubs if entry.path in wanted else template.provided
            files[entry.path] = template.cleaned(entry.path, entry.read())
    except (Refusal, OSError) as error:
        raise UsageError(f"Cannot use the template {folder}: {error}.") from None
    return template
