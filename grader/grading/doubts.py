"""Look again at the failures that the grader itself may have caused.

A second run never earns points. If it passes, the first one gets a doubt, and a person decides.
"""

import os
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from grader.model.check import Check, companions_of
from grader.model.evidence import CheckEvidence, Failure
from grader.model.submission import Files

from .worker import Worker

Run = dict[Check, CheckEvidence]
_CONFIRM = "so the grader may be at fault. A person has to confirm that."
_PASSES_TOGETHER = (
    f"This check failed, but passes when it runs in one process with your code, {_CONFIRM}"
)
_PASSES_IN_A_ROW = f"This check failed, but passes straight after the checks before it, {_CONFIRM}"
_MEETS_THE_SANDBOX = (
    f"This check needs a file, or a file's mode, that the sandbox lacks, {_CONFIRM}"
)
_FAILS_TOGETHER = "This check does not pass. Run it with plain pytest to see why."
_BEYOND_THE_PROXIES = (
    "The grader cannot handle this value or this much data, so a person must look."
)


def confirm_failures(worker: Worker, files: Files, found: Run, together: Collection[Check]) -> None:
    """This changes `found`."""
    _try_together(worker, files, {it: found[it] for it in found if it not in together})
    if not worker.assignment.reference:  # A reference would fail these checks too.
        _try_in_a_row(worker, files, found, together)
        for check, evidence in found.items():
            if not evidence.doubt and _meets_the_sandbox(worker, check, evidence):
                evidence.doubt = _MEETS_THE_SANDBOX


def _try_in_a_row(worker: Worker, files: Files, found: Run, together: Collection[Check]) -> None:
    """In plain pytest, a check can rely on a file or a count that an earlier one left behind."""
    ended = [
        it for it in found if not it.program and not it.examples and _ran_to_its_end(found[it])
    ]
    failed = [it for it in ended if not found[it].passed and not found[it].doubt]
    firsts = {check.source: check for check in reversed(ended)}.values()
    sources = {check.source for check in failed if check not in firsts}
    if chosen := [check for check in ended if check.source in sources]:
        again = worker.run(files, chosen, together, shares_process=True)
        for check in failed:
            if check in again and again[check].passed and not found[check].caught_lying:
                found[check].doubt = _PASSES_IN_A_ROW


def _ran_to_its_end(evidence: CheckEvidence) -> bool:
    abort = evidence.abort
    return abort is None or (abort.cause == "exception" and not abort.importing)


def _meets_the_sandbox(worker: Worker, check: Check, evidence: CheckEvidence) -> bool:
    if evidence.failure:
        return bool(re.search(r"st_mode|os\.access", evidence.failure.source))
    abort = evidence.abort
    named = re.search(r"'(.+)'$", abort.detail) if abort else None
    if not abort or not named or not any(named[1][-60:] in call.text for call in evidence.calls):
        return False
    beside = worker.assignment.rubric.checks_folder / PurePosixPath(check.source).parent / named[1]
    return abort.exception == "PermissionError" or (
        abort.exception == "FileNotFoundError" and os.path.isfile(beside)
    )


def _met_a_limit(evidence: CheckEvidence) -> bool:
    cause = evidence.abort.cause if evidence.abort else ""
    is_slowed = evidence.copied_much and cause in ("cpu", "wall", "memory")
    return is_slowed or cause in ("uncrossable", "oversized")


def _may_be_inexact(evidence: CheckEvidence) -> bool:
    abort = evidence.abort
    if evidence.caught_lying or evidence.passed:
        return False
    if abort is None:
        return evidence.used_proxies and evidence.failure is not None
    # Apart, the student's code may start no process.
    is_refused = abort.exception == "PermissionError"
    return (
        abort.cause == "garbled"
        or is_refused
        or (evidence.used_proxies and abort.cause == "exception")
    )


def _try_together(worker: Worker, files: Files, apart: Run) -> None:
    """Run again together each failure that the proxies may have caused. This changes `apart`."""
    limited = [check for check in apart if _met_a_limit(apart[check])]
    doubtful = limited + [check for check in apart if _may_be_inexact(apart[check])]
    retried = [check for check in doubtful if check.isolation == "auto"]
    retried = list(dict.fromkeys([*companions_of(retried, apart), *retried]))
    again = worker.run(files, retried, retried) if retried else {}
    for check in doubtful:
        before, after = apart[check], again.get(check)
        if after and (after.passed or (after.credit or 0) > (before.credit or 0)):
            before.doubt = _PASSES_TOGETHER
        elif check in limited and not (after and _is_the_students_failure(after)):
            before.doubt = "" if before.uncrossable else _BEYOND_THE_PROXIES
        elif after and before.uncrossable:
            # The student's code could read the check there, so none of that run may be shown.
            before.abort, before.failure = None, Failure("AssertionError", _FAILS_TOGETHER)
            before.ran_student_code = True


def _is_the_students_failure(evidence: CheckEvidence) -> bool:
    if evidence.abort:
        return evidence.abort.cause not in ("fault", "withheld", "uncrossable")
    return evidence.failure is not None
