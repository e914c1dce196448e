"""Scores and times that the instructor sets in adjustments.csv. We never overwrite that file."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.classroom.platforms.students import Student, as_saved, find_student, without_work
from grader.classroom.platforms.tables import Table, number_in, read_table, simplified
from grader.errors import UsageError
from grader.files import write_whole
from grader.rubric import Rubric
from grader.rubric.model import Amount
from grader.rubric.times import read_time
from grader.text import closest, listing, printable

_FILE = "adjustments.csv"
_COLUMNS = ["id", "score", "change", "comment", "criterion", "due", "submitted"]
_VALUES = ("score", "change", "due", "submitted")


class Change(NamedTuple):
    score: Amount | None
    change: Amount | None
    comment: str
    criterion: str = ""  # If this is empty, it is the total that changes.

    @property
    def key(self) -> str:
        """Class folders store a row's baseline under this text, so it must never change."""
        return (
            f"Change(score={_amount_key(self.score)}, change={_amount_key(self.change)}, "
            f"comment={self.comment!r}, criterion={self.criterion!r})"
        )


def _amount_key(amount: Amount | None) -> str:
    if amount is None:
        return "None"
    number = f"Fraction({amount.number.numerator}, {amount.number.denominator})"
    return f"Amount(number={number}, is_percentage={amount.is_percentage})"


@dataclass
class Adjustments:
    """Each dictionary is by the student's id."""

    changes: dict[str, list[Change]] = field(default_factory=dict)
    due: dict[str, datetime] = field(default_factory=dict)
    submitted: dict[str, set[datetime]] = field(default_factory=dict)  # Rows may disagree.
    absent: list[Student] = field(default_factory=list)  # They have a score, but no submission.
    unused: list[str] = field(default_factory=list)


def start_adjustments(folder: Path) -> None:
    if not (folder / _FILE).exists():
        write_whole(folder / _FILE, Table([_COLUMNS]).to_bytes())


def read_adjustments(folder: Path, rubric: Rubric, students: list[Student]) -> Adjustments:
    """Raises a UsageError that lists every bad row."""
    path, found = folder / _FILE, Adjustments()
    rows = _rows(path) if path.exists() else {}
    for cells in rows.values():
        is_scored = cells["id"] and cells["score"] and not cells["criterion"]
        if is_scored and not _named(cells["id"], [*students, *found.absent]):
            found.absent.append(without_work(printable(cells["id"])))
    problems = []
    for line, cells in rows.items():
        try:
            _read_row(cells, f"Line {line}", rubric, [*students, *found.absent], found)
        except ValueError as error:
            problems.append(f"{path}, line {line}: {error}")
    if problems:
        raise UsageError("\n".join([*problems, "Nothing was graded."]))
    return found


def _rows(path: Path) -> dict[int, dict[str, str]]:
    """The cells of each line by their column. Any beyond the header are under "surplus"."""
    table = read_table(path)
    start = table.header_index(re.compile(r"comment|^\s*id\s*$", re.I))
    header = [simplified(cell) for cell in table.rows[start]] if table.rows else _COLUMNS
    if "id" not in header or not set(_VALUES) & set(header):
        raise UsageError(f"{path} must have the columns {', '.join(_COLUMNS)}. Put that line back.")
    for name in header:
        guess = closest(name, set(_COLUMNS) - set(header), 0.75) if name not in _COLUMNS else None
        if guess or (name in _COLUMNS and header.count(name) > 1):
            fix = f'Call it "{guess}".' if guess else "There are two of them. Remove one."
            raise UsageError(f'The column "{name}" of {path} would not be read. {fix}')
    return {
        line: dict.fromkeys(_COLUMNS, "")
        | dict(zip(header, map(str.strip, row), strict=False))
        | {"surplus": "".join(row[len(header) :]).strip()}
        for line, row in enumerate(table.rows[start + 1 :], start + 2)
        if any(cell.strip() for cell in row)
    }


def _named(cell: str, students: list[Student]) -> list[Student]:
    """The student with this id, or else the members of the group with this name."""
    if student := find_student(cell, students):
        return [student]
    groups = {each.group for each in students if each.group}
    found = {name for name in groups if simplified(name) == simplified(cell)} or {
        name for name in groups if cell and as_saved(name) == as_saved(cell)
    }
    return [each for each in students if each.group in found] if len(found) == 1 else []


def _read_row(
    cells: dict[str, str], place: str, rubric: Rubric, students: list[Student], found: Adjustments
) -> None:
    """Add the row to `found`, or raise a ValueError that says what is wrong with it."""
    named = _named(cells["id"], students)
    is_change = bool(cells["score"] or cells["change"] or cells["criterion"])
    is_change |= not (cells["due"] or cells["submitted"])
    if not named and is_change:
        raise ValueError(
            f'no submission has the id "{cells["id"]}". {suggest_id(cells["id"], students)} '
            'For a student who handed in nothing, give a "score" for the whole assignment.'
        )
    if cells["surplus"]:
        raise ValueError(
            "it has more cells than the header. Put quotes around a comment or number that has a "
            "comma."
        )
    if not named:  # An extension is often given before the work arrives.
        found.unused.append(
            f'{place} has a time for "{cells["id"]}", who has no submission. '
            + suggest_id(cells["id"], students)
        )
    ids = {id for each in named for id in (each.id, *each.partners)}
    if cells["due"]:  # Of several extensions the longest holds, so their order does not matter.
        due = _time("due", cells["due"], rubric)
        found.due |= {id: max(due, found.due.get(id, due), key=datetime.timestamp) for id in ids}
    if cells["submitted"]:
        time = _time("submitted", cells["submitted"], rubric)
        found.submitted |= {id: {time, *found.submitted.get(id, ())} for id in ids}
    if is_change:
        change = _change(cells, rubric)
        for student in named:
            found.changes.setdefault(student.id, []).append(change)


def suggest_id(cell: str, students: list[Student]) -> str:
    # A similar number is probably another student's, so none is suggested.
    ids = [student.id for student in students if not student.is_absent]
    guess = None if cell.isdigit() else closest(cell, ids)
    return f'Did you mean "{guess}"?' if guess else "The ids are in grades.csv."


def _time(column: str, cell: str, rubric: Rubric) -> datetime:
    if rubric.due is None:
        raise ValueError(f'it has "{column}", but the rubric has no "due". Add that.')
    try:
        return read_time(cell, rubric.due, is_deadline=column == "due")
    except ValueError as error:
        raise ValueError(f'"{column}" is "{cell}". {error}') from None


def _change(cells: dict[str, str], rubric: Rubric) -> Change:
    given = [key for key in ("score", "change") if cells[key]]
    if len(given) != 1:
        raise ValueError(
            'give either "score", which replaces the score, or "change", which is added to it.'
        )
    (column,) = given
    written = simplified(cells[column])
    number = number_in(written.removesuffix("%"))
    if number is None or (column == "score" and number < 0):
        raise ValueError(
            f'"{column}" is "{cells[column]}". Write a number of points, such as 7.5, or a '
            "percentage, such as 80%."
        )
    if not cells["comment"]:
        raise ValueError('add a "comment": the student will see it.')
    amount = Amount(number, written.endswith("%"))
    score, change = (amount, None) if column == "score" else (None, amount)
    return Change(
        score, change, printable(cells["comment"]), _criterion(cells["criterion"], rubric)
    )


def _criterion(cell: str, rubric: Rubric) -> str:
    names = [each.name for each in rubric.criteria if each.by_hand or not each.graded_later]
    alike = [name for name in names if simplified(name) == simplified(cell)]
    if not cell or cell in names or len(alike) == 1:
        return printable(alike[0] if len(alike) == 1 else cell)
    raise ValueError(
        f'there is no criterion "{cell}". Use {listing(names, "or", 20)}, or put quotes around a '
        "comment that has a comma."
    )
