"""One of the student's files, and what the report calls its lines."""

from typing import NamedTuple

from .notebook import SUFFIX, Cell, cell_at


class SourceFile(NamedTuple):
    name: str
    text: bytes  # A notebook is one Python file here, whose line numbers students never see.

    def cell_at(self, number: int) -> Cell | None:
        return cell_at(self.text, number) if self.name.endswith(SUFFIX) else None

    def line(self, number: int) -> str:
        """Such as "line 7", or "cell 2, line 3"."""
        if cell := self.cell_at(number):
            return f"cell {cell.number}, line {number - cell.first_line + 1}"
        return f"line {number}"

    def place(self, number: int) -> str:
        """As `line`, for where the reader does not know the file yet."""
        return self.line(number) if self.cell_at(number) else f"{self.name}, line {number}"
