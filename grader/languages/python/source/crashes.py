"""Name the mistake behind an exception or a limit, where the source around its line shows it."""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from importlib.metadata import packages_distributions

from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import last_name, own_nodes
from grader.languages.protocol import Diagnosis
from grader.model.evidence import AbortReason
from grader.model.result import Line

from . import slips
from .runs import header_of, statements_by_line, value_of

_MODULE = (
    r"module '(\w+)'(?: from .*)? has no attribute|cannot import name '\w+' from [\w ]*'(\w+)'"
)


def around(source: bytes, line: int) -> list[ast.stmt]:
    """The statements that hold this line, outermost first."""
    return [
        node
        for node in ast.walk(parse_or_empty(source))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]


def function_around(source: bytes, line: int) -> ast.FunctionDef | None:
    functions = [it for it in around(source, line) if isinstance(it, ast.FunctionDef)]
    return functions[-1] if functions else None


def hidden_library(abort: AbortReason, own_files: Collection[str]) -> Diagnosis | None:
    """`own_files` are those that the assignment did not ask for."""
    match = re.search(_MODULE, abort.detail)
    name = (match[1] or match[2]) if match else ""
    if f"{name}.py" not in own_files:
        return None
    if name not in sys.stdlib_module_names and name not in packages_distributions():
        return None
    return Diagnosis(
        f"hides {name}",
        f"Your file {name}.py has the name of a library, so `import {name}` finds your file "
        "instead. Give it another name.",
        mistake="Has a file that hides a library",
    )


def endless_asking(source: bytes, line: Line) -> Diagnosis | None:
    """A loop that was stopped, and whose `except` also catches the end of the input."""
    loops = [it for it in around(source, line.number) if isinstance(it, ast.While | ast.For)]
    for attempt in loops[-1].body if loops and isinstance(loops[-1], ast.While) else ():
        if not isinstance(attempt, ast.Try):
            continue
        calls = (it for each in attempt.body for it in ast.walk(each) if isinstance(it, ast.Call))
        asks = any(last_name(call.func) == "input" for call in calls)
        for handler in attempt.handlers if asks else ():
            caught = ast.unparse(handler.type) if handler.type else ""
            leaves = re.search(r"\b(break|return|raise|exit|quit)\b", ast.unparse(handler))
            if "EOFError" in caught or leaves:
                break
            if caught in ("", "Exception", "BaseException"):
                return Diagnosis(
                    f"asks for ever {line.file}:{handler.lineno}",
                    "Your program asked for more input, again and again, after it had read all of "
                    f"it. The `except` on line {handler.lineno} catches every error, even the end "
                    f"of the input, so the loop on line {loops[-1].lineno} never ends. Did it "
                    "refuse an answer that it should accept?",
                    mistake="Asks for input for ever under a bare `except`",
                    label="Kept asking",
                )
    return None


def growing_loop(source: bytes, line: Line) -> Diagnosis | None:
    for loop in (it for it in around(source, line.number) if isinstance(it, ast.For)):
        for statement in ast.walk(loop):
            name = slips.resizing_line(loop, statement)
            if name and re.match(r"\w+\.(append|insert|extend)", ast.unparse(statement)):
                return slips.resized(name, loop, getattr(statement, "lineno", 0))
    return None


def behind_exception(abort: AbortReason, source: bytes, line: Line) -> Diagnosis | None:
    statement = statements_by_line(source).get(line.number)
    return next(_causes(abort, source, statement), None) if statement else None


def _causes(abort: AbortReason, source: bytes, statement: ast.stmt) -> Iterator[Diagnosis]:
    code, variables = header_of(statement), abort.variables
    function = function_around(source, statement.lineno)
    scope = list(own_nodes(function or parse_or_empty(source)))
    used = {it.id for it in ast.walk(code) if isinstance(it, ast.Name)}
    if "NoneType" in abort.detail:
        for name, diagnosis in filter(None, map(slips.assigns_none, scope)):
            others = [
                it for it in scope if isinstance(it, ast.Assign) and not slips.assigns_none(it)
            ]
            may_be_none = any(
                ast.unparse(it.targets[0]) == name
                and (isinstance(it.value, ast.Call | ast.Name) or ast.unparse(it.value) == "None")
                and not re.match(r"(list|sorted|set)\(|\w+\.copy\(", ast.unparse(it.value))
                for it in others
            )
            if name in used and variables.get(name) == "None" and not may_be_none:
                yield diagnosis
    if "builtin_function_or_method" in abort.detail:
        yield from slips.uncalled_method(code, variables)
    if function and abort.exception in ("IndexError", "ValueError", "UnboundLocalError"):
        stored = {it.id for it in scope if isinstance(it, ast.Name) and type(it.ctx) is ast.Store}
        unchanged = {name: text for name, text in variables.items() if name not in stored}
        for each in function.body:
            if isinstance(each, ast.If) and each.lineno <= statement.lineno:
                yield from slips.other_kind_of_empty(function, each.test, unchanged)
    if abort.exception == "IndexError":
        for loop in around(source, statement.lineno):
            yield from _bad_position(loop, code, variables)
    for node in ast.walk(code):
        yield from _misuse(node, abort)


def _bad_position(loop: ast.stmt, code: ast.AST, variables: dict[str, str]) -> Iterator[Diagnosis]:
    """The loop's variable is used as a position, and is past the end of the list."""
    if not isinstance(loop, ast.For):
        return
    at, source = ast.unparse(loop.target), ast.unparse(loop.iter)
    for node in ast.walk(code):
        if not isinstance(node, ast.Subscript) or ast.unparse(node.slice) != at:
            continue
        name = ast.unparse(node.value)
        items, index = value_of(node.value, variables), value_of(node.slice, variables)
        if type(items) not in (list, tuple) or type(index) is not int:
            continue
        if -len(items) <= index < len(items):
            continue
        if source == name:
            sentence = (
                f"Line {loop.lineno} gives `{at}` the items of `{name}`, not their positions."
            )
            yield Diagnosis("", sentence, mistake="Uses an item as a position")
        elif source == f"range(len({name}))":
            sentence = f"`{name}` has become shorter since line {loop.lineno} took its length."
            yield Diagnosis("", sentence, mistake="Changes a list's length while looping over it")


def _misuse(node: ast.AST, abort: AbortReason) -> Iterator[Diagnosis]:
    match node:
        case ast.Call(ast.Name("range"), [ast.Name(name)]) if "as an integer" in abort.detail:
            if type(value_of(node.args[0], abort.variables)) in (list, tuple, str):
                sentence = f"`range` needs a number, but `{name}` holds the items themselves."
                yield Diagnosis("", sentence, mistake="Gives `range` a list in place of a number")
        case ast.AugAssign(target, ast.Add(), item) if "is not iterable" in abort.detail:
            kinds = [type(value_of(each, abort.variables)) for each in (target, item)]
            if kinds[0] is list and kinds[1] in (int, float):
                sentence = (
                    "`+=` on a list adds the items of another list, but here it gets a number."
                )
                yield Diagnosis("", sentence, mistake="Adds one item to a list with `+=`")
        case ast.Assign([ast.Tuple([ast.Subscript(), ast.Subscript()])]):
            if "object does not support item assignment" in abort.detail:
                kind = "tuple" if "'tuple'" in abort.detail else "string"
                if re.match(r"'(tuple|str)'", abort.detail):
                    sentence = (
                        f"The items of a {kind} cannot be changed, so they cannot be swapped."
                    )
                    yield Diagnosis("", sentence, mistake=f"Tries to change a {kind}")
