"""Which scores go back to the platform's gradebook, and what to tell the instructor about them."""

import re

from grader.classroom.platforms import canvas, moodle
from grader.classroom.platforms.gradebook import Gradebook
from grader.classroom.platforms.rows import Row

from .outputs import Notices
from .overview import Overview

GRADEBOOK = "gradebook.csv"


def hand_back(
    book: Gradebook, overview: Overview, has_late_policy: bool, platform_late_policy: str | None
) -> tuple[dict[str, bytes], Notices]:
    """A platform that deducts for lateness itself gets the scores before our penalty."""
    policy = platform_late_policy or ("on" if book.is_canvas else "off")
    deducts = policy == "on" and (book.is_canvas or book.is_moodle)
    graded = [row for row in overview.rows if row.status == "graded"]
    scores = {row.student.id: row.before_late if deducts else row.score for row in graded}
    shown = [name for name, tally in overview.tallies.items() if not tally.hidden]
    remarks = {
        row.student.id: " | ".join(
            f"{it}: {row.remarks[it]}" for it in shown if row.remarks.get(it)
        )
        for row in graded
    }
    twice = _deducted_twice(overview.rows) if deducts else []
    if not book.is_canvas:
        steps = moodle.upload_steps(has_late_policy, deducts) + twice if book.is_moodle else []
        return {GRADEBOOK: book.fill(scores, remarks)}, {"For Moodle": steps}
    split = [row.student for row in canvas.split_groups(overview.rows, scores)]
    by_hand = [f"{each.label}: {scores.get(each.id, 'to review')}" for each in split]
    for student in split:
        scores.pop(student.id, None)
    files = {GRADEBOOK: book.fill(scores, remarks), canvas.IMPORT_FILE: book.canvas_import()}
    return files, {
        "For Canvas": canvas.what_to_upload(has_late_policy, deducts) + twice,
        "Enter these by hand, as Canvas may give one partner's score to all": by_hand,
    }


def _deducted_twice(rows: list[Row]) -> list[str]:
    """Changes by hand that look like a late penalty."""
    return [
        f'{row.student.label}: "{change.comment}" A late policy there deducts again.'
        for row in rows
        for change in row.adjustments
        if change.after < change.before and re.search(r"\blate\b", change.comment, re.I)
    ]
