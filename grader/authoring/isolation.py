"""Say which checks run together with the student's code, and compare the two ways of running."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from grader.grading.grader import Grader
from grader.model.check import Check
from grader.model.evidence import CheckEvidence
from grader.model.limits import LIMIT_CAUSES
from grader.scoring.points import earned, rounded
from grader.text import count, listing

from .verify import Trial


def describe_isolation(grader: Grader) -> Iterator[tuple[bool, str]]:
    """Paragraphs, each with whether it says that all is well."""
    in_frameworks = {it: it.needs.reason for it in grader.checks if it.kind == "framework"}
    reasons = grader.reasons | in_frameworks
    if not reasons:
        yield True, "Every check runs apart from the student's code."
        return
    confirmed = [it for it in grader.checks if it in reasons and grader.trial.can_confirm(it)]
    others = [it for it in grader.checks if it in reasons and it not in confirmed]
    of_all = f"of {count(len(grader.checks), 'check')} will run together with the student's code"
    if confirmed:
        lines = _with_reasons(confirmed, reasons)
        yield True, f"{len(confirmed)} {of_all}, and each pass is confirmed apart:{lines}"
    if others:
        yield (
            False,
            f"{len(others)} {of_all}, and cannot be confirmed. They are watched for tampering, "
            f"but a determined student could forge {_points_at_stake(grader, others)}:"
            f"{_with_reasons(others, reasons)}",
        )


def _points_at_stake(grader: Grader, checks: list[Check]) -> str:
    at_stake = {}
    for criterion in grader.rubric.criteria:
        credits = {check: Fraction(check not in checks) for check in grader.plan[criterion.name]}
        if not all(credits.values()):
            at_stake[criterion.name] = criterion.points - earned(criterion, credits)
    parts = (f"{rounded(points)} of {name}" for name, points in at_stake.items())
    total = rounded(sum(at_stake.values(), Fraction(0)))
    return f"{count(total, 'point')} ({listing(parts, most=20)})"


def _with_reasons(checks: list[Check], reasons: Mapping[Check, str]) -> str:
    functions: dict[str, dict[str, None]] = {}
    for check in checks:
        functions.setdefault(reasons[check], {})[check.function] = None
    return "".join(f"\n       {listing(names, most=20)}: {why}" for why, names in functions.items())


def mode_differences(grader: Grader, trials: Iterable[tuple[str, Trial]]) -> Iterator[str]:
    """Try the checks that ran apart in the other way too. Each trial has a description."""
    worker = grader.worker
    if worker.runtime.together is None:
        return
    for name, (files, first) in trials:
        comparable = [check for check in first if _may_differ(first[check])]
        for check, second in worker.run(worker.request(files, comparable).all_together()).items():
            if _can_be_compared(second) and second.passed != first[check].passed:
                yield (
                    f"{name} passes {check.id} only when it runs "
                    f"{'together' if second.passed else 'apart'}. Plain pytest runs it together: "
                    'for that verdict, give its criterion "isolation: together".'
                )


def _may_differ(evidence: CheckEvidence) -> bool:
    """A whole program runs in a process of its own in either way."""
    only_ran_programs = evidence.reached.programs and not evidence.reached.definitions
    return evidence.isolation == "apart" and not only_ran_programs and _can_be_compared(evidence)


def _can_be_compared(evidence: CheckEvidence) -> bool:
    """An object that equals anything fails apart on purpose, and a limit costs time to meet."""
    cause = evidence.abort.cause if evidence.abort else ""
    return not evidence.faked_comparison and cause not in (*LIMIT_CAUSES, "withheld", "fault")
