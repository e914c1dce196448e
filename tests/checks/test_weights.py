"""Weights, partial credit and extra credit, from plain pytest and from gradescope-utils."""

import pytest
import yaml
from support import checks_of, grade, write

from grader.errors import UsageError
from grader.model.result import redacted, to_json

RIGHT, WRONG = "def add(a, b): return a + b", "def add(a, b): return abs(a) + abs(b)"
GRADESCOPE = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import *
    from gradescope_utils.autograder_utils.files import check_submitted_files
    from work import add

    SECRET = -713

    class Adding(unittest.TestCase):
        @weight(0)
        def test_files(self):
            self.assertEqual(check_submitted_files(["work.py"]), [])

        @weight(1)
        @number("1.1")
        def test_small(self):
            "Adds small numbers"
            self.assertEqual(add(1, 2), 3)

        @partial_credit(3)
        def test_some(self, set_score=None):
            set_score(sum(add(a, 1) == a + 1 for a in (-1, 0, 1)))

        # It tries -713.
        @weight(6)
        @visibility("after_published")
        def test_negative(self):
            self.assertEqual(add(SECRET, 13), -700)
"""


def test_a_suite_for_gradescope_keeps_its_points_and_its_secrets(make):
    assignment = make(GRADESCOPE, reference=RIGHT)
    assert assignment.grade("add = lambda a, b: b + a").score == 10
    result = assignment.grade(WRONG)
    assert (result.score, result.status) == (3, "graded")
    assert checks_of(result)["Adding::test_small"].title == "1.1 Adds small numbers"
    assert b"713" in to_json(result) and b"713" not in to_json(redacted(result))


@pytest.mark.slow
def test_its_handout_lacks_the_hidden_tests_and_their_points(make, tmp_path):
    assignment, out = make(GRADESCOPE, reference=RIGHT), tmp_path / "out"
    run = grade("handout", out, cwd=assignment.root)
    assert run.returncode == 0, run.stderr
    source = (out / "assignment/checks/test_it.py").read_text()
    assert "test_small" in source and "713" not in source and "test_negative" not in source
    assert yaml.safe_load((out / "rubric.yaml").read_text())["criteria"] == [
        {"name": "All", "points": 4, "checks": ["test_*.py"]},
        {"name": "All (hidden checks)", "points": 6, "graded_later": True},
    ]
    assert "Score: 3 / 4 " in grade(cwd=write(out, {"work.py": WRONG})).stdout


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["apart", "together"])
def test_plain_pytest_has_weights_and_partial_credit(make, isolation):
    checks = """
        import pytest
        from grader import partial_credit
        from work import add
        def test_small(): assert add(1, 2) == 3
        @pytest.mark.weight(4)
        def test_signs():
            right = [add(a, 1) == a + 1 for a in (-2, -1, 0, 1)]
            partial_credit(sum(right) / 4, "Some sums are wrong.")
    """
    assignment = make(checks, isolation=isolation)
    result = assignment.grade(WRONG)
    assert (result.score, result.status, assignment.grade(RIGHT).score) == (6, "graded", 10)
    message = "Some sums are wrong. It earns 50% of this check's points."
    assert checks_of(result)["test_signs"].message == message


def test_a_weight_must_be_a_number(make):
    assignment = make("import pytest\n@pytest.mark.weight('2')\ndef test_it(): pass")
    with pytest.raises(UsageError, match="the weight of test_it is '2'"):
        assignment.grade(RIGHT)


def test_extra_credit_adds_to_the_score_but_not_to_the_maximum(make):
    checks = "from work import add\ndef test_a(): assert add(1, 1) == 2\ndef test_b(): assert add(-1, 1) == 0"
    criteria = """
        - {name: A, points: 10, checks: [test_it.py::test_a]}
        - {name: Bonus, points: 2, checks: [test_it.py::test_b], extra_credit: true}
    """
    assignment = make(checks, criteria=criteria)
    results = [assignment.grade(each) for each in (RIGHT, WRONG)]
    assert [(each.score, each.max_score) for each in results] == [(12, 10), (10, 10)]
