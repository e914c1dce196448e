"""Which cells make and use which names, and what the saved order of running says about that."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import scope_of
from grader.languages.python.source.flow import statements_in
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


def last_change(name: str, cells: Sequence[Cell]) -> int | None:
    """The line of the last statement that sets or changes this variable, outside any function."""
    lines = (
        cell.first_line + statement.lines.start - 1
        for cell in cells
        if cell.is_valid
        for statement in statements_in(cell.python.encode(errors="replace"))
        if not statement.function and name in statement.sets
    )
    return max(lines, default=None)


def cells_behind(names: Collection[str], cells: Sequence[Cell]) -> dict[Cell, int]:
    """Those that make or change these names, or the names that those use in turn.

    Each has the last of its lines that does so.
    """
    flows = {it: statements_in(it.python.encode(errors="replace")) for it in cells if it.is_valid}
    wanted, found = set(names), dict[Cell, int]()
    for cell, statements in reversed(flows.items()):
        for statement in reversed(statements):
            if statement.function in wanted or (not statement.function and statement.sets & wanted):
                around = [statements[at] for at in statement.inside]
                wanted |= {name for each in (statement, *around) for name in each.reads}
                found.setdefault(cell, cell.first_line + statement.lines[-1] - 1)
    return dict(reversed(found.items()))


def run_out_of_order(cells: Sequence[Cell]) -> tuple[Cell, Cell] | None:
    """Two of these cells, of which the upper one was last run after the lower one."""
    counted = [cell for cell in cells if cell.run_as is not None]
    return next(
        (pair for pair in pairwise(counted) if (pair[0].run_as or 0) > (pair[1].run_as or 0)), None
    )


def prose_that_makes(name: str, cells: Sequence[Cell]) -> Cell | None:
    """A cell of text that is all Python, and would make this name if it were code."""
    prose = (cell for cell in cells if cell.kind != "code")
    trees = ((it, parse_or_empty(it.source.encode(errors="replace"))) for it in prose)
    return next((cell for cell, tree in trees if name in scope_of(tree, "")), None)
