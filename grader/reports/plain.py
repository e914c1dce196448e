"""A check as plain text, for platforms that cannot show the HTML report."""

from collections.abc import Sequence

from grader.model.result import CheckResult, Comparison, Row, Span

from . import words


def _text(spans: list[Span] | None) -> str:
    return "(no line)" if spans is None else "".join(span.text for span in spans)


def describe_check(check: CheckResult) -> str:
    heading = f"{words.label(check)}: {check.title or check.id}"
    hint = check.hint and f"Hint:     {check.hint}"
    return "\n".join(filter(None, [heading, check.message, *evidence(check), hint]))


def evidence(check: CheckResult) -> list[str]:
    lines = [f"Call:     {call}" for call in check.calls]
    if check.typed:
        lines.append("Input:    " + check.typed.replace("\n", " ↵ "))
    rows = [row for row in check.transcript if row.kind == "different"][:3]
    pairs: Sequence[Comparison | Row] = [check.comparison] if check.comparison else rows
    for pair in pairs:
        lines += [f"Expected: {_text(pair.expected)}", f"Actual:   {_text(pair.actual)}"]
    lines += whereabouts(check)
    if check.printed:
        lines.append(f"Printed:  {check.printed.rstrip()}")
    return lines


def whereabouts(check: CheckResult) -> list[str]:
    """The student's lines that led to the failure."""
    replay = check.replay
    role = replay.role if replay else "At"
    lines = [f"{role} {line.place}: {line.text}" for line in check.trace]
    if replay and replay.values:
        lines.append(f"Values:   {words.values(replay.values)}")
    if replay and replay.reason:
        lines.append(f"Because:  {replay.reason}")
    return lines
