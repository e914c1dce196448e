"""A download as a list of students, each with the attempt that counts."""

import contextlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..intake import Submission, Template
from ..intake.entries import Entry, Refusal
from ..intake.listing import with_archives_opened
from ..intake.matching import candidates
from ..intake.submission import from_entries, refused
from ..text import count, listing, printable
from .items import Item, items_of
from .platforms import PLAIN, Hints, Upload, recognise

_UNSAFE_IN_FOLDER_NAME = re.compile(
    r'[<>:"/\\|?*]|^\.|[. ]$|^(?=(con|nul|aux|prn|com\d|lpt\d)(\.|$))', re.I
)


@dataclass
class Student:
    id: str
    name: str
    uploads: list[Upload]
    earlier: list[Upload]
    folder: str = ""  # the id, as a name that every file system takes and keeps apart
    doubts: list[str] = field(default_factory=list)
    folders_of_work: list[str] = field(default_factory=list)  # known once it has been read

    @property
    def label(self) -> str:
        return self.name if self.name == self.id else f"{self.name} ({self.id})"

    @property
    def submitted(self) -> str:
        return self.uploads[0].time

    @property
    def late(self) -> str:
        marks = {upload.late for upload in self.uploads} - {None}
        return "" if not marks else "yes" if True in marks else "no"

    def read(self, template: Template) -> Submission:
        try:
            entries = _entries(self.uploads)
            submission = from_entries(self.label, entries, template)
            self.folders_of_work = _folders_of_work(entries, template.wanted)
            if submission.undecided and len({entry.parts for entry in entries}) < len(entries):
                names = listing(f'"{upload.item.name}"' for upload in self.uploads)
                submission.notes.append(f"No time could be read that tells {names} apart.")
            if self.earlier:
                self._compare_with_earlier(submission, template)
        except Exception as error:  # whatever it is, it must cost nobody else anything
            reason = (
                str(error)
                if isinstance(error, Refusal)
                else f"it could not be read ({type(error).__name__})"
            )
            submission = refused(self.label, reason, template)
        for doubt in self.doubts:
            submission.review(doubt)
        return submission

    def _compare_with_earlier(self, submission: Submission, template: Template) -> None:
        attempts = count(1 + len({upload.time for upload in self.earlier}), "attempt")
        submission.notes.append(f"The newest of {attempts} was graded, from {self.submitted}.")
        absent = [name for name in template.wanted if name not in submission.files]
        if not absent:
            return
        try:
            before = with_archives_opened(_entries(self.earlier), lambda _: False)
        except (Refusal, OSError):
            submission.review(f"An earlier attempt may have {listing(absent)}, but cannot be read.")
            return
        if older := [name for name in absent if candidates(before, name, template.wanted)]:
            submission.review(f"Only an earlier attempt has {listing(older)}.")


def _folders_of_work(entries: list[Entry], wanted: tuple[str, ...]) -> list[str]:
    """The subfolders that each hold a copy of one of the files, if there are several."""
    for name in wanted:
        depth = name.count("/") + 1
        found = {entry.parts[:-depth][:1] for entry in candidates(entries, name, wanted)}
        if len(found) > 1 and () not in found:
            return sorted(printable(folder) for (folder,) in found)
    return []


def _entries(uploads: list[Upload]) -> list[Entry]:
    return [
        entry._replace(parts=(upload.file,)) if upload.file and not upload.item.is_folder else entry
        for upload in uploads
        if not upload.is_receipt
        for entry in upload.item.entries()
    ]


class Download(NamedTuple):
    platform: str
    students: list[Student]
    unplaced: list[str]


def read_download(
    path: Path, hints: Hints, skip: Collection[Path], stack: contextlib.ExitStack
) -> Download:
    items = items_of(path, skip, stack)
    platform, uploads = recognise(items, hints)
    unplaced: list[Item] = []
    while platform == PLAIN and len(uploads) == 1 and uploads[0].item.is_folder:
        wrapper = uploads[0].item
        inner = wrapper.children()
        inside = recognise(inner, hints)
        if inside[0] == PLAIN and not _is_a_class(inside[1], hints.wanted):
            break
        unplaced += [item for item in items if item is not wrapper]
        items, (platform, uploads) = inner, inside
    placed = {upload.item.name for upload in uploads}
    by_person: dict[tuple[str, str], list[Upload]] = {}
    for upload in (upload for upload in uploads if upload.id):
        by_person.setdefault((upload.id, upload.origin), []).append(upload)
    students = list(map(_student, by_person.values()))
    _keep_apart(students)
    return Download(
        platform,
        students,
        [printable(item.name) for item in (*unplaced, *items) if item.name not in placed],
    )


def _is_a_class(uploads: list[Upload], wanted: Collection[str]) -> bool:
    """Whether a lone folder that holds these wraps a class, or is one student's."""
    files = [Entry((upload.item.name,), 0, bytes) for upload in uploads]
    return len(uploads) > 1 and not any(
        candidates(files, name.partition("/")[0], ()) for name in wanted
    )


def _student(uploads: list[Upload]) -> Student:
    is_ordered = all(upload.time for upload in uploads)
    newest = max(upload.time for upload in uploads)
    counted = [upload for upload in uploads if upload.time == newest or not is_ordered]
    earlier = [upload for upload in uploads if upload not in counted]
    return Student(printable(counted[0].id), printable(counted[0].name), counted, earlier)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _keep_apart(students: list[Student]) -> None:
    sharing = Counter(_folded(student.id) for student in students)
    ids: set[str] = set()
    folders: set[str] = set()
    for student in students:
        if sharing[_folded(student.id)] > 1:
            student.doubts.append(
                f'Another submission also has the id "{student.id}", so it is not known whose '
                "this is."
            )
        safe = (
            _UNSAFE_IN_FOLDER_NAME.sub("_", " ".join(student.id.splitlines()))
            .encode()[:150]
            .decode(errors="ignore")
        )
        student.folder, number = safe, 1
        while _folded(student.folder) in folders:
            number += 1
            student.folder = f"{safe}~{number}"
        student.id = student.folder if student.id in ids else student.id
        ids.add(student.id)
        folders.add(_folded(student.folder))
