"""A part of a table, as text."""

from typing import NamedTuple


class Grid(NamedTuple):
    kind: str  # It is "table", "Series" or "array".
    rows: list[list[str]]  # The first has the columns' names, and each other begins with its label.
    marked: list[tuple[int, int]]  # These are indexes into `rows`.
    size: tuple[int, int]  # The whole table's rows and columns.
