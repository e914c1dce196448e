"""Run failed checks again under a trace. This happens after scoring, and only feeds the report."""

from grader.checks.request import Request
from grader.model.check import Check
from grader.model.evidence import CheckEvidence, Run
from grader.model.submission import Files
from grader.model.values import LONGEST_TEXT, describe

from .worker import Worker

_MAX_CHECKS = 12
# Tracing slows code down, so a check that was already slow is not run again.
_SLOWEST_SECONDS = 0.5
_CPU_SECONDS = 2
_WALL_SECONDS = 3


def replay(worker: Worker, files: Files, first_run: Run, checks: list[Check]) -> Run:
    """The evidence of those checks that failed again in the same way."""
    quick = [check for check in checks if first_run[check].cpu_seconds < _SLOWEST_SECONDS]
    if not (chosen := quick[:_MAX_CHECKS]) or not worker.runtime.can_trace:
        return {}
    together = [check for check in chosen if first_run[check].isolation == "together"]
    limits = worker.assignment.rubric.limits._replace(
        cpu_seconds=_CPU_SECONDS, wall_seconds=_WALL_SECONDS
    )
    again = worker.run(Request(files, chosen, limits, together, is_traced=True))
    return {it: found for it, found in again.items() if _symptom(found) == _symptom(first_run[it])}


def _symptom(evidence: CheckEvidence) -> object:
    if not (failure := evidence.failure) or evidence.abort:
        return None
    calls = [call.text for call in evidence.calls[-1:]]
    actual = failure.sides and describe(failure.sides.actual, LONGEST_TEXT)
    return failure.where, calls, actual, failure.transcript and failure.transcript.actual
