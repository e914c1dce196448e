"""Choose the checks that may have run out of time only because earlier ones did.

`checks.budgets` gives a criterion's later checks less time. That is fair to one that was stopped
in a loop which has already outlasted the whole limit. Any other has to run again in full.
"""

from grader.checks.request import Request
from grader.model.check import Check
from grader.model.evidence import AbortReason, Run
from grader.model.result import Line

from .assignment import Assignment


def unfairly_cut_short(assignment: Assignment, request: Request, found: Run) -> list[Check]:
    aborts = {check: evidence.abort for check, evidence in found.items() if evidence.abort}
    timeouts = {check: abort for check, abort in aborts.items() if abort.is_timeout}
    cut_short = [it for it in timeouts if timeouts[it].limits not in (None, request.limits)]
    if not cut_short:
        return []
    explainer = assignment.template.language.explainer(request.files, {}, {})

    def loops_around(abort: AbortReason) -> set[tuple[str, int]]:
        lines = (Line(it.file, it.line, "") for it in abort.places if it.file in request.files)
        return {(line.file, it.line) for line in lines for it in explainer.loops_around(line)[-1:]}

    in_full = (abort for check, abort in timeouts.items() if check not in cut_short)
    endless = {loop for abort in in_full for loop in loops_around(abort)}
    return [check for check in cut_short if endless.isdisjoint(loops_around(timeouts[check]))]
