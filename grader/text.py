"""Text as people save it, and text that is safe to show."""

import codecs
import re
import unicodedata
from collections.abc import Iterable

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_MAYBE_UNSAFE = re.compile(r"[^\t\n -~]")
_UNSAFE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def encoding_of(data: bytes, declared: str | None = None) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    if len(data) % 2 == 0 and start.count(0) > len(start) / 3:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    for encoding in filter(None, (declared, "utf-8", "cp1252")):
        try:
            data.decode(encoding)
        except (ValueError, LookupError):
            continue
        return encoding
    return "latin-1"


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with any byte-order mark removed and every line ending in LF."""
    text = data.decode(encoding_of(data, declared), "replace")
    return unify_line_ends(text.lstrip("\ufeff"))


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Spell out whatever could steer a terminal, hide itself or fail to encode."""
    return _MAYBE_UNSAFE.sub(_spell_out, text)


def _spell_out(match: re.Match[str]) -> str:
    character = match.group()
    is_unsafe = unicodedata.category(character) in _UNSAFE_CATEGORIES or character in "\ufffe\uffff"
    return ascii(character)[1:-1] if is_unsafe else character


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def shorten(text: str, most: int) -> str:
    """Keep both ends: the start says what it is, and the end where it went wrong."""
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
    """The choice that `name` is most likely a slip for."""
    import difflib

    by_letters = {choice.lower().replace("_", ""): choice for choice in choices}
    found = difflib.get_close_matches(name.lower().replace("_", ""), by_letters, 1, cutoff)
    return by_letters[found[0]] if found else None
