"""Decide which checks run together with the student's code.

Only the rubric, the check and the reference decide. A student's own code can at most cause a
failed check to be tried again together, and a pass there earns a review, never points.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from grader.checks.plan import cannot_run_apart
from grader.checks.request import Request
from grader.errors import UsageError
from grader.model.check import Check, companions_of
from grader.model.doubt import Doubt
from grader.model.evidence import CheckEvidence, Run
from grader.model.submission import Files

from .confirming import confirm_passes, confirm_reference, with_what_they_need
from .cut_short import unfairly_cut_short
from .second_runs import confirm_failures
from .worker import Worker

Reasons = dict[Check, str]  # The checks that run together, and why each does.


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
        if worker.runtime.together is None:
            raise UsageError(f"{check.id} cannot be run, because {reason}. Nothing was graded.")
        if check.isolation == "apart":
            raise UsageError(f"{cannot_run_apart(check, reason)} Nothing was graded.")
    return reasons


def try_on_reference(worker: Worker, checks: list[Check]) -> Trial:
    """Run the reference, and try the other way wherever the first guess did not suit it."""
    reasons = reasons_in_source(checks)
    request = worker.request(worker.assignment.reference_files, checks)
    found = worker.run(request._replace(together=set(reasons), watched=set(reasons)))
    trial = Trial(reasons, found)
    if worker.runtime.together is None:
        _refuse_if_kept_apart(worker, _uncrossable(found))
    else:
        _move_together(worker, request, trial)
        _move_apart(worker, request, trial)
    for check in worker.supplies.pass_with_every_file.intersection(reasons, found):
        if not found[check].is_good_enough_for_reference:
            found[check].doubt = Doubt("lacks a file")
    worker.supplies.note_reads(found)
    confirm_reference(worker, {check: found[check] for check in checks if check in reasons})
    return trial


def _uncrossable(found: Run) -> Reasons:
    return {check: why for check, evidence in found.items() if (why := evidence.uncrossable)}


def _why_try_together(apart: CheckEvidence) -> str:
    if apart.abort and apart.abort.cause == "fault":
        return ""
    if apart.library_object:
        return f"a library's object crosses ({apart.library_object})"
    if apart.is_good_enough_for_reference:
        return ""
    return apart.uncrossable or "the reference fails it apart"


def _move_together(worker: Worker, request: Request, trial: Trial) -> None:
    """This changes `trial`, for the checks that did not suit the proxies."""
    reasons, found = trial
    apart = (check for check in found if check not in reasons)
    suspects = {check: why for check in apart if (why := _why_try_together(found[check]))}
    tried = request.only(_with_companions(suspects, found))
    together = worker.run(tried.all_together(is_watched=True))
    moved = {
        check: reason
        for check, reason in suspects.items()
        if (together[check].is_good_enough_for_reference or found[check].uncrossable)
        and not (check.isolation == "apart" and found[check].passed)
    }
    for check, reason in _with_companions(_refuse_if_kept_apart(worker, moved), found).items():
        reasons.setdefault(check, reason)
        found[check] = together[check]


def _move_apart(worker: Worker, request: Request, trial: Trial) -> None:
    """A check may need something that never enters the sandbox, such as the reference's file."""
    reasons, found = trial
    confined = [
        check
        for check in reasons
        if check.isolation == "auto"
        and check.needs.strength != "always"
        and (abort := found[check].abort)
        and abort.cause == "withheld"
    ]
    for check, evidence in worker.run(request.only(confined)).items():
        if evidence.passed:
            del reasons[check]
            found[check] = evidence


def run_student(worker: Worker, request: Request, trial: Trial, leftovers: Files) -> Run:
    """`leftovers` are the student's files that the request goes without."""
    reasons = trial.reasons
    found = _run_guarded(worker, request._replace(together=set(reasons)), trial)
    if not worker.assignment.reference and (needed := _needed_by_any_work(worker, found, reasons)):
        reasons = needed | reasons
        found.update(_run_guarded(worker, request.only(needed).all_together(), trial))
    request = request._replace(together=set(reasons))
    in_full = request.only(unfairly_cut_short(worker.assignment, request, found))
    found.update(_run_guarded(worker, in_full._replace(never_cut_short=True), trial))
    for check, reason in reasons.items():
        found[check] = replace(found[check], isolation="together", why_together=reason)
    confirm_failures(worker, request, found, leftovers)
    confirm_passes(worker, request, found, trial.evidence)
    return found


def _run_guarded(worker: Worker, request: Request, trial: Trial) -> Run:
    """Each check that runs together is confirmed apart, or else is watched."""
    together = [check for check in request.checks if check in request.together]
    worker.supplies.refuse_doubts(together)
    sure = set(filter(trial.can_confirm, together))
    if trial.evidence:
        confirming = with_what_they_need(sure, together)
    else:
        confirming = {check for check in together if check.needs.is_safe_apart}
    return worker.run(request._replace(confirming=confirming, watched=set(together) - sure))


def _needed_by_any_work(worker: Worker, found: Run, reasons: Reasons) -> Reasons:
    """Without a reference, placeholders show whether it is the check itself that cannot cross."""
    stopped = [check for check in _uncrossable(found) if check not in reasons]
    if not stopped:
        return {}
    needed = _uncrossable(worker.run(worker.request(worker.runtime.placeholders, stopped)))
    return _with_companions(_refuse_if_kept_apart(worker, needed), found)
