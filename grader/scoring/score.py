"""Score a submission from its evidence."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.model.check import Check, Plan
from grader.model.evidence import Evidence, Offence
from grader.model.result import NOT_THE_STUDENTS
from grader.model.submission import Submission
from grader.rubric import Criterion, Rubric

from .points import earned
from .verdicts import PASSED, Verdict, judge


class CriterionScore(NamedTuple):
    criterion: Criterion
    checks: list[Check]
    points: Fraction
    offences: list[Offence]  # Only the certain ones. Any of them makes the points 0.
    unjudged: int = 0  # How many checks could not be judged.
    suspect: int = 0  # How many passes a person has to confirm.
    possible_offence: Offence | None = None
    # For each pass that could have been forged, the points that rest on it.
    unconfirmed: Mapping[Check, Fraction] = {}

    @property
    def in_doubt(self) -> bool:
        return bool(self.unjudged or self.suspect or self.possible_offence)


class Score(NamedTuple):
    verdicts: dict[Check, Verdict]
    criteria: list[CriterionScore]
    needs_review: bool

    @property
    def points(self) -> Fraction:
        return sum((each.points for each in self.criteria), Fraction(0))


def score(
    rubric: Rubric,
    plan: Plan,
    submission: Submission,
    evidence: Evidence,
    is_instructors: bool = False,
) -> Score:
    """`is_instructors` is for the instructor's own files, where every check that passed counts."""
    verdicts = {}
    for check, found in evidence.checks.items():
        verdict = judge(found, evidence.reference.get(check), submission.undecided)
        if is_instructors and found.passed:
            verdict = PASSED
        elif evidence.is_untouched and verdict.credit:
            # A check such as "the deck is unchanged" passes on a stub.
            verdict = Verdict("failed", is_template=True)
        verdicts[check] = verdict
    criteria = [_score_criterion(it, plan[it.name], verdicts, evidence) for it in rubric.criteria]
    needs_review = submission.needs_review or any(each.in_doubt for each in criteria)
    return Score(verdicts, criteria, needs_review)


def _score_criterion(
    criterion: Criterion, planned: list[Check], verdicts: dict[Check, Verdict], evidence: Evidence
) -> CriterionScore:
    checks = [check for check in planned if check in verdicts]
    offences = evidence.offences.get(criterion.name, [])
    if certain := [offence for offence in offences if offence.is_certain]:
        return CriterionScore(criterion, checks, Fraction(0), certain)
    credits = {check: verdicts[check].credit for check in checks}
    return CriterionScore(
        criterion,
        checks,
        earned(criterion, credits),
        offences=[],
        unjudged=sum(verdicts[check].outcome in NOT_THE_STUDENTS for check in checks),
        suspect=sum(bool(credits[check] and evidence.checks[check].signs) for check in checks),
        possible_offence=next(iter(offences), None),
        unconfirmed=_unconfirmed(criterion, credits, evidence),
    )


def _unconfirmed(
    criterion: Criterion, credits: dict[Check, Fraction], evidence: Evidence
) -> dict[Check, Fraction]:
    forgeable = [it for it in credits if credits[it] and evidence.checks[it].is_taken_on_trust]
    points = earned(criterion, credits)
    if criterion.all_or_nothing:
        return {check: points / len(forgeable) for check in forgeable}
    return {
        check: points - earned(criterion, credits | {check: Fraction(0)}) for check in forgeable
    }
