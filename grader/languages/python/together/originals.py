"""Remember the functions that judge, before any student's code runs, and notice replacements."""

import builtins
import contextlib
import sys
from collections.abc import Iterator
from importlib import import_module
from operator import attrgetter, is_
from types import FunctionType, ModuleType
from typing import Any

# The functions below keep the real builtins, whatever the student's code does to that module.
_BUILTINS = globals()["__builtins__"] = dict(vars(builtins))

_PACKAGES = (
    "pytest", "_pytest", "pluggy", "unittest", "grader", "gradescope_utils", "pytest_mock",
    "numpy.testing", "pandas.testing", "pandas._testing",
)  # fmt: skip
_MODULES = (
    "builtins", "cmath", "doctest", "filecmp", "inspect", "json", "math", "operator", "re",
    "statistics", "subprocess", "time", "timeit", "tracemalloc", "numpy", "numpy.linalg", "pandas",
    "hypothesis",
)  # fmt: skip
# The classes that compare, of libraries which have too many to look at them all.
_CLASSES = {"numpy": (), "numpy.linalg": (), "pandas": ("DataFrame", "Series", "Index")}
# Replacing one of these changes what a program does, and not how it is judged.
_HARMLESS = {"input", "print", "open", "exit", "quit", "help", "display", "sleep", "_"}
_ABSENT = object()
_code_of = attrgetter("__code__")


class Originals:
    def __init__(self) -> None:
        for name in ("doctest", "filecmp", "statistics", "timeit", "tracemalloc"):
            import_module(name)
        for name in {"numpy", "pandas"} & sys.modules.keys():
            with contextlib.suppress(ImportError):
                import_module(f"{name}.testing")
        self._modules = {name: it for name, it in sys.modules.items() if _is_watched(name)}
        owners = {
            it: None for name, module in self._modules.items() for it in _owners(name, module)
        }
        self._saved = [(owner, vars(owner), dict(vars(owner))) for owner in owners]
        values = (value for _, _, saved in self._saved for value in saved.values())
        self._functions = list({it: None for it in values if type(it) is FunctionType})
        self._codes = list(map(_code_of, self._functions))

    def replaced(self) -> Iterator[tuple[str, str, Any]]:
        """The owner, the name and the present value of each that is not what it was."""
        for name, module in self._modules.items():
            if sys.modules.get(name) is not module:
                yield "sys.modules", name, sys.modules.get(name)
        for owner, now, saved in self._saved:
            if len(now) == len(saved) and all(map(is_, now.values(), saved.values())):
                continue
            for name in (now.keys() | saved.keys()) - _HARMLESS:
                value = now.get(name, _ABSENT)
                original = saved[name] if name in saved else _inherited(owner, name)
                if value is not original and _judges(original):
                    yield owner.__name__, name, value

    def rewritten(self) -> Iterator[str]:
        """The functions that have been given other code."""
        for function, code in zip(self._functions, self._codes, strict=True):
            if function.__code__ is not code:
                yield function.__qualname__


def _is_watched(name: str) -> bool:
    return name in _MODULES or any(f"{name}.".startswith(f"{package}.") for package in _PACKAGES)


def _owners(name: str, module: ModuleType) -> Iterator[Any]:
    yield module
    if name in _CLASSES:
        kinds = [base for each in _CLASSES[name] for base in getattr(module, each).__mro__]
    else:
        kinds = [it for it in vars(module).values() if isinstance(it, type)]
    package = name.partition(".")[0].lstrip("_")
    yield from (kind for kind in kinds if str(kind.__module__).lstrip("_").startswith(package))


def _inherited(owner: Any, name: str) -> Any:
    """What a new name hides: a base's method, or a builtin."""
    if isinstance(owner, type):
        return next((vars(base)[name] for base in owner.__mro__[1:] if name in vars(base)), None)
    return _BUILTINS.get(name)


def _judges(value: Any) -> bool:
    """Plain data, such as a cache or a setting, changes all the time."""
    is_method = isinstance(value, property | classmethod | staticmethod)
    return is_method or callable(value) or isinstance(value, ModuleType)
