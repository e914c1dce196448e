"""Compile check files so that a failed assertion leaves its operands behind.

pytest's own rewriting yields a finished message. A report needs the values, and must not
pretty-print whatever a student chose to return.
"""

import ast
import io
import operator
import re
from collections.abc import Callable
from functools import wraps
from traceback import walk_tb
from types import FrameType
from typing import Any, NamedTuple

from grader.checks import CHECK_MARK
from grader.model.evidence import TranscriptDifference
from grader.text import python_as_utf8

from .tables import is_table

_OPERATORS: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.Is: ("is", operator.is_),
    ast.IsNot: ("is not", operator.is_not),
    ast.In: ("in", lambda left, right: left in right),
    ast.NotIn: ("not in", lambda left, right: left not in right),
}
_BY_SYMBOL: dict[str, Callable[[Any, Any], Any]] = {
    **dict(_OPERATORS.values()),
    "true": lambda left, _: left,
    "false": lambda left, _: not left,
}
# unittest's methods, with the names of their operands.
_UNITTEST = {
    "assertEqual": ("==", "first", "second"),
    "assertAlmostEqual": ("≈", "first", "second"),
    "assertNotEqual": ("!=", "first", "second"),
    "assertListEqual": ("==", "list1", "list2"),
    "assertTupleEqual": ("==", "tuple1", "tuple2"),
    "assertDictEqual": ("==", "d1", "d2"),
    "assertSetEqual": ("==", "set1", "set2"),
    "assertIs": ("is", "expr1", "expr2"),
    "assertIn": ("in", "member", "container"),
    "assertNotIn": ("not in", "member", "container"),
    "assertIsNone": ("is", "obj", ""),
    "assertTrue": ("true", "expr", ""),
    "assertFalse": ("false", "expr", ""),
    "assertLess": ("<", "a", "b"),
    "assertLessEqual": ("<=", "a", "b"),
    "assertGreater": (">", "a", "b"),
    "assertGreaterEqual": (">=", "a", "b"),
}


# The libraries' functions that compare two values, with their tolerances. They give True or False,
_PREDICATES = {
    "equals": (0, 0), "array_equal": (0, 0), "allclose": (1e-5, 1e-8), "isclose": (1e-5, 1e-8),
}  # fmt: skip
# or they raise. These have the names of their operands.
_ASSERTING = {
    **dict.fromkeys(("assert_frame_equal", "assert_series_equal"), ("left", "right")),
    **dict.fromkeys(("assert_allclose", "assert_array_equal"), ("actual", "desired")),
}
# NumPy and pandas say this where a comparison has no single answer.
_NOT_COMPARABLE = re.compile(
    "truth value of|Lengths must match|identically-labeled|broadcast together"
)


class Compared(NamedTuple):
    """A comparison that came out false, with its live operands."""

    operator: str
    left: Any
    right: Any
    left_source: str = ""
    right_source: str = ""
    message: str | None = None  # The instructor's words, if the error's text holds more than those.
    tolerance: tuple[float, float] = (0, 0)  # The relative one, and the absolute one.


class Mismatch(AssertionError):
    """A failed comparison that no assert statement made."""

    def __init__(self, compared: Compared) -> None:
        super().__init__()
        self.compared = compared


class TranscriptMismatch(AssertionError):
    def __init__(self, difference: TranscriptDifference) -> None:
        super().__init__("the program's output differs from the transcript")
        self.difference = difference


class PartialCredit(AssertionError):
    def __init__(self, share: float, reason: str) -> None:
        super().__init__(reason)
        self.share = share


class AssertWatcher:
    """Makes the comparisons of one module's assert statements, and keeps the last false one."""

    def __init__(self) -> None:
        self.failed: Compared | None = None
        self.lines = range(0)
        self._noted: dict[int | str, Any] = {}

    def note(self, key: int | str, value: Any) -> Any:
        """Keep an argument of a function that compares, such as `allclose`."""
        self._noted[key] = value
        return value

    def compare(self, about: tuple[str, str, str, int, int], left: Any, right: Any = None) -> bool:
        symbol, left_source, right_source, first_line, last_line = about
        noted, self._noted, self.failed = self._noted, {}, None
        compared = Compared(symbol, left, right, left_source, right_source)
        if symbol in _PREDICATES:
            relative, absolute = _PREDICATES[symbol]
            tolerance = noted.get("rtol", relative), noted.get("atol", absolute)
            operator = "≈" if relative else "=="
            compared = Compared(
                operator, noted.get(0), noted.get(1), left_source, right_source, None, tolerance
            )
            symbol = "true"
        try:
            holds = _truth(_BY_SYMBOL[symbol](left, right), symbol, left, right)
        except ValueError as error:
            if _NOT_COMPARABLE.search(str(error)):
                raise Mismatch(compared._replace(tolerance=(0, 0))) from None
            raise
        if not holds:
            self.failed, self.lines = compared, range(first_line, last_line + 1)
        return holds


def _truth(outcome: Any, symbol: str, left: Any, right: Any) -> bool:
    """A NumPy array equals a list of the same shape and values, and is otherwise unequal."""
    if symbol not in ("==", "!=") or type(outcome).__name__ != "ndarray" or not outcome.ndim:
        return bool(outcome)
    import numpy  # type: ignore[import-not-found, unused-ignore]

    return bool(numpy.array_equal(left, right)) == (symbol == "==")


def comparison_behind(error: BaseException) -> Compared | None:
    """What a failed assertion had compared, if that is known."""
    if isinstance(error, Mismatch):
        return error.compared
    frames = list(walk_tb(error.__traceback__)) if isinstance(error, AssertionError) else []
    in_checks = [at for at, (frame, _) in enumerate(frames) if CHECK_MARK in frame.f_globals]
    if not in_checks:
        return None
    if in_checks[-1] == len(frames) - 1:
        frame, line = frames[-1]
        watcher: AssertWatcher = frame.f_globals[CHECK_MARK]
        return watcher.failed if line in watcher.lines else None
    called = frames[in_checks[-1] + 1][0]
    for frame, _ in frames[in_checks[-1] + 1 :]:  # A library may wrap its function.
        if frame.f_code.co_name in _ASSERTING:
            return _compared_by_a_library(frame, *frames[in_checks[-1]])
    if "__unittest" not in called.f_globals or called.f_code.co_name not in _UNITTEST:
        return None
    symbol, left, right = _UNITTEST[called.f_code.co_name]
    caller, line = frames[in_checks[-1]]
    sources = _arguments_at(caller.f_code.co_filename, line, called.f_code.co_name)
    values = called.f_locals
    # On failure, unittest has put its own comparison before the instructor's words.
    has_message = len(sources) > 1 + bool(right) and type(values.get("msg")) is str
    said = values["msg"].rpartition(" : ")[2] if has_message else ""
    left_source, right_source, *_ = *sources, "", ""
    return Compared(symbol, values.get(left), values.get(right), left_source, right_source, said)


def _compared_by_a_library(called: FrameType, caller: FrameType, line: int) -> Compared | None:
    name, values = called.f_code.co_name, called.f_locals
    left, right = _ASSERTING[name]
    if not (is_table(values.get(left)) and right in values):
        return None  # The library's own message says more.
    sources = [*_arguments_at(caller.f_code.co_filename, line, name), "", ""]
    relative, absolute = (
        it if type(it := values.get(key)) is float else 0 for key in ("rtol", "atol")
    )
    return Compared(
        "==", values[left], values[right], sources[0], sources[1], "", (relative, absolute)
    )


def _arguments_at(path: str, line: int, method: str) -> list[str]:
    """How the check wrote the arguments of its call to a function that asserts."""
    with io.FileIO(path) as file:  # A check may have patched `open`.
        tree = ast.parse(python_as_utf8(file.readall())[0])
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and node.lineno <= line <= (node.end_lineno or 0):
            name = getattr(node.func, "attr", "") or getattr(node.func, "id", "")
            if name == method:
                return [
                    *map(ast.unparse, node.args),
                    *(ast.unparse(each.value) for each in node.keywords if each.arg == "msg"),
                ]
    return []


def watch_asserts(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            node.test = _watched(node.test, node)


def _watched(test: ast.expr, statement: ast.Assert) -> ast.expr:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        test.values = [_watched(value, statement) for value in test.values]
        return test
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        symbol, operands = _OPERATORS[type(test.ops[0])][0], [test.left, test.comparators[0]]
    elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        symbol, operands = "false", [test.operand]
    else:
        symbol, operands = "true", [test]
    left, right, *_ = *map(ast.unparse, operands), ""
    if symbol == "true" and isinstance(test, ast.Call) and (noted := _note_operands(test)):
        symbol, left, right = noted
    about: Any = (symbol, left, right, statement.lineno, statement.end_lineno)
    compare = ast.Attribute(ast.Name(CHECK_MARK, ast.Load()), "compare", ast.Load())
    call = ast.Call(compare, [ast.Constant(about), *operands], [])
    return ast.fix_missing_locations(ast.copy_location(call, test))


def _note_operands(call: ast.Call) -> tuple[str, str, str] | None:
    """If it is a function that compares, change it so. Gives its name and its operands' source."""

    def noted(key: int | str, value: ast.expr) -> ast.expr:
        note = ast.Attribute(ast.Name(CHECK_MARK, ast.Load()), "note", ast.Load())
        return ast.copy_location(ast.Call(note, [ast.Constant(key), value], []), value)

    if any(isinstance(it, ast.Starred) for it in call.args):
        return None
    match call:
        case ast.Call(ast.Attribute(left, "equals" as name) as method, [right]):
            method.value, call.args = noted(0, left), [noted(1, right)]
        case ast.Call(ast.Attribute(ast.Name(), name), [left, right]) if name in _PREDICATES:
            call.args = [noted(0, left), noted(1, right)]
        case _:
            return None
    for keyword in call.keywords:
        keyword.value = noted(keyword.arg or "", keyword.value)
    return name, ast.unparse(left), ast.unparse(right)


def failing_on_false(check: Any) -> Any:
    """Fail a check that returns False. pytest would pass it, whatever the student answered."""

    @wraps(check)
    def checked(*args: Any, **kwargs: Any) -> Any:
        returned = check(*args, **kwargs)
        if type(returned).__name__ in ("bool", "bool_") and not returned:  # NumPy's is `bool_`.
            raise AssertionError("This is not the result that the check expected.")
        return returned

    return checked
