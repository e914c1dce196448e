"""Show the two sides of a failed comparison."""

from typing import Any

from grader.model.evidence import Sides
from grader.model.result import Cells, Comparison, Span
from grader.model.values import LONGEST_TEXT, describe

from .excerpts import contrast, is_same
from .marking import mark
from .sentences import expectation, shorten_code

_MAX_CELLS = 14
_MAX_CELL_WIDTH = 24


def both_sides(sides: Sides, most: int) -> list[str]:
    """What was expected and what came, each in about `most` characters."""
    if sides.operator == "==":
        return contrast(sides.expected, sides.actual, most)
    texts = expectation(sides, LONGEST_TEXT), describe(sides.actual, LONGEST_TEXT)
    return [shorten_code(text, most) for text in texts]


def comparison_of(sides: Sides) -> Comparison:
    expected, actual = both_sides(sides, 180)
    subject = "" if sides.returned_by else shorten_code(sides.subject, 120)
    if sides.operator in ("==", "is") and actual != expected:
        return Comparison(*mark(expected, actual, by_word=type(sides.actual) is not str), subject)
    return Comparison([Span(expected)], [Span(actual)], subject)


def cells_of(before: Any, expected: Any, actual: Any) -> Cells | None:
    """Lists as rows of cells, cut to the part around their first difference."""
    if type(expected) not in (list, tuple) or type(actual) is not type(expected):
        return None

    def is_same_at(at: int) -> bool:
        return at < min(len(expected), len(actual)) and is_same(expected[at], actual[at])

    longest = max(len(expected), len(actual))
    first = next((at for at in range(min(longest, 100_000)) if not is_same_at(at)), None)
    if first is None:
        return None
    start = max(0, min(first - 3, longest - _MAX_CELLS))
    window = slice(start, start + _MAX_CELLS)
    rows = [[describe(item, 200) for item in each[window]] for each in (expected, actual)]
    if any(len(cell) > _MAX_CELL_WIDTH for row in rows for cell in row):
        return None
    earlier = None
    if type(before) is list:
        earlier = [shorten_code(describe(item, 200), _MAX_CELL_WIDTH) for item in before[window]]
    differing = [at - start for at in range(longest)[window] if not is_same_at(at)]
    return Cells(rows[0], rows[1], differing, earlier, start, max(0, longest - window.stop))
