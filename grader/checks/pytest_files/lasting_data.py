"""Notice when a check, or the student's code, has changed data that the next check would get."""

import contextlib
import hashlib
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.checks import CHECK_MARK

_DATA_PACKAGES = ("builtins", "array", "collections", "numpy", "pandas", "random", "types")
_IMMUTABLE = (type(None), bool, int, float, str, bytes)


class _Digester(pickle.Pickler):
    """It writes out plain data and the checks' own objects. Of anything else, it takes the id."""

    def __init__(self, file: io.BytesIO, is_students: Callable[[Any], bool]) -> None:
        super().__init__(file, protocol=4)
        self._is_students = is_students

    def reducer_override(self, value: Any) -> Any:
        if value is id:
            return NotImplemented
        module = str(type(value).__module__)
        is_data = module.partition(".")[0] in _DATA_PACKAGES or _is_check_module(module)
        if self._is_students(value) or not is_data or _has_no_name(value):
            return id, (id(value),)
        return NotImplemented


def _has_no_name(value: Any) -> bool:
    """pickle can write only a function that it can find again by its name."""
    return type(value) is FunctionType and "<" in value.__qualname__


class LastingData:
    def __init__(self, is_students: Callable[[Any], bool]) -> None:
        self._is_students = is_students
        self._watched: dict[int, tuple[Any, bytes]] = {}  # By `id`.

    def watch(self, value: Any) -> None:
        is_data = type(value) not in (*_IMMUTABLE, ModuleType) and not callable(value)
        if is_data and id(value) not in self._watched and not self._is_students(value):
            self._watched[id(value)] = value, self._digest(value)

    def has_changed(self) -> bool:
        return any(self._digest(value) != digest for value, digest in self._watched.values())

    def _digest(self, value: Any) -> bytes:
        """It is empty for a value that cannot be written out, such as a generator."""
        with contextlib.suppress(Exception):
            _Digester(file := io.BytesIO(), self._is_students).dump(value)
            return hashlib.sha1(file.getbuffer(), usedforsecurity=False).digest()
        return b""


def _is_check_module(name: str) -> bool:
    return CHECK_MARK in getattr(sys.modules.get(name), "__dict__", ())


def named_in_functions(names: dict[str, Any]) -> Iterator[Any]:
    """The values in a module of checks, and in its classes, that its functions name.

    A list that only gives `parametrize` its cases is not among them.
    """
    classes = [it for it in names.values() if type(it) is type and _is_check_module(it.__module__)]
    scopes = [names, *map(vars, classes)]
    functions = (_unwrapped(it) for scope in scopes for it in scope.values())
    codes = [it.__code__ for it in functions if type(it) is FunctionType]
    for code in codes:
        codes += [inner for inner in code.co_consts if type(inner) is CodeType]
    used = {name for code in codes for name in code.co_names} - {CHECK_MARK}
    for scope in scopes:
        yield from (scope[name] for name in used & scope.keys())


def _unwrapped(value: Any) -> Any:
    """The function behind a fixture, a class method or a decorator."""
    if type(value).__name__ == "FixtureFunctionDefinition" or type(value) is FunctionType:
        return _unwrapped(value.__wrapped__) if hasattr(value, "__wrapped__") else value
    return value.__func__ if type(value) in (classmethod, staticmethod) else value
