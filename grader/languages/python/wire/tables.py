"""pandas' values, and NumPy's arrays of objects or dates, as plain data.

They cross only when a pass is confirmed. A copy need not be exact there, because it can only
ask for a person. Each value is taken apart into a tuple that begins with the name of its builder.
The builders get untrusted parts, and make nothing but the types that are listed here.
"""

import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from importlib import import_module
from math import prod
from typing import Any

from .values import NUMPY_KINDS

Parts = tuple[Any, ...]

KINDS = ("DataFrame", "Series", "array")  # These can change, so both sides keep them alike.
_FLAT_KINDS = NUMPY_KINDS + "Mm"
_MAX_LENGTH = 20_000_000
_SAME_IF_EQUAL = (str, int, float, bool)


def _numpy() -> Any:
    return import_module("numpy")


def _pandas() -> Any:
    return import_module("pandas")


def _is(value: Any, library: str, *classes: str) -> bool:
    """A library that is not loaded has made no value."""
    module = sys.modules.get(library)
    return any(issubclass(type(value), getattr(module, name, ())) for name in classes)


def kind_of(value: Any) -> str | None:
    """A subclass crosses as its base, so that none of its own methods does the comparing."""
    for kind in ("DataFrame", "Series"):
        if _is(value, "pandas", kind):
            return kind
    if not _is(value, "numpy", "ndarray") or value.dtype.kind not in _FLAT_KINDS + "O":
        return None
    if type(value) is _numpy().ndarray:
        return None if value.dtype.kind in NUMPY_KINDS else "array"
    return (
        None if _is(value, "numpy.ma", "MaskedArray") and _numpy().ma.is_masked(value) else "array"
    )


def is_value(value: Any) -> bool:
    """Whether it crosses once, as a copy."""
    pandas = sys.modules.get("pandas")
    return (
        _is(value, "numpy", "datetime64", "timedelta64")
        or (_is(value, "numpy", "dtype") and value.kind in _FLAT_KINDS + "O")
        or _is(value, "pandas", "Index", "Timestamp", "Timedelta", "Period", "Interval")
        or _is(value, "pandas.api.extensions", "ExtensionArray", "ExtensionDtype")
        or (pandas is not None and (value is pandas.NA or value is pandas.NaT))
    )


def settings(kind: str, value: Any) -> Parts:
    return (value.dtype.str, value.shape) if kind == "array" else ()


def make_empty(kind: str, *options: Any) -> Any:
    if kind != "array":
        return getattr(_pandas(), kind)(dtype=object)
    dtype, shape = options
    if prod(shape) > _MAX_LENGTH:
        raise ValueError(shape)
    return _numpy().empty(shape, _numpy_dtype(dtype))


def refill(kind: str, value: Any, parts: Parts) -> None:
    if parts[0] not in ((kind,) if kind != "array" else ("flat", "objects")):
        raise TypeError(kind)
    if kind == "array":
        _numpy().asarray(value)[...] = build(parts)
    else:  # pandas has no other way to give a table new rows and columns in place.
        getattr(_pandas(), kind).__init__(value, build(parts))


def is_same(before: Any, now: Any) -> bool:
    """This must not ask the objects in a table to compare themselves."""
    if before is now:
        return True
    if type(before) is not type(now):
        return False
    if type(before) is tuple:
        return len(before) == len(now) and all(map(is_same, before, now))
    return type(before) in _SAME_IF_EQUAL and before == now


def take_apart(value: Any) -> Parts:
    if _is(value, "numpy", "ndarray"):
        array = _numpy().asarray(value)
        if array.dtype.kind in _FLAT_KINDS:
            data = b2a_base64(array.tobytes(), newline=False).decode()
            return "flat", array.dtype.str, array.shape, data
        return "objects", array.shape, tuple(array.flat)
    if _is(value, "numpy", "generic"):
        return "item", take_apart(_numpy().array([value]))
    if _is(value, "numpy", "dtype"):
        return "dtype", value.str
    return _take_table_apart(value) or _take_column_apart(value) or _take_scalar_apart(value)


def _take_table_apart(value: Any) -> Parts | None:
    pandas = _pandas()
    if isinstance(value, pandas.DataFrame):
        columns = tuple(_column(column) for _, column in pandas.DataFrame.items(value))
        return "DataFrame", take_apart(value.index), take_apart(value.columns), columns
    if isinstance(value, pandas.Series):
        return "Series", take_apart(value.index), value.name, _column(value)
    if isinstance(value, pandas.RangeIndex):
        return "range", value.name, int(value.start), int(value.stop), int(value.step)
    if isinstance(value, pandas.MultiIndex):
        levels, codes = (tuple(map(take_apart, each)) for each in (value.levels, value.codes))
        return "levels", tuple(value.names), levels, codes
    if isinstance(value, pandas.Index):
        has_rhythm = isinstance(value, pandas.DatetimeIndex | pandas.TimedeltaIndex)
        return "index", value.name, _column(value), value.freqstr if has_rhythm else None
    return None


def _column(values: Any) -> Parts:
    return take_apart(values.to_numpy() if _is(values.dtype, "numpy", "dtype") else values.array)


def _take_column_apart(value: Any) -> Parts | None:
    pandas = _pandas()
    if isinstance(value, pandas.api.extensions.ExtensionDtype):
        return "dtype of", take_apart(pandas.array([], dtype=value))
    if not isinstance(value, pandas.api.extensions.ExtensionArray):
        return None
    dtype = value.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        return (
            "categories",
            take_apart(value.codes),
            take_apart(value.categories),
            bool(value.ordered),
        )
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return "zoned", take_apart(value.tz_convert(None).to_numpy()), _zone(dtype.tz)
    if isinstance(dtype, pandas.PeriodDtype):
        return "periods", take_apart(value.asi8), str(dtype)
    if isinstance(dtype, pandas.IntervalDtype):
        return "intervals", take_apart(value.left), take_apart(value.right), value.closed
    if isinstance(value, pandas.arrays.DatetimeArray | pandas.arrays.TimedeltaArray):
        return "wrapped", take_apart(value.to_numpy())
    return "nullable", str(dtype), tuple(value.to_numpy(object, na_value=None).tolist())


def _take_scalar_apart(value: Any) -> Parts:
    pandas = _pandas()
    if value is pandas.NA or value is pandas.NaT:
        return "missing", value is pandas.NaT
    if isinstance(value, pandas.Interval):
        return "interval", value.left, value.right, value.closed
    return "item", take_apart(pandas.array([value]))


def _zone(zone: Any) -> Any:
    """A fixed offset crosses as it is, and any other zone by its name."""
    return zone if type(zone).__module__ == "datetime" else str(zone)


def build(parts: Parts) -> Any:
    return _BUILDERS[parts[0]](*parts[1:])


def _numpy_dtype(name: str) -> Any:
    dtype = _numpy().dtype(str.__str__(name))
    if dtype.kind not in _FLAT_KINDS + "O":
        raise ValueError(name)
    return dtype


def _flat(dtype: str, shape: Parts, data: str) -> Any:
    """NumPy refuses to read objects from bytes."""
    array = _numpy().frombuffer(a2b_base64(data), _numpy_dtype(dtype))
    return array.reshape(shape).copy()


def _objects(shape: Parts, items: Parts) -> Any:
    return _numpy().fromiter(items, object, len(items)).reshape(shape)


def _series(index: Parts, name: Any, column: Parts) -> Any:
    values = build(column)
    return _pandas().Series(values, build(index), values.dtype, name)


def _frame(index: Parts, names: Parts, columns: Parts) -> Any:
    pandas, rows = _pandas(), build(index)
    numbered = pandas.RangeIndex(len(rows))
    arrays = enumerate(map(build, columns))
    frame = pandas.DataFrame({at: pandas.Series(it, dtype=it.dtype) for at, it in arrays}, numbered)
    frame.index, frame.columns = rows, build(names)
    return frame


def _range(name: Any, *ends: int) -> Any:
    if len(range(*ends)) > _MAX_LENGTH:
        raise ValueError(ends)
    return _pandas().RangeIndex(*ends, name=name)


def _index(name: Any, column: Parts, rhythm: str | None) -> Any:
    values = build(column)
    index = _pandas().Index(values, values.dtype, name=name, tupleize_cols=False)
    if rhythm:
        index.freq = str.__str__(rhythm)
    return index


def _levels(names: Parts, levels: Parts, codes: Parts) -> Any:
    return _pandas().MultiIndex(
        list(map(build, levels)), list(map(build, codes)), names=list(names)
    )


def _zoned(moments: Parts, zone: Any) -> Any:
    if type(zone) is str and zone.startswith("dateutil/"):  # That could name any file.
        raise ValueError(zone)
    return _pandas().array(build(moments)).tz_localize("UTC").tz_convert(zone)


def _nullable(dtype: str, items: Parts) -> Any:
    """A column of any other type keeps its items, as objects."""
    numbers = [f"{kind}{bits}" for kind in ("Int", "UInt", "Float") for bits in (8, 16, 32, 64)]
    is_listed = dtype in ("str", "string", "boolean", *numbers)
    return _pandas().array(list(items), dtype) if is_listed else _objects((len(items),), items)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "flat": _flat,
    "objects": _objects,
    "dtype": _numpy_dtype,
    "item": lambda array: build(array)[0],
    "DataFrame": _frame,
    "Series": _series,
    "range": _range,
    "index": _index,
    "levels": _levels,
    "dtype of": lambda array: build(array).dtype,
    "categories": lambda codes, categories, ordered: _pandas().Categorical.from_codes(
        build(codes), build(categories), ordered
    ),
    "zoned": _zoned,
    "periods": lambda numbers, dtype: _pandas().arrays.PeriodArray(
        build(numbers), dtype=_pandas().PeriodDtype(dtype)
    ),
    "intervals": lambda left, right, closed: _pandas().arrays.IntervalArray.from_arrays(
        build(left), build(right), closed
    ),
    "interval": lambda left, right, closed: _pandas().Interval(left, right, closed),
    "wrapped": lambda array: _pandas().array(build(array)),
    "nullable": _nullable,
    "missing": lambda is_time: _pandas().NaT if is_time else _pandas().NA,
}
