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
        if any(statement in kept for statement in group):
            span = _span(group, original)
            lines[span] = original[span]
            _cut(group, kept, original, lines)
    return ("\n".join(lines).rstrip() + "\n").encode()


def _by_line(statements: list[Statement]) -> list[list[Statement]]:
    starts: dict[Statement, int] = {}
    start = end = 0
    for statement in statements:
        start = start if statement.node.lineno <= end else statement.node.lineno
        starts[statement], end = start, statement.node.end_lineno or 0
    return [list(group) for _, group in groupby(statements, starts.__getitem__)]


def _cut(
    group: list[Statement], kept: Collection[Statement], original: list[str], lines: list[str]
) -> None:
    """The statements share their lines, which have been copied. Take out what is not kept."""
    chosen = [statement for statement in group if statement in kept]
    if chosen == group:
        for statement in group:
            _cut_members(statement, kept, original, lines)
        return
    span, node, owner = _span(group, original), group[0].node, group[0].owner
    lines[span] = [""] * (span.stop - span.start)
    start = _before(node, original)
    is_in_a_class = owner and isinstance(owner.node, ast.ClassDef) and not start.strip()
    if chosen or not (owner and is_in_a_class and any(each in kept for each in owner.members)):
        lines[node.lineno - 1] = start + (
            "; ".join(ast.unparse(it.node) for it in chosen) or "pass"
        )


def _cut_members(
    owner: Statement, kept: Collection[Statement], original: list[str], lines: list[str]
) -> None:
    groups = _by_line(owner.members)
    if any(member not in kept for member in owner.members):
        spans = [_span(group, original) for group in groups]
        for at in range(owner.node.lineno, owner.node.end_lineno or 0):
            is_between = not any(span.start <= at < span.stop for span in spans)
            if is_between and original[at].lstrip().startswith("#"):
                lines[at] = ""
    for group in groups:
        _cut(group, kept, original, lines)


def _span(group: list[Statement], lines: list[str]) -> slice:
    """The decorators and the comment above a statement belong to it."""
    node = group[0].node
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
    while first and lines[first - 1].startswith(f"{_before(node, lines)}#"):
        first -= 1
    return slice(first, group[-1].node.end_lineno)


def _before(node: ast.stmt, lines: list[str]) -> str:
    return lines[node.lineno - 1].encode()[: node.col_offset].decode()
