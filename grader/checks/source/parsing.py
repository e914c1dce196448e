"""Python source as a syntax tree. It is parsed here, but never run."""

import ast
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache

# Larger files are not parsed, because a tree takes about 500 times the memory of its source.
MAX_PARSED_BYTES = 128 * 1024


@lru_cache(maxsize=32)
def parse(source: bytes) -> ast.Module | None:
    """None if Python could not run the file either, or if it is over MAX_PARSED_BYTES."""
    if len(source) > MAX_PARSED_BYTES:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if sys.version_info < (3, 11):  # Before 3.11, a very deep tree crashes `ast.parse`.
                compile(source, "", "exec", dont_inherit=True)
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse_or_empty(source: bytes) -> ast.Module:
    """For callers that simply find nothing in a file that cannot be parsed."""
    return parse(source) or ast.Module([], [])


def imported_names(source: bytes, top_level_only: bool = False) -> Iterator[str]:
    """Dotted names, as written. `from .a import b` gives ".a" and ".a.b": b may be a module."""
    tree = parse_or_empty(source)
    nodes = tree.body if top_level_only else ast.walk(tree)
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            prefix = f"{module}." if node.module else module
            yield from (module, *(prefix + each.name for each in node.names))
