"""What a declaration is known by, and what a piece of code may mean.

A function is known as "name/2" where it is called with two arguments, and as "name&" where it is
only named. So an overload, or a variable of the same name, does not bring it along.
"""

import re
from collections.abc import Collection, Sequence

NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_MOST_ARGUMENTS = 30


def _arity(tokens: Sequence[str], opening: int) -> int | None:
    """How many items the parentheses hold. It is None if `<` or a default makes that unsure."""
    depth, commas = 0, 0
    for at in range(opening, len(tokens)):
        token = tokens[at]
        depth += NESTING.get(token, 0)
        if not depth:
            return 0 if list(tokens[opening + 1 : at]) in ([], ["void"]) else commas + 1
        if depth == 1 and (token in ("<", "=", "...") or list(tokens[at : at + 2]) == [".", "."]):
            return None
        commas += depth == 1 and token == ","
    return None


def function_names(name: str, head: Sequence[str]) -> set[str]:
    """`head` begins with the parenthesis before its parameters."""
    text = " ".join(it for it in head if it[:1] not in "\"'").partition("{")[0]
    while (shorter := re.sub(r"<[^<>]*>", "", text)) != text:  # These belong to a parameter's type.
        text = shorter
    arity = _arity(text.split(), 0)
    arities = range(_MOST_ARGUMENTS) if arity is None else [arity]
    return {f"{name}&", *(f"{name}/{each}" for each in arities)}


def mentions(tokens: Sequence[str], has_function_pointers: bool) -> frozenset[str]:
    """The words in strings count too, since a framework may name a function there."""
    found: set[str] = set()
    for at, token in enumerate(tokens):
        words = re.findall(r"\w+", token)
        found.update(words)
        is_text = not token.isidentifier() or (at > 0 and tokens[at - 1] == "::")
        if token.isidentifier() and list(tokens[at + 1 : at + 2]) == ["("]:
            arity = _arity(tokens, at + 1)
            found.add(f"{token}&" if arity is None else f"{token}/{arity}")
        elif is_text or has_function_pointers:
            found.update(f"{word}&" for word in words)
    return frozenset(found)


def without_own_name(tokens: Sequence[str], names: Collection[str]) -> list[str]:
    """A function's head is no call of it."""
    own = next((at for at, token in enumerate(tokens) if f"{token}&" in names), None)
    return [token for at, token in enumerate(tokens) if at != own]
