"""Split a test file into its top-level declarations.

This goes by tokens, because a parser misreads the macros with which tests are written.
"""

import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from grader.languages.compiled.frameworks.mentions import (
    NESTING,
    function_names,
    mentions,
    without_own_name,
)

_TOKEN = re.compile(
    rb"""(?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<directive> \#(?:\\\n|[^\n])* )
    | R"(?P<fence>\w*)\(.*?(?:\)(?P=fence)"|\Z) | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \d[\w.']* | \w+ | :: | \S""",
    re.VERBOSE | re.DOTALL,
)
_TEMPLATE_NESTING = {"<": 1, ">": -1}
_AFTER_A_NAME = ("(", "=", "[", ";", "{", ",", ":")


class Declaration(NamedTuple):
    start: int
    end: int
    tokens: list[str]  # A comment between declarations has none.

    @property
    def words(self) -> frozenset[str]:
        is_function = self.tokens[-1] == "}"
        tokens = without_own_name(self.tokens, self.names) if is_function else self.tokens
        return mentions(tokens, has_function_pointers=True)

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
        if "enum" in self.tokens[:2]:
            return frozenset(filter(str.isidentifier, self.tokens))
        names, depth, is_value = set[str](), 0, False
        for at, (token, following) in enumerate(pairwise(self.tokens)):
            depth += NESTING.get(token, 0)
            if token in _TEMPLATE_NESTING and not is_value and _is_in_type(self.tokens[:at]):
                depth += _TEMPLATE_NESTING[token]
            if not depth and token in ("=", ","):
                is_value = token == "="
            if not depth and token in (":", ")") and not is_value:
                break
            if not (depth or is_value) and token.isidentifier() and following in _AFTER_A_NAME:
                before = [it for it in self.tokens[:at] if it != "~"][-2:]
                is_function = following == "(" and self.tokens[-1] == "}"
                names |= function_names(token, self.tokens[at + 1 :]) if is_function else {token}
                names |= {before[0]} if before[1:] == ["::"] else set()
        return frozenset(names - {"const", "final"})


def declarations_in(source: bytes, begin: int = 0, end: int = sys.maxsize) -> Iterator[Declaration]:
    tokens: list[str] = []
    start, depth = begin, 0
    for found in _TOKEN.finditer(source, begin, end):
        if found["comment"]:
            if not tokens:
                yield Declaration(*found.span(), [])
            continue
        text = found[0].decode(errors="replace")
        start = start if tokens else found.start()
        tokens.append(text)
        depth += NESTING.get(text, 0)
        if depth < 0 or _opens_a_scope(tokens):
            tokens, depth = [], 0
        elif not depth and (text == ";" or tokens[0].startswith("#") or _ends_a_function(tokens)):
            yield Declaration(start, found.end(), tokens)
            tokens = []


def _is_in_type(before: list[str]) -> bool:
    """Whether a `<` or `>` after these tokens is a template's bracket, and not an operator."""
    return "operator" not in before and not sum(NESTING.get(it, 0) for it in before)


def _opens_a_scope(tokens: list[str]) -> bool:
    is_label = tokens[0] in ("public", "protected", "private") and tokens[1:3] == [":"]
    is_block = "namespace" in tokens[:2] or (len(tokens) == 3 and tokens[:2] == ["extern", '"C"'])
    return is_label or (is_block and tokens[-1] == "{")


def _ends_a_function(tokens: list[str]) -> bool:
    if tokens[-1] != "}":
        return False
    head = tokens[: tokens.index("{")]
    return ")" in head and ("operator" in head or "=" not in head[: head.index("(")])
