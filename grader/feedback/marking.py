"""Mark the characters in which two short texts differ, and make white space visible."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher

from grader.model.result import Span

_WINDOW = 240
_VISIBLE = {" ": "␣", "\t": "⇥", "\n": "↵"}
_NAMES = {
    " ": "a space",
    "\t": "a tab",
    "\0": "a NUL character",
    "\r": "a carriage return",
    "\n": "a line end",
    "\x1b": "an escape character",
    "\xa0": "a no-break space",
    "'": "a straight apostrophe (')",
    "\u2019": "a curly apostrophe (\u2019)",
    "\u2018": "a curly quote (\u2018)",
    '"': 'a straight double quote (")',
    "\u201c": "a curly double quote (\u201c)",
    "\u201d": "a curly double quote (\u201d)",
    "-": "a hyphen (-)",
}


def first_difference(one: Sequence[str], other: Sequence[str]) -> int:
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)


def excerpts(one: str, other: str, most: int = _WINDOW) -> list[str]:
    """Both texts, cut to the part around their first difference, between words if possible."""
    if max(len(one), len(other)) <= most:
        return [one, other]
    first = first_difference(one, other)
    start = max(0, first - most // 4)
    if start:
        start = one.find(" ", start, first) + 1 or start
    parts = []
    for text in (one, other):
        end = start + most
        if text[end:] and (space := text.rfind(" ", first + most // 4, end)) > 0:
            end = space
        parts.append(("… " if start else "") + text[start:end] + (" …" if text[end:] else ""))
    return parts


def mark(expected: str, actual: str, by_word: bool = False) -> tuple[list[Span], list[Span]]:
    """Numbers are marked whole, so that 164 does not look like 4 with two digits added."""
    unit = r"\w+|." if by_word else r"\d+|."
    sides = [re.findall(unit, text, re.DOTALL) for text in excerpts(expected, actual)]
    matcher = SequenceMatcher(None, sides[0], sides[1], autojunk=False)
    blocks = matcher.get_opcodes()
    if matcher.ratio() < 0.5:  # The few matches are chance, and showing them would only confuse.
        blocks = [("replace", 0, len(sides[0]), 0, len(sides[1]))]
    marked: tuple[list[Span], list[Span]] = ([], [])
    for tag, *bounds in blocks:
        for side, spans, start, end in zip(sides, marked, bounds[::2], bounds[1::2], strict=True):
            if text := "".join(side[start:end]):
                spans.append(Span(text) if tag == "equal" else Span(_visible(text), True))
        if tag == "delete" and sides[1] and not any(span.differs for span in marked[1]):
            marked[1].append(Span("", True))  # The page shows a gap there.
    return marked


def _visible(text: str) -> str:
    def show(match: re.Match[str]) -> str:
        return "".join(_VISIBLE.get(each) or ascii(each)[1:-1] for each in match.group())

    # A single space between words is left alone, because it is easy to see.
    return re.sub(r"^ +| +$| {2,}|[^\S ]", show, text)


def name_subtle_difference(expected: str, actual: str) -> str:
    """A sentence about the difference if it is easy to miss, or else an empty string."""
    expected, actual = excerpts(expected, actual)
    changes = [
        (expected[a:b], actual[c:d])
        for tag, a, b, c, d in SequenceMatcher(None, expected, actual, autojunk=False).get_opcodes()
        if tag != "equal"
    ]
    if not changes:
        return ""
    if expected.casefold() == actual.casefold():
        return "Only the capital letters differ."
    wanted, got = changes[0]
    if len(set(changes)) > 2 or len(set(wanted)) > 1 or len(set(got)) > 1:
        return ""
    if not all(any(map(_is_subtle, "".join(change))) for change in changes):
        return ""
    if wanted and got:
        return f"It has {_named(got)} where {_named(wanted)} is expected."
    return f"It lacks {_named(wanted)}." if wanted else f"It has {_named(got)} too many."


def _is_subtle(character: str) -> bool:
    return not (character.isascii() and character.isprintable()) or character == " "


def _named(run: str) -> str:
    character = run[0]
    if character in _NAMES:
        name = _NAMES[character]
    elif _is_subtle(character):
        unicode_name = unicodedata.name(character, "unnamed").lower()
        name = f"the character U+{ord(character):04X} ({unicode_name})"
    else:
        name = f"`{character}`"
    return name if len(run) == 1 else f"{name} ({len(run)} times)"
