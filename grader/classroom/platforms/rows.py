"""What the class's files say about one student, and where that student's report is."""

import re
import unicodedata
from typing import NamedTuple
from urllib.parse import quote

from grader.model.result import Adjustment, LatePenalty, Points

from .students import Student


class Row(NamedTuple):
    student: Student
    status: str
    score: Points
    max_score: Points
    criteria: list[Points | None]  # A criterion that waits for a marker has none.
    notes: list[str]
    adjustments: list[Adjustment]
    before_late: Points
    penalty: LatePenalty | None
    late: str  # "yes" or "no", or empty if that is not known.
    submitted: str
    extended_to: str
    remarks: dict[str, str]  # What the markers said, for each criterion that is marked by hand.
    only_waits_for_marks: bool
    suspicions: list[str]


def by_name(student: Student) -> tuple[list[str], str]:
    """Numbers are padded and accents dropped, so that the order is the one a browser sorts in."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", student.name.casefold()))
    parts = re.split(r"(\d+)", plain)
    return [part.zfill(20) if part.isdigit() else part for part in parts], student.folder


def staff_page(student: Student) -> str:
    """Its address, from inside staff/."""
    return f"{quote(student.folder, safe='')}.html"
