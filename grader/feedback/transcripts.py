"""Compare the expected lines with the actual lines, side by side."""

import re
from difflib import SequenceMatcher
from itertools import zip_longest

from grader.languages.protocol import Cause
from grader.model.evidence import Dialogue
from grader.model.result import Row, Span
from grader.text import count, shorten

from .marking import excerpts, first_difference, mark, name_subtle_difference

_CONTEXT = 3
_MAX_DIFFERENT = 12
_MAX_ALIGNED = 300
_MAX_SHOWN = 14
_LINE_WIDTH = 240

Pair = tuple[int | None, int | None]  # These are indexes into the expected and the actual lines.


def _aligned(expected: list[str], actual: list[str]) -> list[Pair]:
    start = first_difference(expected, actual)
    aligned: list[Pair] = [(at, at) for at in range(start)]
    window = slice(start, start + _MAX_ALIGNED)
    wanted, got = expected[window], actual[window]
    for _, a, b, c, d in SequenceMatcher(None, wanted, got, autojunk=False).get_opcodes():
        aligned += zip_longest(range(start + a, start + b), range(start + c, start + d))
    # Where lines repeat, the matcher may pair distant lines although plain order fits better.
    straight: list[Pair] = list(zip_longest(range(start + len(wanted)), range(start + len(got))))
    return min(straight, aligned, key=lambda pairs: len(_differing(pairs, expected, actual)))


def _differing(pairs: list[Pair], expected: list[str], actual: list[str]) -> list[int]:
    return [
        at
        for at, (wanted, got) in enumerate(pairs)
        if wanted is None or got is None or expected[wanted] != actual[got]
    ]


def _typed_columns(dialogue: Dialogue | None) -> dict[int, int]:
    """For each line with typed input, the column at which that input starts."""
    if dialogue is None:
        return {}
    return dict(zip(dialogue.input_lines, map(len, dialogue.prompts), strict=True))


def _unmarked(line: str, typed_from: int | None) -> list[Span]:
    line = line.removesuffix("\n")
    if typed_from is None:
        return [Span(shorten(line, _LINE_WIDTH))]
    prompt, typed = line[:typed_from], line[typed_from:]
    return [Span(shorten(prompt, _LINE_WIDTH)), Span(shorten(typed, _LINE_WIDTH), typed=True)]


def side_by_side(
    expected: list[str],
    actual: list[str],
    dialogue: Dialogue | None = None,
    first_line: int = 0,
    file: str = "",
) -> tuple[list[Row], str]:
    """The rows around the differences, and a summary. Name the `file` if `actual` is from one."""
    pairs = _aligned(expected, actual)
    different = _differing(pairs, expected, actual)
    if not different:
        return [], "The two texts differ only in their line ends."
    shown = different[:_MAX_DIFFERENT]
    end = different[_MAX_DIFFERENT] if len(different) > _MAX_DIFFERENT else len(pairs)
    typed = _typed_columns(dialogue)
    rows: list[Row] = []
    for at, (wanted, got) in enumerate(pairs):
        number = 0 if got is None else first_line + got + 1
        is_near = any(abs(at - each) <= _CONTEXT for each in shown)
        if at >= end or (not is_near and len(pairs) > _MAX_SHOWN):
            if not rows or rows[-1].kind != "omitted":
                rows.append(Row("omitted"))
            rows[-1].number += 1
        elif got is not None and at not in shown:
            spans = _unmarked(actual[got], typed.get(number - 1))
            rows.append(Row("same", number, spans, spans))
        else:
            left, right = mark(
                "" if wanted is None else expected[wanted], "" if got is None else actual[got]
            )
            sides = None if wanted is None else left, None if got is None else right
            rows.append(Row("different", number, *sides))
    return rows, _summary(expected, actual, pairs[different[0]], len(different), first_line, file)


def _quoted(line: str) -> str:
    line = line.removesuffix("\n")
    return f'"{shorten(line, 80)}"' if line else "an empty line"


def _summary(
    expected: list[str], actual: list[str], first: Pair, total: int, offset: int, file: str
) -> str:
    wanted, got = first
    text = f"the file {file}" if file else "the output"
    subject = f"T{text[1:]}"
    if not actual and not offset:
        return f"{subject} is empty." if file else "Nothing was printed."
    if got is None:
        assert wanted is not None
        what = _quoted(expected[wanted])
        if wanted >= len(actual):
            return f"{subject} stops too soon: {what} should come next."
        sentence = f"{subject} lacks a line: {what}."
    elif wanted is None:
        sentence = f"Line {offset + got + 1} of {text} should not be there: {_quoted(actual[got])}."
    else:
        subtlety = name_subtle_difference(expected[wanted], actual[got])
        shown, right = map(_quoted, excerpts(actual[got], expected[wanted], 76))
        sentence = (
            f"Line {offset + got + 1} of {text} is {shown}, but should be {right}. {subtlety}"
        ).strip()
    if total == 1:
        return sentence
    is_counted = max(len(expected), len(actual)) < _MAX_ALIGNED
    return f"{sentence} {count(total, 'line') if is_counted else 'Several lines'} differ in all."


def last_rows(dialogue: Dialogue) -> list[Row]:
    """The end of what a program showed, with nothing to compare it to."""
    lines, typed = dialogue.lines, _typed_columns(dialogue)
    start = max(0, len(lines) - _MAX_SHOWN)
    rows = [Row("omitted", start)] if start else []
    for at in range(start, len(lines)):
        rows.append(Row("same", at + 1, None, _unmarked(lines[at], typed.get(at))))
    return rows


def cause_of(rows: list[Row]) -> Cause | None:
    """Transcripts share a cause when they first differ in the same line, or by the same letters."""
    row = next((row for row in rows if row.kind == "different"), None)
    if not (row and row.expected and row.actual):
        return None
    marked = [[span.text for span in side if span.differs] for side in (row.expected, row.actual)]
    is_distinctive = not re.search(r"(?<!\d)\d(?!\d)", str(marked))  # One digit may be chance.
    return Cause("slip", str(marked if is_distinctive else (row.expected, row.actual)))


def mistake_of(rows: list[Row]) -> str:
    """The first difference, without the numbers that vary from one run to another."""
    row = next((row for row in rows if row.kind == "different"), None)
    if row is None:
        return ""
    if not (row.expected and row.actual):
        return "Prints too many lines" if row.actual else "Leaves out a line of output"
    wanted, got = ("".join(span.text for span in side) for side in (row.expected, row.actual))
    if re.sub(r"-?[\d.]*\d", "0", wanted) == re.sub(r"-?[\d.]*\d", "0", got):
        return "Prints a wrong number"
    return "Prints a line with other wording"
