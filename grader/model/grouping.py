"""Which failed checks belong on one card of a report, and which of them is shown first."""

import re

from .result import CheckResult

_TELLING_VALUES = 3


def card_of(check: CheckResult) -> object:
    """One mistake can show in many ways, so all of a function's wrong answers share a card."""
    is_wrong_answer = check.outcome == "failed" and check.calls and not check.transcript
    if is_wrong_answer and check.definition and check.definition.function:
        return check.definition.file, check.definition.number
    return check.cause or (check.id, check.message, None)


def most_telling(check: CheckResult) -> tuple[int, ...]:
    """Sorts first the shortest example that has enough different values to show a pattern."""
    calls = " ".join(check.calls)
    values = set(re.findall(r"""'[^']*'|"[^"]*"|-?\b\d+""", calls))
    return (
        check.replay is None and check.outcome == "failed",
        check.cut_short,
        bool(check.transcript),
        len(check.calls) > 1,
        -min(len(values), _TELLING_VALUES),
        not check.mistake,
        len(calls),
    )
