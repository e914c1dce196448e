"""Turn a download into a list of students, each with the attempt that counts."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.intake import Template, kinds
from grader.intake.entries import Entry, Refusal
from grader.intake.matching import candidates
from grader.intake.unpacking import Unpacker
from grader.text import listing, printable

from .items import Item, items_inside, items_of
from .naming import PLAIN, SECTIONS, Hints, Upload, recognise
from .students import Student, from_uploads, give_unique_ids_and_folders


class Download(NamedTuple):
    platform: str
    students: list[Student]
    unplaced: list[str]


def read_download(
    path: Path, hints: Hints, skip: Collection[Path], stack: contextlib.ExitStack
) -> Download:
    download = _read_items(items_of(path, skip, stack), hints)
    named = hints.platform
    if named not in ("", "folder", SECTIONS, download.platform.lower()):
        raise UsageError(
            f"Nothing in {path} is named as {named.title()} names it. Leave out --platform, or "
            "choose another."
        )
    give_unique_ids_and_folders(download.students)
    return download


def _read_items(items: list[Item], hints: Hints, may_hold_sections: bool = True) -> Download:
    platform, uploads = recognise(items, hints)
    unplaced: list[Item] = []
    # Unpacking a download often puts one more folder around it.
    while platform == PLAIN and len(uploads) == 1 and uploads[0].item.is_folder:
        wrapper = uploads[0].item
        inner = wrapper.children()
        inside = recognise(inner, hints)
        if inside[0] == PLAIN and not _is_a_class(inside[1], hints.wanted):
            break
        unplaced += [item for item in items if item is not wrapper]
        items, (platform, uploads) = inner, inside
    placed = {upload.item.name for upload in uploads}
    left_over = [printable(item.name) for item in (*unplaced, *items) if item.name not in placed]
    if platform == PLAIN and may_hold_sections and (whole := _as_sections(uploads, hints)):
        return whole._replace(unplaced=[*left_over, *whole.unplaced])
    by_person: dict[tuple[str, str], list[Upload]] = {}
    for upload in (upload for upload in uploads if upload.id):
        by_person.setdefault((upload.id, upload.origin), []).append(upload)
    students = [from_uploads(each) for each in by_person.values()]
    for student in students:
        student.may_be_section = platform == PLAIN
    if platform == "Gradescope":
        _note_partners(students)
    return Download(platform, students, left_over)


def _as_sections(uploads: list[Upload], hints: Hints) -> Download | None:
    """The class that these make up, if each of them is a section and not a student."""
    if hints.platform == "folder":
        return None
    is_named, sections, unplaced = hints.platform == SECTIONS, {}, []
    for upload in uploads:
        section = _read_items(items_inside(upload.item), hints, may_hold_sections=False)
        if is_named or _looks_like_a_section(section, hints):
            sections[upload.item.name] = section
        elif upload.item.is_folder or not kinds.kind_by_name(upload.item.name):
            return None
        if not section.students:
            unplaced.append(printable(upload.item.name))
        for student in section.students:
            student.section = printable(upload.name)
    students = [student for section in sections.values() for student in section.students]
    platforms = {section.platform for section in sections.values() if section.students}
    # Folders such as draft/ and final/ recur from student to student, as people's names do not.
    names_recur = len({student.id for student in students}) < 0.9 * len(students)
    if not students or (
        not is_named and platforms == {PLAIN} and (names_recur or len(sections) < 2)
    ):
        return None
    if len(platforms) > 1:
        raise UsageError(
            f"The sections come from {listing(sorted(platforms))}. Grade each kind by itself, or "
            "use --platform folder if they are students."
        )
    unplaced += [f"{printable(name)}/{it}" for name in sections for it in sections[name].unplaced]
    return Download(platforms.pop(), students, unplaced)


def _looks_like_a_section(section: Download, hints: Hints) -> bool:
    """It is a platform's download, or it has several folders or archives that each hold work."""
    uploads = [student.uploads[0] for student in section.students]
    if section.platform != PLAIN:
        return len(uploads) > 1
    template = Template(tuple(hints.wanted), {}, {})
    if not _is_a_class(uploads, hints.wanted):
        return False
    return len(_folders_with_work(uploads, template)) > 1


def _folders_with_work(uploads: list[Upload], template: Template) -> set[str]:
    names = set()
    for upload in uploads:
        with contextlib.suppress(Refusal, OSError):
            entries = Unpacker(template).unpack(upload.item.entries())
            has_work = any(candidates(entries, name, template.known) for name in template.wanted)
            if has_work and upload.name != "student_template":
                names.add(upload.name)
        if len(names) > 1:
            break
    return names


def _note_partners(students: list[Student]) -> None:
    sharing: dict[str, list[str]] = {}
    for student in students:
        sharing.setdefault(student.uploads[0].item.name, []).append(student.id)
    for student in students:
        ids = sharing[student.uploads[0].item.name]
        student.partners = tuple(id for id in ids if id != student.id)


def _is_a_class(uploads: list[Upload], wanted: Collection[str]) -> bool:
    """Whether the folder that holds these uploads is a class, and not one student's work."""
    files = [Entry((upload.item.name,), 0, bytes) for upload in uploads]
    return len(uploads) > 1 and not any(
        candidates(files, name.partition("/")[0], ()) for name in wanted
    )
