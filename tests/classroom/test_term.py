"""A term from end to end, on each platform. All the people are samples."""

import csv
import json
import zipfile

import pytest
from support import grade, write

from grader.marking.log import Comment, Mark, append, log_path
from grader.marking.sheet import load_sheet

pytestmark = pytest.mark.slow

RIGHT, HALF = "def f(x): return x\n", "def f(x): return 1\n"
RUBRIC = """\
title: Lab
files: [work.py]
due: 2026-10-02 23:59 America/Los_Angeles
late: {deduct: 10%% per day%s}
criteria:
- {name: Works, points: 10, checks: [test_it.py]}
"""
STYLE = "- {name: Style, points: 10, by_hand: true, items: [{text: Names <b>, points: -2}]}\n"
CHECKS = "from work import f\ndef test_1(): assert f(1) == 1\ndef test_2(): assert f(2) == 2\n"


@pytest.fixture
def course(tmp_path):
    return write(tmp_path, {"rubric.yaml": RUBRIC % "", "assignment/checks/test_it.py": CHECKS})


def run(course, *options, path="class", out="out"):
    done = grade("class", path, "--out", out, "--jobs", "1", *options, cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def column(course, name, out="out"):
    with (course / out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row[name] for row in csv.DictReader(file)}


def mark_all(course):
    for answer in load_sheet(course / "out").answers:
        comment = Comment("=Why <i>?", "work.py", 1, "def f(x)")
        mark = Mark(
            id=answer.key, criterion="Style", work=answer.key, items=["Names <b>"],
            comments=[comment], done=True, students=list(answer.students),
        )  # fmt: skip
        append(log_path(course / "out", "one"), mark)


def test_moodle_groups_marks_and_lateness(course):
    sheet = (
        "Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (submission),Feedback comments\n"
        'Participant 1,Sample One,Submitted for grading - 1 day 2 hours late,Team_A,,20.00,"Sunday, 4 October 2026, 2:10 AM",\n'
        'Participant 2,Sample Two,Submitted for grading - 1 day 2 hours late,Team_A,,20.00,"Sunday, 4 October 2026, 2:10 AM",\n'
        'Participant 3,Sample Three,Submitted for grading,Team B,,20.00,"Monday, 5 October 2026, 9:14 PM",\n'
        'Participant 4,Sample Four,Draft (not submitted),Team C,,20.00,"Friday, 2 October 2026, 9:14 PM",\n'
    )
    works = {"Team A_3": RIGHT, "Team B_1": RIGHT, "Team C_9": HALF}
    files = {f"class/{name}_assignsubmission_file/work.py": text for name, text in works.items()}
    write(course, {**files, "ws.csv": sheet, "rubric.yaml": RUBRIC % "" + STYLE})
    shown = run(course, "--gradebook", "ws.csv")
    assert "Graded 3;" in shown and "Style: 2 of 2 answers" in shown and "Need review" not in shown
    assert "never submitted (1):\n  Sample Four (4)" in shown and "Three (3): Moodle's own" in shown
    assert {*column(course, "score").values(), *column(course, "Style (points)").values()} == {""}
    assert (course / "out/gradebook.csv").read_text() == sheet

    mark_all(course)
    assert "Graded 0;" in run(course, "--gradebook", "ws.csv")
    assert column(course, "score") == {"1": "14", "2": "14", "3": "18", "4": "13"}
    assert column(course, "score_before_late")["1"] == "18"
    assert column(course, "Style (comments)")["4"] == "Names <b> (-2); work.py, line 1: =Why <i>?"
    assert "Style: Names &lt;b&gt; (-2)" in (course / "out/gradebook.csv").read_text()
    one, two = ((course / f"out/students/{id}/report.html").read_text("utf-8") for id in "12")
    assert one == two and "=Why &lt;i&gt;?" in one and "Late: 18 − 4 = 14." in one
    assert len(zipfile.ZipFile(course / "out/moodle-feedback.zip").namelist()) == 3

    write(course, {"rubric.yaml": RUBRIC % "" + STYLE.replace("-2", "-1")})
    write(course, {"class/Team C_9_assignsubmission_file/work.py": HALF + "# new"})
    assert "Style: The work has changed since it was marked." in run(
        course, "--gradebook", "ws.csv"
    )
    assert column(course, "score") == {"1": "15", "2": "15", "3": "19", "4": ""}


def test_canvas_gets_one_column_and_no_second_penalty(course):
    book = (
        "LastName,FirstName,ID,SIS Login ID,Section,Quiz (1),Lab (2)\n    Points Possible,,,,,5,20\n"
        + "".join(f"{name},Sample,10{n},s{n},A,3,\n" for n, name in enumerate(["Aa", "Bb", "Cc", "Dd", "Ee", "Ff"]))
    )  # fmt: skip
    names = "aasample_100_1", "bbsample_LATE_101_2", "ccsample_LATE_102_3"
    write(course, {f"class/{name}_work.py": RIGHT for name in names})
    rows = "id,score,comment,submitted\n101,,,2026-10-03 09:00\n104,50%,Oral exam,\n"
    write(
        course, {"book.csv": book, "out/adjustments.csv": rows, "g.csv": "group,id\n1,100\n1,103"}
    )
    options = "--gradebook", "book.csv", "--groups", "g.csv", "--similar"
    shown = run(course, *options)
    assert "before the late penalty" in shown and "--scale" in shown and '"submitted" of' in shown
    assert column(course, "score") == {"100": "10", "101": "9", "102": "", "103": "10", "104": "5"}
    ranking = (course / "out/staff/similar.csv").read_text("utf-8-sig")
    assert "100,103" not in ranking and "103,100" not in ranking and "104" not in ranking
    assert column(course, "name")["104"] == "Ee Sample"
    assert (course / "out/canvas-import.csv").read_text() == (
        "LastName,FirstName,ID,SIS Login ID,Section,Lab (2)\nAa,Sample,100,s0,A,10\n"
        "Bb,Sample,101,s1,A,10\nDd,Sample,103,s3,A,10\nEe,Sample,104,s4,A,5\n"
    )
    packed = zipfile.ZipFile(course / "out/canvas-feedback.zip").namelist()
    assert packed == [f"{name}_feedback.html" for name in names]
    assert "after the late penalty" in run(
        course, *options, "--canvas-late-policy", "off", "--scale"
    )
    assert "Bb,Sample,101,s1,A,18\n" in (course / "out/canvas-import.csv").read_text()
    assert column(course, "name")["101"] == "Bb Sample"

    # Canvas would give one of the partners' scores to both.
    write(course, {"g.csv": "group,id\n007,100\n007,103", "out/adjustments.csv": "id,change,comment\n7,-1,Both\n103,-5,Absent"})  # fmt: skip
    assert "score to all (2):\n  Aa Sample (100): 9\n  Dd Sample (103): 4" in run(course, *options)
    assert "Sample" not in (course / "out/canvas-import.csv").read_text()
    write(course, {"book.csv": "ID,SIS Login ID,Lab (2)\n100,s0,\n103,s3,\n"})
    assert "has lost its first columns" in run(course, *options)


def test_attempts_and_free_days_over_two_assignments(course):
    def upload(id, day):
        return f"{id}-88 - Sample {id} - Oct {day}, 2026 914 PM"

    attempts = {(1, 2): HALF, (1, 5): RIGHT, (2, 2): RIGHT, (2, 3): RIGHT, (3, 3): RIGHT}
    write(course, {f"class/{upload(*key)}/work.py": text for key, text in attempts.items()})
    write(course, {"rubric.yaml": RUBRIC % ", free_days: 2"})
    write(course, {"out/adjustments.csv": "id,due\n3,2026-10-03 23:59\n"})
    assert "name the others with --earlier" in run(course)
    assert column(course, "score") == {"1": "9", "2": "10", "3": "10"}
    assert column(course, "late") == {"1": "yes", "2": "no", "3": "no"}
    packed = zipfile.ZipFile(course / "out/brightspace-feedback.zip").namelist()
    assert packed[0] == f"{upload(1, 5)}/feedback.html"
    assert "Graded 0;" in run(course)

    write(course, {f"next/{upload(id, 4)}/work.py": RIGHT for id in (1, 2)})
    run(course, "--earlier", "out", "--earlier", "./out", path="next", out="second")
    assert column(course, "score", "second") == {"1": "8", "2": "10"}
    late = json.loads((course / "second/students/2/results.json").read_bytes())["late"]
    assert late["free_days"] == 2 and "leaves 0" in late["explanation"]


def test_an_overtaken_score_stays_for_review_until_its_row_changes(course):
    write(course, {"class/a/work.py": HALF, "class/b/work.py": HALF})
    write(course, {"out/adjustments.csv": "id,score,comment\na,7,Nearly\n"})
    assert "No time is known for 2 submissions" in run(course)
    write(course, {"class/a/work.py": RIGHT})
    for _ in range(2):
        assert "when the checks gave 5, and they now give 10" in run(course)
    write(course, {"out/adjustments.csv": "id,score,comment\na,7,Mended too late\n"})
    run(course)
    assert column(course, "score")["a"] == "7"
