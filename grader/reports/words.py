"""Wording that every view shares."""

from ..results import CriterionResult, Result

OUTCOME_LABELS = {
    "passed": "Passed",
    "failed": "Failed",
    "crashed": "Crashed",
    "timeout": "Timed out",
    "memory": "Too much memory",
    "output": "Too much output",
    "missing": "Missing",
    "forbidden": "Not allowed",
    "skipped": "Not run",
    "error": "Not judged",
}


def standing(criterion: CriterionResult) -> str:
    """One of "full", "part" and "none"."""
    if criterion.score == criterion.max_score and all(
        check.outcome == "passed" for check in criterion.checks
    ):
        return "full"
    return "part" if criterion.score else "none"


def headline(result: Result) -> str:
    checks = [check for criterion in result.criteria for check in criterion.checks]
    passed = sum(check.outcome == "passed" for check in checks)
    unseen = [criterion for criterion in result.criteria if not criterion.checks]
    if not checks:
        return "The checks are hidden."
    if not unseen:
        return (
            "All checks passed."
            if passed == len(checks)
            else f"{passed} of {len(checks)} checks passed."
        )
    visible = f"{passed} of {len(checks)} visible checks passed."
    if all(standing(criterion) == "full" for criterion in unseen):
        return f"{visible} The hidden criteria earned full points."
    return f"{visible} The hidden criteria did not earn all their points."
