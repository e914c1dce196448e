"""A forged pass never earns a point in silence, and honest work is never sent to review."""

import contextlib

import pytest
from cheats import CHEATS, CHECKS, HONEST, RIGHT, WRONG
from support import Assignment, checks_of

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
