"""The files that describe the whole class."""

from collections.abc import Iterable

from grader.classroom.platforms.rows import Row, staff_page
from grader.classroom.platforms.tables import Table, escape_formula
from grader.reports.html import environment

from .overview import Overview

Notices = dict[str, list[str]]  # Each heading has its lines. One without lines is not shown.


def grades_csv(overview: Overview, has_late_policy: bool) -> bytes:
    """A provisional score has its own column, so that nobody copies it as a final grade."""
    rows = overview.rows
    has_groups = any(row.student.group for row in rows)
    has_sections = any(row.student.section for row in rows)

    def cells(row: Row) -> dict[str, object]:
        student, is_final = row.student, row.status == "graded"
        found: dict[str, object] = {
            "id": student.id,
            "name": student.name,
            "status": row.status,
            "score": row.score if is_final else "",
            "max_score": row.max_score,
            "provisional_score": "" if is_final else row.score,
            "late": row.late,
            "submitted": row.submitted,
        }
        if has_late_policy:
            found["score_before_late"] = row.before_late if is_final else ""
        if has_groups:
            found["group"] = student.group
        if has_sections:
            found["section"] = student.section
        for name, points in zip(overview.tallies, row.criteria, strict=True):
            found[f"{name} (points)"] = "" if points is None else points
        found |= {f"{name} (comments)": text for name, text in row.remarks.items()}
        notes = ["Adjusted by hand."] if row.adjustments else []
        notes += [row.penalty.explanation] if row.penalty else []
        return found | {"notes": " ".join([*notes, *row.notes])}

    lines: list[Iterable[object]] = [cells(rows[0]), *(cells(row).values() for row in rows)]
    return Table([[escape_formula(str(cell)) for cell in line] for line in lines]).to_bytes()


def index_html(
    title: str, overview: Overview, notices: Notices, has_similar: bool = False
) -> bytes:
    rates = overview.rates()
    page = environment().get_template("index.html")
    return page.render(
        title=title,
        has_similar=has_similar,
        rows=overview.rows,
        scores=overview.scores(),
        tallies=overview.tallies,
        rates=rates,
        hardest=next((rate for rate in rates if rate.passed < rate.students), None),
        mistakes=overview.mistakes.commonest_first(),
        failing=overview.mistakes.students,
        notices={heading: lines for heading, lines in notices.items() if lines},
        link=lambda row: f"staff/{staff_page(row.student)}",
    ).encode()
