"""Decide a check's outcome. If it may not be the student's fault, a person must look."""

from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

from grader.model.doubt import Doubt
from grader.model.evidence import CheckEvidence, Failure
from grader.model.result import Outcome

from .points import exact

_OUTCOMES: dict[str, Outcome] = {
    "cpu": "timeout", "wall": "timeout",
    "memory": "memory",
    "output": "output", "disk": "output",
    "exception": "crashed", "exit": "crashed", "signal": "crashed", "garbled": "crashed",
    "threads": "crashed", "compile": "crashed", "finding": "crashed",
    "oversized": "failed", "input": "failed", "script": "failed",
    "no file": "missing", "no name": "missing",
    "uncrossable": "error", "withheld": "error", "fault": "error",
}  # fmt: skip


class Verdict(NamedTuple):
    outcome: Outcome
    doubts: tuple[Doubt, ...] = ()  # Given where the evidence alone would not explain the outcome.
    credit: Fraction = Fraction(0)  # The share of the check's points that it earns.
    is_template: bool = False  # It passed, but only because the work is untouched.


PASSED = Verdict("passed", credit=Fraction(1))


def _judge_alone(evidence: CheckEvidence, undecided: Collection[str]) -> Verdict | None:
    abort = evidence.abort
    if abort and abort.cause == "no file":
        if abort.file in undecided:
            return Verdict("skipped", (Doubt("undecided file", (abort.file,)),))
        return Verdict("missing")
    if evidence.doubt:
        return Verdict("error", (evidence.doubt,))
    if abort and _OUTCOMES[abort.cause] == "error":
        return Verdict("error")
    if evidence.skipped is not None and abort is None:
        return Verdict("skipped", (Doubt("skipped", (evidence.skipped,)),))
    if evidence.passed and not evidence.used_student_comparison:
        return PASSED
    return None


def judge(
    evidence: CheckEvidence, solution: CheckEvidence | None, undecided: Collection[str] = ()
) -> Verdict:
    """`solution` is the same check on the reference. `undecided` are files that await a person."""
    if verdict := _judge_alone(evidence, undecided):
        return verdict
    abort, failure = evidence.abort, evidence.failure
    if solution and (solution.skipped or (solution.abort and solution.abort.cause == "no file")):
        solution = None
    credit = exact(evidence.credit or 0)
    if evidence.passed or (credit and evidence.used_student_comparison):
        # Without a reference, objects are expected only where the check used a class.
        expects_objects = solution.used_student_comparison if solution else evidence.used_a_class
        if not expects_objects:
            return Verdict("error", (Doubt("own object"),))
    if evidence.passed:
        return PASSED
    if solution and not solution.is_good_enough_for_reference:
        return Verdict("error", tuple(filter(None, (Doubt("reference fails"), solution.doubt))))
    if abort:
        return Verdict(_OUTCOMES[abort.cause], credit=credit)
    if evidence.is_measured:
        return Verdict("failed", credit=credit)
    # A check may read the student's file and assert on it; the reference must vouch for that.
    if failure and not evidence.ran_student_code and not (failure.is_assertion and solution):
        return Verdict("error", (Doubt("broke early"),))
    if failure and not solution and _is_the_checks_own(failure):
        return Verdict("error", (Doubt("check broke"),))
    return Verdict("failed", credit=credit)


def _is_the_checks_own(failure: Failure) -> bool:
    is_typo = failure.exception in ("NameError", "ModuleNotFoundError")
    return is_typo or (failure.in_fixture and not failure.is_assertion)
