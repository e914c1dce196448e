"""Split a test file into its top-level declarations.

This goes by tokens, because a parser misreads the macros with which tests are written.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"""(?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<directive> \#(?:\\\n|[^\n])* )
    | R"(?P<fence>\w*)\(.*?(?:\)(?P=fence)"|\Z) | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \d[\w.']* | \w+ | :: | \S""",
    re.VERBOSE | re.DOTALL,
)
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_AFTER_A_NAME = ("(", "=", "[", ";", "{", ",", ":")


class Declaration(NamedTuple):
    start: int  # It takes in the comments before it.
    end: int
    tokens: list[str]

    @property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", " ".join(self.tokens)))

    @property
    def arguments(self) -> list[str]:
        """The tokens in the first parentheses, as after a test's macro. Commas are left out."""
        closing = self.tokens.index(")") if ")" in self.tokens else 0
        return [token for token in self.tokens[2:closing] if token != ","]

    @property
    def names(self) -> frozenset[str]:
        """What it declares. For a member defined outside its class, the class counts too."""
        if self.tokens[0].startswith("#"):
            return frozenset(re.findall(r"^#\s*define\s+(\w+)", self.tokens[0]))
        names, depth = set(), 0
        for at, token in enumerate(self.tokens[:-1]):
            depth += _NESTING.get(token, 0)
            if not depth and token.isidentifier() and self.tokens[at + 1] in _AFTER_A_NAME:
                before = [it for it in self.tokens[:at] if it != "~"][-2:]
                names |= {token, before[0]} if before[1:] == ["::"] else {token}
            if not depth and token in ("=", ":", ")"):
                break
        if "enum" in self.tokens[:2]:
            return self.words
        return frozenset(names - {"const", "final"})


def declarations_in(source: bytes) -> Iterator[Declaration]:
    tokens: list[str] = []
    start, depth = None, 0
    for found in _TOKEN.finditer(source):
        text = found[0].decode(errors="replace")
        start = found.start() if start is None else start
        if found["comment"]:
            continue
        tokens.append(text)
        depth += _NESTING.get(text, 0)
        if depth < 0 or (text == "{" and depth == 1 and _opens_a_scope(tokens)):
            tokens, start, depth = [], None, 0
        elif not depth and (text == ";" or tokens[0].startswith("#") or _ends_a_function(tokens)):
            yield Declaration(start, found.end(), tokens)
            tokens, start = [], None


def _opens_a_scope(tokens: list[str]) -> bool:
    return "namespace" in tokens[:2] or tokens == ["extern", '"C"', "{"]


def _ends_a_function(tokens: list[str]) -> bool:
    if tokens[-1] != "}":
        return False
    head = tokens[: tokens.index("{")]
    return ")" in head and ("operator" in head or "=" not in head[: head.index("(")])
