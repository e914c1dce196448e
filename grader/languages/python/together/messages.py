"""Evidence on its way between the sandbox and the grader, which trusts none of it."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from grader.model.evidence import Call, CheckEvidence

Packed = tuple[str, tuple[Any, ...]]


class Options(NamedTuple):
    """How the sandbox is to run a file's checks."""

    has_secret_setup: bool
    is_traced: bool
    is_watched: bool
    shares_process: bool
    seed: int | None  # The notebook's, which a check begins with as a cell would.


def to_text(data: Any) -> str:
    """msgspec's own encoder refuses some strings that a student's code can make."""
    return json.dumps(msgspec.to_builtins(data))


def from_text(text: str, kind: Any) -> Any:
    return msgspec.convert(json.loads(text), kind)


def pack(evidence: CheckEvidence) -> Packed:
    """JSON would turn a tuple into a list, so the compared values travel beside it, by number."""
    values: list[Any] = []

    def number(value: Any) -> int:
        values.append(value)
        return len(values) - 1

    return to_text(_with_values(evidence, number)), tuple(values)


def unpack(text: str, values: tuple[Any, ...], snapshot: Callable[[Any], Any]) -> CheckEvidence:
    return _with_values(from_text(text, CheckEvidence), lambda number: snapshot(values[number]))


def _with_values(evidence: CheckEvidence, change: Callable[[Any], Any]) -> CheckEvidence:
    def changed(call: Call) -> Call:
        args, before = (tuple(map(change, each)) for each in (call.args, call.args_before))
        return replace(call, args=args, args_before=before, result=change(call.result))

    failure = evidence.failure
    if failure and (sides := failure.sides):
        sides = sides._replace(
            actual=change(sides.actual),
            expected=change(sides.expected),
            returned_by=sides.returned_by and changed(sides.returned_by),
            passed_to=sides.passed_to and changed(sides.passed_to),
        )
        failure = replace(failure, sides=sides)
    return replace(evidence, failure=failure, calls=list(map(changed, evidence.calls)))
