"""From what the checks gave to the grade. This is quick, and is done anew on each run.

The order is: marks by hand, changes to a criterion, the late penalty, and changes to the total.
"""

from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from grader.marking.marks import Standing
from grader.model.result import Adjustment, Points, Result
from grader.rubric.model import LatePolicy
from grader.scoring.late import Lateness, with_penalty
from grader.scoring.points import exact, rounded
from grader.text import count, printable

from .adjustments import Change
from .store import Checked, Record

Baselines = dict[str, Points]  # What the checks gave when each change was made by hand.

_NOT_MARKED = "It has not been marked yet."


class Terms(NamedTuple):
    """What people and the clock say about one attempt."""

    time: str = ""
    marks: dict[str, Standing] = {}
    lateness: Lateness | None = None


class Decisions(NamedTuple):
    """All that a student's grade depends on, besides the checks."""

    attempts: list[Terms]  # The newest comes first.
    changes: list[Change] = []
    policy: LatePolicy | None = None


def in_common(partners: list[Decisions]) -> Decisions:
    """Without the changes, extensions and free days that are only some partners' own."""
    first = partners[0]
    changes = [it for it in first.changes if all(it in each.changes for each in partners)]
    attempts = []
    for terms in zip(*(each.attempts for each in partners), strict=True):
        found = {it.lateness and it.lateness._replace(days_kept_back=0) for it in terms}
        attempts.append(terms[0]._replace(lateness=found.pop() if len(found) == 1 else None))
    return Decisions(attempts, changes, first.policy)


class Final(NamedTuple):
    result: Result
    chosen: int  # The index of the attempt that counts.
    to_mark: list[int]  # The attempts whose marks could matter.
    before_late: Points
    free_days: int | None  # How many were spent, if that is settled.
    only_waits_for_marks: bool


def settle(checked: list[Checked], decisions: Decisions, baselines: Baselines) -> Final:
    """Of several attempts, the one that can still earn the most counts."""
    attempts = [
        _Attempt(*pair, decisions) for pair in zip(checked, decisions.attempts, strict=True)
    ]
    ceilings = [attempt.ceiling() for attempt in attempts]
    # Of equally good attempts, the one that spends the fewest free days counts.
    chosen = max(range(len(attempts)), key=lambda at: (ceilings[at].score, -_days(ceilings[at])))
    best, doubts, notes = attempts[chosen], [], []
    if len(attempts) > 1:
        notes.append(
            f"Of {count(len(attempts), 'attempt')}, the best after any late penalty counts: "
            f"the one from {best.terms.time}."
        )
    if best.terms.lateness and best.terms.lateness.extended_to:
        notes.append(f"The deadline was extended to {best.terms.lateness.extended_to}.")
    for other in attempts:
        is_in_doubt = other is not best and other.checked.result.status == "review"
        if is_in_doubt and other.full_marks().score > ceilings[chosen].score:
            doubts.append(
                f"The attempt from {other.terms.time} may be better, but needs review: "
                + " ".join(other.checked.result.notes)
            )
    marked = best.marked(baselines)
    marked = _doubted(replace(marked, notes=[*notes, *marked.notes]), doubts)
    result = _with_total_changed(best.penalised(marked), best.checked, decisions, baselines)
    before_late = _with_total_changed(marked, best.checked, decisions, baselines).score
    floor = max(attempt.penalised(attempt.marked({})).score for attempt in attempts)
    is_set = any(change.score and not change.criterion for change in decisions.changes)
    to_mark = [at for at, ceiling in enumerate(ceilings) if at == chosen or ceiling.score > floor]
    is_timed = is_set or not (best.terms.lateness and best.terms.lateness.doubt)
    only_waits = ceilings[chosen].status == "graded" and not doubts and not is_set
    only_waits &= all(not each.problem for each in best.terms.marks.values())
    only_waits &= any(each.by_hand and each.graded_later for each in result.criteria)
    days = _days(result) if is_timed else None
    return Final(result, chosen, [] if is_set else to_mark, before_late, days, only_waits)


def _days(result: Result) -> int:
    return result.late.free_days if result.late else 0


def _doubted(result: Result, doubts: list[str]) -> Result:
    return replace(result, status="review", notes=[*result.notes, *doubts]) if doubts else result


class _Attempt(NamedTuple):
    checked: Checked
    terms: Terms
    decisions: Decisions

    def marked(self, baselines: Baselines, assume_full: bool = False) -> Result:
        """The result with its marks, and with the changes that name a criterion."""
        marks = {printable(name): standing for name, standing in self.terms.marks.items()}
        result = _with_marks(self.checked.result, marks, assume_full)
        waiting = {name: standing.problem or _NOT_MARKED for name, standing in marks.items()}
        doubts: dict[str, str] = {}
        in_doubt = set(self.checked.notes_by_criterion)
        for change in (each for each in self.decisions.changes if each.criterion):
            before, result = result, _with_criterion_changed(result, change)
            if change.score:
                in_doubt.discard(change.criterion)
                doubts.pop(change.criterion, None)
            if result is not before and (
                note := _overtaken(result, change, self.checked, baselines)
            ):
                doubts[change.criterion] = note
        if settled := set(self.checked.notes_by_criterion) - in_doubt:
            outdated = {note for name in settled for note in self.checked.notes_by_criterion[name]}
            notes = [note for note in result.notes if note not in outdated]
            result = replace(result, notes=notes, status="review" if in_doubt else "graded")
        for each in result.criteria:
            if each.by_hand and each.graded_later:
                doubts[each.name] = waiting[each.name]
        return _doubted(result, [f"{name}: {doubt}" for name, doubt in doubts.items() if doubt])

    def penalised(self, result: Result) -> Result:
        policy, lateness = self.decisions.policy, self.terms.lateness
        if policy is None or lateness is None:
            return result
        return with_penalty(result, policy, lateness, exact(result.max_score))

    def ceiling(self) -> Result:
        """The result if all that is still unmarked earns full marks."""
        return self.penalised(self.marked({}, assume_full=True))

    def full_marks(self) -> Result:
        result = self.marked({})
        return self.penalised(replace(result, score=result.max_score))


def _with_marks(result: Result, marks: dict[str, Standing], assume_full: bool) -> Result:
    criteria, score, maximum = [], exact(result.score), exact(result.max_score)
    for criterion in result.criteria:
        if standing := marks.get(criterion.name):
            most, points = exact(criterion.max_score), standing.score
            points = most if points is None and assume_full else points
            criterion = replace(criterion, by_hand=True, remarks=standing.remarks)
            criterion.score, criterion.graded_later = rounded(points or Fraction(0)), points is None
            score += points or 0
            maximum += 0 if criterion.extra_credit else most
        criteria.append(criterion)
    return replace(result, criteria=criteria, score=rounded(score), max_score=rounded(maximum))


def _changed(score: Points, maximum: Points, change: Change) -> Adjustment:
    points = change.score.of(exact(maximum)) if change.score else exact(score)
    points += change.change.of(exact(maximum)) if change.change else 0
    return Adjustment(score, rounded(max(Fraction(0), points)), change.comment, change.criterion)


def _with_criterion_changed(result: Result, change: Change) -> Result:
    criteria = list(result.criteria)
    at = [each.name for each in criteria].index(change.criterion)
    old = criteria[at]
    if old.graded_later and not change.score:  # There is nothing to add to until it is marked.
        return result
    made = _changed(old.score, old.max_score, change)
    criteria[at] = replace(old, score=made.after, graded_later=False)
    score = rounded(sum((exact(each.score) for each in criteria), Fraction(0)))
    return replace(result, criteria=criteria, score=score, adjustments=[*result.adjustments, made])


def _with_total_changed(
    result: Result, checked: Checked, decisions: Decisions, baselines: Baselines
) -> Result:
    """Apply the changes in order. Setting the score ends a `review`; adding to it does not."""
    for change in (each for each in decisions.changes if not each.criterion):
        made = _changed(result.score, result.max_score, change)
        result = replace(result, score=made.after, adjustments=[*result.adjustments, made])
        if change.score:
            result = replace(result, status="graded", notes=checked.result.notes)
        overtaken = _overtaken(result, change, checked, baselines)
        result = _doubted(result, [overtaken] if overtaken else [])
    return result


def _by_the_checks(result: Result, change: Change) -> Points:
    scores = {each.name: each.score for each in result.criteria}
    return scores.get(change.criterion, 0) if change.criterion else result.score


def _overtaken(result: Result, change: Change, checked: Checked, baselines: Baselines) -> str:
    """A note if the checks have moved since the change that was just applied was written.

    A score must not hold down what they now give. Points must not be added, or taken off, twice.
    """
    made, now = result.adjustments[-1], _by_the_checks(checked.result, change)
    then = baselines.get(change.key, now)
    if change.score:
        is_overtaken = now > then and made.before > made.after
        done = f"set to {made.after}"
    else:
        added = exact(made.after) - exact(made.before)
        is_overtaken = (now - then) * added > 0
        done = f"changed by {rounded(added):+}"
    if not is_overtaken:
        return ""
    return (
        f"The score was {done} by hand when the checks gave {then}, and they now "
        f"give {now}. The instructor must delete that row of adjustments.csv, or edit it."
    )


def kept_baselines(changes: list[Change], old: Record | None) -> Baselines:
    """The baselines of the rows that the last run had too."""
    kept: Baselines = {}
    for change in changes:
        if old and change.key in old.baselines:
            kept[change.key] = old.baselines[change.key]
        elif old and (change.change or f"comment={change.comment!r}" in old.published):
            # Points are added to the result that the instructor last saw. A record from before
            # there were baselines spells out its rows.
            kept[change.key] = _by_the_checks(old.result, change)
    return kept


def new_baselines(changes: list[Change], result: Result) -> Baselines:
    return {change.key: _by_the_checks(result, change) for change in changes}
