"""Compare what a program showed with the transcript that it should match."""

import math
import os
import re
from pathlib import Path

from grader.model.evidence import Dialogue, TranscriptDifference
from grader.text import decode, split_lines

# The digits in a name, a version, a date such as 2027-01-01 or a time are not numbers.
_NUMBER = re.compile(
    r"(?<![\w.])(?<!\d[-:])[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?(?![-.:]?\d)", re.ASCII
)
_ROUNDING = 1 + 1e-9  # A number that is off by just the tolerance must pass.


def read_transcript(path: str | os.PathLike[str]) -> str:
    """A text file, whatever its encoding and line ends."""
    try:
        return decode(Path(path).read_bytes())
    except ModuleNotFoundError:  # A student may run a handout's checks with only pytest installed.
        return Path(path).read_text("utf-8-sig")


def find_difference(
    actual: Dialogue | str,
    expected: str,
    exact: bool,
    part: slice | None = None,
    tolerance: float = 0,
) -> TranscriptDifference | None:
    """Line ends and trailing white space are forgiven, unless `exact`."""
    dialogue = actual if isinstance(actual, Dialogue) else None
    text = actual.text if isinstance(actual, Dialogue) else actual
    part = part or slice(None)
    if exact:
        every, wanted = _with_ends(text), _with_ends(expected)
        shown = every[part]
    else:
        every, wanted = split_lines(text), _trimmed(split_lines(expected))
        shown = _trimmed(every[part])
    if tolerance:
        pairs = zip(wanted, shown, strict=False)
        wanted[: len(shown)] = [_with_near_numbers(*pair, tolerance) for pair in pairs]
    if shown == wanted:
        return None
    return TranscriptDifference(shown, wanted, part.indices(len(every))[0], dialogue)


def _with_near_numbers(wanted: str, shown: str, tolerance: float) -> str:
    """The wanted line, with each number that is near enough written as it was shown."""
    numbers = iter(_NUMBER.findall(shown))

    def chosen(right: re.Match[str]) -> str:
        given = next(numbers, right[0])
        allowed = tolerance * max(1, abs(float(right[0]))) * _ROUNDING
        return given if abs(float(given) - float(right[0])) <= allowed < math.inf else right[0]

    return _NUMBER.sub(chosen, wanted)


def is_cut_short(difference: TranscriptDifference) -> bool:
    """Whether all that was printed is right so far, and more should have followed."""
    actual, expected = difference.actual, difference.expected
    finished = actual[:-1]
    return (
        finished == expected[: len(finished)]
        and len(actual) <= len(expected)
        and "".join(expected[len(finished) :]).startswith("".join(actual[-1:]))
    )


def _trimmed(lines: list[str]) -> list[str]:
    lines = [line.rstrip() for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _with_ends(text: str) -> list[str]:
    """The lines keep their ends, so that a missing last one shows as a difference."""
    *lines, last = text.split("\n")
    return [line + "\n" for line in lines] + ([last] if last else [])
