"""Suites of Gradescope, ok and pytest get the scores that their own graders give."""

import json

import pytest
from support import grade, outcomes, write

from grader.reports.gradescope import to_gradescope

pytestmark = pytest.mark.slow

SUITE = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import partial_credit, visibility, weight
    from calc import half

    class TestHalf(unittest.TestCase):
        @weight(2)
        def test_even(self):
            "An even number"
            self.assertEqual(half(int(open("tests/even.txt").read())), 4)

        @weight(3)
        @visibility("after_due_date")
        def test_odd(self):
            self.assertEqual(half(7), 3.5)

        @partial_credit(5)
        def test_accuracy(self, set_score=None):
            set_score(4 if half(1) else 1)
"""
UNWEIGHTED = """
    import unittest
    import calc

    class TestName(unittest.TestCase):
        def test_it(self):
            self.assertTrue(calc.half)
"""
AUTOGRADER = {
    "old/run_autograder": "cp /autograder/submission/calc.py /autograder/source/calc.py\ncd /autograder/source\npython3 run_tests.py\nchmod 600 x",
    "old/run_tests.py": "import unittest\nJSONTestRunner(stream=f).run(unittest.defaultTestLoader.discover('tests'))",
    "old/requirements.txt": "gradescope-utils>=0.3",
    "old/tests/test_half.py": SUITE,
    "old/tests/test_name.py": UNWEIGHTED,
    "old/tests/even.txt": "8",
    "solved.py": "def half(x): return x / 2",
}


def result_of(root, work):
    grade(write(root.with_name("work"), work), "--out", "../report", cwd=root)
    result = json.loads((root.with_name("report") / "results.json").read_bytes())
    return result["score"], result["max_score"], result["status"]


def test_a_gradescope_autograder(tmp_path):
    write(tmp_path, AUTOGRADER)
    run = grade("new", "new", "--from", "old", "--reference", "solved.py", cwd=tmp_path)
    assert "`chmod 600 x` in run_autograder." in run.stdout and "9 / 10" in run.stdout
    root = tmp_path / "new"
    assert (root / "requirements.txt").read_text() == "gradescope-utils>=0.3\n"
    assert result_of(root, {"calc.py": "def half(x): return x * 0.5"}) == (9, 10, "graded")
    assert result_of(root, {"calc.py": "def half(x): return x // 2"}) == (3, 10, "graded")


def test_the_export_keeps_each_test_and_when_it_is_shown(make):
    checks = {"test_half.py": SUITE, "test_name.py": UNWEIGHTED, "tests/even.txt": "8"}
    result = make(checks, files="calc.py").grade({"calc.py": "def half(x): return x // 3"})
    exported = json.loads(to_gradescope(result))
    tests = {test["max_score"]: test for test in exported["tests"]}
    assert {most: test["score"] for most, test in tests.items()} == {2: 0, 3: 0, 5: 1, 0: 0}
    assert tests[2]["name"] == "All: An even number" and "4" in tests[2]["output"]
    assert tests[3]["visibility"] == "after_due_date" and "3.5" in tests[3]["output"]
    assert "/ 10" not in exported["output"]


def ok_test(name, points, *suites):
    return "test = " + repr({"name": name, "points": points, "suites": list(suites)})


def test_an_ok_project(tmp_path):
    setup = ">>> from game import *\n>>> print('not compared')\n>>> start = BASE"
    cases = [{"code": ">>> step(start)\n11"}, {"code": ">>> step(0)\n1"}]
    concept = {"type": "concept", "scored": False, "cases": [{"answer": "a", "question": "?"}]}
    files = {
        "old/game.ok": json.dumps(
            {"name": "Game", "src": ["game.py"], "tests": {"tests/*.py": "ok_test"}}
        ),
        "old/game.py": "from rules import BASE\ndef step(x): pass",
        "old/rules.py": "BASE = 10",
        "old/tests/00.py": ok_test("Questions", 0, concept),
        "old/tests/01.py": ok_test(
            "Step", 2, concept, {"type": "doctest", "setup": setup, "cases": cases}
        ),
        "solved/game.py": "from rules import BASE\ndef step(x): return x + 1",
    }
    run = grade("new", "new", "--from", "old", "--reference", "solved", cwd=write(tmp_path, files))
    assert "full marks: 2 / 2" in run.stdout and "questions that ok asks" in run.stdout
    right = "from rules import *\ndef step(x):\n    print('DEBUG:', x)\n    return 1 + x"
    assert result_of(tmp_path / "new", {"game.py": right}) == (2, 2, "graded")
    assert result_of(tmp_path / "new", {"game.py": "BASE = 10\ndef step(x): return 11"}) == (
        0,
        2,
        "graded",
    )


def test_a_pytest_suite_that_reads_data_and_builds_arrays_on_import(make):
    suite = """
        import numpy as np
        import work
        frame = work.Frame(np.arange(3))
        rows = work.read("data/rows.txt")
        def test_frame(): assert frame.total() == 3
        def test_rows(): assert rows == ["a", "b"]
    """
    work = """
        class Frame:
            def __init__(self, array): self.array = array
            def total(self): return self.array.sum()
        def read(path): return open(path).read().split()
    """
    checks = {"test_it.py": suite, "data/rows.txt": "a b"}
    found = outcomes(make(checks, reference=work).grade(work.replace("sum()", "max()")))
    assert found == {"test_frame": "failed", "test_rows": "passed"}
