"""Decide which checks run together with the student's code.

Only the rubric, the check and the reference decide. A student's own code can at most cause a
failed check to be tried again together, and a pass there earns a review, never points.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from grader.checks.plan import cannot_run_apart
from grader.errors import UsageError
from grader.model.check import Check, companions_of
from grader.model.submission import Files

from .confirming import confirm_passes, confirm_reference, with_what_they_need
from .doubts import Run, confirm_failures
from .worker import Worker

Reasons = dict[Check, str]  # The checks that run together, and why each does.

_LACKS_A_FILE = (
    "It needs a data file that it was not seen to open. Name that file in full, as in "
    'Path(__file__).parent / "small.csv".'
)


class Trial(NamedTuple):
    reasons: Reasons
    evidence: Run  # How the reference did. It is empty if there is none.

    def can_confirm(self, check: Check) -> bool:
        """Whether the reference shows that a right answer passes this check apart too."""
        return check in self.evidence and self.evidence[check].confirmation is not None


def reasons_in_source(checks: list[Check]) -> Reasons:
    reasons = {check: "the rubric says so" for check in checks if check.isolation == "together"}
    for check in checks:
        if check.isolation == "auto" and check.needs.reason:
            reasons[check] = check.needs.reason
    return _with_companions(reasons, checks)


def _with_companions(reasons: Reasons, checks: Iterable[Check]) -> Reasons:
    companions = companions_of(reasons, checks)
    return dict.fromkeys(companions, "it may share state with a check that does") | reasons


def _refuse_if_kept_apart(worker: Worker, reasons: Reasons) -> Reasons:
    for check, reason in reasons.items():
        if not worker.runtime.can_run_together:
            raise UsageError(f"{check.id} cannot be run, because {reason}. Nothing was graded.")
        if check.isolation == "apart":
            raise UsageError(f"{cannot_run_apart(check, reason)} Nothing was graded.")
    return reasons


def try_on_reference(worker: Worker, checks: list[Check]) -> Trial:
    """Run the reference, and try the other way wherever the first guess did not suit it."""
    files, reasons = worker.assignment.reference_files, reasons_in_source(checks)
    found = worker.run(files, checks, reasons, watched=set(reasons))
    if not worker.runtime.can_run_together:
        worker.supplies.note_reads(found)
        stopped = {check: why for check in found if (why := found[check].uncrossable)}
        return Trial(_refuse_if_kept_apart(worker, stopped), found)
    suspects: Reasons = {}
    for check, evidence in found.items():
        is_our_fault = evidence.abort and evidence.abort.cause == "fault"
        if check in reasons or is_our_fault:
            continue
        if evidence.library_object:
            suspects[check] = f"a library's object crosses ({evidence.library_object})"
        elif not evidence.passed:
            suspects[check] = evidence.uncrossable or "the reference passes it only there"
    if suspects:
        tried = _with_companions(suspects, checks)
        other = worker.run(files, tried, tried, watched=set(tried))
        moved = {
            check: reason
            for check, reason in suspects.items()
            if (other[check].passed or found[check].uncrossable)
            and not (check.isolation == "apart" and found[check].passed)
        }
        moved = _with_companions(_refuse_if_kept_apart(worker, moved), checks)
        reasons = moved | reasons
        found.update({check: other[check] for check in moved})
    # A check may need something that never enters the sandbox, such as the reference's own file.
    confined = [
        check
        for check in reasons
        if check.isolation == "auto"
        and check.needs.strength != "always"
        and (abort := found[check].abort)
        and abort.cause == "withheld"
    ]
    for check, evidence in worker.run(files, confined, ()).items() if confined else ():
        if evidence.passed:
            del reasons[check]
            found[check] = evidence
    for check in worker.supplies.pass_with_every_file.intersection(reasons):
        if check in found and not found[check].passed:
            found[check].doubt = _LACKS_A_FILE
    worker.supplies.note_reads(found)
    confirm_reference(worker, {check: found[check] for check in checks if check in reasons})
    return Trial(reasons, found)


def run_student(worker: Worker, files: Files, checks: list[Check], trial: Trial) -> Run:
    reasons = trial.reasons
    found = _run_guarded(worker, files, checks, reasons, trial)
    if not worker.assignment.reference and (needed := _needed_by_any_work(worker, found, reasons)):
        reasons = needed | reasons
        found.update(_run_guarded(worker, files, list(needed), needed, trial))
    for check, reason in reasons.items():
        found[check] = replace(found[check], isolation="together", why_together=reason)
    confirm_failures(worker, files, found, reasons)
    confirm_passes(worker, files, found, trial.evidence)
    return found


def _run_guarded(
    worker: Worker, files: Files, checks: list[Check], reasons: Reasons, trial: Trial
) -> Run:
    """Each check that runs together is confirmed apart, or else is watched."""
    worker.supplies.refuse_doubts([check for check in checks if check in reasons])
    sure = {check for check in reasons if trial.can_confirm(check)}
    if trial.evidence:
        confirming = with_what_they_need(sure, reasons)
    else:
        confirming = {check for check in reasons if check.needs.is_safe_apart}
    return worker.run(files, checks, reasons, confirming=confirming, watched=reasons.keys() - sure)


def _needed_by_any_work(worker: Worker, found: Run, reasons: Reasons) -> Reasons:
    """Without a reference, placeholders show whether it is the check itself that cannot cross."""
    stopped = [check for check in found if check not in reasons and found[check].uncrossable]
    trial = worker.run(worker.runtime.placeholders, stopped, ()) if stopped else {}
    needed = {check: why for check, evidence in trial.items() if (why := evidence.uncrossable)}
    return _with_companions(_refuse_if_kept_apart(worker, needed), found)
