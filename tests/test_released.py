"""What the released version stored still opens, and gives the same scores."""

import json
import shutil
import sys
from pathlib import Path

import msgspec
import pytest
from support import ROOT, grade_in_subprocess, write

from grader.classroom.grades.store import Store
from grader.model.result import Result, to_json
from grader.rubric import read_rubric

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).with_name("released") / "format-1"
STUDENTS = sorted(path.name for path in (RELEASED / "submissions").iterdir())


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def regrade(folder):
    run = grade_in_subprocess(
        "class", "submissions", "--rubric", "course", "--out", "class-folder", cwd=folder
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def verdicts(path):
    result = json.loads(path.read_bytes())
    criteria = [
        (each["name"], each["score"], [(check["id"], check["outcome"]) for check in each["checks"]])
        for each in result["criteria"]
    ]
    return result["format"], result["status"], result["score"], result["adjustments"], criteria


def assert_kept(before, now):
    """Later releases may add keys, but must keep every old one with its value."""
    if isinstance(before, dict):
        for key in before:
            assert_kept(before[key], now[key])
    elif isinstance(before, list):
        for pair in zip(before, now, strict=True):
            assert_kept(*pair)
    else:
        assert now == before


@pytest.mark.parametrize("student", STUDENTS)
def test_a_result_and_its_record_open_whole(student):
    folder = RELEASED / "class-folder"
    written = (folder / "students" / student / "results.json").read_bytes()
    assert_kept(json.loads(written), json.loads(to_json(msgspec.json.decode(written, type=Result))))
    record = json.loads((folder / "staff" / f"{student}.json").read_bytes())
    opened = json.loads(msgspec.json.encode(Store(folder).load(student)))
    assert_kept(record, opened)


def test_a_regrade_of_the_class_folder_moves_nothing(released):
    assert "moved" not in regrade(released)
    now, before = released / "class-folder", RELEASED / "class-folder"
    for name in ("grades.csv", "adjustments.csv"):
        assert (now / name).read_bytes() == (before / name).read_bytes()
    for student in STUDENTS:
        name = f"students/{student}/results.json"
        assert verdicts(now / name) == verdicts(before / name)


@pytest.mark.parametrize("has_last_run", [True, False])
def test_a_score_that_moves_is_compared_with_the_stored_one(released, has_last_run):
    if not has_last_run:
        (released / "class-folder/staff/.last-run").unlink()
    shutil.copy(released / "course/reference/fees.py", released / "submissions/sample-boundary")
    moved = "sample-boundary: 6.17 (the checks give 6.67) -> 9.5 (the checks give 10)"
    assert f"Scores that moved (1):\n  {moved}\n" in regrade(released)


def test_every_key_of_the_rubric_means_what_it_did():
    rubric = read_rubric(RELEASED / "course/rubric.yaml")
    assert (rubric.title, rubric.files, rubric.problems) == ("Fees", ("fees.py", "main.py"), ())
    assert tuple(rubric.limits) == (1.5, 6, 256, 64, 8)
    fee, cheapest, runs, old_age = rubric.criteria
    assert (list(fee.patterns), fee.hint) == (["test_fees.py::test_fee*"], "Look at the age of 5.")
    assert (cheapest.points, cheapest.forbid) == (2.5, ("min",))
    assert (runs.program, runs.cases, runs.exact) == ("main.py", "runs", True)
    assert old_age.hidden and old_age.all_or_nothing


@pytest.mark.parametrize(("student", "score"), [("sample-right", 8), ("sample-boundary", 6.67)])
def test_the_handout_and_its_launcher_work_with_this_grader(released, student, score):
    handout = released / "handout"
    shutil.copytree(released / "submissions" / student, handout, dirs_exist_ok=True)
    # The launcher skips its set-up when it already runs in its own virtual environment.
    start = "import runpy, sys; sys.prefix = '.fairdeal/venv'; runpy.run_path('.fairdeal', run_name='__main__')"
    write(handout / ".fairdeal/venv", {})
    run = grade_in_subprocess(
        cwd=handout, command=[sys.executable, "-c", start], env={"PYTHONPATH": str(ROOT)}
    )
    assert f"Score: {score} / 8 " in run.stdout, run.stdout + run.stderr
    assert "Another 2 points will be graded later." in run.stdout
