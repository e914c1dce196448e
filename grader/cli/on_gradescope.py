"""The last step of the exported autograder: apply the late policy, and write Gradescope's file."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from grader.files import write_whole
from grader.model.result import Result
from grader.reports.gradescope import to_gradescope
from grader.rubric import read_rubric
from grader.rubric.model import LatePolicy
from grader.rubric.times import read_time
from grader.scoring.late import Lateness, free_days_wanted, lateness_of, with_penalty


def _lateness(metadata: Path, due: datetime, policy: LatePolicy) -> Lateness:
    try:
        about = json.loads(metadata.read_bytes())
        submitted = read_time(about["created_at"], due)
        due = max([due, *_extensions(about, due)], key=datetime.timestamp)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return Lateness(doubt="Gradescope did not say when this was handed in, so it may be late.")
    lateness = lateness_of(submitted, due)
    if free_days_wanted(policy, lateness.late_by):
        return Lateness(doubt=f"{lateness.story} Your instructor will count your free days.")
    return lateness


def _extensions(about: dict[str, Any], due: datetime) -> list[datetime]:
    """The due dates of those who handed this in, where they differ from the class's."""
    dates = {(user.get("assignment") or {}).get("due_date") for user in about.get("users", ())}
    dates.discard(about.get("assignment", {}).get("due_date"))
    return [read_time(date, due).astimezone(due.tzinfo) for date in dates if date]


def convert(ours: Path, rubric_path: Path, metadata: Path, theirs: Path) -> None:
    result = msgspec.json.decode(ours.read_bytes(), type=Result)
    rubric = read_rubric(rubric_path)
    if rubric.due and rubric.late:
        lateness = _lateness(metadata, rubric.due, rubric.late)
        result = with_penalty(result, rubric.late, lateness, rubric.class_points)
    write_whole(theirs, to_gradescope(result))


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
