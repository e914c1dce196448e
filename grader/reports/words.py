"""The wording that all report formats share."""

import re

from grader.model.result import CheckResult, CriterionResult, Line, Result
from grader.text import count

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


def label(check: CheckResult) -> str:
    return check.label or OUTCOME_LABELS[check.outcome]


def is_forgiven(result: Result) -> bool:
    """Whether the instructor gave full marks by hand, so that no failure costs anything."""
    is_full = result.status == "graded" and result.score >= result.max_score
    return is_full and bool(result.adjustments)


def values(variables: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in variables.items())


def caret(line: Line) -> str:
    """A line to put below the line's text. Its tabs are kept, so that the two line up."""
    return re.sub(r"[^\t]", " ", line.text[: line.column - 1]) + "^"


def standing(criterion: CriterionResult) -> str:
    """How much it earned: "full", "part" or "none", or "later" if it is not graded yet."""
    if criterion.graded_later:
        return "later"
    all_passed = all(check.outcome == "passed" for check in criterion.checks)
    if criterion.score == criterion.max_score and all_passed:
        return "full"
    return "part" if criterion.score else "none"


def points(criterion: CriterionResult) -> str:
    extra = " extra" if criterion.extra_credit else ""
    if criterion.graded_later:
        return f"{criterion.max_score}{extra} graded later"
    return f"{criterion.score} / {criterion.max_score}{extra}"


def score(result: Result) -> str:
    provisional = " (provisional: needs review)" if result.status == "review" else ""
    return f"{result.score} / {result.max_score}{provisional}"


def failed_checks(result: Result) -> list[CheckResult]:
    """Every check that did not pass, for whatever reason."""
    return [check for each in result.criteria for check in each.checks if check.outcome != "passed"]


def suspicions(result: Result) -> list[str]:
    """Why a person must confirm a pass. A student's copy of the result has none."""
    checks = (check for criterion in result.criteria for check in criterion.checks)
    return list(dict.fromkeys(text for check in checks for text in check.suspicions))


def headline(result: Result) -> str:
    total = sum(len(criterion.checks) for criterion in result.criteria)
    passed = total - len(failed_checks(result))
    if result.partial:
        return f"{passed} of the {total} chosen checks passed. This is not a score."
    if is_forgiven(result):
        return "Full marks."
    without_checks = [criterion for criterion in result.criteria if not criterion.checks]
    if not total and result.status == "review":
        return "No check has been judged."
    if not without_checks:
        return "All checks passed." if passed == total else f"{passed} of {total} checks passed."
    visible = "" if all(criterion.by_hand for criterion in without_checks) else " visible"
    sentences = [f"{passed} of {total}{visible} checks passed."] if total else []
    if hidden := {standing(each) for each in without_checks if not each.by_hand} - {"later"}:
        earned = "earned full points" if hidden == {"full"} else "did not earn all their points"
        sentences.append(f"The hidden criteria {earned}.")
    counted = (each for each in without_checks if each.graded_later and not each.extra_credit)
    if later := sum(each.max_score for each in counted):
        sentences.append(f"Another {count(round(later, 2), 'point')} will be graded later.")
    return " ".join(sentences) or "Marked by hand."
