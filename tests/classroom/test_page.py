"""The class page. All the people are samples, and their results are made in memory."""

from fractions import Fraction

import pytest
from support import WORST_CONTRAST, real_browser, write

from grader.classroom.grades.adjustments import Change
from grader.classroom.grades.final import Decisions, Terms, settle
from grader.classroom.grades.outputs import index_html
from grader.classroom.grades.overview import Overview, _histogram
from grader.classroom.grades.store import Checked
from grader.classroom.platforms.naming import Upload
from grader.classroom.platforms.students import Student
from grader.model.result import CheckResult, CriterionResult, Line, Result
from grader.reports.html import ForStaff, Link, render_report
from grader.rubric.model import Amount

FILES = {"work.py": b"def f(items):\n    for item in items:\n        return '<b>'\n"}


def check(id, outcome="passed", mistake="", line=3):
    start = Line("work.py", 1, "def f(items):", "f")
    return CheckResult(
        id, outcome, f"See line {line}.", id, calls=["f([])"], definition=start, mistake=mistake
    )


def result(*checks, status="graded"):
    """The last check is hidden. Each is worth 5 points."""
    criteria = [
        CriterionResult(name, 5 * [it.outcome for it in own].count("passed"), 5 * len(own), list(own), hidden)
        for name, own, hidden in (("Seen", checks[:-1], False), ("Unseen", checks[-1:], True))
    ]  # fmt: skip
    score = sum(each.score for each in criteria)
    return Result(status=status, score=score, max_score=15, notes=[], criteria=criteria)


RESULTS = [
    result(check("a"), check("b"), check("c")),
    result(check("a", "failed", "Early return"), check("b"), check("c", "failed")),
    result(check("a"), check("b", "failed", "Early return", 9), check("c", "failed", "Early return")),
    result(check("a"), check("b"), check("c", "failed")),
    result(check("a", "error"), check("b", "error"), check("c", "error"), status="review"),
]  # fmt: skip


def overview_of(size, order=iter):
    overview = Overview()
    for number in order(range(size)):
        name, found = "Zoë <i>Sample" if number == 7 else f"Sample {number}", RESULTS[number % 5]
        changes = [Change(None, Amount(Fraction(-1)), "One day <late>.")] if number == 1 else []
        final = settle([Checked("", found)], Decisions([Terms()], changes), {})
        student = Student(str(number), name, [Upload(None, "", "")], [], str(number))
        overview.add(student, final, Terms(), FILES)
    return overview


def test_one_mistake_is_one_group_and_every_failing_student_is_in_a_group():
    mistakes = overview_of(10).mistakes
    early, unknown = mistakes.commonest_first()
    assert (early.name, early.subject, len(early.rows)) == ("Early return", "f", 4)
    assert [row.student.id for row in unknown.rows] == ["3", "8"] and mistakes.students == 6
    assert early.example.code[-1].text == "        return '<b>'"


def test_a_check_that_could_not_be_judged_is_in_no_denominator():
    rates = [(rate.id, rate.passed, rate.students) for rate in overview_of(10).rates()]
    assert rates == [("c", 2, 8), ("a", 6, 8), ("b", 6, 8)]


def test_the_order_of_grading_changes_nothing():
    assert index_html("T", overview_of(20), {}) == index_html("T", overview_of(20, reversed), {})


@pytest.mark.parametrize(
    ("scores", "maximum", "bars"),
    [
        ([0, 1.5, 2.5, 3], 2.5, [(0, 1), (1, 1), (2, 0), (2.5, 2)]),
        ([19.99, 20], 20, [*((start, 0) for start in range(0, 18, 2)), (18, 1), (20, 1)]),
        ([0], 0, [(0, 1)]),
    ],
)
def test_the_histogram_is_in_points(scores, maximum, bars):
    assert _histogram(scores, maximum) == bars


@pytest.mark.slow
def test_the_pages_in_a_browser_with_2000_students(tmp_path):
    staff = ForStaff(Link("Sample 6", "6.html"), Link("Sample 8", "8.html"), [])
    index = index_html("T", overview_of(2000), {})
    write(tmp_path, {"index.html": index, "staff/7.html": render_report(RESULTS[2], FILES, staff)})
    address = (tmp_path / "index.html").as_uri()
    with real_browser() as browser:
        page, problems = browser.new_page(viewport={"width": 1280, "height": 720}), []
        page.on("pageerror", problems.append)
        page.goto(address)
        summary = page.locator(".summary")
        assert summary.evaluate("it => it.getBoundingClientRect().bottom") < 720
        text = " ".join(summary.inner_text().split())
        for answer in ("Mean 8.7", "Median 7.5", "400 submissions to review", "400 of 1600 passed"):
            assert answer in text
        assert "Early return 800 students" in text

        people = page.locator("#people tbody tr")
        assert people.count() == 20 and "5 → 4 One day <late>." in people.nth(1).inner_text()
        page.get_by_role("button", name="Score").focus()
        page.keyboard.press("Enter")
        assert "to review" in people.first.inner_text()
        page.keyboard.press("Enter")
        assert people.first.locator("td").first.inner_text() == "15"
        page.fill("input", "zoe")
        for go_back in (page.go_back, page.get_by_role("link", name="Back to the class").click):
            people.get_by_role("link", name="Zoë <i>Sample").click()
            page.get_by_role("link", name="Unseen").click()
            assert "hidden check" in page.inner_text(":target")
            page.go_back()
            go_back()
            page.wait_for_selector("#people [aria-sort=descending]")
            assert people.count() == 1 and page.input_value("input") == "zoe"
        page.fill("input", "7")  # Next follows the table as it is sorted, and not the alphabet.
        page.get_by_role("button", name="Show all").click()
        names = people.get_by_role("link").all_inner_texts()
        people.get_by_role("link", name="Zoë <i>Sample").click()
        following = names[names.index("Zoë <i>Sample") + 1]
        assert following != "Sample 8" and page.inner_text("[rel=next]") == f"Next: {following} →"
        page.go_back()
        page.fill("input", "")

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("#people td").evaluate_all(
            "cells => cells.every(it => it.scrollWidth <= it.clientWidth)"
        )
        for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
            page.emulate_media(media=media, color_scheme=scheme)
            assert page.locator("body").evaluate(WORST_CONTRAST) >= 4.5
        page.emulate_media(media="screen")
        page.get_by_role("button", name="Show all").click()
        assert people.count() == 2000 and not problems

        page = browser.new_page(java_script_enabled=False)
        page.goto(address)
        assert page.locator("#people tbody tr").count() == 2000


def test_nobody_is_under_two_accounts_of_one_functions_wrong_answers():
    found = result(
        check("a", "failed", "1 too high"), check("b"), check("c", "failed", "1 too low")
    )
    overview, student = Overview(), Student("1", "Sample", [Upload(None, "", "")], [], "1")
    overview.add(student, settle([Checked("", found)], Decisions([Terms()]), {}), Terms(), FILES)
    assert [mistake.name for mistake in overview.mistakes.commonest_first()] == ["1 too high"]


def test_rates_are_rounded():
    assert "<b>67%</b> <small>2 of 3" in index_html("T", overview_of(3), {}).decode()
