"""The students' reports, packed as each platform takes them back."""

import io
import re
import zipfile
from collections.abc import Callable

from .groups import plain_name
from .naming import Upload, brightspace_folder
from .students import Student


def _uploads(student: Student) -> list[Upload]:
    return [*student.all_uploads, *(upload for rival in student.rivals for upload in rival)]


def _own_names(student: Student) -> list[str]:
    """The names of what the student uploaded. What a partner did does not count."""
    return [upload.item.name for upload in _uploads(student) if upload.id == student.id]


def _moodle(student: Student) -> str | None:
    # In a group assignment, Moodle takes the number for a group's, and gives all members the file.
    group = plain_name(student.group)
    owner = next((it for it in _uploads(student) if plain_name(it.name) == group), student)
    # Moodle finds the owner by the number, and cannot read a name that contains "_".
    name = owner.name.replace("_", " ").replace("/", " ").lstrip(".~")
    path = f"{name}_{owner.id}_assignsubmission_file/feedback.html"
    return path if owner.id.isdigit() else None


def _canvas(student: Student) -> str | None:
    starts = (re.match(rf".*?_{re.escape(student.id)}_\d+_", name) for name in _own_names(student))
    return next((f"{start[0]}feedback.html" for start in starts if start), None)


def _brightspace(student: Student) -> str | None:
    folders = filter(None, map(brightspace_folder, _own_names(student)))
    return next((f"{folder}/feedback.html" for folder in folders), None)


# Each platform has a way to name a student's report, and what that needs.
_NAMING: dict[str, tuple[Callable[[Student], str | None], str]] = {
    "Moodle": (_moodle, "a participant's id"),
    "Canvas": (_canvas, "a file that the student uploaded"),
    "Brightspace": (_brightspace, "a file that the student uploaded"),
}


def feedback_zip(
    platform: str, students: list[Student], report_for: Callable[[list[Student]], bytes]
) -> tuple[dict[str, bytes], dict[str, list[str]]]:
    """The zip by its name, if the platform takes one, and a notice of who is not in it."""
    if platform not in _NAMING:
        return {}, {}
    (path_for, need), name = _NAMING[platform], f"{platform.lower()}-feedback.zip"
    readers: dict[str | None, list[Student]] = {}
    for student in students:
        readers.setdefault(path_for(student), []).append(student)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in filter(None, readers):
            archive.writestr(zipfile.ZipInfo(path), report_for(readers[path]), zipfile.ZIP_DEFLATED)
    left_out = [student.label for student in readers.get(None, ())]
    return {name: buffer.getvalue()}, {f"Not in {name}, which needs {need}": left_out}
