"""The files in moodle/ were written by Moodle 4.1, for sample students with backdated times."""

import csv
import zipfile
from pathlib import Path

import pytest
from support import grade, write

pytestmark = pytest.mark.slow

DATA = Path(__file__).with_name("moodle")
RUBRIC = """\
title: Lab 1
files: [stats.py]
due: %s Europe/Berlin
late: {deduct: 10%% per %s}
criteria:
- {name: Mean, points: 4, checks: [test_stats.py::test_mean]}
- {name: Median, points: 6, checks: [test_stats.py::test_median]}
"""
CHECKS = """\
import stats
def test_mean(): assert stats.mean([1, 2, 6]) == 3
def test_median(): assert stats.median([9, 1, 2, 4]) == 3
"""


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


EXPECTED = rows_of(DATA / "expected.csv")


def right_grades(name):
    """A student who needs review gets no grade in the worksheet."""
    rows = (row for row in EXPECTED if row["folder"] == name)
    return {row["participant"]: row["right_grade"].replace("review", "") for row in rows}


def run(course, name, *options, due="2026-12-10 23:59", per="day", sheet=None):
    """Gives the grades that Moodle would get, and what the command said."""
    write(course, {"rubric.yaml": RUBRIC % (due, per), "assignment/checks/test_stats.py": CHECKS})
    sheet = sheet or DATA / name / "worksheet.csv"
    given = DATA / name / "submissions.zip", "--gradebook", sheet, "--out", name, "--jobs", "1"
    done = grade("class", *map(str, given), *options, cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = rows_of(course / name / "gradebook.csv")
    return {row["Identifier"].split()[1]: row["Grade"] for row in rows}, done.stdout


def reports_in(folder):
    with zipfile.ZipFile(folder / "moodle-feedback.zip") as archive:
        return {
            name.split("_assign")[0]: archive.read(name).decode() for name in archive.namelist()
        }


@pytest.mark.parametrize("name", sorted({row["folder"] for row in EXPECTED}))
def test_every_grade_is_right_and_every_report_goes_where_the_work_came_from(tmp_path, name):
    grades, _ = run(tmp_path, name, *["--scale"] * (name == "out-of-100"))
    assert grades == right_grades(name)
    with zipfile.ZipFile(DATA / name / "submissions.zip") as download:
        owners = {name.split("_assign")[0] for name in download.namelist()}
    assert reports_in(tmp_path / name).keys() == owners


def test_the_zone_is_settled_by_moodles_own_count_and_said(tmp_path):
    _, said = run(tmp_path, "zone-la")
    assert "The times were read as UTC-0800." in said
    rows = {row["id"]: row for row in rows_of(tmp_path / "zone-la/grades.csv")}
    assert rows["38"]["submitted"] == "2026-12-11 02:59"
    assert rows["34"]["notes"] == "The deadline was extended to 2026-12-13 23:59 CET."
    assert "extended to 2026-12-13" in (tmp_path / "zone-la/students/34/report.html").read_text(
        "utf-8"
    )
    assert "to 2026-12-13 23:59 CET" in (tmp_path / "zone-la/index.html").read_text("utf-8")


def test_a_zone_that_nothing_settles_is_asked_for(tmp_path):
    grades, said = run(tmp_path, "zone-la", due="2026-12-12 00:30")
    assert grades["39"] == "" and grades["40"] == "10" and "--worksheet-zone" in said
    zone = "--worksheet-zone", "America/Los_Angeles"
    grades, _ = run(tmp_path, "zone-la", *zone, due="2026-12-12 00:30")
    assert (grades["39"], grades["38"]) == ("9", "10")


def test_a_deadline_that_was_moved_by_hours_is_not_taken_for_another_zone(tmp_path):
    grades, said = run(tmp_path, "individual", due="2026-12-11 11:59")
    assert (grades["12"], grades["16"], grades["15"]) == (
        "",
        "",
        "10",
    ) and "--worksheet-zone" in said
    zone = "--worksheet-zone", "Europe/Berlin"
    grades, _ = run(tmp_path, "individual", *zone, due="2026-12-11 11:59")
    assert (grades["12"], grades["16"]) == ("10", "9")


def test_a_count_that_is_rounded_down_is_no_exact_time(tmp_path):
    sheet = (DATA / "edges/worksheet.csv").read_text("utf-8").replace("December", "Dezember")
    grades, _ = run(tmp_path, "edges", sheet=write(tmp_path, {"ws.csv": sheet}) / "ws.csv")
    assert (grades["89"], grades["96"], grades["93"], grades["92"]) == ("", "", "3", "10")


def test_free_days_follow_a_name_that_the_download_spells_differently(tmp_path):
    run(tmp_path, "individual", per="day, free_days: 2")
    grades, _ = run(tmp_path, "group-plain", "--earlier", "individual", per="day, free_days: 2")
    assert (grades["141"], grades["142"]) == ("8", "8")
    notes = {row["id"]: row["notes"] for row in rows_of(tmp_path / "group-plain/grades.csv")}
    assert "No free day was left." in notes["141"] and "partner with the fewest" in notes["142"]
    report = reports_in(tmp_path / "group-plain")["Badgers_132"]
    assert "<title>8 / 10" in report and "partner with" not in report


def test_a_groups_report_has_no_members_own_change(tmp_path):
    rows = "id,change,comment\n139,-5,Did not take part.\nOtters,-1,No README.\n"
    write(tmp_path, {"group-plain/adjustments.csv": rows})
    grades, _ = run(tmp_path, "group-plain")
    assert (grades["139"], grades["145"]) == ("4", "9")
    report = reports_in(tmp_path / "group-plain")["Otters_131"]
    assert "No README." in report and "Did not take part" not in report and "whole group" in report


def test_a_moodle_that_deducts_gets_the_scores_before_the_penalty(tmp_path):
    grades, said = run(tmp_path, "individual", "--platform-late-policy", "on")
    assert (grades["16"], grades["12"]) == ("10", "10") and "before the late penalty" in said
    assert said.index("First upload gradebook.csv") < said.index("and then moodle-feedback.zip")
