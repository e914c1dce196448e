"""Comparing with the reference on generated inputs."""

import json

import pytest
from support import ROOT, SAMPLES, grade_in_subprocess

pytestmark = pytest.mark.slow

CHECKS = """
    from hypothesis import strategies as st
    from grader import assert_like_reference
    from work import f
    def test_it(): assert_like_reference(f, st.tuples(st.lists(st.integers(0, 99))))
"""
RIGHT = "def f(items):\n if not items: raise ValueError\n return sum(items) / len(items)"


@pytest.mark.parametrize(
    ("old", "new", "outcome", "call", "words"),
    [
        ("sum(items) / len(items)", "sum(x / len(items) for x in items)", "passed", None, ""),
        (" / ", " // ", "failed", "f([0, 1])", "gave 0, but 0.5 was expected."),
        ("raise ValueError", "return 0", "failed", "f([])", "This call should raise ValueError."),
        (
            "sum(items)",
            "(sum(items) + 0 * items[:3][len(items) - 1])",
            "crashed",
            "f([0, 0, 0, 0])",
            "IndexError",
        ),
        (" return", " items.sort()\n return", "failed", "f([1, 0])", "It changed `items`"),
        ("def f", "def g", "missing", None, "does not define `f`"),
    ],
)
def test_the_smallest_failing_input_is_shown(make, old, new, outcome, call, words):
    check = make(CHECKS, reference=RIGHT).only(RIGHT.replace(old, new))
    assert (check.outcome, check.calls) == (
        outcome,
        [call] if call else [],
    ) and words in check.message


def test_a_timeout_is_not_shrunk(make):
    work = RIGHT.replace(" return", " while len(items) > 2: pass\n return")
    check = make(CHECKS, reference=RIGHT, limits="{cpu_seconds: 0.3}").only(work)
    assert check.outcome == "timeout" and check.calls != ["f([0, 0, 0])"]


def test_without_a_working_reference_it_is_an_error(make):
    assert "needs a solution in reference/" in make(CHECKS).only(RIGHT).message
    assert make(CHECKS, reference="g = 1").only(RIGHT).outcome == "error"


def test_every_student_and_run_gets_the_same_inputs(make, tmp_path):
    assignment = make(CHECKS, reference=RIGHT)
    tell = "seen = []\n" + RIGHT.replace(
        ":\n",
        ":\n seen.append(items[:])\n if len(seen) == 40: print(seen); __import__('os')._exit(0)\n",
        1,
    )
    inputs = [assignment.only(tell).printed, assignment.only("CONSTANT = 77\n" + tell).printed]
    grade_in_subprocess(assignment.hand_in(tell), "--out", tmp_path, cwd=assignment.root)
    inputs.append(
        json.loads((tmp_path / "results.json").read_bytes())["criteria"][0]["checks"][0]["printed"]
    )
    assert len(set(inputs)) == 1 and len(inputs[0]) > 200


def test_the_student_cannot_see_the_reference(make):
    work = "import os\ndef f(items): raise KeyError(os.listdir(), open('work.py').read().count('ValueError'))"
    assert "(['work.py'], 1)" in make(CHECKS, reference=RIGHT).only(work).message


def test_card_games_show_the_shrunk_example(tmp_path):
    grade_in_subprocess(SAMPLES / "keeps-last-card", "--out", tmp_path, cwd=ROOT)
    assert "shift_forward([1])" in (tmp_path / "report.html").read_text("utf-8")


def test_a_handout_refuses_a_criterion_that_mixes_them_in(make, tmp_path):
    assignment = make(CHECKS + "    def test_plain(): assert f([2]) == 2", reference=RIGHT)
    run = grade_in_subprocess("handout", tmp_path / "out", cwd=assignment.root)
    assert run.returncode == 2 and "test_it.py::test_it compares with the reference" in run.stderr
