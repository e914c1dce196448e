"""Write a file of checks with only some of its statements. Each keeps its line, for the report."""

import ast
from collections.abc import Collection
from itertools import groupby

from .statements import Statement


def only(kept: Collection[Statement], statements: list[Statement], source: bytes) -> bytes:
    """`statements` are all those at the top of `source`. A line is copied only if it is kept."""
    original = source.decode().split("\n")
    lines = [""] * len(original)
    for group in _by_line(statements):
        chosen = [statement for statement in group if statement in kept]
        if chosen == group:
            for statement in group:
                _copy(statement, kept, original, lines)
        elif chosen:  # They share their lines with some that are left out.
            lines[group[0].node.lineno - 1] = "; ".join(ast.unparse(it.node) for it in chosen)
    return ("\n".join(lines).rstrip() + "\n").encode()


def _by_line(statements: list[Statement]) -> list[list[Statement]]:
    starts: dict[Statement, int] = {}
    start = end = 0
    for statement in statements:
        start = start if statement.node.lineno <= end else statement.node.lineno
        starts[statement], end = start, statement.node.end_lineno or 0
    return [list(group) for _, group in groupby(statements, starts.__getitem__)]


def _copy(
    statement: Statement, kept: Collection[Statement], original: list[str], lines: list[str]
) -> None:
    first, members = _first_line(statement, original), statement.members
    end = _first_line(members[0], original) if members else statement.node.end_lineno
    lines[first:end] = original[first:end]
    for member in members:
        if member in kept:
            _copy(member, kept, original, lines)
    if members and not any(member in kept for member in members):
        node = members[0].node
        lines[node.lineno - 1] = original[node.lineno - 1][: node.col_offset] + "pass"


def _first_line(statement: Statement, lines: list[str]) -> int:
    """Its index. The decorators and the comment above a statement belong to it."""
    node = statement.node
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
    indent = lines[node.lineno - 1][: node.col_offset]
    while first and lines[first - 1].startswith(f"{indent}#"):
        first -= 1
    return first
