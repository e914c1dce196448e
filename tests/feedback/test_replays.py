"""From a wrong answer to the student's own line."""

from unittest.mock import Mock

import pytest
from support import checks_of

from grader.model.result import redacted
from grader.reports.html import render_report
from grader.reports.problems import problems_of
from grader.reports.terminal import summary

SLOT = """
    def f(value, row):
        for place in range(len(row)):
            if value < row[place]:
                return place
        return len(row)
"""
WRONG_SLOT = "from work import f\ndef test_it(): assert f(20, [5, 10, 20, 40]) == 2"
RETURNS = "from work import f\ndef test_it(): assert f([3, 1, 2]) == 6"
both_ways = pytest.mark.parametrize("isolation", ["apart", "together"])


@both_ways
def test_the_returning_line_its_values_and_its_condition(make, isolation):
    result = make(WRONG_SLOT, isolation=isolation).grade(SLOT.lstrip("\n"))
    (check,) = checks_of(result).values()
    assert (check.line.number, check.replay.role) == (4, "Returned at")
    assert check.replay.values == {"place": "3"}
    assert check.replay.reason == (
        "`value < row[place]` on line 3 was true, with `value = 20`, `row[place] = 40` and "
        "`place = 3`."
    )
    assert [change.values for change in check.replay.changes[1:]] == [{"place": n} for n in "0123"]
    assert "Returned at work.py, line 4: return place" in summary(result)


@both_ways
def test_the_line_that_last_changed_the_list(make, isolation):
    checks = "from work import f\ndef test_it():\n a = [1, 2]\n f(a)\n assert a == [2, 1]"
    work = "def put(b):\n b[0] = 2\ndef f(a):\n a[1] = 7\n put(a)\n done = True"
    check = make(checks, isolation=isolation).only(work)
    assert (check.replay.role, check.line.number) == ("Last changed at", 2)


@pytest.mark.slow
@both_ways
def test_the_line_that_printed_the_wrong_character(make, isolation):
    checks = """
        from grader import assert_transcript, run_program
        def test_a(): assert_transcript(run_program("work.py", ["4"]), "N? 4\\nTwice: 8\\nBye")
        def test_b(): assert_transcript(run_program("work.py", ["3"]), "N? 3\\nTwice: 6\\nBye")
    """
    work = "n = int(input('N? '))\nprint('Twice:', end=' ')\nprint(n + 1)\nprint('Bye')"
    (problem,) = problems_of(make(checks, isolation=isolation).grade(work))
    assert (problem.lead.line.number, problem.lead.replay.values) == (3, {"n": "4"})
    assert (len(problem.others), problem.points) == (1, 10)


@both_ways
def test_output_that_a_check_captures_is_traced(make, isolation):
    checks = "import work\ndef test_it(capsys):\n work.f()\n assert capsys.readouterr().out == 'a\\nb\\n'"
    check = make(checks, isolation=isolation).only("def f():\n print('a')\n print('c')\n x = 1")
    assert (check.replay.role, check.line.number) == ("Printed at", 3)


@pytest.mark.parametrize(
    ("body", "role", "line", "reason"),
    [
        ("if items: return 1\n return 2", "Returned at", 2, "`items` on line 2 was true"),
        ("if not items: return 1\n return 2", "Returned at", 3, "`not items` on line 2 was false"),
        ("if not items: return 1", "Ended after", 2, ""),
        ("with open('x', 'w'):\n  return 1", "Returned at", 3, ""),
        ("for x in items[3:]:\n  return x", "Ended after", 2, "The loop on line 2 never ran"),
        ("n = 0\n while n < 20000:\n  n += 1\n return n", "Returned at", 5, ""),
    ],
)
def test_how_a_call_ended(make, body, role, line, reason):
    check = make(RETURNS).only(f"def f(items):\n {body}")
    assert (check.replay.role, check.line.number) == (role, line)
    assert check.replay.reason.startswith(reason) and bool(reason) == bool(check.replay.reason)


@pytest.mark.parametrize("under_a_trace", ["return 6", "return 4", "os._exit(1)"])
def test_a_second_run_that_differs_changes_nothing_and_is_not_shown(make, under_a_trace):
    work = f"import os, sys\ndef f(items):\n if sys.gettrace(): {under_a_trace}\n return 5"
    result = make(RETURNS).grade(work)
    (check,) = checks_of(result).values()
    assert (result.score, result.status, check.outcome) == (0, "graded", "failed")
    assert check.replay is None and 'href="#f0-2"' in render_report(result, {"work.py": b""})


def test_only_the_lead_of_a_card_runs_again_and_passing_work_does_not(make, monkeypatch):
    assignment = make(RETURNS + "\ndef test_more(): assert f([6]) == 6")
    run = Mock(wraps=assignment.grader.worker.run)
    monkeypatch.setattr(assignment.grader.worker, "run", run)
    for work, traced in (("def f(a): return sum(a)", []), ("def f(a): return 9", [1])):
        assignment.grade(work)
        assert [len(it.args[0].checks) for it in run.mock_calls if it.args[0].is_traced] == traced


def test_nothing_of_a_hidden_check_reaches_the_student(make):
    checks = (
        "from work import *\ndef test_a(): assert f(1) == 0\ndef test_b(): assert g(7654321) == 0"
    )
    criteria = """
        - {name: A, points: 1, checks: ["test_it.py::test_a"]}
        - {name: B, points: 1, checks: ["test_it.py::test_b"], hidden: true}
    """
    result = make(checks, criteria=criteria).grade("def f(n): return n\ndef g(n): return n")
    assert checks_of(result)["test_b"].replay.values == {"n": "7654321"}
    assert "7654321" not in repr(redacted(result))


@both_ways
@pytest.mark.parametrize("wrong", ["7", "1 / 0"])
def test_a_subtest_shows_its_own_call(make, isolation, wrong):
    checks = """
        import unittest, work
        class T(unittest.TestCase):
            def test_it(self):
                for n in range(1, 31):
                    with self.subTest(n=n): self.assertEqual(work.f(n), 2 * n)
    """
    check = make(checks, isolation=isolation).only(f"def f(n): return {wrong} if n == 3 else n + n")
    assert check.calls == ["# after 2 earlier calls", "f(3)"] and check.trace
