"""What a Moodle worksheet knows that its download does not, and how grades go back."""

import re

from grader.text import printable

from .groups import Groups, plain_name
from .roster import KEY_HEADER, NAME_HEADER, participant
from .students import Student
from .tables import Table, simplified
from .worksheet_times import read_times

_GROUP_HEADERS = ("group", "gruppe", "groupe", "grupo", "groep", "gruppo")
_STATUS_HEADERS = ("status", "statut", "estado", "stato")
_DRAFT = re.compile(r"\b(draft|entwurf|brouillon|borrador|concept|bozza|rascunho)\b")


def groups_in(worksheet: Table, students: list[Student]) -> Groups:
    """The groups whose names are on the work. Others may be only sections of the course."""
    start = worksheet.header_index(KEY_HEADER)
    header = [simplified(cell) for cell in worksheet.rows[start]] if worksheet.rows else []
    column = next((at for at, cell in enumerate(header) if cell in _GROUP_HEADERS), None)
    name = next((at for at, cell in enumerate(header) if NAME_HEADER.search(cell)), None)
    groups: Groups = {}
    for row in worksheet.rows[start + 1 :]:
        cells = dict(enumerate(printable(cell.strip()) for cell in row))
        group, id = cells.get(-1 if column is None else column), participant(cells.get(0, ""))
        if group and id:
            groups.setdefault(group, {})[id] = cells.get(-1 if name is None else name) or id
    # Older versions write a copy for each member, as "Group-Full name".
    named = [plain_name(student.name) for student in students]
    return {
        group: members
        for group, members in groups.items()
        if any(f"{name}-".startswith(f"{plain_name(group)}-") for name in named)
    }


def read_row(student: Student, row: dict[str, str]) -> None:
    """Note on the student what their row says. Times are read in English only."""
    cells = {simplified(header): " ".join(cell.split()) for header, cell in row.items()}
    status = next((cells[name] for name in _STATUS_HEADERS if name in cells), "").lower()
    student.is_draft = bool(_DRAFT.search(status))
    written = cells.get("last modified (submission)", "").strip("- ")
    if not written:
        return
    times = student.worksheet = read_times(status, written, cells.get("due date", ""))
    time = f"{times.handed_in:%Y-%m-%d %H:%M}" if times.handed_in else printable(written)
    is_late = bool(re.search(r"\blate\b", status))
    student.uploads = [each._replace(time=time, late=is_late or None) for each in student.uploads]


def upload_steps(has_late_policy: bool, moodle_deducts: bool) -> list[str]:
    lines = [
        "First upload gradebook.csv as the grading worksheet, and then moodle-feedback.zip.",
        "After any upload or change there, Moodle ignores the grades in an older worksheet. To "
        "send grades again, download a new worksheet, and run this again with it.",
    ]
    if has_late_policy and moodle_deducts:
        lines.append("The scores are those before the late penalty, as Moodle deducts its own.")
    elif has_late_policy:
        lines.append(
            "The scores are those after the late penalty. If the assignment has grade penalties "
            "on (Moodle 5), Moodle deducts again: run this again with --platform-late-policy on."
        )
    return lines
