import re
from fractions import Fraction

import pytest
from support import grade, grader_for, write

from grader.rubric import RubricError, read_rubric

CHECKS = {
    "assignment/checks/test_stats.py": "def test_even_length(): pass\ndef test_odd(): pass",
    "assignment/checks/runs/a.in": "",
    "assignment/checks/runs/a.out": "",
    "assignment/checks/odd/a.in": "",
    "assignment/checks/broken.py": "\nimport stat_s",
}
FULL = """\
title: Statistics
files: [stats.py, main.py]
limits: {cpu_seconds: 3, memory_mb: 256}
criteria:
  - name: Médian
    points: 0.1
    checks: [test_stats.py::test_even*]
    forbid: [sorted, sort]
  - name: 2
    points: "010"
    checks: [test_stats.py::test_odd]
    hidden: true
    all_or_nothing: yes
  - name: Sample runs
    points: 2
    program: main.py
    cases: runs
    match: exact
"""


def problems(tmp_path, rubric):
    write(tmp_path, {"rubric.yaml": rubric, **CHECKS})
    with pytest.raises(RubricError) as caught, grader_for(tmp_path / "rubric.yaml"):
        pass
    return caught.value.problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_every_key_of_the_contract(tmp_path, encoding):
    write(tmp_path, {"rubric.yaml": FULL.replace("\n", "\r\n").encode(encoding)})
    rubric = read_rubric(tmp_path / "rubric.yaml")
    first, second, third = rubric.criteria
    assert (rubric.problems, rubric.title, rubric.files) == (
        (),
        "Statistics",
        ("stats.py", "main.py"),
    )
    assert rubric.limits[:3] == (3, 15, 256)
    assert (first.name, first.points, first.forbid) == (
        "Médian",
        Fraction(1, 10),
        ("sorted", "sort"),
    )
    assert (second.name, second.points, second.hidden, second.all_or_nothing) == (
        "2",
        10,
        True,
        True,
    )
    assert (third.program, third.cases, third.exact) == ("main.py", "runs", True)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("0.1", "six", 6, '"points" is "six". It must be a number from 0'),
        ("0.1", "-1", 6, '"points" is "-1"'),
        ("0.1", ".nan", 6, '"points" is ".nan"'),
        ("0.1", "nan", 6, '"points" is "nan"'),
        ("0.1", "2,5", 6, "such as points: 2.5"),
        ("0.1", "", 6, '"points" is empty'),
        ("    points: 0.1\n", "", 5, 'has no "points"'),
        ("points: 0.1", "pionts: 0.1", 6, 'unknown key "pionts". Did you mean "points"?'),
        ("    forbid: [sorted, sort]", "    points: 3", 8, '"points" is already set on line 6'),
        ("hidden: true", "hidden: ture", 12, '"hidden" is "ture"'),
        ("hidden: true", "hidden: 1", 12, '"hidden" is "1"'),
        ("0.1", "[1]", 6, '"points" is [1]'),
        ("cpu_seconds: 3", "cpu_seconds: 0", 3, '"cpu_seconds" is "0"'),
        ("memory_mb: 256", "memory_mb: 1GB", 3, "whole number of megabytes"),
        ("match: exact", "match: strict", 18, "such as match: exact"),
        ("[test_stats.py::test_even*]", "test_stats.py", 7, "It must be a list"),
        ("[test_stats.py::test_even*]", "[]", 7, '"checks" is empty'),
        ("test_even*", "test_even_lenght", 7, 'Did you mean "test_stats.py::test_even_length"?'),
        ("test_stats.py::test_even*", "test_stat.py", 7, 'Did you mean "test_stats.py"?'),
        ("test_stats.py::test_even*", "broken.py", 7, "broken.py, line 2, cannot be imported"),
        (
            "test_stats.py::test_even*",
            "test_stats.py",
            11,
            '"2" is hidden, but "Médian" would show',
        ),
        ("    checks: [test_stats.py::test_odd]\n", "", 9, "has nothing to run"),
        ("    cases: runs\n", "", 16, 'has "program" but no "cases"'),
        ("program: main.py", "program: mian.py", 16, 'Did you mean "main.py"?'),
        ("cases: runs", "cases: odd", 17, "odd/a.in has no a.out"),
        ("cases: runs", "cases: nowhere", 17, "holds no NAME.in"),
        ("name: Sample runs", "name: Médian", 14, "also the name on line 5"),
        ("[stats.py,", "[../stats.py,", 2, "not a file name inside the submission"),
        ("[sorted, sort]", "[sorted sort]", 8, "is not a name"),
        ("    hidden", "\thidden", 12, "Use spaces, not tabs"),
        ("title: Statistics", "title: Lab: one", 1, "put quotes around text"),
        ("[sorted, sort]", "[sorted, sort", 8, "not valid YAML"),
        ("test_even*]", "test_even[1]]", 7, "Put quotes around a pattern"),
    ],
)
def test_a_problem_has_its_line_value_and_fix(tmp_path, old, new, line, words):
    assert old in FULL
    (problem,) = problems(tmp_path, FULL.replace(old, new, 1))
    assert problem.line == line and words in problem.text


@pytest.mark.parametrize(
    "rubric",
    [
        "",
        "- a list",
        "files: [a.py]\ncriteria: []",
        "files: [a.py]\ncriteria: [3]",
        "files: [a.py]\ncriteria: [{name: A, points: 0, checks: [test_stats.py]}]",
        "files: [a.py]\ncriteria: &a [*a]",
        "files: !!python/object/apply:os.getcwd []\n---\nmore: 1",
        b"\x01\x02",
    ],
)
def test_nothing_to_grade_is_an_error(tmp_path, rubric):
    assert problems(tmp_path, rubric)


@pytest.mark.parametrize("key", ["title:", "files:", "name:", "points:", "cpu_seconds:", "match:"])
def test_a_no_break_space_after_a_key_counts_as_a_space(tmp_path, key):
    path = write(tmp_path, {"rubric.yaml": FULL}) / "rubric.yaml"
    expected = read_rubric(path)
    write(tmp_path, {"rubric.yaml": FULL.replace(f"{key} ", f"{key}\xa0")})
    assert read_rubric(path) == expected


def test_a_mistake_after_a_no_break_space_is_reported_on_its_own_line(tmp_path):
    rubric = FULL.replace("criteria:", "criteria:\xa0").replace("points: 0.1", "points:\xa0six")
    (problem,) = problems(tmp_path, rubric)
    assert problem.line == 6 and problem.text.startswith('"points" is "six".')


def test_a_no_break_space_inside_a_value_is_kept(tmp_path):
    write(tmp_path, {"rubric.yaml": FULL.replace("Statistics", "TP\xa01")})
    assert read_rubric(tmp_path / "rubric.yaml").title == "TP\xa01"


@pytest.mark.slow
def test_all_problems_come_at_once_with_exit_2(tmp_path):
    rubric = FULL.replace("0.1", "six").replace("test_odd", "test_od").replace("limits", "limit")
    write(tmp_path, {"rubric.yaml": rubric, "work/stats.py": "", **CHECKS})
    run = grade("work", cwd=tmp_path)
    assert run.returncode == 2 and not (tmp_path / "grade-report").exists()
    assert re.findall(r"rubric.yaml, line (\d+): ", run.stderr) == ["3", "6", "11"]
    assert run.stderr.endswith("3 problems to fix. Nothing was graded.\n")
