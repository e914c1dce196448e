"""A student of a class, with all that they handed in."""

import contextlib
import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace

from grader.intake import Template
from grader.intake.entries import Entry, Refusal
from grader.intake.matching import candidates
from grader.intake.submission import from_entries, refused
from grader.intake.unpacking import Unpacker
from grader.model.submission import Submission
from grader.text import caseless, count, listing, printable

from .items import Item
from .naming import Upload
from .worksheet_times import Times

_UNSAFE_IN_FOLDER_NAME = re.compile(
    r'[<>:"/\\|?*]|^\.|[. ]$|^(?=(con|nul|aux|prn|com\d|lpt\d)(\.|$))', re.I
)


@dataclass
class Student:
    id: str
    name: str
    uploads: list[Upload]
    earlier: list[Upload]
    folder: str = ""  # This is the id, made into a unique name that is valid on every file system.
    doubts: list[str] = field(default_factory=list)
    may_be_section: bool = False  # Only a plain folder of submissions can hold sections.
    folders_of_work: list[str] = field(default_factory=list)  # `read` fills this in.
    aliases: tuple[str, ...] = ()  # Other ids that a gradebook may know them by.
    section: str = ""
    group: str = ""
    partners: tuple[str, ...] = ()  # The ids of the others who share this work.
    rivals: list[list[Upload]] = field(default_factory=list)  # What partners also handed in.
    is_absent: bool = False  # They handed in nothing.
    is_draft: bool = False
    worksheet: Times | None = None  # What their row in Moodle's worksheet says.

    @property
    def label(self) -> str:
        return self.name if self.name == self.id else f"{self.name} ({self.id})"

    @property
    def submitted(self) -> str:
        return self.uploads[0].time

    @property
    def late(self) -> str:
        marks = {upload.late for upload in self.uploads} - {None}
        if not marks:
            return ""
        return "yes" if True in marks else "no"

    @property
    def all_uploads(self) -> list[Upload]:
        return [*self.uploads, *self.earlier]

    def attempts(self) -> list["Student"]:
        """The student as of each attempt, the newest first."""
        times = sorted({upload.time for upload in self.earlier}, reverse=True)
        uploads = ([each for each in self.earlier if each.time == time] for time in times)
        return [self, *(replace(self, uploads=each, earlier=[]) for each in uploads)]

    def read(self, template: Template) -> Submission:
        return self.read_all(template)[0]

    def read_all(
        self, template: Template, newest_counts: bool = True
    ) -> tuple[Submission, list[Entry]]:
        """The submission, and every file of the attempt that it was made from."""
        submission, entries = self._read(self.uploads, template)
        if self.is_absent:
            submission.notes = ["Nothing was handed in."]
        if self.earlier and newest_counts:
            attempts = count(len(self.attempts()), "attempt")
            submission.notes.append(f"The newest of {attempts} was graded, from {self.submitted}.")
        self._compare_with_earlier(submission, template)
        if any(self._read(rival, template)[0].files != submission.files for rival in self.rivals):
            submission.review(
                "The partners handed in different work, and it is not known which counts. "
                "Leave only that one in the download."
            )
        for doubt in self.doubts:
            submission.review(doubt)
        return submission, entries

    def _read(self, uploads: list[Upload], template: Template) -> tuple[Submission, list[Entry]]:
        entries: list[Entry] = []
        name = f"Group {self.group}" if self.group.isdigit() else self.group or self.label
        try:
            unpacker = Unpacker(template)
            entries = unpacker.unpack(_entries(uploads))
            if self.may_be_section:
                self.folders_of_work = _folders_of_work(entries, template, unpacker)
            return from_entries(name, entries, template, unpacker), entries
        except Refusal as refusal:
            reason = str(refusal)
        except Exception as error:  # One unreadable submission must not stop the class.
            reason = f"it could not be read ({type(error).__name__})"
        return refused(name, reason, template), entries

    def _compare_with_earlier(self, submission: Submission, template: Template) -> None:
        lacking = [
            name
            for name in template.wanted
            if self.earlier and not template.has_work_in(name, submission)
        ]
        if lacking:
            for attempt in self.attempts()[1:]:
                time, (before, _) = attempt.submitted, self._read(attempt.uploads, template)
                older = [name for name in lacking if template.has_work_in(name, before)]
                if older or before.needs_review:
                    has = "may have" if before.needs_review else "has"
                    submission.review(
                        f"The attempt from {time} {has} work in {listing(older or lacking)} "
                        "that the newest lacks."
                    )
                    return


def _entries(uploads: list[Upload]) -> list[Entry]:
    return [
        entry._replace(parts=(upload.file,)) if upload.file and not upload.item.is_folder else entry
        for upload in uploads
        if not upload.is_receipt
        for entry in upload.item.entries()
    ]


def _folders_of_work(entries: list[Entry], template: Template, unpacker: Unpacker) -> list[str]:
    """If several subfolders or archives each hold a wanted file, this may be a whole section."""
    if any(entry.path in template.wanted for entry in entries):
        return []
    with contextlib.suppress(Refusal):  # An archive that is only data need not be readable.
        entries = entries + unpacker.unpack(unpacker.archives_among(entries))
    for name in template.wanted:
        found = candidates(entries, name, template.known)
        folders = [entry.parts[: -1 - name.count("/")] for entry in found]
        folders = [folder for folder in folders if "student_template" not in folder]
        depth = len(os.path.commonprefix(folders))
        if all(len(folder) > depth for folder in folders):
            # An archive that lies beside its unpacked copy is the same work.
            names = {folder[depth].removesuffix(".zip") for folder in folders}
            if len(names) > 1:
                return sorted(map(printable, names))
    return []


def from_uploads(uploads: list[Upload]) -> Student:
    is_ordered = all(upload.time for upload in uploads)
    newest = max(upload.time for upload in uploads)
    counted = [upload for upload in uploads if upload.time == newest or not is_ordered]
    earlier = [upload for upload in uploads if upload not in counted]
    student = Student(printable(counted[0].id), printable(counted[0].name), counted, earlier)
    student.aliases = counted[0].aliases
    times = sorted({f'"{printable(upload.time_as_written)}"' for upload in uploads})
    if not is_ordered and len(times) > 1:
        student.doubts.append(
            f"It is not known which of the attempts from {listing(times)} is the newest. "
            "Remove the earlier ones from the download."
        )
    return student


def without_work(id: str, name: str = "") -> Student:
    nothing = Upload(Item(id, True, list, list), "", "")
    return Student(id, name or id, [nothing], [], is_absent=True)


def as_saved(id: str) -> str:
    """A spreadsheet drops leading zeros, and grades.csv puts an apostrophe before some ids."""
    return re.sub(r"(?<=\d)\.0$", "", caseless(id)).lstrip("'").lstrip("0")


def students_with_id(cell: str, students: list[Student]) -> list[Student]:
    return [each for each in students if each.id == cell] or [
        each
        for each in students
        if cell and as_saved(cell) in map(as_saved, (each.id, *each.aliases))
    ]


def find_student(cell: str, students: list[Student]) -> Student | None:
    found = students_with_id(cell, students)
    return found[0] if len(found) == 1 else None


def give_unique_ids_and_folders(students: list[Student]) -> None:
    """It can be called again when students have been added."""
    sharing = Counter(caseless(student.id) for student in students)
    ids: set[str] = set()
    folders = {"similar"}  # No student's report may take the place of staff/similar.html.
    for student in students:
        doubt = (
            f'Another submission also has the id "{student.id}", so it is not known whose this is.'
        )
        if sharing[caseless(student.id)] > 1 and doubt not in student.doubts:
            student.doubts.append(doubt)
        safe = _UNSAFE_IN_FOLDER_NAME.sub("_", " ".join(student.id.splitlines()))
        safe = safe.encode()[:150].decode(errors="ignore")  # File systems limit a name's bytes.
        student.folder, number = safe, 1
        while caseless(student.folder) in folders:
            number += 1
            student.folder = f"{safe}~{number}"
        student.id = student.folder if student.id in ids else student.id
        ids.add(student.id)
        folders.add(caseless(student.folder))
