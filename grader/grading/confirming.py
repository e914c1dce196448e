"""Make sure of the passes that the student's code could have forged.

A check that ran together is run apart too, where its values can cross. Any other is watched for
signs of tampering. Neither changes a verdict: both only ask for a person.
"""

from collections.abc import Collection

from grader.checks.request import Request
from grader.model.check import Check, companions_of
from grader.model.evidence import CheckEvidence, Run, Sign
from grader.sandbox.channel import MAX_MESSAGE

from .worker import Worker

_LIMITS_FACTOR = 3  # A second try has this many times the limits, since crossing takes time.
# A student's table may be larger than the reference's, and must still fit in a message.
_MOST_BYTES = MAX_MESSAGE // 2
# These give a value for the check to judge. Any other member could do the judging itself.
_ONLY_GIVE_VALUES = {"__call__", "__iter__", "__next__", "__len__", "__getitem__", "__float__"}


def confirm_reference(worker: Worker, together: Run) -> None:
    """Give a `confirmation` to each check that the reference also passes apart."""
    safe = [check for check in together if check.needs.is_safe_apart and together[check].passed]
    request = worker.request(worker.assignment.reference_files, safe)
    for check, apart in worker.run(request.all_apart(is_confirming=True)).items():
        # If a module stays in the student's process, so do its functions that compare.
        if apart.passed and apart.library_object != "module" and apart.bytes_received < _MOST_BYTES:
            together[check].confirmation = apart
    worker.supplies.note_reads(together)


def with_what_they_need(chosen: Collection[Check], checks: Collection[Check]) -> set[Check]:
    """An earlier check may leave something behind for them."""
    return {*chosen, *(it for it in companions_of(chosen, checks) if it.needs.is_safe_apart)}


def confirm_passes(worker: Worker, first: Request, found: Run, reference: Run) -> None:
    """This changes `found`. Afterwards, only the signs that call for a person are left in it."""
    expected = {check: reference[check].confirmation for check in reference}
    _try_again(worker, first, found, [it for it in found if _is_open(found[it], expected.get(it))])
    for check, evidence in found.items():
        apart, evidence.confirmation = evidence.confirmation, None
        signs = _signs_in(check, evidence, reference.get(check))
        # A check that only ran along with others says nothing, since the reference fails it apart.
        ran_along = evidence.isolation == "together" and check in expected and not expected[check]
        if apart and not ran_along:
            objection = _objection(evidence, apart, expected.get(check))
            evidence.is_confirmed = objection is None
            if objection is None:
                signs = set()
            elif expected.get(check) or _is_exact(apart):
                signs = {objection}
        evidence.signs = signs if evidence.share > 0 else set()


def _is_open(evidence: CheckEvidence, expected: CheckEvidence | None) -> bool:
    """Whether it earns points, and still has to pass apart."""
    if evidence.isolation == "apart":  # A doctest may have got `len` or `np` from the student.
        return evidence.share > 0 and bool(evidence.signs)
    apart = evidence.confirmation
    return apart is not None and apart.share < evidence.share and bool(expected or _is_exact(apart))


def _try_again(worker: Worker, first: Request, found: Run, checks: list[Check]) -> None:
    chosen = with_what_they_need([check for check in checks if check.needs.is_safe_apart], found)
    limits = first.limits
    limits = limits._replace(
        cpu_seconds=_LIMITS_FACTOR * limits.cpu_seconds,
        wall_seconds=_LIMITS_FACTOR * limits.wall_seconds,
    )
    again = worker.run(first.only(chosen).all_apart(is_confirming=True)._replace(limits=limits))
    for check in chosen.intersection(checks):
        found[check].confirmation = again[check]


def _objection(
    first: CheckEvidence, apart: CheckEvidence, expected: CheckEvidence | None
) -> Sign | None:
    """`expected` is how the reference did apart."""
    if apart.faked_comparison:
        return Sign("accepts anything")
    if apart.share < first.share - 1e-9:
        return Sign("fails apart")
    if expected is None:
        is_judge = apart.used_student_comparison or apart.reached.members - _ONLY_GIVE_VALUES
        return Sign("own object") if is_judge else None
    if apart.used_student_comparison and not expected.used_student_comparison:
        return Sign("own object")
    asked = apart.reached.members - expected.reached.members - _ONLY_GIVE_VALUES
    return Sign("own object") if asked and expected.library_object in ("ndarray", "table") else None


def _is_exact(apart: CheckEvidence) -> bool:
    """With no reference to compare with: whether the crossing cannot be behind a failure."""
    if apart.faked_comparison:
        return True
    is_plain = not apart.used_proxies and apart.library_object in ("", "table")
    return is_plain and apart.abort is None and apart.failure is not None


def _signs_in(check: Check, evidence: CheckEvidence, solution: CheckEvidence | None) -> set[Sign]:
    """Whatever the reference does too is the assignment's own doing."""
    if evidence.isolation == "apart":
        return set()
    if solution:
        return evidence.signs - solution.signs
    return {sign for sign in evidence.signs if not _may_be_intended(sign, check)}


def _may_be_intended(sign: Sign, check: Check) -> bool:
    is_other_file = sign.kind == "read" and sign.subject not in (check.source, "conftest.py")
    return is_other_file or sign.kind == "own object"
