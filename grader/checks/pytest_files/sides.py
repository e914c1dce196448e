"""Work out which side of a failed comparison came from the student, and from which call."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from grader.checks.student.protocol import StudentCode
from grader.checks.student.recording import Recording
from grader.model.evidence import Call, Sides

from .asserts import Compared

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "in": "has", "not in": "lacks"}


def by_literals(compared: Compared) -> Sides:
    """For where no calls were recorded. A literal is what the check expects."""
    operator, actual, expected, subject, other_source, *_ = compared
    if other_source and _is_literal(subject):
        return Sides(_MIRRORED.get(operator, operator), expected, actual, other_source)
    if type(expected).__name__ == "ApproxScalar" and operator == "==":
        return Sides("≈", actual, expected.expected, subject)
    return Sides(operator, actual, expected, subject)


def find_sides(
    compared: Compared, recording: Recording, code: StudentCode, uses: Iterable[str]
) -> Sides:
    """This goes by identity, so it needs the live values. `uses` are the student's names."""
    operator, actual, expected, subject, other_source, *_ = compared
    if operator not in ("true", "false"):
        left, right = (
            (_likelihood(value, source, recording, code), any(name in source for name in uses))
            for value, source in ((actual, subject), (expected, other_source))
        )
        if right > left:
            operator, subject = _MIRRORED.get(operator, operator), other_source
            actual, expected = expected, actual
    if type(expected).__name__ == "ApproxScalar" and operator == "==":
        operator, expected = "≈", expected.expected
    calls = list(recording.live_calls)
    sides = Sides(
        operator,
        actual,
        expected,
        subject,
        returned_by=_returned_by(actual, subject, calls),
        is_from_earlier_call=any(
            call.result is not None and (call.result is actual or call.result is expected)
            for call in calls[:-1]
        ),
    )
    if holders := [call for call in calls if _is_argument(actual, call)]:
        position = next(at for at, each in enumerate(holders[-1].args) if each is actual)
        return sides._replace(
            passed_to=holders[-1], position=position, was_passed_once=len(holders) == 1
        )
    return sides


def _returned_by(value: Any, source: str, calls: list[Call]) -> Call | None:
    # Equal small numbers are one object, so identity can only vouch for the latest call.
    returning = [call for call in calls if call.has_returned and call.result is value]
    if not returning or returning[-1] is not calls[-1]:
        return None
    if source.isidentifier() and len(returning) > 1:  # The variable could be from any of them.
        return None
    if source.isidentifier() and source != "result" and _is_argument(value, calls[-1]):
        return None  # The call returned its argument, but the check is looking at the argument.
    return calls[-1]


def _is_argument(value: Any, call: Call) -> bool:
    return type(value) in (list, dict, set) and any(value is argument for argument in call.args)


def _likelihood(value: Any, source: str, recording: Recording, code: StudentCode) -> int:
    """How surely this side came from the student, from -1 to 2."""
    calls = recording.live_calls
    if source and _is_literal(source):
        return -1
    if code.owns(value) or any(call.has_returned and call.result is value for call in calls):
        return 2
    if any(_is_argument(value, call) for call in calls):
        return 1
    if type(value).__module__.startswith("_pytest") or re.search("expect|want", source, re.I):
        return -1
    students_words = {
        word for call in calls for word in (call.variable, *re.findall(r"(\w+)\(", call.text)[:1])
    }
    if students_words & set(re.findall(r"\w+", source)):
        return 1
    if re.search(r"actual|result|\bgot\b|output", source, re.I):
        return 1
    outputs = [recording.printed] if recording.printed else []
    if recording.dialogue:
        outputs += [recording.dialogue.text, recording.dialogue.output]
    return int(type(value) is str and value in outputs)


def _is_literal(source: str) -> bool:
    try:
        ast.literal_eval(source)
    except (ValueError, SyntaxError, TypeError):
        return False
    return True
