"""Tell when a verdict may come from how we run a notebook, and not from the student's answer."""

from collections.abc import Sequence

from grader.model.evidence import AbortReason
from grader.model.notebook import Cell

from .kernel import Kernel
from .places import Place

_LOOK = "A person must look."


def about_a_pass(kernel: Kernel, makers: Sequence[Sequence[Cell]], place: Place) -> str:
    """`makers` has, for each name that the check used, the cells that make it."""
    for cells in (each for each in makers if len(each) > 1):
        if cells[-1].number in kernel.stopped_cells | kernel.unrun_cells:
            return f"Cell {cells[-1].number} was left out, so this saw an earlier answer. {_LOOK}"
        if not place.is_sure and place.position == len(kernel.cells):
            return f"The cell that ends this question is gone, so a later answer counted. {_LOOK}"
    return ""


def about_a_failure(
    kernel: Kernel,
    makers: Sequence[Sequence[Cell]],
    place: Place,
    abort: AbortReason | None,
    failed: Cell | None,
) -> str:
    """`failed` is the cell whose error left the check without a name."""
    if unrun := [number for number in kernel.unrun_cells if number <= place.position]:
        return f"The notebook ran out of time before cell {min(unrun)}. {_LOOK}"
    if not place.is_sure:
        return f"The cell that ends this question was deleted, moved or copied. {_LOOK}"
    involved = {cell.number for cell in (failed, *(it[-1] for it in makers if it)) if cell}
    lacks_a_file = abort is not None and abort.exception == "FileNotFoundError"
    if skipped := kernel.skipped if lacks_a_file else kernel.skipped & involved:
        return f"This may fail only because a command in cell {min(skipped)} was skipped. {_LOOK}"
    # A name that Jupyter only remembered is the student's mistake, and has its own advice.
    has_raised = abort is not None and abort.exception not in ("", "NameError", "SyntaxError")
    if failed and has_raised and failed.run_as is not None and not failed.saved_error:
        return f"Cell {failed.number} had no error when it was saved, but has one here. {_LOOK}"
    return ""
