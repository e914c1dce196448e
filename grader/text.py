"""Decode text files, and make text safe and short enough to show."""

import contextlib
import difflib
import io
import math
import re
import tokenize
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
_DECLARATION = r"\A((?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+"
_MAYBE_UNSAFE = re.compile(r"[^\t\n -~]")
_UNSAFE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def read_bytes_as_text(data: bytes) -> "CharsetMatch":
    """`str()` of the result is the text. It also has the `encoding`, and whether it had a `bom`.

    We rank the readings ourselves because no single call gets every ordinary file right: this
    library's best misreads `print("♠")` and `£5`, chardet's misreads `é“` in Windows-1252, and
    Beautiful Soup's misses UTF-16 without a mark.
    """
    import charset_normalizer  # Checks import this module, and must run with pytest alone.

    encodings = _ENCODINGS + _UNMARKED_UTF_16 if b"\0" in data else _ENCODINGS
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
    )

    def likelihood(reading: "CharsetMatch") -> tuple[bool, float, int]:
        text = str(reading)
        ascii_share = (len(text.encode("ascii", "ignore")) - text.count("\0")) / (len(text) or 1)
        return reading.bom, ascii_share, -encodings.index(reading.encoding)

    return max(readings, key=likelihood)


def decode(data: bytes) -> str:
    """The text, with no byte-order mark, and with every line ending in LF."""
    return unify_line_ends(str(read_bytes_as_text(data)).lstrip("\ufeff"))


def python_as_utf8(data: bytes) -> tuple[bytes, str | None]:
    """Python source as UTF-8 with LF line ends, and its encoding if that had to be assumed."""
    reading = read_bytes_as_text(data)
    text, assumed = str(reading), None if reading.encoding == "utf_8" else reading.encoding
    lines = b"\n".join(data.splitlines()[:2])  # A declaration stands on one of the first two.
    with contextlib.suppress(SyntaxError, ValueError, LookupError):  # Its declaration is wrong.
        declared = tokenize.detect_encoding(io.BytesIO(lines).readline)[0]
        if not re.match(r"utf|.*escape|punycode|idna", declared, re.I):
            text, assumed = data.decode(declared), None
    text = re.sub(_DECLARATION, r"\1utf-8", unify_line_ends(text.lstrip("\ufeff")))
    return text.encode(errors="replace"), assumed


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_plain_spaces(text: str) -> str:
    """Replace no-break spaces, and the other kinds that look like a space."""
    return re.sub(r"[\xa0\u2000-\u200a\u202f\u205f\u3000]", " ", text)


def caseless(name: str) -> str:
    """The form in which two names are equal if macOS or Windows takes them for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def split_lines(text: str) -> list[str]:
    return unify_line_ends(text).removesuffix("\n").split("\n") if text else []


def printable(text: str) -> str:
    """Escape the characters that are invisible, control a terminal, or cannot be encoded."""
    return _MAYBE_UNSAFE.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    character = match.group()
    is_unsafe = unicodedata.category(character) in _UNSAFE_CATEGORIES or character in "\ufffe\uffff"
    return ascii(character)[1:-1] if is_unsafe else character


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def shorten(text: str, most: int) -> str:
    """Cut out the middle, since the start says what the text is and the end what went wrong."""
    if len(text) <= most:
        return text
    return f"{text[: most * 2 // 3]} … {text[-(most // 3) :]}"


def listing(names: Iterable[str], joint: str = "and", most: int = 6) -> str:
    words = list(names)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f" {joint} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def count(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"


def closest(name: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The choice that `name` is most likely a misspelling of."""
    by_letters = {choice.lower().replace("_", ""): choice for choice in choices}
    found = difflib.get_close_matches(name.lower().replace("_", ""), by_letters, 1, cutoff)
    return by_letters[found[0]] if found else None
