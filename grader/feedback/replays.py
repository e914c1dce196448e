"""Lead from a wrong answer to the line that gave it, using the trace of a second run."""

from collections.abc import Callable
from enum import Enum
from itertools import accumulate, takewhile
from typing import NamedTuple

from grader.languages.protocol import Cause
from grader.model.check import Check
from grader.model.evidence import CheckEvidence, Dialogue, Run, Sides, Step, Trace
from grader.model.grouping import card_of, most_telling
from grader.model.result import Change, CheckResult, Replay
from grader.text import split_lines

from .diagnosis import parameter_name
from .explanation import Explanation
from .sources import Sources

RunAgain = Callable[[list[Check]], Run]
_FIRST_CHANGES = 4
_LAST_CHANGES = 10


class Role(Enum):
    """What the blamed line did. The value is what the report puts before it."""

    PRINTED = "Printed at"
    PRINTED_BEFORE = "Last right output at"
    PRINTED_AFTER = "First output at"
    ASKED = "Asked at"
    RETURNED = "Returned at"
    ENDED = "Ended after"
    ENDED_LAST_CALL = "Last call ended at"
    CHANGED = "Last changed at"


class Blame(NamedTuple):
    trace: Trace
    step: int  # Its index in the trace.
    role: Role


def add_replays(
    checks: dict[Check, Explanation], first_run: Run, run_again: RunAgain, sources: Sources
) -> None:
    """Only the check that leads each card is run again, and visible cards go first."""
    cards: dict[tuple[bool, object], list[Check]] = {}
    for check, explanation in sorted(checks.items(), key=lambda pair: pair[0].hidden):
        if _can_be_traced(explanation, first_run[check]):
            cards.setdefault((check.hidden, card_of(explanation.finish())), []).append(check)
    leads = {
        min(members, key=lambda check: most_telling(checks[check].result)): members
        for (hidden, card), members in cards.items()
        if not (hidden and (False, card) in cards)
    }
    for check, evidence in run_again(list(leads)).items():
        lead = checks[check].result
        if blame := _blame(lead, evidence, sources):
            _add_replay(checks[check], blame, sources)
        if lead.replay and lead.transcript and (line := lead.line):
            # Wrong lines of output that one statement printed belong on one card.
            for each in leads[check]:
                checks[each].cause = Cause("printed", f"{line.file}, line {line.number}")


def _can_be_traced(explanation: Explanation, evidence: CheckEvidence) -> bool:
    is_known = explanation.has_cause("stub", "silent", "never called", "never wrote")
    has_run = evidence.calls or explanation.result.transcript
    is_wrong_answer = explanation.result.outcome == "failed" and not evidence.abort
    is_known |= explanation.result.replay is not None or evidence.earlier_error is not None
    return bool(evidence.failure and is_wrong_answer and has_run and not is_known)


def _blame(result: CheckResult, evidence: CheckEvidence, sources: Sources) -> Blame | None:
    failure = evidence.failure
    assert failure is not None
    if failure.transcript and (dialogue := failure.transcript.dialogue):
        return _blame_in_dialogue(result, dialogue)
    if sides := failure.sides:
        if sides.returned_by:
            return _last_step(sides.returned_by.trace, Role.RETURNED)
        if (blame := _changing_step(sides, sources)) or sides.is_from_earlier_call:
            return blame
    if not evidence.calls or not (trace := evidence.calls[-1].trace):
        return None
    printed = "".join(step.printed for step in trace.steps)
    if printed and sides and sides.actual == printed:
        return _printing_step(trace, _printed_before(result, printed))
    return _last_step(trace, Role.RETURNED if evidence.call_count == 1 else Role.ENDED_LAST_CALL)


def _last_step(trace: Trace | None, role: Role) -> Blame | None:
    if not trace or not trace.returned:
        return None
    outermost = [at for at, step in enumerate(trace.steps) if step.frame == 0]
    return Blame(trace, outermost[-1], role)


def _changing_step(sides: Sides, sources: Sources) -> Blame | None:
    """The last step that changed the argument which the check looked at."""
    call = sides.passed_to
    if not (call and sides.was_passed_once and call.trace and call.trace.is_whole):
        return None
    name = parameter_name(sides.position, sources.definition_of(call))
    changing = [at for at, step in enumerate(call.trace.steps) if name in step.changed_arguments]
    return Blame(call.trace, changing[-1], Role.CHANGED) if changing else None


def _first_wrong_character(result: CheckResult) -> tuple[int, int] | None:
    """Its line and column in the actual text, both from 0. None if a line is only missing."""
    row = next((row for row in result.transcript if row.kind == "different"), None)
    if row is None or row.actual is None:
        return None
    starts_alike = len(row.actual) > 1 and not row.actual[0].differs
    return row.number - 1, len(row.actual[0].text) if starts_alike else 0


def _printed_before(result: CheckResult, text: str) -> str | None:
    """The text up to its first wrong character."""
    if not result.transcript:
        return "" if len(split_lines(text)) == 1 else None
    if not (place := _first_wrong_character(result)):
        return None
    lines = text.split("\n")
    return "\n".join([*lines[: place[0]], lines[place[0]][: place[1]]])


def _blame_in_dialogue(result: CheckResult, dialogue: Dialogue) -> Blame | None:
    screen, role = _printed_before(result, dialogue.text), Role.PRINTED
    if screen is None:  # A line is missing, so no statement printed anything wrong.
        rows = takewhile(lambda row: row.kind != "different", result.transcript)
        right = max((row.number for row in rows if row.kind == "same"), default=0)
        screen, role = "".join(f"{line}\n" for line in dialogue.lines[:right]), Role.PRINTED_BEFORE
    output, room = "", len(screen)
    for text, is_typed in dialogue.events:
        if is_typed and 0 <= room < len(text) and role is Role.PRINTED:
            role = Role.ASKED  # The prompt ends too soon.
        output += "" if is_typed else text[: max(0, room)]
        room -= len(text)
    if role is Role.PRINTED_BEFORE and not output:
        role = Role.PRINTED_AFTER
    elif role is Role.ASKED and output[-1:] in ("", "\n"):  # There was no prompt at all.
        return None
    # If the last line ends too soon, it is the statement before that place that is to blame.
    is_at_a_character = role is Role.PRINTED and output != dialogue.output
    blame = _printing_step(dialogue.trace, output if is_at_a_character else output[:-1])
    return blame._replace(role=role) if blame else None


def _printing_step(trace: Trace | None, before: str | None) -> Blame | None:
    if trace is None or before is None:
        return None
    texts = [step.printed for step in trace.steps]
    if not "".join(texts).startswith(before):  # Some output went past the tracer.
        return None
    ends = accumulate(map(len, texts))
    index = next((at for at, end in enumerate(ends) if end > len(before)), None)
    return None if index is None else Blame(trace, index, Role.PRINTED)


def _add_replay(explanation: Explanation, blame: Blame, sources: Sources) -> None:
    trace, index, role = blame
    step, result = trace.steps[index], explanation.result
    reading = sources.explainer.read_step(trace, index)
    line = sources.line(step.file, reading.line, step.function) if reading else None
    if not (line and reading):
        return
    if role is Role.RETURNED and not reading.is_return:
        role = Role.ENDED
    if reading.is_return and explanation.has_cause("falls off"):  # It might have, but did not.
        explanation.diagnose(None)
    steps = trace.steps if role is Role.CHANGED else trace.steps[: index + 1]
    is_output = role in (Role.PRINTED, Role.PRINTED_BEFORE, Role.PRINTED_AFTER, Role.ASKED)
    names = sources.explainer.slice_for(line).names
    changes = _changes(steps, names, sources) if trace.is_whole or is_output else []
    result.trace = [line]
    result.replay = Replay(role.value, reading.values, reading.reason, changes)
    result.replay.is_innocent = role in (Role.PRINTED_BEFORE, Role.PRINTED_AFTER)
    if role is not Role.ASKED:
        result.replay.leading = sources.leading_to(line)
    is_explained = is_output or explanation.has_cause("not in place")
    if (found := reading.diagnosis) and not is_explained:
        explanation.remarks.append(found.sentence)
        result.mistake = found.mistake


def _changes(steps: list[Step], names: set[str], sources: Sources) -> list[Change]:
    """`names` are the variables that matter."""

    def that_matter(step: Step) -> dict[str, str]:
        return {it: text for it, text in step.values.items() if it.partition(".")[0] in names}

    steps = [step._replace(values=that_matter(step)) for step in steps]
    changing = [step for step in steps if any(step.values.values()) and step.file in sources.files]
    omitted = max(0, len(changing) - _FIRST_CHANGES - _LAST_CHANGES)
    del changing[_FIRST_CHANGES : _FIRST_CHANGES + omitted]
    return [
        Change(
            line,
            {name: text for name, text in step.values.items() if text},
            omitted if at == _FIRST_CHANGES else 0,
        )
        for at, step in enumerate(changing)
        if len(changing) > 1 and (line := sources.line(step.file, step.line))
    ]
