"""The marks, free days and groups that the released version stored still give the same grades."""

import shutil
from pathlib import Path

import pytest
from support import grade_in_subprocess

from grader.classroom.platforms.tables import read_table
from grader.marking.desk import Desk, Part

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).with_name("released") / "marks-1"
COMMANDS = {
    "class1": "download1 --rubric lab1 --out class1 --groups groups.csv",
    "class2": "download2 --rubric lab2 --out class2 --earlier class1",
}


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def regrade(folder, name):
    run = grade_in_subprocess("class", *COMMANDS[name].split(), cwd=folder)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def grades(folder):
    """All but the last column, whose notes may be reworded."""
    return [row[:-1] for row in read_table(folder / "grades.csv").rows]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_regrade_moves_nothing(released, name):
    for _ in range(2):
        assert "moved" not in regrade(released, name)
        assert grades(released / name) == grades(RELEASED / name)
    for path in (RELEASED / name / "marks").iterdir():
        assert (released / name / "marks" / path.name).read_bytes() == path.read_bytes()


def test_the_marking_page_opens_before_any_regrade(released):
    (question,) = Desk(released / "class1", "third-marker", Part()).state()["questions"]
    assert [(item["text"], item["points"]) for item in question["items"]][2:] == [
        ("Unclear name", -0.5)
    ]
    problems = [view["problem"] for view in question["views"].values() if view["problem"]]
    assert problems == ["The marks of sample-marker and second-marker disagree."]


def test_a_notebooks_mark_goes_to_the_work_that_was_marked_and_to_no_later_version(released):
    listed = "so mark again (3):\n  sample1\n  sample2\n  sample3\n"
    parts = [Desk(released / "class2", "a", Part(number, 2)) for number in (1, 2)]

    def part_of(name):
        return [any(name in it["names"] for it in desk.state()["answers"]) for desk in parts]

    before = [part_of(name) for name in ("sample1", "sample4", "sample5")]
    # As if sample4's work had been marked before sample4 handed in the same.
    log = released / "class2/marks/sample-marker.jsonl"
    log.write_text(log.read_text().replace('["sample4"]', '["another"]'))
    for _ in range(2):
        assert listed in regrade(released, "class2")
    assert grades(released / "class2") == grades(RELEASED / "class2")
    assert [part_of(name) for name in ("sample1", "sample4", "sample5")] == before
    (essay,) = (released / "download2").glob("Lab_sample1_*")
    essay.write_text(essay.read_text().replace("So it is two.", "So it is ten."))
    assert "sample1: Written: The work has changed since" in regrade(released, "class2")
