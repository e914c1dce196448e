"""Group failed checks by their cause, in the order in which to fix them."""

from typing import NamedTuple

from grader.model.grouping import card_of, most_telling
from grader.model.result import NOT_THE_STUDENTS, REDACTED, CheckResult, CriterionResult, Result


class Problem(NamedTuple):
    lead: CheckResult
    others: list[CheckResult]
    criteria: dict[int, CriterionResult]  # The keys are indexes into the result's criteria.
    hints: list[str]
    points: float  # How many are at stake.
    hidden: bool

    @property
    def has_one_cause(self) -> bool:
        return bool(self.lead.cause) and all(it.cause == self.lead.cause for it in self.others)


def problems_of(result: Result) -> list[Problem]:
    """In the rubric's order, but a file that cannot load comes first: it hides other mistakes."""
    groups: dict[tuple[bool, object], list[tuple[CheckResult, int]]] = {}
    for index, criterion in enumerate(result.criteria):
        for check in criterion.checks:
            if check.outcome != "passed":
                key = criterion.hidden or check.hidden, card_of(check)
                groups.setdefault(key, []).append((check, index))
    problems = []
    for (hidden, _), members in groups.items():
        lead, lead_criterion = min(members, key=lambda member: most_telling(member[0]))
        others = {check.id: check for check, _ in members if check.id != lead.id}
        criteria = {index: result.criteria[index] for _, index in members}
        hints = [hint for hint in (lead.hint, criteria[lead_criterion].hint) if hint]
        points = sum(it.lost or 0 for it, index in members if not criteria[index].all_or_nothing)
        points += sum(it.max_score - it.score for it in criteria.values() if it.all_or_nothing)
        points = 0 if result.partial else round(points, 2)
        problems.append(Problem(lead, list(others.values()), criteria, hints, points, hidden))
    problems.sort(
        key=lambda it: (
            it.hidden or it.lead.cause == REDACTED,
            it.lead.outcome in NOT_THE_STUDENTS,
            not it.lead.blocks_file,
        )
    )
    return problems
