"""The way back to Canvas's gradebook."""

import re
from collections.abc import Mapping

from grader.model.result import Points

from .rows import Row
from .tables import Table, simplified

IMPORT_FILE = "canvas-import.csv"
_ID_HEADERS = {
    "student", "lastname", "firstname", "id", "sis user id", "sis login id", "integration id",
    "root account", "section",
}  # fmt: skip


def _letters(header: str) -> str:
    return simplified(header).replace(" ", "")


def import_file(header: list[str], rows: list[list[str]], column: int, separator: str) -> bytes:
    """Canvas takes every cell that differs from its own as a change, so no other column is sent."""
    kept = [at for at, cell in enumerate(header) if _letters(cell) in map(_letters, _ID_HEADERS)]
    cells = [[row[at].strip() for at in (*kept, column)] for row in (header, *rows)]
    return Table(cells, ";" if separator == ";" else ",", "utf-8").to_bytes()


def what_to_upload(has_late_policy: bool, canvas_deducts: bool) -> list[str]:
    lines = [f"Upload {IMPORT_FILE}. gradebook.csv would set every other assignment back."]
    if has_late_policy and canvas_deducts:
        lines.append(
            "Both hold the scores before the late penalty, because Canvas deducts its own. "
            "If its late policy is off, run again with --platform-late-policy off."
        )
    elif has_late_policy:
        lines.append("Both hold the scores after the late penalty, as Canvas's own policy is off.")
    return lines


def split_groups(rows: list[Row], scores: Mapping[str, Points]) -> list[Row]:
    """Those whose score is not also each partner's. Canvas would give one of them to all."""
    return [
        row
        for row in rows
        if any(scores.get(id) != scores.get(row.student.id) for id in row.student.partners)
    ]


def has_lost_columns(header: list[str]) -> bool:
    """Whether a file that does not begin as Canvas's exports do has other columns of one."""
    return any(
        _letters(cell) in ("sisuserid", "sisloginid") or re.search(r" \(\d{4,}\)$", cell.strip())
        for cell in header
    )
