"""Everything that a small package holds, flattened so that two moments can be compared."""

import contextlib
import gc
import itertools
import logging
import pickle
import random
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePath
from types import FunctionType, ModuleType
from typing import Any

# A course's own library is smaller. A larger one fills caches as it is used, and is slow to walk.
_MOST_FILES = 40
_SCALARS = {int, float, complex, str, bytes, bool, type(None)}
_OURS = ("grader", "pytest", "_pytest", "__main__")
_CACHED_FUNCTION = type(cache(len))
_OF_THE_INTERPRETER = ("__builtins__", "__loader__", "__spec__", "__warningregistry__", "_abc_impl")


def is_small(module: str) -> bool:
    package = module.partition(".")[0]
    is_library = package in sys.modules and package not in sys.stdlib_module_names
    return is_library and package not in _OURS and _has_few_files(package)


@cache
def _has_few_files(package: str) -> bool:
    folders = getattr(sys.modules[package], "__path__", ())
    files = (file for folder in folders for file in Path(folder).rglob("*.py"))
    return not any(itertools.islice(files, _MOST_FILES, None))


def contents(roots: Iterable[object], seen: dict[int, object]) -> Iterator[object]:
    """Only plain values, so comparing them runs no code of a library's or a student's."""
    waiting = list(roots)
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        parts = _parts(value)
        if parts is None:
            yield id(value)
            continue
        yield list(map(id, map(type, parts))), [each for each in parts if type(each) in _SCALARS]
        waiting += [each for each in parts if type(each) not in _SCALARS]


def _parts(value: Any) -> list[Any] | None:
    """None for what is compared by identity alone."""
    kind = type(value)  # a stand-in would answer `isinstance` by asking the student's process
    if issubclass(kind, ModuleType):
        return _named(value) if is_small(value.__name__) else None
    if kind in (FunctionType, _CACHED_FUNCTION) or issubclass(kind, type):
        if not is_small(str(getattr(value, "__module__", ""))):
            return None
        if kind is FunctionType:
            kept = (value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value))
            return [id(value.__code__), *kept]
        return _named(value) if issubclass(kind, type) else gc.get_referents(value)
    home = kind.__module__.partition(".")[0]
    if issubclass(kind, (logging.Logger, PurePath)):  # mere use changes them
        return None
    if home not in sys.stdlib_module_names and not is_small(home):
        return _as_saved(value) if home in sys.modules and home not in _OURS else None
    with contextlib.suppress(AttributeError):  # asking for it changes the referents, once
        object.__getattribute__(value, "__dict__")
    return gc.get_referents(value) + _unlisted(value, kind)


def _as_saved(value: Any) -> list[Any] | None:
    """A large package's object, such as an array or a DataFrame, without its caches."""
    try:
        return [hash(pickle.dumps(value))]
    except (pickle.PicklingError, TypeError, AttributeError):
        return None


def _named(owner: Any) -> list[Any]:
    pairs = vars(owner).items()
    return [part for pair in pairs if pair[0] not in _OF_THE_INTERPRETER for part in pair]


def _unlisted(value: Any, kind: type) -> list[Any]:
    """State that the garbage collector has no need to know of."""
    if issubclass(kind, dict):
        return list(dict.keys(value))
    if issubclass(kind, random.Random):
        return [hash(super(random.Random, value).getstate())]
    if kind.__name__ in ("array", "bytearray", "count"):
        return [repr(value)]
    if kind.__name__.endswith("_iterator") and hasattr(kind, "__length_hint__"):
        return [value.__length_hint__()]
    return []
