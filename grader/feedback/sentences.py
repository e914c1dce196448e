"""The commonest sentences about a failure. They need only the standard library, as in Jupyter."""

import re

from grader.model.evidence import Sides
from grader.model.values import LONGEST_TEXT, describe
from grader.text import shorten

_WORDS = {
    "==": "", "is": "", "≈": "about ", "!=": "anything but ", "is not": "anything but ",
    "<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least ",
    "in": "one of ", "not in": "none of ",
    "has": "something that contains ", "lacks": "something that does not contain ",
}  # fmt: skip
_TOKENS = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[][(){},]""")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def shorten_code(text: str, most: int) -> str:
    """Cut a call or a value after a whole item, and close its brackets."""
    if len(text) <= most:
        return text
    closing = ""
    cuts = []
    for token in _TOKENS.finditer(text, 0, LONGEST_TEXT):
        if token.start() > most:
            break
        if token[0] in _CLOSING:
            closing = _CLOSING[token[0]] + closing
            cuts.append((False, False, -len(closing), token.end(), closing))
        elif token[0] == ",":
            cuts.append((True, token.start() > most / 3, -len(closing), token.end(), closing))
        elif token[0] == closing[:1]:
            closing = closing[1:]
    if not cuts:
        return f"{text[:most]}…"
    after_item, *_, end, closing = max(cuts)
    return f"{text[:end]}{' ' if after_item else ''}…{closing}"


def expectation(sides: Sides, most: int) -> str:
    """What the check expected, such as "at least 3", in about `most` characters."""
    if sides.operator not in _WORDS:
        return sides.operator.capitalize()
    is_singleton = sides.expected is None or type(sides.expected) is bool
    same = "the very same object as " if sides.operator == "is" and not is_singleton else ""
    return same + _WORDS[sides.operator] + describe(sides.expected, most)


def mismatch(sides: Sides, wanted: str, got: str) -> str:
    return f"{_what_it_gave(sides, got)}, but {wanted} was expected."


def _what_it_gave(sides: Sides, actual: str) -> str:
    if sides.returned_by:
        return f"`{shorten_code(sides.returned_by.text, 100)}` gave {actual}"
    if not sides.subject:
        return f"The result is {actual}"
    state = f"`{shorten_code(sides.subject, 100)}` is {actual}"
    if sides.passed_to and sides.was_passed_once:
        return f"After `{shorten_code(sides.passed_to.text, 100)}`, {state}"
    return f"After these calls, {state}" if sides.passed_to else state


def raised(exception: str, at: str, text: str) -> str:
    detail = f": {shorten(text, 300)}" if text else ""
    ending = "" if detail.endswith((".", "?")) else "."
    return f"Your code raised {exception}{at}{detail}{ending}"
