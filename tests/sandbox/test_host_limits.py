"""A limit of the machine is our failure: the result is review, and is not remembered."""

import csv
import json
import shutil
import sys
from types import SimpleNamespace

import pytest
from support import grade_in_subprocess, write

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource")
CHECKS = "from work import f\ndef test_it(): assert f()"


def limited(name, value):
    which = getattr(resource, f"RLIMIT_{name}")
    return {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems enforce few of these")
@pytest.mark.parametrize(
    ("name", "value", "body", "words"),
    [
        ("FSIZE", 64 * 1024, "print('x' * 160_000)", "ulimit -f"),
        ("FSIZE", 64 * 1024, "open('out', 'w').write('x' * 160_000)", "ulimit -f"),
        ("NOFILE", 64, "held = [open(__file__) for _ in range(80)]", "ulimit -n"),
        ("AS", 600 * 2**20, "bytearray(590 * 2**20)", "ulimit -v"),
    ],
)
def test_right_work_that_meets_a_ulimit_is_for_review(make, name, value, body, words):
    assignment = make(CHECKS, limits="{memory_mb: 700}")
    work = assignment.hand_in(f"def f():\n {body}\n return True")
    run = grade_in_subprocess(work, cwd=assignment.root, **limited(name, value))
    result = json.loads((assignment.root / "grade-report/results.json").read_bytes())
    assert result["status"] == "review" and words in run.stdout


def test_a_class_is_graded_again_once_the_limit_is_gone(make, either_path):
    course = make(CHECKS).root
    write(course, {"class/a/work.py": "def f():\n print('x' * 160_000)\n return True"})
    seen = []
    for options in (limited("FSIZE", 64 * 1024), {}):
        grade_in_subprocess("class", "class", cwd=course, **options)
        with (course / "grade-report/grades.csv").open(encoding="utf-8-sig") as file:
            seen += [(row["status"], row["score"]) for row in csv.DictReader(file)]
    assert seen == [("review", ""), ("graded", "10")]


@pytest.mark.skipif(sys.platform != "linux", reason="only a fork inherits the patch")
def test_a_failure_on_a_full_disk_is_for_review_but_a_pass_stands(make, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0, total=2**30))
    assignment = make(CHECKS)
    failed, passed = (assignment.grade(f"def f(): return {value}") for value in (0, 1))
    assert (failed.status, passed.status, passed.score) == ("review", "graded", 10)
    assert "is full" in failed.criteria[0].checks[0].message


@pytest.mark.skipif(sys.platform != "linux", reason="only a fork inherits the patch")
def test_a_child_process_that_may_have_met_a_full_disk_is_for_review(make, monkeypatch):
    """It has removed its file by the time that we look, and its message went to the check."""
    assignment = make("import subprocess\ndef test_it():\n import work\n assert subprocess.call(['false']) == 0")  # fmt: skip
    assert assignment.grade("").status == "graded"
    monkeypatch.setattr(
        shutil, "disk_usage", lambda path: SimpleNamespace(free=5 << 20, total=2**30)
    )
    result = assignment.grade("")
    assert result.status == "review" and "is full" in result.criteria[0].checks[0].message
