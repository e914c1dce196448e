"""Score a submission from its evidence."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.model.check import Check, Plan
from grader.model.evidence import Evidence, Offence
from grader.model.result import NOT_THE_STUDENTS
from grader.model.submission import Submission
from grader.rubric import Criterion, Rubric
from grader.text import count, listing

from .points import earned
from .verdicts import PASSED, Verdict, judge


class CriterionScore(NamedTuple):
    criterion: Criterion
    checks: list[Check]
    points: Fraction
    offences: list[Offence]  # Only the certain ones. Any of them makes the points 0.
    in_doubt: bool = False
    # For each pass that could have been forged, the points that rest on it.
    unconfirmed: Mapping[Check, Fraction] = {}


class Score(NamedTuple):
    verdicts: dict[Check, Verdict]
    criteria: list[CriterionScore]
    doubts: list[str]  # Why a person must look, as notes for the report.
    needs_review: bool

    @property
    def points(self) -> Fraction:
        return sum((each.points for each in self.criteria), Fraction(0))


def score(
    rubric: Rubric, plan: Plan, submission: Submission, evidence: Evidence, on_merits: bool = False
) -> Score:
    """`on_merits` is for the instructor's own files, where every check that passed counts."""
    verdicts = {}
    for check, found in evidence.checks.items():
        verdict = judge(found, evidence.reference.get(check), submission.undecided)
        if on_merits and found.passed:
            verdict = PASSED
        elif evidence.is_untouched and verdict.credit:
            # A check such as "the deck is unchanged" passes on a stub.
            verdict = Verdict("failed", "This is still the template, which earns no points.")
        verdicts[check] = verdict
    criteria, doubts, has_unjudged = [], [], False
    if evidence.helpful_leftovers:
        names = listing(evidence.helpful_leftovers)
        doubts.append(f"More checks pass with {names}. An instructor must say if it counts.")
    for criterion in rubric.criteria:
        checks = [check for check in plan[criterion.name] if check in verdicts]
        offences = evidence.offences.get(criterion.name, [])
        if certain := [offence for offence in offences if offence.is_certain]:
            criteria.append(CriterionScore(criterion, checks, Fraction(0), certain))
            continue
        credits = {check: verdicts[check].credit for check in checks}
        points = earned(criterion, credits)
        suspect = sum(bool(credits[check] and evidence.checks[check].signs) for check in checks)
        unconfirmed = _unconfirmed(criterion, credits, evidence)
        unjudged = sum(verdicts[check].outcome in NOT_THE_STUDENTS for check in checks)
        in_doubt = bool(unjudged or offences or suspect)
        criteria.append(CriterionScore(criterion, checks, points, [], in_doubt, unconfirmed))
        has_unjudged |= unjudged > 0
        # If a file is undecided, the submission's own note already explains the unjudged checks.
        doubts += _doubts_about(
            criterion, 0 if submission.undecided else unjudged, suspect, offences
        )
    needs_review = submission.needs_review or has_unjudged or bool(doubts)
    return Score(verdicts, criteria, doubts, needs_review)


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


def _doubts_about(
    criterion: Criterion, unjudged: int, suspect: int, uncertain: list[Offence]
) -> list[str]:
    reasons = []
    if suspect:
        reasons.append(f"a person has to confirm the points of {count(suspect, 'check')}")
    if unjudged:
        reasons.append(f"{count(unjudged, 'check')} could not be judged, and earned no points yet")
    if uncertain:
        first = uncertain[0]
        reasons.append(
            f"{first.file}, line {first.line}, may use the forbidden `{first.name}`, "
            "but only a person can tell whether it counts"
        )
    if reasons and criterion.hidden:  # The student reads this note, so it must give nothing away.
        reasons = ["an instructor must look at it"]
    return [f"{criterion.name}: {reason}." for reason in reasons]
