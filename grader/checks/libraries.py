"""What libraries keep for the whole process, and a check may forget to put back.

It can be compared, but not restored: a library may have made it itself, as it was imported.
"""

import gc
import itertools
import locale
import logging
import pickle
import random
import re
import socket
import sys
from collections import deque
from collections.abc import Iterator
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

# A course's own library is smaller. A larger one fills caches as it is used, and is slow to walk.
_MOST_MODULES = 40
_SCALARS = (int, float, complex, str, bytes, bool, type(None))


class Libraries:
    """Those that the checks' source imports. Make this once the check files have been listed."""

    def __init__(self, source: bytes) -> None:
        lines = re.findall(r"(?m)^\s*(?:from|import) ([\w., ]+)", source.decode(errors="replace"))
        named = set(re.findall(r"[\w.]+", " ".join(lines)))
        named = {name for name in named if name.partition(".")[0] != "grader"}
        packages = {name.partition(".")[0] for name in named}
        others = packages - sys.stdlib_module_names - {"pytest"}
        self._small = sorted(each for each in others if len(_modules(each)) <= _MOST_MODULES)
        self._bindings = [
            (vars(module), name, value)
            for path, module in list(sys.modules.items())
            if isinstance(module, ModuleType) and "._" not in path
            if path in packages or {path, path.rpartition(".")[0]} & named
            if path.partition(".")[0] not in self._small
            for name, value in vars(module).items()
            if not name.startswith("_")
        ]
        self._kept: dict[int, object] = {}  # alive, so that no other object takes their ids
        self._before = self._state(self._kept)

    def have_changed(self) -> bool:
        is_rebound = any(names.get(name) is not value for names, name, value in self._bindings)
        return is_rebound or self._state({}) != self._before

    def _state(self, seen: dict[int, object]) -> list[object]:
        found = _known_settings()
        for package in self._small:
            if package in sys.modules and len(modules := _modules(package)) <= _MOST_MODULES:
                found += _contents(modules, package, seen)
        return found


def _known_settings() -> list[object]:
    loggers = (logging.root, *logging.root.manager.loggerDict.values())
    found: list[object] = [locale.setlocale(locale.LC_ALL), logging.root.manager.disable]
    found += [socket.getdefaulttimeout(), getattr(sys, "get_int_max_str_digits", int)()]
    for each in loggers:
        if isinstance(each, logging.Logger):
            handlers = [one for one in each.handlers if type(one) is not logging.NullHandler]
            if each.level or handlers or each.filters or each.disabled or not each.propagate:
                found.append((each, each.level, handlers, each.filters[:], each.propagate))
    if numpy := sys.modules.get("numpy"):
        found += [numpy.get_printoptions(), numpy.geterr()]
    return found


def _modules(package: str) -> list[ModuleType]:
    return [each for name, each in list(sys.modules.items()) if name.partition(".")[0] == package]


def _contents(modules: list[ModuleType], package: str, seen: dict[int, object]) -> Iterator[object]:
    """Flattened to values that compare without running a library's code, or a student's."""
    waiting = [part for module in modules for part in _attributes(module)]
    while waiting:
        value = waiting.pop()
        if type(value) in _SCALARS:
            yield type(value), value
        elif id(value) not in seen:
            seen[id(value)] = value
            parts = _parts(value, package)
            yield id(value) if parts is None else (id(type(value)), len(parts))
            waiting += parts or ()


def _parts(value: Any, package: str) -> list[Any] | None:
    """None for what is not the package's own, and so is only compared by identity."""
    kind = type(value)  # a stand-in would answer `isinstance` by asking the student's process
    if issubclass(kind, random.Random) and kind is not random.SystemRandom:
        return [hash(random.Random.getstate(value))]
    if kind in (itertools.count, bytearray):
        return [repr(value)]
    if kind is MethodType:
        return [value.__self__, value.__func__]
    if kind is CellType:
        return gc.get_referents(value)
    is_definition = kind is FunctionType or issubclass(kind, type)
    home = str((value if is_definition else kind).__module__).partition(".")[0]
    if home == "numpy" and kind.__name__ in ("ndarray", "Generator", "RandomState"):
        return [hash(value.tobytes() if kind.__name__ == "ndarray" else pickle.dumps(value))]
    if home == package and kind is FunctionType:
        kept = (value.__defaults__, value.__kwdefaults__, value.__closure__)
        return [id(value.__code__), *kept, *_attributes(value)]
    attributes = _attributes(value) if home == package or kind is SimpleNamespace else None
    if issubclass(kind, dict):
        return [*dict.keys(value), *dict.values(value), *(attributes or ())]
    for container in (list, tuple, set, frozenset, deque):
        if issubclass(kind, container):
            return [*container.__iter__(value), *(attributes or ())]
    return attributes


def _attributes(value: Any) -> list[Any]:
    if not type(value).__dictoffset__:  # it has slots
        return gc.get_referents(value)
    names = object.__getattribute__(value, "__dict__")
    return [part for pair in names.items() if not pair[0].startswith("__") for part in pair]
