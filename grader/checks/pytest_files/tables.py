"""Find where a table, a series or an array first differs from the one that was expected."""

from numbers import Real
from typing import Any, NamedTuple

from grader.model.evidence import TableDifference
from grader.model.grid import Grid
from grader.text import count, shorten

_KINDS = {"DataFrame": "table", "Series": "Series", "ndarray": "array"}
_MAX_CELLS = 200_000
_SHOWN_ROWS, _SHOWN_COLUMNS, _WIDTH = 6, 6, 24

Tolerance = tuple[float, float]  # The relative one, and the absolute one.


class _Table(NamedTuple):
    kind: str
    columns: list[Any]
    labels: list[Any]
    rows: list[list[Any]]
    types: list[str]


def is_table(value: Any) -> bool:
    return type(value).__name__ in _KINDS


def _read(value: Any) -> _Table | None:
    kind = _KINDS.get(type(value).__name__, "array" if type(value) in (list, tuple) else "")
    if (
        not kind
        or getattr(value, "size", 0) > _MAX_CELLS
        or getattr(value, "ndim", 1) not in (1, 2)
    ):
        return None
    if kind == "table":
        rows, types = value.astype(object).to_numpy().tolist(), value.dtypes.astype(str).tolist()
        return _Table(kind, value.columns.tolist(), value.index.tolist(), rows, types)
    items = value.tolist() if is_table(value) else list(value)
    rows = [list(it) if type(it) in (list, tuple) and kind == "array" else [it] for it in items]
    width = len(rows[0]) if rows else 1
    labels = value.index.tolist() if kind == "Series" else list(range(len(rows)))
    columns = list(range(width)) if width > 1 else [""]
    return _Table(kind, columns, labels, rows, [str(getattr(value, "dtype", ""))] * width)


def _text(value: Any) -> str:
    return shorten(f"{value:.10g}" if type(value) is float else repr(value), _WIDTH)


def _name(label: Any) -> str:
    return shorten(str(label), _WIDTH)


def _grid(
    table: _Table, row: int = 0, column: int = 0, marked: list[tuple[int, int]] | None = None
) -> Grid:
    """The part around a cell. In `marked`, -1 stands for the labels or the names."""
    top = max(0, min(row - 2, len(table.rows) - _SHOWN_ROWS))
    left = max(0, column + 1 - _SHOWN_COLUMNS)
    down, across = slice(top, top + _SHOWN_ROWS), slice(left, left + _SHOWN_COLUMNS)
    body = zip(table.labels[down], table.rows[down], strict=True)
    rows = [[_name(label), *map(_text, values[across])] for label, values in body]
    marks = [(0 if r < 0 else r - top + 1, 0 if c < 0 else c - left + 1) for r, c in marked or ()]
    size = len(table.rows), len(table.columns)
    return Grid(table.kind, [["", *map(_name, table.columns[across])], *rows], marks, size)


def _is_same(got: Any, wanted: Any, tolerance: Tolerance) -> bool:
    if isinstance(got, Real) and isinstance(wanted, Real) and got != wanted:
        allowed = tolerance[1] + tolerance[0] * abs(float(wanted))
        return abs(float(got) - float(wanted)) <= allowed or repr(got) == repr(wanted)
    return repr(got) == repr(wanted) or (got == wanted) is True


def find_difference(actual: Any, expected: Any, tolerance: Tolerance) -> TableDifference | None:
    """None unless the actual value is a table, and a difference can be shown."""
    got, wanted = _read(actual) if is_table(actual) else None, _read(expected)
    if got is None:
        return None
    if wanted is None:
        is_scalar = isinstance(expected, Real | str) and not any(tolerance)
        return TableDifference("one value", _grid(got), None) if is_scalar else None
    return _in_shape(got, wanted) or _in_cells(got, wanted, tolerance) or _in_types(got, wanted)


def _in_shape(got: _Table, wanted: _Table) -> TableDifference | None:
    pair = got, wanted
    if got.kind == wanted.kind == "table" and got.columns != wanted.columns:
        places = range(max(len(got.columns), len(wanted.columns)))
        at = next(it for it in places if got.columns[it : it + 1] != wanted.columns[it : it + 1])
        names = [shorten(str(it.columns), 200) for it in pair]
        one, other = (_grid(it, 0, at, [(-1, at)]) for it in pair)
        return TableDifference("columns", one, other, "", (names[0], names[1]))
    if (len(got.rows), len(got.columns)) != (len(wanted.rows), len(wanted.columns)):
        sizes = [
            f"{count(len(it.rows), 'row')} and {count(len(it.columns), 'column')}" for it in pair
        ]
        return TableDifference("length", _grid(got), _grid(wanted), "", (sizes[0], sizes[1]))
    return None


def _in_cells(got: _Table, wanted: _Table, tolerance: Tolerance) -> TableDifference | None:
    cells = ((r, c) for r in range(len(got.rows)) for c in range(len(got.columns)))
    cell = next(
        (
            it
            for it in cells
            if not _is_same(got.rows[it[0]][it[1]], wanted.rows[it[0]][it[1]], tolerance)
        ),
        None,
    )
    are_labelled = "array" not in (got.kind, wanted.kind)
    pairs = enumerate(zip(got.labels, wanted.labels, strict=True))
    row = next((at for at, (one, other) in pairs if are_labelled and one != other), None)
    if row is not None and (cell is None or cell[0] >= row):
        one, other = (_grid(it, row, 0, [(row, -1)]) for it in (got, wanted))
        labels = _text(got.labels[row]), _text(wanted.labels[row])
        return TableDifference("labels", one, other, f"the row at position {row}", labels)
    if cell is None:
        return None
    row, column = cell
    where = f"the value at {_text(got.labels[row])}"
    if got.columns != [""]:
        where = f"the value in row {_text(got.labels[row])}, column {_text(got.columns[column])},"
    one, other = (_grid(it, row, column, [cell]) for it in (got, wanted))
    values = [it.rows[row][column] for it in (got, wanted)]
    write = repr if _text(values[0]) == _text(values[1]) else _text
    return TableDifference("value", one, other, where, (write(values[0]), write(values[1])))


def _in_types(got: _Table, wanted: _Table) -> TableDifference | None:
    for at, types in enumerate(zip(got.types, wanted.types, strict=True)):
        if all(types) and types[0] != types[1]:
            one, other = (_grid(it, 0, at, [(-1, at)]) for it in (got, wanted))
            where = f"the column {_text(got.columns[at])}" if got.kind == "table" else "each value"
            return TableDifference("type", one, other, where, types)
    return None
