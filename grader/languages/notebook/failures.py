"""Lead from a failed check to the cell that is behind it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.model.evidence import AbortReason
from grader.model.notebook import Cell
from grader.text import listing, shorten

from .kernel import Kernel
from .names import makers_of, prose_that_makes, run_out_of_order, worked_when_saved

_RESTART = "Restart the kernel and run all cells, to see what the grader sees."
_MAX_NOTES = 5
_ENDINGS = {
    "cpu": "ran for too long, and was left out",
    "wall": "ran for too long, and was left out",
    "memory": "needed too much memory, and was left out",
    "output": "printed too much, and was left out",
    "input": "asked for input, which nobody types here",
}


def _lacking_name(reason: AbortReason) -> str:
    if reason.cause == "no name":
        return reason.detail
    unknown = re.match(r"name '(\w+)' is not defined", reason.detail)
    return unknown[1] if unknown and reason.exception == "NameError" else ""


def trace_to_cell(
    abort: AbortReason, kernel: Kernel, cells: Sequence[Cell]
) -> tuple[AbortReason, Cell | None]:
    """Where a name is missing, give the cell that should have made it, and that cell's error.

    `cells` are those that had run for the check.
    """
    reason, sentences, user = abort, [], None
    while name := _lacking_name(reason):
        before = [it for it in cells if user is None or it.number < user.number]
        failed = [it for it in makers_of(name, before) if it.number in kernel.errors]
        if not failed:
            sentences += _why_never_made(name, user, kernel.cells, len(cells))
            break
        user, reason = failed[-1], kernel.errors[failed[-1].number]
        sentences.append(f"`{name}` should come from cell {user.number}, which did not finish.")
    return replace(reason, preface=" ".join(sentences)), user


def _why_never_made(name: str, user: Cell | None, cells: Sequence[Cell], seen: int) -> list[str]:
    later = [it for it in makers_of(name, cells) if it.number > (user.number if user else seen)]
    sentences = [f"`{name}` is made only further down, in cell {later[0].number}."] if later else []
    if prose := prose_that_makes(name, cells):
        sentences.append(
            f"Cell {prose.number} would make `{name}`, but it is Markdown or text, and not code."
        )
    elif user and worked_when_saved(name, user, cells):
        worked = f"Cell {user.number} worked for you because Jupyter still remembered `{name}`."
        sentences += [worked, _RESTART]
    return sentences


def first_error_in(cells: Mapping[Cell, int], kernel: Kernel) -> AbortReason | None:
    """Each cell has its last line that matters. An error further down came too late to."""
    for cell, last_line in cells.items():
        error = kernel.errors.get(cell.number)
        lines = [place.line for place in error.places if cell.holds(place.line)] if error else []
        if error and (cell.number in kernel.stopped_cells or (lines and lines[0] <= last_line)):
            return error
    return None


def notes_on(kernel: Kernel) -> list[str]:
    notes = []
    for number, error in sorted(kernel.errors.items())[:_MAX_NOTES]:
        raised = (
            f"raised {error.exception}" if error.exception else "ended Python, and was left out"
        )
        cell = kernel.cells[number - 1]
        if error.exception and (lines := [it.line for it in error.places if cell.holds(it.line)]):
            raised += f" on its line {lines[0] - cell.first_line + 1}"
        if error.exception and error.detail:
            raised += f" ({shorten(error.detail, 100)})"
        notes.append(f"Cell {number} {_ENDINGS.get(error.cause, raised)}.")
    if len(kernel.errors) > _MAX_NOTES:
        notes.append(f"In all, {len(kernel.errors)} cells did not finish.")
    if kernel.unrun_cells:
        first = min(kernel.unrun_cells)
        notes.append(
            f"The notebook as a whole ran for too long, so it was ended before cell {first}."
        )
    if kernel.skipped:
        numbers = listing(map(str, sorted(kernel.skipped)))
        cells = "cell" if len(kernel.skipped) == 1 else "cells"
        notes.append(f"Shell commands, `%pip` and Colab's tools were skipped in {cells} {numbers}.")
    return notes


def notes_on_order(cells: Sequence[Cell]) -> list[str]:
    """`cells` are those behind a wrong answer."""
    if not (pair := run_out_of_order(cells)):
        return []
    upper, lower = (cell.number for cell in pair)
    return [f"Cells {upper} and {lower} were last run out of order. {_RESTART}"]
