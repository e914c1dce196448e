"""Which cells make and use which names, and what the saved order of running says about that."""

import ast
from collections.abc import Collection, Sequence

from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import scope_of
from grader.model.notebook import Cell


def makers_of(name: str, cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if name in _names_made_by(cell)]


def _names_made_by(cell: Cell) -> Collection[str]:
    if cell.is_valid:
        return scope_of(parse_or_empty(cell.python.encode(errors="replace")), "").keys()
    starts = (line.removeprefix("def ").removeprefix("class ") for line in cell.python.split("\n"))
    return {
        line.replace("(", " ").replace("=", " ").replace(":", " ").partition(" ")[0]
        for line in starts
    }


def worked_when_saved(name: str, user: Cell, cells: Sequence[Cell]) -> bool:
    """Whether `user` ran without an error then, although no cell above it makes the name."""
    is_made_above = any(each.number < user.number for each in makers_of(name, cells))
    return user.run_as is not None and not user.saved_error and not is_made_above


def were_run_out_of_order(names: Collection[str], cells: Sequence[Cell]) -> bool:
    """Whether the cells that lead to these names were last run in another order than they stand."""
    involved = {cell for name in names for cell in makers_of(name, cells)}
    trees = [parse_or_empty(cell.python.encode(errors="replace")) for cell in involved]
    read = {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
    involved.update(cell for name in read for cell in makers_of(name, cells))
    counts = [cell.run_as for cell in cells if cell in involved and cell.run_as is not None]
    return counts != sorted(counts)
