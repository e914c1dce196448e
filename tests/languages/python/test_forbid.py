from textwrap import dedent

import pytest
from support import checks_of

from grader.languages.python.source.forbid import find_offences
from grader.model.check import Check
from grader.model.evidence import CheckEvidence, Evidence, Offence
from grader.model.submission import Submission
from grader.rubric import read_rubric
from grader.scoring.score import score as score_evidence


def offences(source, forbid=("sorted", "sort"), program=False, **others):
    files = {
        f"{name}.py": dedent(text).encode() for name, text in {"work": source, **others}.items()
    }
    used, programs = (set(), {"work.py"}) if program else ({("work", "f")}, set())
    return [
        (each.file, each.line, each.is_certain)
        for each in find_offences(files, forbid, used, set(), programs)
    ]


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("def f(x):\n  return sorted(x)", 2),
        ("def f(x):\n  x.sort()", 2),
        ("def f(x): return g(x)\ndef g(x): return sorted(x)", 2),
        ("order = sorted\ndef f(x): return order(x)", 1),
        ("f = lambda x: sorted(x)", 1),
        ("def f(x, sorted=sorted): return sorted(x)", 1),
        ("def sort(x):\n  x.sort()\ndef f(x): sort(x)", 2),
        ("def g():\n  sorted = 1\ndef f(x): return sorted(x)", 3),
        ("from builtins import sorted as s\ndef f(x): return s(x)", 2),
        ("import builtins\ndef f(x): return builtins.sorted(x)", 2),
        ("class A:\n  def m(self, x): return sorted(x)\ndef f(x): return A().m(x)", 2),
        ("def f(x): return f'{sorted(x)}'", 1),
    ],
)
def test_offence(source, line):
    assert offences(source) == [("work.py", line, True)]


@pytest.mark.parametrize(
    "source",
    [
        "def f(x): return x  # sorted(x)",
        "def f(x): return 'sorted(x)'",
        "def f(x):\n  sorted = list(x)\n  return sorted",
        "def f(sorted): return sorted",
        "def sort(x): return x\ndef f(x): return sort(x)",
        "def f(x): return x\ndef other(x): return sorted(x)",
        "def f(x): return x\nif __name__ == '__main__':\n  print(f([1]) == sorted([1]))",
        "class f:\n  def sort(self): pass\n  def m(self): self.sort()",
        "def f(x): return g(x, sort=True)",
    ],
)
def test_no_offence(source):
    assert offences(source) == []


def test_helper_modules_are_followed():
    helper = "def used(x): return sorted(x)\ndef unused(x): x.sort()"
    for source in ("import aid\ndef f(x): aid.used(x)", "from aid import *\ndef f(x): used(x)"):
        assert offences(source, aid=helper) == [("aid.py", 1, True)]
    assert len(offences("import aid", program=True, aid=helper)) == 2


def test_modules_dotted_names_and_keywords():
    source = "from statistics import median as m\ndef f(x):\n  while x: return m(x)"
    for name in ("statistics", "median", "statistics.median", "while"):
        assert offences(source, [name]) == [("work.py", 3, True)]
    assert offences(source, ["mean", "for"]) == []


CHECKS = (
    "import work\ndef test_f(): assert work.f([2, 1]) == [1, 2]\ndef test_g(): assert work.g() == 1"
)
CRITERIA = """
    - {name: F, points: 3, checks: ["test_it.py::test_f"], forbid: [sorted, sort]}
    - {name: G, points: 1, checks: ["test_it.py::test_g"], forbid: [sorted]}
"""


def test_it_zeroes_that_criterion_alone_and_shows_the_line(make):
    result = make(CHECKS, criteria=CRITERIA).grade(
        "def g(): return 1\ndef f(x):\n  return sorted(x)"
    )
    check = checks_of(result)["test_f"]
    assert (result.score, check.outcome) == (1, "forbidden")
    assert [(line.number, line.text) for line in check.trace] == [(3, "return sorted(x)")]


@pytest.mark.parametrize(
    ("found", "points", "needs_review"),
    [
        ([], [3, 1], False),
        ([Offence("work.py", 3, "sorted")], [0, 1], False),
        ([Offence("work.py", 3, "sort", is_certain=False)], [3, 1], True),
    ],
)
def test_the_evidence_alone_decides_the_points(make, found, points, needs_review):
    rubric = read_rubric(make(CHECKS, criteria=CRITERIA).root / "rubric.yaml")
    plan = {name: [Check(name, name, "test_it.py")] for name in ("F", "G")}
    evidence = Evidence({check: CheckEvidence() for (check,) in plan.values()})
    evidence.offences["F"] = found
    scored = score_evidence(rubric, plan, Submission("no files"), evidence)
    assert [each.points for each in scored.criteria] == points
    assert scored.needs_review == needs_review


def test_a_method_that_may_be_the_students_own_is_for_review(make):
    work = "def g(): return 1\nclass A:\n def sort(self): pass\ndef f(x):\n x.sort()\n return x"
    result = make(CHECKS, criteria=CRITERIA).grade(work)
    assert (
        result.status == "review"
        and "work.py, line 5, may use the forbidden `sort`" in result.notes[0]
    )


@pytest.mark.parametrize(
    ("work", "outcome"),
    [
        ("total = sum", "forbidden"),
        ("from math import fsum as total", "forbidden"),
        ("from builtins import sum as total", "forbidden"),
        ("import functools\n@functools.cache\ndef total(v): return sum(v)", "forbidden"),
        (
            "def total(v): return sum(v)\nif __name__ == '__main__':\n  sum = total([1])",
            "forbidden",
        ),
        ("def total(v): return 3\nif __name__ == '__main__':\n  total = sum([1])", "passed"),
        ("def total(v): return sum(v)\ndef total(v): return 3", "passed"),
        ("def total(v: int) -> int: return 3", "passed"),
        (
            "from collections import *\nR = namedtuple('R', 'sum n')\ndef total(v): return R(3, 0).sum",
            "passed",
        ),
    ],
)
def test_the_name_that_the_check_used_is_what_counts(make, work, outcome):
    criteria = "- {name: A, points: 1, checks: [test_it.py], forbid: [sum, fsum, int]}"
    checks = "from work import total\ndef test_it(): assert total((1, 2)) == 3"
    assert make(checks, criteria=criteria).only(work).outcome == outcome


def test_a_file_too_large_to_read_is_for_review(make):
    work = "def g(): return 1\ndef f(x): return sorted(x)\n" + "#" * 200_000
    assert make(CHECKS, criteria=CRITERIA).grade(work).status == "review"


def test_an_import_inside_the_check_does_not_widen_the_search(make):
    criteria = "- {name: A, points: 1, checks: [test_it.py], forbid: [sum]}"
    assignment = make("def test_it():\n from work import f\n assert f() == 1", criteria=criteria)
    assert assignment.only("def f(): return 1\ndef g(x): return sum(x)").outcome == "passed"


@pytest.mark.parametrize(
    ("method", "score", "status"),
    [
        ("def mode(self): return sorted([])", 1, "graded"),
        ("def helper(self): return sorted([])", 0, "graded"),
        ("def __init__(self): sorted([])", 0, "graded"),
        ("def __len__(self): return len(sorted([]))", 0, "graded"),
        ("def __str__(self): return str(sorted([]))", 1, "review"),
    ],
)
def test_only_the_methods_that_are_used_count(make, method, score, status):
    criteria = "- {name: A, points: 1, checks: [test_it.py], forbid: [builtins.sorted]}"
    checks = "from work import S\ndef test_it(): assert S().median() == 1 and len(S()) == 0"
    work = f"""
        class S:
            def median(self): return self.helper() or 1
            def helper(self): pass
            def __len__(self): return 0
            {method}
    """
    result = make(checks, criteria=criteria).grade(work)
    assert (result.score, result.status) == (score, status)


def test_a_method_that_a_library_may_call_is_in_doubt_and_a_variable_calls_none():
    method = "\n  def run(self): sorted([])\ndef f():\n  run = A()\n  run.start()"
    assert offences(f"import threading\nclass A(threading.Thread):{method}") == [
        ("work.py", 3, False)
    ]
    assert offences(f"class A:{method}") == []


@pytest.mark.slow
def test_doctest_may_run_any_method(make):
    criteria = "- {name: A, points: 1, checks: [test_it.py], forbid: [sorted]}"
    checks = (
        "import doctest, work\ndef test_it(): assert work.A() and not doctest.testmod(work).failed"
    )
    work = "class A:\n def m(self):\n  '>>> A().m()'\n  sorted([])"
    assert make(checks, criteria=criteria).grade(work).status == "review"
