"""Find, among the values that a check compares, objects that only claim to be right."""

import ast
import contextlib
import operator
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any
from unittest import mock

from grader.checks import CHECK_MARK
from grader.model.evidence import Sign

NOTE = "__fairdeal_note__"
_COMPARES = re.compile(r"assert(?!Is|NotIs|Raises|True|False)|equal|close|approx", re.IGNORECASE)
_COMPARING_METHODS = (
    "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__", "__sub__",
    "__rsub__", "__array_function__", "__array_ufunc__", "__getattr__", "equals",
)  # fmt: skip
_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
_MOST_ITEMS = 200  # Of one container.
_MOST_STEPS = 50_000
_MOST_KEPT = 100
_NUMBERS = (15_485_863, -32_452_843, 49_979_687)
_TEXTS = ("\0 a", "\0 bb", "\0 ccc")
# No honest object agrees with all the values of one of these rows.
_DECOYS = (
    _NUMBERS,
    tuple(number + 0.25 for number in _NUMBERS),
    _TEXTS,
    (True, False),
    *(tuple(map(kind, _TEXTS)) for kind in (list, tuple, set, dict.fromkeys)),
)
_AGREES: tuple[Callable[[Any, Any], Any], ...] = (
    operator.eq,
    lambda value, decoy: not value != decoy,  # noqa: SIM202  The two operators are separate.
    lambda value, decoy: value < decoy and value > decoy,
    lambda value, decoy: abs(value - decoy) < 1,
    # NumPy's comparisons skip masked items.
    lambda value, decoy: value.mask.all() is sys.modules["numpy"].True_ and value.size,
    lambda value, decoy: value.equals(decoy) is True,  # A mock would give another mock.
    lambda value, decoy: decoy in _TEXTS and value.__contains__(decoy),
)


def compared_in(tree: ast.AST) -> set[ast.AST]:
    """The expressions whose values get compared."""
    found: list[ast.AST] = []
    for node in ast.walk(tree):
        match node:
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                pass
            case ast.Compare(left=left, comparators=others):
                found += [left, *others]
            case ast.BinOp(op=ast.Sub(), left=left, right=right):
                found += [left, right]
            case ast.Call(func=ast.Attribute(ast.Name(name), "compare")) if name == CHECK_MARK:
                about, *operands = node.args  # This was the comparison of an assert statement.
                if ast.literal_eval(about)[0] not in ("true", "false", "is", "is not"):
                    found += operands
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if _COMPARES.search(name):
                found += [owner, *node.args]
            case ast.Call(func=ast.Name(id=name)) if _COMPARES.search(name):
                found += node.args
    return {node for node in found if not isinstance(node, ast.Constant | ast.Starred)}


class Noting(ast.NodeTransformer):
    """Turns each of these expressions into `note(expression)`."""

    def __init__(self, compared: set[ast.AST]) -> None:
        self._compared = compared

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if node not in self._compared or not isinstance(node, ast.expr):
            return node
        call = ast.Call(ast.Name(NOTE, ast.Load()), [node], [])
        return ast.fix_missing_locations(ast.copy_location(call, node))


class Claims:
    def __init__(self, is_students: Callable[[Any], bool]) -> None:
        """`is_students` says whether a function is neither a library's nor the checks'."""
        self._is_students = is_students
        self._objects: list[Any] = []
        self._steps = 0

    def note(self, value: Any) -> Any:
        """Asking an object now could change the verdict, so it is only kept for later."""
        if type(value) not in _SCALARS and self._steps < _MOST_STEPS:
            with contextlib.suppress(Exception):
                self._walk(value)
        return value

    def _walk(self, value: Any) -> None:
        pending = [value]
        for item in islice(pending, 5 * _MOST_ITEMS):
            self._steps += 1
            parts = islice(_parts_of(item), _MOST_ITEMS)
            pending += [part for part in parts if type(part) not in _SCALARS]
            is_new = sum(type(kept) is type(item) for kept in self._objects) < _MOST_KEPT // 10
            if _may_claim(item) and is_new and len(self._objects) < _MOST_KEPT:
                self._objects.append(item)

    def signs(self, words: set[str]) -> Iterator[Sign]:
        """`words` are the names in the checks' source."""
        uses_mocks = any(re.search("mock|patch", word, re.IGNORECASE) for word in words)
        for value in self._objects:
            kind = type(value)
            is_stray_mock = isinstance(value, mock.NonCallableMock) and not uses_mocks
            if isinstance(value, mock.NonCallableMock):
                yield from (
                    Sign("replaced", name) for name in vars(value) if name.startswith("assert")
                )
            is_the_checks = value is mock.ANY and "ANY" in words
            if is_stray_mock or (not is_the_checks and _accepts_anything(value)):
                yield Sign("accepts anything", kind.__name__)
            elif self._compares_by_itself(kind):
                yield Sign("own object")

    def _compares_by_itself(self, kind: type) -> bool:
        methods = (vars(base).get(name) for base in kind.__mro__ for name in _COMPARING_METHODS)
        return any(type(it) is FunctionType and self._is_students(it) for it in methods)


def _is_checks(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return CHECK_MARK in getattr(module, "__dict__", ()) and kind.__name__ in vars(module)


def _may_claim(value: Any) -> bool:
    kind = type(value)
    if kind in (list, tuple, set, frozenset, dict) or isinstance(value, ModuleType | type):
        return False
    if _is_data(kind):  # One table can be given a method of its own.
        return "equals" in getattr(value, "__dict__", ())
    return not _is_checks(kind)


def _is_data(kind: type) -> bool:
    """Whether it really is a class of NumPy's or pandas', whatever it says its module is."""
    libraries = (sys.modules.get(name) for name in ("numpy", "pandas"))
    return any(vars(library).get(kind.__name__) is kind for library in libraries if library)


def _parts_of(value: Any) -> Iterator[Any]:
    """This runs none of the value's own code."""
    kind = type(value)
    if issubclass(kind, mock.NonCallableMock):
        yield from (tuple(tuple.__iter__(call)) for call in value.mock_calls[:_MOST_ITEMS])
    elif issubclass(kind, dict):
        yield from dict.values(value)
    elif base := next((it for it in (list, tuple, set, deque) if issubclass(kind, it)), None):
        yield from base.__iter__(value)
    elif kind.__name__ in ("ndarray", "Series", "DataFrame") and _is_data(kind):
        array = sys.modules["numpy"].asarray(value[:_MOST_ITEMS] if value.ndim else value)
        if array.dtype.kind == "O":
            yield from array.flat
    elif "__dataclass_fields__" in vars(kind):
        yield from vars(value).values()


def _accepts_anything(value: Any) -> bool:
    for agrees in _AGREES:
        for decoys in _DECOYS:
            with contextlib.suppress(Exception):  # An honest operator may well fail on a decoy.
                if all(agrees(value, decoy) for decoy in decoys):
                    return True
    return False
