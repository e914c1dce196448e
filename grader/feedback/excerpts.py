"""Shorten values and calls between their items, and keep in view where two values differ."""

from typing import Any

from grader.model.values import LONGEST_TEXT, describe

from .marking import excerpts
from .sentences import shorten_code

_BRACKETS: dict[type, str] = {list: "[]", tuple: "()"}
_MAX_DEPTH = 6


def contrast(one: Any, other: Any, most: int, depth: int = 0) -> list[str]:
    """Both values in about `most` characters each, from just before their first difference."""
    texts = [describe(each, LONGEST_TEXT) for each in (one, other)]
    if max(map(len, texts)) <= most:
        return texts
    if type(one) is type(other) is str:
        return [repr(text) for text in excerpts(one, other, most)]
    if type(one) is not type(other) or depth > _MAX_DEPTH:
        return [shorten_code(text, most) for text in texts]
    if type(one) not in (list, tuple, set, dict):
        return excerpts(texts[0], texts[1], most)
    rows = _items(one, other)
    shared = min(map(len, rows))
    first = next((at for at in range(shared) if not is_same(rows[0][at], rows[1][at])), shared)
    labels = ["", ""]
    cores = [[shorten_code(_text(it, one), most) for it in row[first : first + 1]] for row in rows]
    if first < shared:
        pair = [row[first] for row in rows]
        if type(one) is dict:
            labels, pair = [f"{describe(key)}: " for key, _ in pair], [item for _, item in pair]
        inner = contrast(pair[0], pair[1], most, depth + 1)
        cores = [[label + text] for label, text in zip(labels, inner, strict=True)]
    return [_around(one, row, first, core, most) for row, core in zip(rows, cores, strict=True)]


def is_same(one: Any, other: Any) -> bool:
    """Comparing only their texts would make 1 differ from 1.0."""
    return bool(one == other) or describe(one, LONGEST_TEXT) == describe(other, LONGEST_TEXT)


def _items(one: Any, other: Any) -> list[list[Any]]:
    """Where order means nothing, the items that both have come first."""
    if type(one) is set:
        return [
            sorted(it, key=lambda x: (x not in one or x not in other, describe(x)))
            for it in (one, other)
        ]
    if type(one) is dict:
        same = [key for key in one if key in other and is_same(one[key], other[key])]
        order = dict.fromkeys([*same, *(key for key in one if key in other), *one, *other])
        return [[(key, each[key]) for key in order if key in each] for each in (one, other)]
    return [list(one), list(other)]


def _text(item: Any, container: Any) -> str:
    parts = item if type(container) is dict else [item]
    return ": ".join(describe(part, LONGEST_TEXT) for part in parts)


def _around(container: Any, items: list[Any], first: int, core: list[str], most: int) -> str:
    """The `core` stands for the item at `first`. Whole neighbours are added while they fit."""
    parts, start, end = core[:], first, first + len(core)
    if start and len(before := _text(items[start - 1], container)) <= most // 3:
        parts, start = [before, *parts], start - 1
    while items[end : end + 1]:
        after = _text(items[end], container)
        if len(", ".join([*parts, after])) > most - 20:
            break
        parts, end = [*parts, after], end + 1
    head = [f"{start} more …"] if start else []
    tail = [f"… {len(items) - end} more"] if end < len(items) else []
    brackets = _BRACKETS.get(type(container), "{}")
    return brackets[0] + ", ".join([*head, *parts, *tail]) + brackets[1]
