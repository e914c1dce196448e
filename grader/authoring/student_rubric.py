"""The rubric that goes in a handout. Points whose checks are kept back are graded later."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import yaml

from grader.checks.kinds.patterns import matches, normalised
from grader.grading.grader import Grader
from grader.model.build import BuildOptions
from grader.model.check import Check
from grader.model.limits import Limits
from grader.rubric import Criterion, Rubric
from grader.scoring.points import earned, exact, rounded

Keys = dict[str, Any]


def student_rubric(rubric: Rubric, criteria: list[Keys]) -> bytes:
    keys: Keys = {
        "title": rubric.title,
        "files": list(rubric.files),
        "limits": rubric.limits._asdict() if rubric.limits != Limits() else None,
        "build": {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in rubric.build._asdict().items()
            if value != getattr(BuildOptions(), key)
        },
        "criteria": criteria,
    }
    seed = rubric.seed
    keys = _given(keys) | (
        {"seed": seed.value, **_given({"seed_variable": seed.variable})} if seed else {}
    )
    return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True).encode()


def student_criteria(grader: Grader, later: set[str]) -> list[Keys]:
    """`later` names the criteria of which students get no check."""
    return [
        keys
        for criterion in grader.rubric.criteria
        for keys in _split(grader, criterion, criterion.name in later)
    ]


def _split(grader: Grader, criterion: Criterion, is_later: bool) -> Iterator[Keys]:
    """A criterion with hidden checks among visible ones becomes two."""
    checks = grader.plan[criterion.name]
    shown = [check for check in checks if not check.hidden]
    if criterion.by_hand:  # Its items are left out, because they may give the answer away.
        heading = _heading(criterion, criterion.name, criterion.points)
        yield {**heading, "by_hand": True, "graded_later": True}
    elif is_later or not shown:
        yield {**_heading(criterion, criterion.name, criterion.points), "graded_later": True}
    elif shown == checks:
        yield _heading(criterion, criterion.name, criterion.points) | _how(grader, criterion, shown)
    else:
        credits = {check: Fraction(not check.hidden) for check in checks}
        share = earned(criterion._replace(all_or_nothing=False), credits)
        now = min(exact(rounded(share)), criterion.points)
        yield _heading(criterion, criterion.name, now) | _how(grader, criterion, shown)
        name = f"{criterion.name} (hidden checks)"
        yield {**_heading(criterion, name, criterion.points - now), "graded_later": True}


def _heading(criterion: Criterion, name: str, points: Fraction) -> Keys:
    number = int(points) if points.denominator == 1 else float(points)
    return {"name": name, "points": number, **_given({"extra_credit": criterion.extra_credit})}


def _how(grader: Grader, criterion: Criterion, shown: list[Check]) -> Keys:
    def in_use(patterns: dict[str, int]) -> list[str]:
        return [it for it in patterns if any(matches(normalised(it), each.id) for each in shown)]

    # The reference may be what shows that a check must run together, and a handout has none.
    is_together = any(check in grader.reasons for check in shown)
    isolation = "together" if is_together else criterion.isolation
    keys: Keys = {
        "checks": in_use(criterion.patterns),
        "doctests": in_use(criterion.doctests),
        "module": criterion.module if in_use(criterion.doctests) else "",
        "until": criterion.until,
        "program": criterion.program,
        "cases": criterion.cases,
        "match": "exact" if criterion.exact else "",
        "tolerance": criterion.tolerance,
        "forbid": list(criterion.forbid),
        "hint": criterion.hint,
        "all_or_nothing": criterion.all_or_nothing,
        "isolation": "" if isolation == "auto" else isolation,
    }
    return _given(keys)


def _given(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if value}
