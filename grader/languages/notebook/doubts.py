"""Tell when a verdict may come from how we run a notebook, and not from the student's answer."""

from collections.abc import Sequence

from grader.model.doubt import Doubt
from grader.model.evidence import AbortReason
from grader.model.notebook import Cell

from .kernel import Kernel
from .places import Place


def about_a_pass(kernel: Kernel, makers: Sequence[Sequence[Cell]], place: Place) -> Doubt | None:
    """`makers` has, for each name that the check used, the cells that make it."""
    for cells in (each for each in makers if len(each) > 1):
        if cells[-1].number in kernel.stopped_cells | kernel.unrun_cells:
            return Doubt("cell left out", (str(cells[-1].number),))
        if not place.is_sure and place.position == len(kernel.cells):
            return Doubt("end of question gone")
    return None


def about_a_failure(
    kernel: Kernel,
    makers: Sequence[Sequence[Cell]],
    place: Place,
    abort: AbortReason | None,
    failed: Cell | None,
) -> Doubt | None:
    """`failed` is the cell whose error left the check without a name."""
    if unrun := [number for number in kernel.unrun_cells if number <= place.position]:
        return Doubt("notebook out of time", (str(min(unrun)),))
    if not place.is_sure:
        return Doubt("end of question moved")
    involved = {cell.number for cell in (failed, *(it[-1] for it in makers if it)) if cell}
    lacks_a_file = abort is not None and abort.exception == "FileNotFoundError"
    if skipped := kernel.skipped if lacks_a_file else kernel.skipped & involved:
        return Doubt("command skipped", (str(min(skipped)),))
    # A name that Jupyter only remembered is the student's mistake, and has its own advice.
    has_raised = abort is not None and abort.exception not in ("", "NameError", "SyntaxError")
    if failed and has_raised and failed.run_as is not None and not failed.saved_error:
        return Doubt("error only here", (str(failed.number),))
    return None
