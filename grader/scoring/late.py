"""What it costs to hand in late."""

import math
from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from grader.model.result import LatePenalty, Result
from grader.rubric.model import Amount, LatePolicy
from grader.rubric.times import time_between
from grader.text import count

from .points import exact, rounded

_DAY = timedelta(days=1)


class Lateness(NamedTuple):
    late_by: timedelta = timedelta()
    story: str = ""  # When the work was handed in, as a sentence for the student.
    free_days_left: int = 0  # Before this assignment.
    doubt: str = ""  # Why the penalty cannot be worked out.
    days_kept_back: int = 0  # Free days of the student's own that a partner does not have.
    extended_to: str = ""


def length_in_words(length: timedelta) -> str:
    hours, minutes = divmod(length.seconds // 60, 60)
    parts = ((length.days, "day"), (hours, "hour"), (minutes, "minute"))
    return " ".join(count(number, unit) for number, unit in parts if number) or "0 minutes"


def lateness_of(submitted: datetime, due: datetime) -> Lateness:
    """Days are counted by the calendar or by 24 hours, whichever gives fewer."""
    passed, local = time_between(due, submitted), submitted.astimezone(due.tzinfo)
    story = (
        f"Handed in {local:%Y-%m-%d %H:%M}, "
        f"{length_in_words(passed)} after the deadline of {due:%Y-%m-%d %H:%M %Z}."
    )
    days = max(1, math.ceil((local.replace(tzinfo=None) - due.replace(tzinfo=None)) / _DAY))
    if passed > days * _DAY:
        story += f" The clocks changed, so that counts as {count(days, 'day')}."
    return Lateness(min(passed, days * _DAY), story)


def costs_the_same(policy: LatePolicy, one: timedelta, other: timedelta, total: Fraction) -> bool:
    """Whether being this late and being that late lose the same, whatever free days are left."""

    def cost(late_by: timedelta) -> object:
        if late_by <= policy.grace or _is_past_cutoff(policy, late_by):
            return late_by <= policy.grace
        wanted = free_days_wanted(policy, late_by)
        charged = [late_by - days * _DAY for days in range(max(wanted, 1))]
        is_past_steps = [bool(policy.steps) and each > policy.steps[-1][0] for each in charged]
        return [_deduction(policy, each, total)[0] for each in charged], is_past_steps

    return cost(one) == cost(other)


def _is_past_cutoff(policy: LatePolicy, late_by: timedelta) -> bool:
    return policy.cutoff is not None and late_by > max(policy.cutoff, policy.grace)


def free_days_wanted(policy: LatePolicy, late_by: timedelta) -> int:
    """None is spent on work that is within the grace, or too late to earn anything."""
    if not policy.free_days or late_by <= policy.grace or _is_past_cutoff(policy, late_by):
        return 0
    return math.ceil(late_by / _DAY)


def free_days_spent(policy: LatePolicy, lateness: Lateness) -> int:
    return min(free_days_wanted(policy, lateness.late_by), lateness.free_days_left)


def with_penalty(result: Result, policy: LatePolicy, lateness: Lateness, total: Fraction) -> Result:
    """`total` is the assignment's full marks."""
    if lateness.doubt:
        return replace(result, status="review", notes=[*result.notes, lateness.doubt])
    if lateness.late_by <= timedelta():
        return result
    before, sentences = exact(result.score), [lateness.story]
    days = free_days_spent(policy, lateness)
    charged = lateness.late_by - days * _DAY
    if days:
        left = lateness.free_days_left + lateness.days_kept_back - days
        sentences.append(f"That uses {count(days, 'free day')}, and leaves {left}.")
    if days < free_days_wanted(policy, lateness.late_by) and lateness.days_kept_back:
        sentences.append(
            "A group can use only as many free days as the partner with the fewest has left, "
            f"which is {days}."
        )
    elif not days and free_days_wanted(policy, lateness.late_by):
        sentences.append("No free day was left.")
    deduction = Fraction(0)
    if lateness.late_by <= policy.grace:
        sentences.append(f"That is within the grace of {length_in_words(policy.grace)}.")
    elif policy.cutoff is not None and _is_past_cutoff(policy, lateness.late_by):
        deduction = before
        sentences.append(f"Work over {length_in_words(policy.cutoff)} late earns no points.")
        sentences += ["Free days do not move that limit."] if policy.free_days else []
    elif policy.steps and policy.cutoff is None and charged > policy.steps[-1][0]:
        doubt = (
            f"{lateness.story} That is after the last step of the late policy. "
            'The instructor can add a step or a "cutoff" to the rubric.'
        )
        return with_penalty(result, policy, lateness._replace(doubt=doubt), total)
    elif charged > timedelta():
        deduction, how = _deduction(policy, charged, before if policy.of_earned else total)
        sentences.append(how)
    after = rounded(max(Fraction(0), before - deduction))
    penalty = LatePenalty(result.score, after, " ".join(sentences), days)
    return replace(result, score=after, late=penalty)


def _deduction(policy: LatePolicy, late_by: timedelta, base: Fraction) -> tuple[Fraction, str]:
    """The points to take off, and the sum that gives them."""

    def in_words(amount: Amount) -> str:
        number = rounded(amount.number)
        return f"{number}% of {rounded(base)}" if amount.is_percentage else count(number, "point")

    amount = policy.deduct
    for limit, step in policy.steps:  # The last step holds until the cutoff.
        amount = step
        if late_by <= limit:
            break
    points, how = amount.of(base), in_words(amount)
    if policy.per:
        intervals = math.ceil(late_by / policy.per)
        each = length_in_words(policy.per).removeprefix("1 ")
        points, how = intervals * points, f"{how} for each {each} begun, times {intervals}"
    if policy.cap and points > policy.cap.of(base):
        points, how = policy.cap.of(base), f"{how}, but at most {in_words(policy.cap)}"
    return points, f"The penalty is {how}: {count(rounded(points), 'point')} off."
