"""Look again at the failures that the grader itself may have caused.

Each second run changes one condition. It never earns points: if a check does better there, the
first run gets a doubt, and a person decides.
"""

import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.checks.request import Request
from grader.model.check import Check, companions_of
from grader.model.doubt import Doubt
from grader.model.evidence import CheckEvidence, Failure, Run
from grader.model.submission import Files

from .worker import Worker

_IMMUTABLE = (int, float, str, bytes, tuple)
_FAILS_TOGETHER = "This check does not pass. Run it with plain pytest to see why."


class SecondRun(NamedTuple):
    suspects: list[Check]  # The failures that it could put in doubt.
    request: Request
    doubt: Doubt


def confirm_failures(worker: Worker, first: Request, found: Run, leftovers: Files) -> None:
    """This changes `found`. `leftovers` are the student's files that `first` went without."""
    again: dict[str, Run] = {}
    for suspects, request, doubt in _second_runs(worker, first, found, leftovers):
        second = again[doubt.kind] = worker.run(request) if suspects else {}
        for check in second.keys() & suspects:
            if second[check].share > found[check].share:
                found[check].doubt = doubt

    for check in _undoubted_failures(found):
        _note_limit_of_proxies(found[check], again["passes together"].get(check))
        # A reference would fail such a check too.
        if not worker.assignment.reference and _meets_the_sandbox(worker, check, found[check]):
            found[check].doubt = found[check].doubt or Doubt("meets the sandbox")


def _second_runs(
    worker: Worker, first: Request, found: Run, leftovers: Files
) -> Iterator[SecondRun]:
    """Each is chosen after the one before it has run, so that no doubt is looked for twice."""
    late = [check for check in found if found[check].may_be_answered_later]
    yield SecondRun(late, first.only(late)._replace(at_end=True), Doubt("passes at the end"))
    yield _together(first, found)
    yield _alone(worker, first, found)
    if not worker.assignment.reference:  # A reference would fail these checks too.
        yield _in_a_row(first, found)
    if leftovers:
        request = first.only(found)._replace(files={**first.files, **leftovers})
        doubt = Doubt("passes with leftovers", tuple(leftovers))
        yield SecondRun(_undoubted_failures(found), request, doubt)


def _undoubted_failures(found: Run) -> list[Check]:
    return [check for check, it in found.items() if not it.passed and not it.doubt]


def _together(first: Request, found: Run) -> SecondRun:
    """The proxies are not exact."""
    apart = [check for check in found if check not in first.together]
    suspects = [
        check
        for check in apart
        if check.isolation == "auto"
        and (_met_a_limit(found[check]) or _may_be_inexact(check, found[check]))
    ]
    request = first.only([*suspects, *companions_of(suspects, apart)]).all_together()
    return SecondRun(suspects, request, Doubt("passes together"))


def _alone(worker: Worker, first: Request, found: Run) -> SecondRun:
    """Checks may share a process in one way of running, and not in the other."""
    shared = [check for check in _honest_failures(found) if found[check].shared_a_process]
    if shared and worker.assignment.reference:
        # A check that the reference cannot pass alone is meant to follow the others.
        request = first.only(shared)._replace(
            order="alone", files=worker.assignment.reference_files
        )
        shared = [check for check, evidence in worker.run(request).items() if evidence.passed]
    return SecondRun(shared, first.only(shared)._replace(order="alone"), Doubt("passes alone"))


def _in_a_row(first: Request, found: Run) -> SecondRun:
    """In plain pytest, a check can rely on a file or a count that an earlier one left behind."""
    ended = [it for it in found if it.kind == "pytest" and _ran_to_its_end(found[it])]
    suspects = [it for it in _honest_failures(found) if it.kind == "pytest"]
    firsts = {check.source: check for check in reversed(ended)}.values()
    sources = {check.source for check in suspects if check not in firsts}
    request = first.only(check for check in ended if check.source in sources)
    return SecondRun(suspects, request._replace(order="in a row"), Doubt("passes in a row"))


def _honest_failures(found: Run) -> list[Check]:
    return [
        check
        for check in _undoubted_failures(found)
        if _ran_to_its_end(found[check]) and not found[check].faked_comparison
    ]


def _ran_to_its_end(evidence: CheckEvidence) -> bool:
    abort = evidence.abort
    return abort is None or (abort.cause == "exception" and not abort.importing)


def _meets_the_sandbox(worker: Worker, check: Check, evidence: CheckEvidence) -> bool:
    if evidence.failure:
        return bool(re.search(r"st_mode|os\.access", evidence.failure.source))
    abort = evidence.abort
    named = re.search(r"'(.+)'$", abort.detail) if abort else None  # Python quotes the path.
    if not abort or not named or not any(named[1][-60:] in call.text for call in evidence.calls):
        return False
    beside = worker.assignment.rubric.checks_folder / PurePosixPath(check.source).parent / named[1]
    return abort.exception == "PermissionError" or (
        abort.exception == "FileNotFoundError" and os.path.isfile(beside)
    )


def _met_a_limit(evidence: CheckEvidence) -> bool:
    """Whether it met a limit of the proxies, or one that their copying used up."""
    cause = evidence.abort.cause if evidence.abort else ""
    is_slowed = evidence.copied_much and cause in ("cpu", "wall", "memory")
    return evidence.isolation == "apart" and (is_slowed or cause in ("uncrossable", "oversized"))


def _may_be_inexact(check: Check, evidence: CheckEvidence) -> bool:
    abort, failure = evidence.abort, evidence.failure
    if evidence.faked_comparison or evidence.passed:
        return False
    if abort is None:
        return failure is not None and (evidence.used_proxies or _may_be_a_copy(check, failure))
    # Apart, the student's code may start no process.
    is_refused = abort.exception == "PermissionError"
    is_about_objects = evidence.used_proxies and abort.cause == "exception"
    return abort.cause == "garbled" or is_refused or is_about_objects


def _may_be_a_copy(check: Check, failure: Failure) -> bool:
    """`is` cannot recognise a constant of the student's that came from another process."""
    sides = failure.sides
    if not check.needs.compares_identity or sides is None:
        return False
    if sides.operator in ("true", "false"):
        return re.search(r"\bis\b|\bid\(", sides.subject) is not None
    is_equal = sides.operator == "is" and sides.actual == sides.expected
    return is_equal and type(sides.actual) in _IMMUTABLE


def _note_limit_of_proxies(apart: CheckEvidence, together: CheckEvidence | None) -> None:
    """For a check that did no better together, if it was run there."""
    if not _met_a_limit(apart):
        return
    if not (together and _is_the_students_failure(together)):
        apart.doubt = None if apart.uncrossable else Doubt("beyond the proxies")
    elif apart.uncrossable:
        # The student's code could read the check there, so none of that run may be shown.
        apart.abort, apart.failure = None, Failure("AssertionError", _FAILS_TOGETHER)
        apart.ran_student_code = True


def _is_the_students_failure(evidence: CheckEvidence) -> bool:
    if evidence.abort:
        return evidence.abort.cause not in ("fault", "withheld", "uncrossable")
    return evidence.failure is not None
