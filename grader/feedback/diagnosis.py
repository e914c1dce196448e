"""Name the mistake behind a wrong answer, but only where the evidence shows it."""

import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from grader.languages.protocol import Cause, Definition, Diagnosis
from grader.model.evidence import Call, CheckEvidence, Dialogue, Sides
from grader.model.limits import Place
from grader.model.values import describe, kind_of
from grader.text import listing

from .explanation import Explanation
from .marking import name_subtle_difference
from .sources import Sources

_SCALARS = (type(None), bool, int, float, str)
_MAX_ITEMS = 5000
_NOT_IN_PLACE = "Makes a new list instead of changing it in place"
_NOT_WRITTEN = "Not written yet"
_LEFT_BLANK = Diagnosis(
    cause=None,  # Each blank needs its own answer, so blanks are not grouped under one cause.
    sentence="Ellipsis is Python's name for `...`. Write your answer in its place.",
    mistake=_NOT_WRITTEN,
)


def find_stub(evidence: CheckEvidence, sources: Sources) -> Diagnosis | None:
    """Only the last call counts, because an earlier stub may be unrelated to the failure."""
    for call in evidence.calls[-1:]:
        function = sources.definition_of(call)
        if call.origin and function and function.is_stub:
            name = call.origin[1]
            return Diagnosis(
                Cause("stub", name),
                f"`{name}` is still empty. Write it first.",
                mistake=_NOT_WRITTEN,
            )
    for file in sorted(evidence.reached.programs):
        if sources.is_unwritten(file):
            return Diagnosis(
                Cause("stub", file),
                f"{file} is still the template. Write it first.",
                mistake=_NOT_WRITTEN,
            )
    return None


def diagnose_program(dialogue: Dialogue, sources: Sources) -> Diagnosis | None:
    if dialogue.exit_status == 0 and not dialogue.lines:
        return sources.explainer.why_silent(dialogue.file)
    unused = [f"`{name.rpartition('.')[2]}()`" for name in dialogue.never_called]
    if unused and dialogue.exit_status is not None and not dialogue.crash and dialogue.lines:
        name, module = (
            dialogue.never_called[0].rpartition(".")[2],
            PurePosixPath(dialogue.file).stem,
        )
        own = sources.explainer.definition((module, name))
        instead = f" Your file defines a `{name}` of its own." if own else ""
        return Diagnosis(
            Cause("never called", str(unused)),
            f"Your program never called the provided {listing(unused)}. This check replaces that "
            f"function to control what happens, so it cannot pass without it.{instead}",
            mistake=f"Never calls {listing(unused)}",
            place=Place(own.file, own.line, "") if own else None,
        )
    return None


def diagnose(sides: Sides, sources: Sources) -> Diagnosis | None:
    call = sides.returned_by or sides.passed_to
    function = sources.definition_of(call)
    found = None
    wants_value = sides.expected is not None or sides.operator in ("true", "is not", "!=")
    if sides.returned_by and sides.actual is None and wants_value:
        found = _no_result(sides, sides.returned_by, function)
    elif describe(sides.actual) == "Ellipsis":  # A snapshot keeps only the text of `...`.
        found = _LEFT_BLANK
    elif sides.operator in ("==", "is") and _is_plain(sides.actual) and _is_plain(sides.expected):
        if sides.passed_to and sides.was_passed_once and not sides.returned_by:
            found = _in_place(sides, sides.passed_to, function, sources)
        found = found or _near_miss(sides.actual, sides.expected)
    if found and found.cause and call and call.origin:
        return found._replace(cause=found.cause._replace(subject=f"in {call.origin[1]}"))
    return found._replace(cause=None) if found else None


def _is_plain(value: Any, depth: int = 0) -> bool:
    if type(value) in (list, tuple, set) and len(value) < _MAX_ITEMS and depth < 3:
        return all(_is_plain(item, depth + 1) for item in value)
    if type(value) is dict:
        return _is_plain([*value, *value.values()], depth)
    return type(value) in _SCALARS


def _no_result(sides: Sides, call: Call, function: Definition | None) -> Diagnosis | None:
    wanted = True if sides.operator == "true" else sides.expected
    if _is_plain(wanted) and sides.operator in ("==", "≈", "is", "true"):
        text = wanted if type(wanted) is str else describe(wanted)
        last_line = call.printed.rstrip("\n").rpartition("\n")[2]
        # A debugging line that prints an argument may end with the answer by chance.
        is_echo = last_line.strip() != text and text in map(str, filter(_is_plain, call.args))
        ends_with_answer = re.search(rf"(?<![\w.-]){re.escape(text)}(\.0+)?\W?$", last_line)
        if text and ends_with_answer and not is_echo:
            advice = "Use `return`: `print` only shows a value."
            return Diagnosis(
                Cause("printed"),
                f"It printed the answer, but did not return it. {advice}",
                mistake="Prints the answer instead of returning it",
            )
    return function.why_no_result if function else None


def parameter_name(position: int, function: Definition | None) -> str:
    return function.parameters[position] if function and position < len(function.parameters) else ""


def _in_place(
    sides: Sides, call: Call, function: Definition | None, sources: Sources
) -> Diagnosis | None:
    before = call.args_before[sides.position]
    if before is sides.actual or not _is_plain(before):  # It was too large to be copied.
        return None
    name = parameter_name(sides.position, function)
    it, kind = f"`{name}`" if name else "its argument", type(before).__name__
    if before == sides.expected:
        return Diagnosis(
            Cause("changed argument"),
            f"It changed {it}, which it should leave as it is.",
            mistake="Changes an argument that it should leave alone",
        )
    are_lists = type(before) is list and type(sides.expected) is list
    if are_lists and len(before) == len(sides.expected) != len(sides.actual):
        change = "longer" if len(sides.actual) > len(before) else "shorter"
        return Diagnosis(
            Cause(change),
            f"It made {it} {change}, but the list must keep its length.",
            mistake=f"Makes the list {change}",
        )
    if before != sides.actual:
        return None
    results = call.result if type(call.result) is tuple else (call.result,)
    new_objects = [each for each in results if all(each is not arg for arg in call.args)]
    if type(before) in map(type, new_objects):
        new = f"new {kind}s" if len(results) > 1 else f"a new {kind}"
        return Diagnosis(
            Cause("not in place"),
            f"It returned {new}, and left {it} unchanged. It must change the {kind} that it "
            "is given, in place.",
            mistake=_NOT_IN_PLACE,
        )
    if function and (lines := [line for each, line in function.assignments if each == name]):
        return Diagnosis(
            Cause("not in place"),
            f"`{name} = …` on {sources.file(function.file).line(lines[0])} makes the name mean a "
            f"new {kind}; the caller's stays as it was. Change its items instead, in place.",
            mistake=_NOT_IN_PLACE,
        )
    printed = " Printing does not change it." if call.printed else ""
    return Diagnosis(
        None, f"It left {it} as it was.{printed}", mistake="Leaves its argument unchanged"
    )


def _near_miss(actual: Any, expected: Any) -> Diagnosis | None:
    kinds = {type(actual), type(expected)}
    if len(kinds) == 2:
        if _differs_only_in_type(actual, expected):
            got, wanted = (kind_of(type(each).__name__) for each in (actual, expected))
            sentence = f"That looks right, but it is {got}, and it must be {wanted}."
            return Diagnosis(Cause("type"), sentence, mistake=f"Gives {got} for {wanted}")
    elif kinds == {str} and (subtlety := name_subtle_difference(expected, actual)):
        return Diagnosis(
            None, subtlety, mistake="Differs in case, spacing or a look-alike character"
        )
    elif kinds == {float} and abs(actual - expected) < 1e-9 * abs(expected):
        return Diagnosis(
            None,
            "The two differ only by rounding in the last digits.",
            mistake="Differs by rounding",
        )
    elif kinds <= {list, tuple} and len(actual) == len(expected) and actual != expected:
        return _misplaced_items(actual, expected)
    return None


def _differs_only_in_type(actual: Any, expected: Any) -> bool:
    kinds = {type(actual), type(expected)}
    if str in kinds:
        return len(str(expected)) < 100 and str(actual).strip() == str(expected)
    if kinds == {list, tuple}:
        return list(actual) == list(expected)
    return kinds <= {list, tuple, set} and _have_same_items(actual, expected)


def _have_same_items(one: Any, other: Any) -> bool:
    return Counter(map(repr, one)) == Counter(map(repr, other))


def _misplaced_items(actual: Any, expected: Any) -> Diagnosis | None:
    if _have_same_items(actual, expected):
        if len(actual) == 2:  # Reversing or sorting would be the wrong idea for a pair.
            return Diagnosis(
                Cause("order"),
                "These are the right two values, but each is in the other's place.",
                mistake="Swaps two values",
            )
        is_reversed = actual[::-1] == expected
        order = "in reverse order" if is_reversed else "in the wrong order"
        return Diagnosis(
            Cause("order"),
            f"These are the right items, but {order}.",
            mistake="Gives the right items in the wrong order",
        )
    # Fewer than three different items could line up by chance.
    if actual[1:] == expected[:-1] and len(set(map(repr, actual[1:]))) >= 3:
        cause, extra = "late", f"{describe(actual[0], 30)} at the start"
        missing = f"{describe(expected[-1], 30)} is missing at the end"
    elif actual[:-1] == expected[1:] and len(set(map(repr, actual[:-1]))) >= 3:
        cause, extra = "early", f"{describe(actual[-1], 30)} at the end"
        missing = f"{describe(expected[0], 30)} is missing at the start"
    else:
        return None
    detail = f"there is an extra {extra}, and {missing}"
    return Diagnosis(
        Cause(cause), f"The items are shifted by one: {detail}.", mistake="Shifts the items by one"
    )


def off_by_one_cause(sides: Sides) -> Cause | None:
    """A possible cause, which `confirm_off_by_one` later keeps or drops."""
    origin = sides.returned_by.origin if sides.returned_by else None
    are_counts = sides.operator == "==" and type(sides.actual) is type(sides.expected) is int
    if origin and are_counts and abs(sides.actual - sides.expected) == 1:
        return Cause("one too high" if sides.actual > sides.expected else "one too low", origin[1])
    return None


def confirm_off_by_one(checks: list[Explanation]) -> None:
    """One such answer may be chance, so all of a function's wrong answers must be off alike."""
    failed = [(check, check.cause) for check in checks if check.result.outcome != "passed"]
    for check, cause in failed:
        if cause and cause.kind in ("one too high", "one too low"):
            definition = check.result.definition
            causes = [its_cause for it, its_cause in failed if it.result.definition == definition]
            if len(causes) > 1 and set(causes) == {cause}:
                check.remarks.append(f"Each of its wrong answers is exactly {cause.kind}.")
                check.result.mistake = f"Always {cause.kind}"
            else:
                check.cause = None
