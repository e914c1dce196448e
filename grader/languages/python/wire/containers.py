"""Mutable containers, read and refilled in place without running a subclass's overrides."""

from collections import Counter, OrderedDict, defaultdict, deque
from importlib import import_module
from itertools import chain
from operator import is_
from typing import Any

from . import tables
from .values import NUMPY_KINDS

KINDS: dict[str, type] = {
    kind.__name__: kind
    for kind in (list, dict, set, bytearray, deque, OrderedDict, Counter, defaultdict)
}
_NAMES = {kind: name for name, kind in KINDS.items()}


def kind_of(value: Any) -> str | None:
    """The nearest container that the value's class is or derives from."""
    for base in type(value).__mro__:
        if base in _NAMES:
            return _NAMES[base]
    is_array = type(value).__name__ == "ndarray" and type(value).__module__ == "numpy"
    return "ndarray" if is_array and value.dtype.kind in NUMPY_KINDS else None


def holds_keys(kind: str) -> bool:
    return kind == "set" or issubclass(KINDS.get(kind, list), dict)


def settings(kind: str, value: Any) -> tuple[Any, ...]:
    """What the empty container needs besides its class."""
    if kind in tables.KINDS:
        return tables.settings(kind, value)
    if kind == "ndarray":
        return (value.dtype.str, value.shape)
    if kind == "deque":
        return (object.__getattribute__(value, "maxlen"),)
    if kind == "defaultdict":
        return (object.__getattribute__(value, "default_factory"),)
    return ()


def make_empty(kind: str, subclass: type | None, options: tuple[Any, ...]) -> Any:
    if kind in tables.KINDS:
        return tables.make_empty(kind, *options)
    if kind == "ndarray":
        numpy = import_module("numpy")
        dtype, shape = options
        if numpy.dtype(dtype).kind not in NUMPY_KINDS:
            raise ValueError(dtype)
        return numpy.empty(shape, dtype)
    base: Any = KINDS[kind]
    value = base.__new__(subclass or base)
    if kind == "deque":
        deque.__init__(value, (), *options)
    elif kind == "defaultdict":
        defaultdict.__init__(value, *options)
    return value


def contents(kind: str, value: Any) -> list[Any]:
    """The items in order; a mapping's keys and values alternate."""
    if kind in tables.KINDS:
        return [tables.take_apart(value)]
    if kind == "ndarray":
        return [value.tobytes()]
    if kind == "bytearray":
        return [bytes(memoryview(value))]
    base: Any = KINDS[kind]
    if issubclass(base, dict):
        return list(chain.from_iterable(base.items(value)))
    return list(base.__iter__(value))


def unchanged(kind: str, before: list[Any], now: list[Any]) -> bool:
    if kind in tables.KINDS:
        return tables.is_same(before[0], now[0])
    if kind in ("ndarray", "bytearray"):
        return before == now
    return len(before) == len(now) and all(map(is_, before, now))


def refill(kind: str, value: Any, items: list[Any]) -> None:
    if kind in tables.KINDS:
        tables.refill(kind, value, items[0])
        return
    if kind == "ndarray":
        value[...] = import_module("numpy").frombuffer(items[0], value.dtype).reshape(value.shape)
        return
    base: Any = KINDS[kind]
    base.clear(value)
    if kind == "bytearray":
        base.extend(value, memoryview(items[0]))
    elif issubclass(base, dict):
        for key, item in zip(items[::2], items[1::2], strict=True):
            base.__setitem__(value, key, item)
    elif kind == "set":
        for item in items:  # One call for all could not be interrupted if hashes collide.
            base.add(value, item)
    else:
        base.extend(value, items)
