"""A student's source as a syntax tree. It is parsed here, but never compiled or run."""

import ast
import warnings
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=32)
def parse(source: bytes) -> ast.Module | None:
    """None if Python could not run the file either."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def is_same_code(one: bytes, other: bytes) -> bool:
    """Whether two files differ in comments and layout alone."""
    if one == other:
        return True
    trees = parse(one), parse(other)
    try:
        return None not in trees and len({ast.dump(tree) for tree in trees if tree}) == 1
    except RecursionError:
        return False


def definition_in(source: bytes, dotted: str) -> ast.FunctionDef | ast.ClassDef | None:
    """The last definition of a name such as `Stack.push`, as that is the one in force."""
    found: Any = parse(source)
    for name in dotted.split("."):
        nodes = (
            node
            for node in reversed(found.body if found else [])
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        )
        found = next((node for node in nodes if node.name == name), None)
    return found  # type: ignore[no-any-return]
