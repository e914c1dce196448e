"""Cards, and what is said about their points."""

from msgspec.structs import replace

from grader.model.result import Adjustment, CheckResult, CriterionResult, Line, Result
from grader.reports.html import render_report
from grader.reports.problems import problems_of
from grader.reports.terminal import summary


def result_of(*checks, **options):
    criterion = CriterionResult("A", 0, 10, list(checks), **options)
    return Result(status="graded", score=0, max_score=10, notes=[], criteria=[criterion])


def failed(id, call, **fields):
    return CheckResult(id, "failed", "One.\nTwo.", id, cause="c", calls=[call], lost=2.5, **fields)


def test_a_card_leads_with_a_telling_example_and_adds_up_its_points():
    checks = (
        failed("a", "f([5])"),
        failed("b", "f([1, 2, 3])", cut_short=True),
        failed("c", "f([4, 9, 2, 11])"),
    )
    (problem,) = problems_of(result_of(*checks))
    assert (problem.lead.id, problem.points) == ("c", 7.5)
    assert problems_of(result_of(*checks, all_or_nothing=True))[0].points == 10


def test_a_message_of_several_lines_is_lines_in_the_terminal():
    assert "\n  One.\n  Two.\n" in summary(result_of(failed("a", "f()")))


def test_the_points_line_up_in_the_terminal_after_any_name():
    names = {"Sorted": 0, "排序": 2, "Cafe\u0301": 2}  # Each with the spaces that make six columns.
    criteria = [CriterionResult(name, 0, 10, []) for name in names]
    shown = summary(replace(result_of(), criteria=criteria))
    assert all(f"{name}{' ' * spaces}      0 / 10" in shown for name, spaces in names.items())


def test_without_a_traced_line_the_function_is_linked():
    check = failed("a", "f()", definition=Line("work.c", 2, "int f(void) {", "f"))
    assert 'href="#f0-2">work.c, line 2, in f' in render_report(result_of(check), {"work.c": b""})


def test_full_marks_by_hand_leave_nothing_to_fix():
    result = result_of(failed("a", "f()"))
    forgiven = replace(result, score=10, adjustments=[Adjustment(0, 10, "The check was unfair.")])
    for words in ("Fix this first", "What to fix", "at stake", "0 of 1 checks"):
        assert words in render_report(result, {}) and words not in render_report(forgiven, {})
