"""Fill in the instructor's own gradebook. Only the cells of graded students change."""

import html
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction

from grader.errors import UsageError
from grader.model.result import Points
from grader.scoring.points import exact, rounded
from grader.text import listing, one_line, printable

from . import canvas, moodle, roster
from .roster import KEY_HEADER, NAME_HEADER, id_key
from .students import Student
from .tables import Table, escape_formula, number_in, simplified

_MAXIMUMS_LABEL = "points possible"
_SCORE_HEADERS = ("grade", "score", "points", "mark")
_NO_SCORE = ("", "-", "needs grading", "needs marking")
_FEEDBACK = re.compile(r"feedback(\s+(comments|als kommentar))?", re.I)
_BRIGHTSPACE_LAST_COLUMN = "end-of-line indicator"
_MAXIMUM_IN_HEADER = re.compile(r"(?:Total Pts|MaxPoints): ?([\d.,]*\d)")
# Platforms add the column's id, or its type, after the title.
_SUFFIX = re.compile(r" ?(\(\d+\)|\[total pts.*|points grade.*)$")


def _has_cell(row: list[str], *texts: str) -> bool:
    return any(simplified(cell) in texts for cell in row)


class Gradebook:
    def __init__(
        self, table: Table, title: str, column: str | None, students: list[Student], platform: str
    ) -> None:
        """Raises UsageError now, so that a bad file is found before the class is graded."""
        self._table = table
        self.overwritten: list[str] = []  # `fill` lists here each different score that it replaces.
        self._filled: list[list[str]] = []
        self._scale: Fraction | None = None
        self.is_moodle = platform == "Moodle"
        rows = table.rows
        if not any(cell.strip() for row in rows for cell in row):
            raise UsageError(f"{table.path} is empty. Export the gradebook again.")
        start = table.header_index(KEY_HEADER)
        self._header = rows[start]
        ids = {id_key(student.id) for student in students}
        if not any(map(KEY_HEADER.search, self._header)) and ids & set(map(id_key, self._header)):
            # The first row is already a student's, so the file has no header.
            self._header, start = [""] * len(self._header), start - 1
        self.is_canvas = roster.is_canvas_export(self._header)
        body = [row for row in rows[start + 1 :] if any(cell.strip() for cell in row)]
        for row in body:
            row += [""] * (len(self._header) - len(row))
        self._maximums = next((row for row in body if _has_cell(row, _MAXIMUMS_LABEL)), None)
        self._rows = [row for row in body if self._is_a_student(row)]
        self._maximum: Fraction | None = None
        found = self._find_column(title, column)
        self._is_new_column = found is None
        self._column = self._add_column(title, body) if found is None else found
        if in_header := _MAXIMUM_IN_HEADER.search(self._header[self._column]):
            self._maximum = number_in(in_header[1])
        self._key_columns, self._owners, self._is_by_name = roster.match_rows(
            self._header, self._rows, students, platform, self._column
        )
        matched = {student.id for student in self._owners.values()}
        self._unmatched = [student for student in students if student.id not in matched]
        free = {number: row for number, row in enumerate(self._rows) if number not in self._owners}
        self._possible_rows = roster.possible_rows(self._header, free, self._unmatched, platform)
        self._has_canvas_ids = roster.has_canvas_ids(self._header, platform)
        if students and not self._owners:
            raise UsageError(self._why_no_row_fits(students))

    def _is_a_student(self, row: list[str]) -> bool:
        if self.is_canvas and not "".join(row[:2]).strip():  # This is the row of posting policies.
            return False
        is_summary = _has_cell(row, _MAXIMUMS_LABEL) or _has_cell(row[:1], "total", "average")
        return not is_summary and not _has_cell([*row, ", ".join(row[:2])], "student, test")

    def _why_no_row_fits(self, students: list[Student]) -> str:
        path, question = self._table.path, "Is it for this course and assignment? If so,"
        for student in students:
            if rows := self._possible_rows[student.id]:
                return (
                    f'No row of {path} is surely a submission\'s. "{self._label(min(rows))}" comes '
                    f"close to {student.label}, but its id or name differs, or is shared. "
                    f"{question} correct those."
                )
        return (
            f"No row of {path} has the id or the name of a submission, such as "
            f'"{students[0].id}". {question} add a column of such ids.'
        )

    def _find_column(self, title: str, named: str | None) -> int | None:
        headers = [simplified(cell) for cell in self._header]
        wanted = simplified(named or title)
        found = [at for at, cell in enumerate(headers) if wanted in (cell, _SUFFIX.sub("", cell))]
        if not found and not named and not self.is_canvas:
            likely = [at for at, cell in enumerate(headers) if cell in _SCORE_HEADERS]
            empty = [at for at in likely if not any(row[at].strip() for row in self._rows)]
            found = self._moodle_column() or empty[:1]
        if len(found) > 1 or (named and not found):
            raise UsageError(
                f"{self._table.path} has {'several columns' if found else 'no column'} called "
                f'"{named or title}". '
                f"Choose with --column from: {listing(filter(None, self._header), most=30)}."
            )
        if found and self._maximums:
            self._maximum = number_in(self._maximums[found[0]])
        return found[0] if found else None

    def _add_column(self, title: str, body: list[list[str]]) -> int:
        headers = [simplified(cell) for cell in self._header]
        at = max(map(len, (self._header, *body)))
        if _BRIGHTSPACE_LAST_COLUMN in headers:
            at, title = headers.index(_BRIGHTSPACE_LAST_COLUMN), f"{title} Points Grade"
        for row in (self._header, *body):
            row += [""] * (at - len(row))
            row.insert(at, "")
        self._header[at] = escape_formula(title)
        return at

    def _moodle_column(self) -> list[int]:
        """Moodle translates its headers, but the grade always comes just before the maximum."""
        if not self._rows or not all(re.fullmatch(r"\D+\d+\s*", row[0]) for row in self._rows):
            return []
        for at in reversed(range(2, len(self._header))):
            cells = {row[at] for row in self._rows}
            if len(cells) == 1 and re.fullmatch(r"\d+[.,]\d+", cell := cells.pop().strip()):
                self._maximum = number_in(re.sub(r"([.,]\d\d)\d+", r"\1", cell))
                return [at - 1]
        return [at for at, cell in enumerate(self._header) if cell.strip() == "Grade"]

    def _is_excused(self, row: int) -> bool:
        return self._rows[row][self._column].strip().upper() == "EX"

    def scale_to_column(self, full_marks: Fraction) -> None:
        if not self._maximum:
            raise UsageError(
                f'{self._table.path} gives no maximum for "{self._header[self._column].strip()}", '
                "so the scores cannot be scaled. Leave out --scale, or choose with --column."
            )
        self._scale = self._maximum / full_marks

    def fill(self, scores: Mapping[str, Points], remarks: Mapping[str, str] | None = None) -> bytes:
        """`scores` leaves out the students who need review, so their cells stay as they were."""
        decimal_mark = "," if self._table.has_decimal_comma else "."
        for row, student in sorted(self._owners.items()):
            if student.id in scores and not self._is_excused(row):
                old = self._rows[row][self._column].strip()
                new = rounded(exact(scores[student.id]) * (self._scale or 1))
                if old.lower() not in _NO_SCORE and number_in(old) != Fraction(str(new)):
                    self.overwritten.append(f"{student.label}: {old} -> {new}")
                self._rows[row][self._column] = str(new).replace(".", decimal_mark)
                self._fill_feedback(self._rows[row], student, (remarks or {}).get(student.id, ""))
                self._filled.append(self._rows[row])
        return self._table.to_bytes()

    def _fill_feedback(self, row: list[str], student: Student, text: str) -> None:
        columns = [at for at, cell in enumerate(self._header) if _FEEDBACK.fullmatch(cell.strip())]
        if text and columns and not self.is_canvas:
            # Moodle shows this cell as HTML.
            new = escape_formula(html.escape(text, quote=False) if self.is_moodle else text)
            if (old := row[columns[0]].strip()) not in ("", new):
                self.overwritten.append(f'{student.label}: the comment "{old}"')
            row[columns[0]] = new

    def canvas_import(self) -> bytes:
        """The rows that `fill` gave a score."""
        return canvas.import_file(self._header, self._filled, self._column, self._table.separator)

    def describe_matching(self) -> str:
        keys = listing(f'"{self._header[at].strip() or at + 1}"' for at in self._key_columns)
        new = "a new column " if self._is_new_column else ""
        column = self._header[self._column].strip()
        scaled = f", scaled to {float(self._maximum or 0):g}" if self._scale else ""
        return f'Gradebook: matched by {keys}, and filled in {new}"{column}"{scaled}.'

    def copy_to_students(self) -> None:
        """Name those who are known only by an id, and read what a Moodle worksheet adds."""
        for number, student in self._owners.items():
            row, name = self._rows[number], self._name_in(number)
            is_unnamed = student.name == student.id or not roster.name_fits(student, name)
            # Canvas's file names run a name together, as in "quellmira".
            is_run_together = self._has_canvas_ids and not is_unnamed
            if name and (is_run_together or ((student.group or student.is_absent) and is_unnamed)):
                student.name = printable(name)
            if self.is_moodle:
                moodle.read_row(student, dict(zip(self._header, row, strict=False)))

    def _name_in(self, row: int) -> str:
        columns = roster.name_columns(self._header)[:2]
        if canvas_ids := roster.canvas_id_column(self._header):
            columns = list(range(canvas_ids))
        return " ".join(self._rows[row][at].strip() for at in columns).strip()

    def _label(self, row: int) -> str:
        names = [at for at, cell in enumerate(self._header) if NAME_HEADER.search(cell)]
        cells = (self._rows[row][at].strip() for at in sorted({0, *self._key_columns, *names[:2]}))
        return one_line(", ".join(filter(None, cells)))

    def absent(self) -> list[str]:
        """The rows that no submission was matched to."""
        lines = []
        for row in range(len(self._rows)):
            if row not in self._owners and (label := self._label(row)):
                maybe = [each for each in self._unmatched if row in self._possible_rows[each.id]]
                names = " or ".join(student.label for student in maybe)
                lines.append(f"{label}, unless this is {names}" if maybe else label)
        return lines

    def warnings(self, max_score: Points) -> list[str]:
        return [*self._row_warnings(), *self._column_warnings(max_score)]

    def _row_warnings(self) -> Iterator[str]:
        if self._is_by_name and any(each.id != each.name for each in self._owners.values()):
            yield (
                "Rows were matched by name, not by id. Make sure that the file is for this course "
                "and assignment."
            )
        for student in self._unmatched:
            if possible := sorted(self._possible_rows[student.id]):
                rows = listing(f'"{self._label(row)}"' for row in possible)
                yield (
                    f"{student.label} was not filled in: the id or name in {rows} differs, or is "
                    "also someone else's. Find their row, and correct it or fill it in by hand."
                )
            else:
                yield f"{student.label} has no row in the gradebook, so that score is not in it."
        for row, student in self._owners.items():
            if self._has_canvas_ids and not roster.name_fits(student, self._name_in(row)):
                yield (
                    f'{student.label} may be a group. Only "{self._label(row)}" stands for it: any '
                    "other member is listed as having handed in nothing. Name them with --groups."
                )
            if self._is_excused(row):
                yield f"{student.label} is excused (EX), and that was kept."

    def _column_warnings(self, max_score: Points) -> Iterator[str]:
        column = self._header[self._column]
        if self._scale is None and self._maximum is not None and float(self._maximum) != max_score:
            yield (
                f'The gradebook\'s "{column}" is out of {float(self._maximum):g}, but the '
                f"rubric is out of {max_score}. The scores were not scaled: --scale does that."
            )
        if not self.is_canvas and canvas.has_lost_columns(self._header):
            yield (
                'This looks like a Canvas export that has lost its first columns, "Student" and '
                '"ID". Canvas cannot import it, and its late policy was not allowed for. Export '
                "it again, and leave those columns in."
            )
        if self._is_new_column and self.is_canvas:
            yield (
                f'The gradebook had no column "{column}", so one was added. To fill in '
                "another, use --column."
            )
