"""Deadlines and late policies. Each piece of work earned 8 of 10."""

import json
from datetime import timedelta

import pytest
from support import write

from grader.cli.on_gradescope import convert
from grader.model.result import Result, to_json
from grader.rubric import read_rubric
from grader.rubric.times import read_time, time_between
from grader.scoring.late import Lateness, lateness_of, with_penalty

DUE = "2026-10-02 23:59 America/Los_Angeles"
RESULT = Result(status="graded", score=8, max_score=10, notes=[], criteria=[])


def rubric_with(folder, late, due=DUE):
    text = "files: [a.py]\ncriteria: [{name: A, points: 10, checks: [a.py]}]\n"
    text += f"late: {late}\n" + (f"due: {due}\n" if due else "")
    return read_rubric(write(folder, {"rubric.yaml": text}) / "rubric.yaml")


def penalised(folder, late, submitted, due=DUE, free_days=0):
    rubric = rubric_with(folder, late, due)
    assert rubric.problems == ()
    late_by = lateness_of(read_time(submitted, rubric.due), rubric.due).late_by
    return with_penalty(RESULT, rubric.late, Lateness(late_by, "Late.", free_days), rubric.points)


@pytest.mark.parametrize(
    ("late", "submitted", "score"),
    [
        ("10% per day", "2026-10-02 23:59:59", 8),
        ("10% per day", "2026-10-03 00:00:00", 7),
        ("10% per day", "2026-10-03 23:59:59", 7),
        ("10% per day", "2026-10-04 00:00", 6),
        ("10% per day", "2026-10-03 06:59:59.999 Z", 8),
        ("10% per day", "2026-10-03T07:00:00Z", 7),
        ("10% per day", "2026-10-03 12:29 +05:30", 8),
        ("10% per day", "2026-10-03 09:00 Europe/Berlin", 7),
        ("10% per day", "10/3/2026 12:05 AM", 7),
        ("10% per day", "04.10.2026 00:05", 6),
        ("10% per day", "2026-11-01 12:00", 0),
        ("10% per day, of: earned", "2026-10-04 12:00", 6.4),
        ("10% per day, grace: 15m", "2026-10-03 00:14:59", 8),
        ("10% per day, grace: 15m", "2026-10-03 00:15", 7),
        ("10% per day, grace: 15m", "2026-10-04 00:05", 6),
        ("10% per day, cap: 25%", "2026-10-09 12:00", 5.5),
        ("10% per day, cap: 1.5, cutoff: 5d", "2026-10-07 23:59", 6.5),
        ("10% per day, cap: 1.5, cutoff: 5d", "2026-10-08 00:00", 0),
        ("20%", "2026-10-09 12:00", 6),
        ("2 per hour", "2026-10-03 01:00", 4),
        ("{3h: 10%, 24h: 50%}", "2026-10-03 02:59", 7),
        ("{3h: 10%, 24h: 50%}", "2026-10-03 03:00", 3),
        ("{24h: 50%, 3h: 10%}, cutoff: 3d", "2026-10-04 12:00", 3),
    ],
)
def test_the_penalty(tmp_path, late, submitted, score):
    result = penalised(tmp_path, f"{{deduct: {late}}}", submitted)
    assert (result.status, result.score) == ("graded", score)


@pytest.mark.parametrize(
    ("due", "submitted", "hours"),
    [
        ("2026-10-31 23:59", "2026-11-01 02:59", 4),
        ("2026-10-31 23:59", "2026-11-01 01:59", 2),  # This time came twice.
        ("2026-03-07 23:59", "2026-03-08 03:59", 3),
    ],
)
def test_a_change_of_the_clocks_counts_as_the_time_that_passed(tmp_path, due, submitted, hours):
    result = penalised(tmp_path, "{deduct: 1 per hour}", submitted, f"{due} America/Los_Angeles")
    assert result.score == 8 - hours


@pytest.mark.parametrize(
    ("submitted", "left", "score", "spent"),
    [("10-04 12:00", 3, 8, 2), ("10-05 12:00", 1, 6, 1), ("10-03 00:05", 3, 8, 0), ("10-09 12:00", 3, 0, 0)],
)  # fmt: skip
def test_free_days_come_off_first_and_are_not_wasted(tmp_path, submitted, left, score, spent):
    late = "{deduct: 10% per day, grace: 15m, cutoff: 5d, free_days: 3}"
    result = penalised(tmp_path, late, f"2026-{submitted}", free_days=left)
    assert (result.score, result.late.free_days) == (score, spent)


def test_the_sum_is_shown_and_a_gap_in_the_policy_is_for_review(tmp_path):
    late = penalised(tmp_path, "{deduct: 10% per day}", "2026-10-04 12:00").late
    assert late.explanation.endswith("10% of 10 for each day begun, times 2: 2 points off.")
    beyond = penalised(tmp_path, "{deduct: {3h: 10%}}", "2026-10-04 12:00")
    assert beyond.status == "review" and "after the last step" in beyond.notes[0]


@pytest.mark.parametrize(
    ("late", "due", "words"),
    [
        ("{deduct: 1}", "", 'no "due"'),
        ("{deduct: 1}", "2026-10-02 23:59", "America/Los_Angeles"),
        ("{deduct: 1}", "2026-10-02 23:59 PST", "not a known time zone"),
        ("{deduct: 1}", "2026-10-02 23:59 America/Los_Angles", 'mean "America/Los_Angeles"'),
        ("{deduct: 1}", "2026-02-30 23:59 UTC", "Write it like"),
        ("{deduct: 10% a day}", DUE, "10% per day"),
        ("{deduct: 1 per 0h}", DUE, "10% per day"),
        ("{deduct: 1, grace: 15}", DUE, "like 15m"),
        ("{deduct: 1, cap: 150%}", DUE, "up to 100%"),
        ("{grace: 15m}", DUE, 'no "deduct"'),
    ],
)
def test_mistakes_in_the_rubric_are_named(tmp_path, late, due, words):
    (problem,) = rubric_with(tmp_path, late, due).problems
    assert words in problem.text


def test_a_date_that_could_be_either_way_round_is_refused():
    due = read_time(DUE)
    assert time_between(due, read_time("3/10/26 23:59", due)) == timedelta(days=1)
    with pytest.raises(ValueError, match="Write it like"):
        read_time("10/11/2026 23:59", due)


@pytest.mark.parametrize(
    ("more", "metadata", "score", "status"),
    [
        ("", {"created_at": "2026-10-02T23:59:40.1-07:00"}, 8, "graded"),
        ("", {"created_at": "2026-10-04T00:00:01.365935-07:00", "users": [{"id": 1}]}, 6, "graded"),
        ("", {"created_at": "2026-10-04T00:00:01-07:00", "users": [{"assignment": {"due_date": "2026-10-03T23:59:00-07:00"}}]}, 7, "graded"),
        ("", {}, 8, "review"),
        (", free_days: 2", {"created_at": "2026-10-04T00:00:01-07:00"}, 8, "review"),
    ],
)  # fmt: skip
def test_gradescope_uses_the_time_of_handing_in(tmp_path, more, metadata, score, status):
    rubric = rubric_with(tmp_path, f"{{deduct: 10% per day{more}}}")
    write(tmp_path, {"ours": to_json(RESULT), "metadata": json.dumps(metadata)})
    convert(tmp_path / "ours", rubric.path, tmp_path / "metadata", tmp_path / "theirs")
    theirs = json.loads((tmp_path / "theirs").read_bytes())
    assert (theirs["score"], theirs["extra_data"]["status"]) == (score, status)
    assert 8 + sum(test["score"] for test in theirs["tests"]) == score


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ("2026-10-31 20:00", "2026-11-01 19:30", 1),
        ("2026-10-31 20:00", "2026-11-01 20:01", 2),
        ("2026-03-07 20:00", "2026-03-08 20:30", 1),
        ("2026-03-07 20:00", "2026-03-08 21:01", 2),
    ],
)
def test_a_day_is_the_calendars_or_24_hours_whichever_is_longer(tmp_path, due, submitted, days):
    result = penalised(tmp_path, "{deduct: 1 per day}", submitted, f"{due} America/New_York")
    assert result.late.before - result.late.after == days
