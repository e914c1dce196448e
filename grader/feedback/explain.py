"""Turn a check's record and verdict into what the report shows."""

import re

from ..checks.bench import CheckStopped
from ..checks.dialogue import Dialogue, TranscriptMismatch, split_lines
from ..checks.record import Check, Failure, Record, Trouble
from ..results import CheckResult
from ..text import count, listing, shorten
from ..verdicts import Verdict
from . import diagnosis
from .cells import cells_of
from .comparisons import Sides, comparison_of, expectation, shown, sides_of
from .exceptions import SYNTAX_ERRORS, explain_exception, values_on
from .patterns import OFF_BY_ONE
from .sources import Sources
from .transcripts import side_by_side, so_far
from .troubles import describe_trouble

_MAX_PRINTED = 2000


def explain(check: Check, record: Record, verdict: Verdict, sources: Sources) -> CheckResult:
    result = CheckResult(check.id, verdict.outcome, "", check.title)
    result.printed = shorten(record.printed, _MAX_PRINTED)
    if verdict.outcome not in ("passed", "skipped"):
        result.calls, result.hint = _calls(record), check.hint
        origins = [call.origin for call in record.calls if call.origin]
        result.definition = sources.definition(origins[-1:], sorted(record.programs))
        try:
            _add_evidence(result, record, sources)
        except (CheckStopped, RecursionError, MemoryError):  # the verdict stands without the words
            result.message = "Your code gave a value that the check did not expect."
    if verdict.reason:
        result.message, result.cause = f"{verdict.reason} {result.message}".strip(), ""
    return result


def _add_evidence(result: CheckResult, record: Record, sources: Sources) -> None:
    if record.trouble:
        _explain_trouble(result, record, record.trouble, sources)
    elif record.failure:
        _explain_failure(result, record, record.failure, sources)
    has_run = not record.trouble or record.trouble.exception == "NotImplementedError"
    compared = record.failure.compared if record.failure else None
    is_from_elsewhere = compared and any(
        call.result is not None and any(call.result is side for side in compared[1:3])
        for call in list(record.calls)[:-1]
    )
    if has_run and not is_from_elsewhere and (stub := diagnosis.unwritten(record, sources)):
        result.cause, result.message = stub


def _diagnosed(result: CheckResult, found: diagnosis.Diagnosis | None) -> None:
    if found:
        result.cause, result.message = found.cause, f"{result.message} {found.sentence}"


def _calls(record: Record) -> list[str]:
    lines = [
        f"{call.variable} = {call.text}" if call.variable else call.text for call in record.calls
    ]
    earlier = record.call_count - len(lines)
    return [f"# after {count(earlier, 'earlier call')}", *lines] if earlier > 0 else lines


def _explain_trouble(
    result: CheckResult, record: Record, trouble: Trouble, sources: Sources
) -> None:
    result.trace = sources.trace(trouble.places)
    sentences = [describe_trouble(trouble, result.trace, sources)]
    line = result.trace[-1] if result.trace else None
    place = f"{line.file}:{line.number}" if line else trouble.detail
    if trouble.cause == "exception":
        last = record.calls[-1] if record.calls and not trouble.dialogue else None
        # The variables are those of the innermost frame, which may be provided code's.
        own = line if line and (line.file, line.number) == trouble.places[-1][:2] else None
        sentences.append(
            explain_exception(trouble, len(last.args) + len(last.keywords) if last else None, own)
        )
        if trouble.exception == "NameError":
            place = trouble.detail  # one name, on however many lines
        elif own and trouble.exception not in SYNTAX_ERRORS:
            sentences.append(values_on(own, trouble.variables))
    elif line and trouble.cause in ("cpu", "wall", "memory", "output"):
        place = f"{line.file}:{line.function}"  # a loop is caught on any of its lines
    result.message = " ".join(filter(None, sentences))
    place = f"{trouble.file}:{trouble.detail}" if trouble.file else place
    result.cause = f"{trouble.cause} {trouble.exception} {place}"
    result.blocks_file = bool(trouble.importing or trouble.exception in SYNTAX_ERRORS)
    if trouble.dialogue:
        result.transcript = so_far(trouble.dialogue)
        _add_program(result, trouble.dialogue, record.stdin)


def _add_program(result: CheckResult, dialogue: Dialogue, stdin: str) -> None:
    result.calls = [dialogue.command] + [
        f"# {name.rpartition('.')[2]}() returns {shorten(', then '.join(values), 300)}"
        for name, values in dialogue._scripts.items()
    ]
    result.typed = shorten(stdin or "\n".join(dialogue.typed), 600).removesuffix("\n")
    result.printed = shorten(dialogue.errors, _MAX_PRINTED)
    unused = [f"`{name.rpartition('.')[2]}()`" for name in dialogue._unused_scripts]
    if unused and dialogue.exit_status is not None and not dialogue._crash and dialogue.lines:
        result.cause = f"never called {unused}"
        result.message = (
            f"Your program never called {listing(unused)}. This check replaces that function to "
            "control what happens, so it cannot pass without it."
        )


def _explain_failure(
    result: CheckResult, record: Record, failure: Failure, sources: Sources
) -> None:
    error = failure.error
    if isinstance(error, TranscriptMismatch):
        result.transcript, result.message = side_by_side(
            error.expected, error.actual, error.dialogue, error.first_line
        )
        result.cause = _same_slip(result)
        if error.dialogue:
            _add_program(result, error.dialogue, record.stdin)
        return
    if not failure.is_assertion:
        _explain_stumble(result, record, failure, sources)
    elif failure.compared:
        _explain_comparison(result, sides_of(failure.compared, record), failure, sources)
    elif unraised := re.match(
        r"DID NOT RAISE (?:<class ')?(?:\w+\.)*(\w+)|(\w+) not raised", failure.text
    ):
        call = f"`{shorten(record.calls[-1].text, 100)}`" if record.calls else "Your code"
        result.message = f"{call} should raise {unraised[1] or unraised[2]}, but it did not."
    else:
        said = shorten(failure.text.strip(), 600)
        result.message = said or f"This did not hold: `{failure.source.removeprefix('assert ')}`."
    if record.dialogue and not record.calls:
        result.transcript = result.transcript or so_far(record.dialogue)
        _add_program(result, record.dialogue, record.stdin)


def _same_slip(result: CheckResult) -> str:
    """Transcripts share a cause when they first differ in the same line, or by the same letters."""
    for row in result.transcript:
        if row.kind == "different" and row.expected and row.actual:
            marked = [
                [span.text for span in side if span.differs] for side in (row.expected, row.actual)
            ]
            is_wording = not re.search(r"\d", str(marked))
            return f"slip {marked if is_wording else (row.expected, row.actual)}"
        if row.kind == "different":
            break
    return ""


def _explain_comparison(
    result: CheckResult, sides: Sides, failure: Failure, sources: Sources
) -> None:
    said = _instructors_words(failure)
    is_text = type(sides.actual) is str and type(sides.expected) is str
    if sides.operator == "==" and is_text and "\n" in sides.expected:
        wanted, printed = split_lines(sides.expected), split_lines(sides.actual)
        if wanted != printed:
            result.transcript, summary = side_by_side(wanted, printed)
            result.message = f"{said} {summary}".strip()
            return
    if said and not sides.call and sides.operator in ("true", "false"):
        result.message = said
        return
    before = None
    if (holder := sides.holder) and not sides.call:
        before = holder.before[diagnosis.position_in(holder, sides.actual)]
        function = sources.function(holder.origin) if holder.origin else None
        sides = sides._replace(
            subject=diagnosis.parameter_name(holder, sides.actual, function) or sides.subject
        )
    result.comparison = comparison_of(sides, failure.reprs)
    if sides.operator == "==":
        before = None if before is sides.actual else before
        result.comparison.cells = cells_of(before, sides.expected, sides.actual, failure.reprs)
    actual = shown(sides.actual, failure.reprs, 60)
    if sides.call:
        got = f"`{shorten(sides.call.text, 100)}` gave {actual}"
    elif sides.subject:
        after = ""
        if holder:
            after = (
                f"After `{shorten(holder.text, 100)}`, "
                if sides.is_only_holder
                else "After these calls, "
            )
        got = f"{after}`{shorten(sides.subject, 100)}` is {actual}"
    else:
        got = f"The result is {actual}"
    result.message = said or f"{got}, but {expectation(sides, failure.reprs, 60)} was expected."
    _diagnosed(result, diagnosis.diagnose(sides, sources))
    are_counts = sides.operator == "==" and type(sides.actual) is type(sides.expected) is int
    if sides.call and sides.call.origin and are_counts and abs(sides.actual - sides.expected) == 1:
        direction = "high" if sides.actual > sides.expected else "low"
        result.cause = f"{OFF_BY_ONE} {direction} {sides.call.origin[1]}"


def _instructors_words(failure: Failure) -> str:
    assert failure.compared is not None
    said = failure.text.strip() if failure.compared.said is None else failure.compared.said
    return shorten(said, 600)


def _explain_stumble(
    result: CheckResult, record: Record, failure: Failure, sources: Sources
) -> None:
    error = f"{type(failure.error).__name__}: {shorten(failure.text, 300)}"
    last = record.calls[-1] if record.calls else None
    if "NoneType" in failure.text:  # methods that change things return None too
        empty = [call for call in record.calls if call.has_returned and call.result is None]
        last = empty[0] if len(empty) == 1 else None
    if last and last.has_returned and result.outcome == "failed":
        gave = f"`{shorten(last.text, 100)}` gave {shown(last.result, {}, 100)}"
        result.message = f"{gave}, and the check could not go on with that ({error})."
        if last.result is None and "NoneType" in failure.text:
            _diagnosed(
                result, diagnosis.diagnose(Sides("uses", None, ..., "", last, None), sources)
            )
    else:
        result.message = f"The check could not go on at {failure.where or 'its start'} ({error})."
