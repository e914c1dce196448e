"""Turn a check's record and verdict into what the report shows."""

from ..checks.dialogue import Dialogue, TranscriptMismatch, split_lines
from ..checks.record import Check, Failure, Record
from ..results import CheckResult
from ..text import count, listing, shorten
from ..verdicts import Verdict
from .comparisons import comparison_of, shown, sides_of
from .sources import Sources
from .transcripts import side_by_side, so_far
from .troubles import describe_trouble

_MAX_PRINTED = 2000


def explain(check: Check, record: Record, verdict: Verdict, sources: Sources) -> CheckResult:
    result = CheckResult(check.id, verdict.outcome, "", check.title)
    result.printed = shorten(record.printed, _MAX_PRINTED)
    if verdict.outcome not in ("passed", "skipped"):
        result.calls = _calls(record)
        origins = [call.origin for call in record.calls if call.origin]
        result.definition = sources.definition(origins[-1:], sorted(record.programs))
        if record.trouble:
            result.trace = sources.trace(record.trouble.places)
            result.message = describe_trouble(record.trouble, result.trace, sources)
            if dialogue := record.trouble.dialogue:
                result.transcript = so_far(dialogue)
                _add_program(result, dialogue, record.stdin)
        elif record.failure:
            _explain_failure(result, record, record.failure)
    result.message = f"{verdict.reason} {result.message}".strip()
    return result


def _calls(record: Record) -> list[str]:
    lines = [
        f"{call.variable} = {call.text}" if call.variable else call.text for call in record.calls
    ]
    earlier = record.call_count - len(lines)
    return [f"# after {count(earlier, 'earlier call')}", *lines] if earlier > 0 else lines


def _add_program(result: CheckResult, dialogue: Dialogue, stdin: str) -> None:
    result.calls = [dialogue.command] + [
        f"# {name.rpartition('.')[2]}() returns {shorten(', then '.join(values), 300)}"
        for name, values in dialogue._scripts.items()
    ]
    result.typed = shorten(stdin or "\n".join(dialogue.typed), 600).removesuffix("\n")
    result.printed = shorten(dialogue.errors, _MAX_PRINTED)
    unused = [f"`{name.rpartition('.')[2]}()`" for name in dialogue._unused_scripts]
    if unused and dialogue.exit_status is not None and not dialogue._crash and dialogue.lines:
        result.message = (
            f"Your program never called {listing(unused)}. This check replaces that function to "
            f"control what happens, so it cannot pass without it. {result.message}"
        )


def _explain_failure(result: CheckResult, record: Record, failure: Failure) -> None:
    error = failure.error
    if isinstance(error, TranscriptMismatch):
        result.transcript, result.message = side_by_side(
            error.expected, error.actual, error.dialogue, error.first_line
        )
        if error.dialogue:
            _add_program(result, error.dialogue, record.stdin)
        return
    if not failure.is_assertion:
        result.message = _broken_check(record, failure)
    elif failure.compared:
        result.message = _explain_comparison(result, record, failure)
    else:
        said = shorten(str(error).strip(), 600)
        result.message = said or f"This did not hold: `{failure.source.removeprefix('assert ')}`."
    if record.dialogue and not record.calls:
        result.transcript = result.transcript or so_far(record.dialogue)
        _add_program(result, record.dialogue, record.stdin)


def _explain_comparison(result: CheckResult, record: Record, failure: Failure) -> str:
    assert failure.compared is not None
    sides = sides_of(failure.compared, record)
    said = _instructors_words(failure)
    is_text = type(sides.actual) is str and type(sides.expected) is str
    if sides.operator == "==" and is_text and "\n" in sides.expected:
        wanted, printed = split_lines(sides.expected), split_lines(sides.actual)
        if wanted != printed:
            result.transcript, summary = side_by_side(wanted, printed)
            return f"{said} {summary}".strip()
    if said and not sides.call and sides.operator in ("true", "false"):
        return said
    result.comparison = comparison_of(sides, failure.reprs)
    actual, expected = (shown(each, failure.reprs, 60) for each in (sides.actual, sides.expected))
    if sides.call:
        got = f"`{shorten(sides.call.text, 100)}` gave {actual}"
    elif sides.subject:
        got = (
            f"{'After the call, ' * bool(sides.holder)}`{shorten(sides.subject, 100)}` is {actual}"
        )
    else:
        got = f"The result is {actual}"
    if sides.operator != "==":
        expected = (
            shorten(result.comparison.expected[0].text, 100)
            if len(result.comparison.expected) == 1
            else expected
        )
    return said or f"{got}, but {expected} was expected."


def _instructors_words(failure: Failure) -> str:
    assert failure.compared is not None
    said = str(failure.error).strip()
    if not failure.compared.left_source:  # unittest puts its own comparison first
        said = said.rpartition(" : ")[2] if " : " in said else ""
    return shorten(said, 600)


def _broken_check(record: Record, failure: Failure) -> str:
    error = f"{type(failure.error).__name__}: {shorten(str(failure.error), 300)}"
    last = record.calls[-1] if record.calls else None
    if last and last.has_returned:
        gave = f"`{shorten(last.text, 100)}` gave {shown(last.result, {}, 100)}"
        return f"{gave}, and the check could not go on with that ({error})."
    return f"The check could not go on at {failure.where or 'its start'} ({error})."
