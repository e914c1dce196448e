"""How much time a check gets, so that one looping function cannot hold up the rest."""

from collections import Counter

from grader.model.check import Check, Plan, criteria_by_check
from grader.model.evidence import CheckEvidence
from grader.model.limits import Limits

# A criterion may spend this many whole limits on checks that time out.
FULL_TIMEOUTS = 2
_SHORT_SHARE = 1 / 4


class Budgets:
    """After two timeouts, a criterion's other checks still run, but only briefly."""

    def __init__(self, limits: Limits, plan: Plan) -> None:
        self._limits = limits
        self._criteria = criteria_by_check(plan)
        self._timeouts: Counter[str] = Counter()
        self._slowest = 0.0

    def limits_for(self, check: Check) -> Limits:
        if any(self._timeouts[name] < FULL_TIMEOUTS for name in self._criteria[check]):
            return self._limits
        # A submission that is slow but finishes gets twice what its slowest check took.
        share = min(1, max(_SHORT_SHARE, 2 * self._slowest / self._limits.cpu_seconds))
        return self._limits._replace(
            cpu_seconds=round(self._limits.cpu_seconds * share, 2),
            wall_seconds=round(self._limits.wall_seconds * share, 2),
        )

    def spend(self, check: Check, evidence: CheckEvidence) -> None:
        abort = evidence.abort
        if abort is None:
            self._slowest = max(self._slowest, evidence.cpu_seconds)
        elif abort.is_timeout:
            self._timeouts.update(self._criteria[check])
