"""A notebook as it is kept in a submission: one Python file, with a header line before each cell.

So whatever reads Python source also reads a notebook. Prose, and a cell that is not valid Python,
are comments there. The header has the cell's own text, wherever that differs.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

SUFFIX = ".ipynb"
SELF_CHECK = "self_check"  # The module in a handout that runs checks inside Jupyter.
_HEADER = "# Fairdeal cell "


class Seed(NamedTuple):
    """As in Otter, it is set before each cell."""

    value: int
    variable: str = ""  # If this is given, it gets the value, and no library is seeded.


class Cell(NamedTuple):
    kind: str  # It is "code", "markdown" or "raw".
    source: str  # As the student wrote it.
    python: str = ""  # It has as many lines as `source`, with Jupyter's magics made into calls.
    is_valid: bool = True
    run_as: int | None = None  # The count that Jupyter saved beside it, if it was run.
    saved_error: bool = False
    number: int = 0  # Its place among all the cells, from 1.
    first_line: int = 0  # Its place in the Python file.

    @property
    def lines(self) -> list[str]:
        """The source, with a line for each that the cell has in the Python file."""
        length = self.python.count("\n") + 1
        return (self.source.split("\n") + [""] * length)[:length]

    def holds(self, line: int) -> bool:
        return 0 <= line - self.first_line <= self.python.count("\n")


def as_python_file(cells: Iterable[Cell]) -> bytes:
    lines = []
    for cell in cells:
        body = cell.python.split("\n")
        source = None if cell.source == cell.python else cell.source
        facts = [cell.kind, len(body), cell.is_valid, cell.run_as, cell.saved_error, source]
        lines += [_HEADER + json.dumps(facts), *(it if cell.is_valid else f"#{it}" for it in body)]
    return "\n".join([*lines, ""]).encode(errors="replace")


@lru_cache(maxsize=16)
def cells_of(file: bytes) -> list[Cell]:
    lines, cells, at = file.decode(errors="replace").split("\n"), list[Cell](), 0
    while at < len(lines) and lines[at].startswith(_HEADER):
        kind, length, is_valid, run_as, saved_error, source = json.loads(lines[at][len(_HEADER) :])
        body = lines[at + 1 : at + 1 + length]
        python = "\n".join(line if is_valid else line[1:] for line in body)
        source = python if source is None else source
        cells.append(
            Cell(kind, source, python, is_valid, run_as, saved_error, len(cells) + 1, at + 2)
        )
        at += 1 + length
    return cells


def as_written(file: bytes) -> bytes:
    """The same lines as the Python file has, but in the student's own words and with no headers."""
    cells = cells_of(file)
    lines = (line for it in cells for line in ["", *(it.lines if it.kind == "code" else [""])])
    return "\n".join(lines).encode(errors="replace") if cells else file


def cell_at(file: bytes, line: int) -> Cell | None:
    return next((cell for cell in cells_of(file) if cell.holds(line)), None)
