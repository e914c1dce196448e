"""Doctests from the instructor's files, with the tests of ok and Otter among them."""

import pytest
from support import checks_of, grade, outcomes, write

from grader.errors import UsageError
from grader.model.result import redacted, to_json

RIGHT, WRONG = "def half(n): return n / 2", "def half(n): return n // 2"
DOCSTRINGS = '''
    def half(n):
        """
        >>> size = 3
        >>> half(size)
        1.5
        """
    def refuses():
        """
        >>> half("a")
        Traceback (most recent call last):
        TypeError: ...
        """
'''
OTTER = """
    OK_FORMAT = True
    test = {"name": "q1", "points": 10, "suites": [{"scored": False, "cases": [
        {"code": ">>> half(4) == 2\\nTrue", "hidden": False, "points": 1},
        {"code": ">>> half(5)\\n2.5", "hidden": False, "failure_message": "Mind the remainder."},
        {"code": ">>> half(713)\\n356.5"},
    ]}]}
"""
OK = '''
    test = {"name": "half", "points": 1, "suites": [
        {"type": "concept", "cases": [{"question": "Why?", "answer": "Because"}]},
        {"type": "doctest", "setup": ">>> from work import *\\n>>> four = 4", "cases": [{"code": r"""
            >>> print(half(four))
            2.0
            >>> half(None)
            TypeError
        """}]},
    ]}
'''


def rubric(file):
    return f"- {{name: A, points: 10, doctests: [{file}]}}"


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["apart", "together"])
def test_each_docstring_is_a_check_and_shows_its_example(make, isolation):
    assignment = make({"ex.py": DOCSTRINGS}, criteria=rubric("ex.py"), isolation=isolation)
    assert assignment.grade(RIGHT).score == 10
    result = assignment.grade(WRONG)
    assert (outcomes(result), result.score) == ({"half": "failed", "refuses": "passed"}, 5)
    check = checks_of(result)["half"]
    assert check.calls == ["size = 3", "half(size)"]
    assert check.message == "`half(size)` gave 1, but 1.5 was expected."
    assert outcomes(assignment.grade("halve = 1"))["half"] == "missing"


def test_a_text_file_is_one_check_whatever_its_encoding(make):
    text = "Half of 3 £:\r\n\r\n>>> half(3)\r\n1.5\r\n".encode("utf-16")
    assignment = make({"ex.txt": text}, criteria=rubric("ex.txt"))
    assert [assignment.grade(each).score for each in (RIGHT, WRONG)] == [10, 0]


def test_otters_points_and_hidden_cases_count(make):
    result = make({"q1.py": OTTER}, criteria=rubric("q1.py"), reference=RIGHT).grade(WRONG)
    assert (result.score, checks_of(result)["2"].hint) == (1, "Mind the remainder.")
    assert b"713" not in to_json(redacted(result))


def test_an_ok_test_runs_after_its_setup(make):
    assignment = make({"q.py": OK}, criteria=rubric("q.py"))
    assert [assignment.grade(each).score for each in (RIGHT, WRONG)] == [10, 0]


@pytest.mark.slow
def test_a_handout_lacks_the_hidden_cases(make, tmp_path):
    assignment, out = (
        make({"q1.py": OTTER}, criteria=rubric("q1.py"), reference=RIGHT),
        tmp_path / "out",
    )
    assert grade("handout", out, cwd=assignment.root).returncode == 0
    assert "713" not in (out / "assignment/checks/q1.py").read_text()
    shown = grade(cwd=write(out, {"work.py": WRONG})).stdout
    assert "Score: 1 / 5.5 " in shown and "Another 4.5 points" in shown


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("x = 1", "it holds no example"),
        ("def f(:", "line 1 is not Python"),
        ("test = {'suites': make()}", "must be written out"),
        ("OK_FORMAT = False", "Write them as pytest checks"),
    ],
)
def test_a_file_without_usable_examples_is_an_error(make, content, problem):
    with pytest.raises(UsageError, match=problem):
        make({"q.py": content}, criteria=rubric("q.py")).grade(RIGHT)


@pytest.mark.slow
def test_a_type_is_compared_with_the_library_that_the_work_imports(make):
    examples = ">>> type(row) is np.ndarray\nTrue\n>>> isinstance(row, np.ndarray)\nTrue\n"
    template = "import numpy as np\nrow = ..."
    assignment = make(
        {"ex.txt": examples}, criteria=rubric("ex.txt"), template={"work.py": template}
    )
    for row, score in (("np.arange(3)", 10), ("[0, 1, 2]", 0)):
        result = assignment.grade(template.replace("...", row))
        assert (result.score, result.status) == (score, "graded")
