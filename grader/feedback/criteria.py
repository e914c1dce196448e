"""Turn the score and the evidence into the criteria and checks that the report shows.

A bug in the feedback must never cost a student the score, so its exceptions are caught here.
"""

import contextlib

from msgspec.structs import replace

from grader.model.check import Check
from grader.model.evidence import CheckEvidence, Evidence, Offence
from grader.model.result import CheckResult, CriterionResult
from grader.scoring.points import exact, rounded
from grader.scoring.score import CriterionScore, Score
from grader.scoring.verdicts import Verdict
from grader.text import listing, shorten

from .diagnosis import confirm_off_by_one
from .doubts import describe_doubt
from .explanation import Explanation
from .failures import MAX_PRINTED, FailedCheck
from .patterns import add_patterns
from .replays import RunAgain, add_replays
from .signs import describe_signs
from .sources import Sources

_UNEXPLAINED = "The check did not pass, and Fairdeal could not put why into words."


def explain_criteria(
    score: Score, evidence: Evidence, sources: Sources, run_again: RunAgain | None
) -> list[CriterionResult]:
    explained = {
        check: _explain_check(check, evidence.checks[check], verdict, sources)
        for check, verdict in score.verdicts.items()
    }
    with contextlib.suppress(Exception):
        # Hidden checks are compared separately, so that no visible message depends on them.
        confirm_off_by_one([each for check, each in explained.items() if not check.hidden])
        confirm_off_by_one([each for check, each in explained.items() if check.hidden])
    forbidden = {check for each in score.criteria if each.offences for check in each.checks}
    with contextlib.suppress(Exception):
        if run_again:
            shown = {check: each for check, each in explained.items() if check not in forbidden}
            add_replays(shown, evidence.checks, run_again, sources)
    with contextlib.suppress(Exception):
        for hidden in (False, True):
            alike = [check for check in explained if check.hidden == hidden]
            add_patterns([(explained[it], evidence.checks[it]) for it in alike], sources)
    results = {check: each.finish() for check, each in explained.items()}
    return [_criterion_result(each, score, results, sources) for each in score.criteria]


def _criterion_result(
    scored: CriterionScore, score: Score, explained: dict[Check, CheckResult], sources: Sources
) -> CriterionResult:
    criterion = scored.criterion
    checks = []
    is_weighted = any(check.weight for check in scored.checks)
    weights = {check: exact(check.weight if is_weighted else 1) for check in scored.checks}
    total = sum(weights.values())
    for check in scored.checks:
        ran = explained[check]
        result = _explain_offences(check, scored.offences, sources) if scored.offences else ran
        credit = 0 if scored.offences else score.verdicts[check].credit
        points = criterion.points * weights[check] / total
        lost = points * (1 - credit)
        checks.append(
            replace(
                result,
                isolation=ran.isolation,
                why_together=ran.why_together,
                lost=round(float(lost), 4) if lost > 0 else None,
                points=round(float(points), 4),
                visibility=check.visibility,
                hidden=check.hidden and not criterion.hidden,
                unconfirmed=round(float(scored.unconfirmed.get(check, 0)), 4) or None,
            )
        )
    return CriterionResult(
        criterion.name,
        rounded(scored.points),
        rounded(criterion.points),
        checks,
        criterion.hidden,
        criterion.all_or_nothing,
        criterion.hint,
        criterion.graded_later,
        criterion.extra_credit,
    )


def _explain_check(
    check: Check, evidence: CheckEvidence, verdict: Verdict, sources: Sources
) -> Explanation:
    result = CheckResult(check.id, verdict.outcome, "", check.title)
    result.isolation, result.why_together = evidence.isolation, evidence.why_together
    result.printed = shorten(evidence.printed, MAX_PRINTED)
    explanation = Explanation(result, doubts=list(map(describe_doubt, verdict.doubts)))
    if verdict.outcome not in ("passed", "skipped"):
        result.hint = check.hint
        try:
            FailedCheck(explanation, evidence, sources).explain()
        except Exception:
            explanation.symptom, explanation.diagnosis = _UNEXPLAINED, ""
    if verdict.credit:
        result.suspicions = describe_signs(evidence.signs)
    if 0 < verdict.credit < 1:
        percent = float(100 * verdict.credit)
        explanation.remarks.append(f"It earns {percent:.3g}% of this check's points.")
    if verdict.is_template:
        explanation.doubts.append("This is still the template, which earns no points.")
    if explanation.doubts:  # It must not share a card with checks that are in no doubt.
        explanation.cause = None
    return explanation


def _explain_offences(check: Check, offences: list[Offence], sources: Sources) -> CheckResult:
    names = listing(dict.fromkeys(f"`{offence.name}`" for offence in offences))
    first = offences[0]
    place = sources.file(first.file).place(first.line)
    message = f"This criterion must be met without {names}: see {place}."
    result = CheckResult(check.id, "forbidden", message, check.title, cause=message)
    result.mistake = f"Uses {names}, which is not allowed"
    places = dict.fromkeys((offence.file, offence.line) for offence in offences[:10])
    with contextlib.suppress(Exception):
        result.trace = [line for file, number in places if (line := sources.line(file, number))]
    return result
