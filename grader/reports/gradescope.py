"""Convert our results.json to Gradescope's."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from grader.model.result import CriterionResult, Result, redacted, redacted_check
from grader.text import shorten

from . import words
from .plain import describe_check

_MAX_OUTPUT = 20_000


Test = dict[str, Any]


def _tests_of(number: int, criterion: CriterionResult) -> Iterator[Test]:
    """One for each check. Gradescope itself keeps back those that its decorators hide."""
    is_whole = criterion.all_or_nothing or criterion.hidden
    if is_whole:
        yield _criterion_as_test(number, criterion)
    for at, check in enumerate(criterion.checks, 1):
        if criterion.hidden and not check.visibility:
            continue
        shown = check if check.visibility else redacted_check(at, check)
        most = 0 if is_whole else check.points or 0
        yield {
            "name": f"{criterion.name}: {shown.title or shown.id}",
            "number": f"{number}.{at}",
            "score": 0 if is_whole else round(most - (check.lost or 0), 4),
            "max_score": 0 if criterion.extra_credit else most,
            "status": "passed" if check.outcome == "passed" else "failed",
            "output": shorten(describe_check(shown), _MAX_OUTPUT),
            "output_format": "text",
            "visibility": check.visibility or "visible",
        }


def _criterion_as_test(number: int, criterion: CriterionResult) -> Test:
    return {
        "name": criterion.name,
        "number": str(number),
        "score": criterion.score,
        "max_score": 0 if criterion.extra_credit else criterion.max_score,
        "status": "passed" if words.standing(criterion) == "full" else "failed",
        "output": "The checks are hidden." if criterion.hidden else "Every check has to pass.",
        "output_format": "text",
        "visibility": "visible",
    }


def to_gradescope(whole: Result) -> bytes:
    """`whole` still has its hidden checks."""
    graded = [criterion for criterion in whole.criteria if not criterion.graded_later]
    tests = [test for number, each in enumerate(graded, 1) for test in _tests_of(number, each)]
    result = redacted(whole)
    # While a test is kept back, Gradescope keeps the total back too, so we must not show it.
    is_total_shown = all(test["visibility"] == "visible" for test in tests)
    summary = [f"{words.score(result)}. {words.headline(result)}"] if is_total_shown else []
    if result.status == "review":
        name = "Needs review: this score is provisional"
        tests.insert(0, {"name": name, "score": 0, "max_score": 0, "status": "failed"})
    if late := result.late:
        points = round(late.after - late.before, 2)
        test = {"name": "Lateness", "score": points, "max_score": 0, "output": late.explanation}
        test["visibility"] = "visible" if is_total_shown else "after_published"
        tests.append({**test, "status": "failed" if points else "passed"})
    results = {
        "score": result.score,
        "output": "\n".join([*summary, *result.notes]),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status, "protection": result.protection},
        "tests": tests,
    }
    return json.dumps(msgspec.to_builtins(results), indent=1).encode()
