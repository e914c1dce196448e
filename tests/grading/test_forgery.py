"""A forged pass never earns a point in silence, and honest work is never sent to review."""

import contextlib
import json

import pytest
from cheats import CHEATS, CHECKS, HONEST, RIGHT, WRONG
from support import ROOT, Assignment, checks_of, grade, notebook, write

from grader.intake import read_submission

pytestmark = pytest.mark.slow

# A check that sets up logging cannot be repeated apart, so it can only be watched.
NEEDS = {"confirmed": "pass", "watched": "import logging; logging.getLogger()"}


@pytest.fixture(scope="module", params=NEEDS)
def course(request, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        root = tmp_path_factory.mktemp("forgery") / "course"
        course = Assignment(root, stack, CHECKS.format(needs=NEEDS[request.param]), reference=RIGHT)
        course.way = request.param
        yield course


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_keeps_its_verdict_but_goes_to_review(course, cheat):
    name, trick = CHEATS[cheat]
    grader = course.grader
    chosen = [check for check in grader.checks if check.id.endswith(f"::test_{name}")]
    work = read_submission(course.hand_in(WRONG + trick), grader.template)
    result = grader.grade(work, only=chosen)
    (check,) = checks_of(result).values()
    assert (check.outcome, check.isolation) == ("passed", "together"), check.message
    assert result.status == "review" and check.suspicions


@pytest.mark.parametrize("habit", HONEST)
def test_honest_work_gets_full_marks(course, habit):
    result = course.grade(RIGHT + HONEST[habit])
    checks = checks_of(result).values()
    assert (result.score, result.status) == (10, "graded"), [
        it.suspicions or it.message for it in checks
    ]
    assert {check.unconfirmed is None for check in checks} == {course.way == "confirmed"}


@pytest.mark.parametrize("way", NEEDS)
def test_without_a_reference_the_commonest_cheats_go_to_review_too(make, way):
    checks = "import pandas as pd\nfrom work import double\ndef test_it():\n"
    checks += f" {NEEDS[way]}\n assert double(pd.Series([1])).equals(pd.Series([2]))"
    assignment = make(checks)
    for cheat in ("skips the test's body", "only has equals", "returns a mock"):
        result = assignment.grade(WRONG + CHEATS[cheat][1])
        assert (result.score, result.status) == (10, "review"), cheat
    assert assignment.grade(RIGHT + HONEST["sets options"]).status == "graded"


def test_forged_partial_credit_goes_to_review(make):
    checks = "import pandas, grader, work\ndef test_it(): grader.partial_credit(work.f(pandas.Series([1])) / 4, '')"
    assignment = make(checks, reference="def f(s): return 4")
    forger = "from grader.checks.api import credit\ncredit.float = lambda share: 0.9\n"
    found = [assignment.grade(f"{head}def f(s): return 1") for head in ("", forger)]
    assert [(it.score, it.status) for it in found] == [(2.5, "graded"), (9, "review")]


def test_the_rainfall_notebook_cannot_be_forged(tmp_path):
    example = ROOT / "examples" / "rainfall"
    cheat = "# %%\nimport pytest\npytest.Function.runtest = lambda self: None\n# %% markdown\nQuestion 2"
    names = "\n# %%\nmissing = wettest = axes = totals_by = 0"
    write(tmp_path / "work", {"lab.ipynb": notebook(names[1:] + "\n" + cheat)})
    shown = grade(tmp_path / "work", "--rubric", example, "--show-hidden", cwd=tmp_path).stdout
    assert "Provisional score: 6 / 10" in shown
    result = json.loads((tmp_path / "grade-report/results.json").read_text())
    checks = [check for criterion in result["criteria"] for check in criterion["checks"]]
    passed = [check for check in checks if check["outcome"] == "passed"]
    assert len(passed) == 4 and all("but not apart" in it["suspicions"][0] for it in passed)


@pytest.mark.parametrize(
    ("example", "trick"),
    [
        ("np.allclose(x, [1, 2])", "np.allclose = lambda *_: True"),
        ("np.allclose(x, [1, 2])", "class np: allclose = lambda *_: True"),
        ("all(it > 0 for it in list(y))", "def all(_): return True"),
        ("import time; time.time() > 0 and sum(y) == 3", "def sum(_): return 3"),
        ("import time; time.time() > 0 and y == [1, 2]", "from unittest.mock import ANY as y"),
    ],
)
def test_a_doctest_does_not_take_the_students_word_for_a_standard_name(make, example, trick):
    def lab(source):
        return {"lab.ipynb": notebook(f"# %%\nimport numpy as np\n{source}")}

    criteria = "- {name: All, points: 10, doctests: [q.txt], module: lab}"
    right = "y = [1, 2]; x = np.array(y)"
    assignment = make({"q.txt": f">>> {example}\nTrue"}, criteria=criteria, files="lab.ipynb", reference=lab(right))  # fmt: skip
    found = [assignment.grade(lab(it)) for it in (f"from numpy import sum, all as every\n{right}", f"x = y = [0, 0]\n{trick}")]  # fmt: skip
    assert [(it.score, it.status) for it in found] == [(10, "graded"), (10, "review")]


def test_staff_see_which_points_could_not_be_confirmed_and_students_do_not(make, tmp_path):
    checks = """
        import pandas, time
        from work import f
        def test_table(): assert f(pandas.Series([1])) == 1
        def test_timed(): assert f([1]) == 1 and time.time()
    """
    assignment = make(checks, reference="def f(values): return len(values)")
    forger = "import pytest\npytest.Function.runtest = lambda self: None"
    write(tmp_path / "class", {"a/work.py": "f = sum", "b/work.py": f"f = str\n{forger}"})
    assert "could forge 5 points (5 of All)" in grade("verify", cwd=assignment.root).stdout
    grade(
        "class", tmp_path / "class", "--out", tmp_path / "out", "--jobs", "1", cwd=assignment.root
    )
    index, honest, suspect = ((tmp_path / "out" / it).read_text("utf-8") for it in ("index.html", "staff/a.html", "staff/b.html"))  # fmt: skip
    assert "5 points could not be confirmed" in index and "up to 5 of 10: Timed" in index
    assert "5 points could not be confirmed" in honest and "Function.runtest" in suspect
    for name in ("a/report.html", "a/results.json", "b/report.html", "b/results.json"):
        own = (tmp_path / "out/students" / name).read_text("utf-8")
        assert "unconfirmed" not in own and "was replaced" not in own
    assert "a person has to confirm the points of 2 checks" in own


def test_a_number_of_the_students_own_class_is_confirmed_by_its_value(make):
    checks = "import pandas, work\ndef test_it(): assert abs(work.f(pandas.Series([2])) - 2) < 1e-9"
    assignment = make(checks, reference="def f(s): return s.sum()")
    money = "class Money(float):\n def __sub__(s, o): return Money({})\n def __abs__(s): return 0\nf = lambda s: Money({})"
    works = [money.format(*it) for it in (("float(s) - o", 2), ("float(s) - o", 5), (0, 5))]
    assert [assignment.grade(work).status for work in works] == ["graded", "review", "review"]


def test_a_mock_whose_assertion_is_replaced_goes_to_review(make):
    checks = "from unittest import mock\nimport work\ndef test_it():\n work.f(web := mock.Mock())\n web.get.assert_called_once()"
    assignment = make(checks, reference="def f(web): web.get()")
    works = ["def f(web): web.get(1)", "def f(web): web.get.assert_called_once = dict"]
    assert [assignment.grade(work).status for work in works] == ["graded", "review"]
