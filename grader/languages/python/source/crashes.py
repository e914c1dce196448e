"""Name the mistake behind an exception or a limit, where the source around its line shows it."""

import ast
import re
import sys
from collections.abc import Collection, Iterator

from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import last_name, own_nodes
from grader.languages.protocol import Cause, Diagnosis
from grader.model.evidence import AbortReason
from grader.model.result import Line
from grader.model.source_file import SourceFile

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
    from importlib.metadata import packages_distributions

    if name not in sys.stdlib_module_names and name not in packages_distributions():
        return None
    return Diagnosis(
        Cause("hides", name),
        f"Your file {name}.py has the name of a library, so `import {name}` finds your file "
        "instead. Give it another name.",
        mistake="Has a file that hides a library",
    )


def endless_asking(file: SourceFile, line: Line) -> Diagnosis | None:
    """A loop that was stopped, and whose `except` also catches the end of the input."""
    loops = [it for it in around(file.text, line.number) if isinstance(it, ast.While | ast.For)]
    if not loops or not isinstance(loops[-1], ast.While):
        return None
    for handler in filter(None, map(_handler_of_all_input, loops[-1].body)):
        return Diagnosis(
            Cause("asks for ever", f"{line.file}:{handler.lineno}"),
            "Your program asked for more input, again and again, after it had read all of it. "
            f"The `except` on {file.line(handler.lineno)} catches every error, even the end of "
            f"the input, so the loop on {file.line(loops[-1].lineno)} never ends. Did it refuse "
            "an answer that it should accept?",
            mistake="Asks for input for ever under a bare `except`",
            label="Kept asking",
        )
    return None


def _handler_of_all_input(attempt: ast.stmt) -> ast.ExceptHandler | None:
    """The `except` that would catch the end of the input here, and then go on."""
    if not isinstance(attempt, ast.Try):
        return None
    calls = (it for each in attempt.body for it in ast.walk(each) if isinstance(it, ast.Call))
    if not any(last_name(call.func) == "input" for call in calls):
        return None
    for handler in attempt.handlers:
        caught = ast.unparse(handler.type) if handler.type else ""
        leaves = re.search(r"\b(break|return|raise|exit|quit)\b", ast.unparse(handler))
        if "EOFError" in caught or leaves:
            return None
        if caught in ("", "Exception", "BaseException"):
            return handler
    return None


def growing_loop(file: SourceFile, line: Line) -> Diagnosis | None:
    for loop in (it for it in around(file.text, line.number) if isinstance(it, ast.For)):
        for statement in ast.walk(loop):
            name = slips.resizing_line(loop, statement)
            if name and re.match(r"\w+\.(append|insert|extend)", ast.unparse(statement)):
                return slips.resized(name, loop, getattr(statement, "lineno", 0), file)
    return None


def behind_exception(abort: AbortReason, file: SourceFile, line: Line) -> Diagnosis | None:
    statement = statements_by_line(file.text).get(line.number)
    return next(_causes(abort, file, statement), None) if statement else None


def _causes(abort: AbortReason, file: SourceFile, statement: ast.stmt) -> Iterator[Diagnosis]:
    code, variables = header_of(statement), abort.variables
    function = function_around(file.text, statement.lineno)
    if "NoneType" in abort.detail:
        yield from _set_to_none(code, function or parse_or_empty(file.text), variables, file)
    if "builtin_function_or_method" in abort.detail:
        yield from slips.uncalled_method(code, variables, file)
    if function and abort.exception in ("IndexError", "ValueError", "UnboundLocalError"):
        yield from _missed_empty_argument(function, statement, variables, file)
    if abort.exception == "IndexError":
        for loop in around(file.text, statement.lineno):
            yield from _bad_position(loop, code, variables, file)
    for node in ast.walk(code):
        yield from _misuse(node, abort)


def _set_to_none(
    code: ast.AST, scope: ast.AST, variables: dict[str, str], file: SourceFile
) -> Iterator[Diagnosis]:
    """A variable of this code is None, and only a line such as `x = x.sort()` can have done it."""
    used = {it.id for it in ast.walk(code) if isinstance(it, ast.Name)}
    assignments = (it for it in own_nodes(scope) if isinstance(it, ast.Assign))
    found = {assignment: slips.assigns_none(assignment, file) for assignment in assignments}
    unsure = {
        ast.unparse(it.targets[0]) for it in found if not found[it] and _may_be_none(it.value)
    }
    for name, diagnosis in filter(None, found.values()):
        if name in used - unsure and variables.get(name) == "None":
            yield diagnosis


def _may_be_none(value: ast.expr) -> bool:
    text = ast.unparse(value)
    is_collection = re.match(r"(list|sorted|set)\(|\w+\.copy\(", text)
    return (isinstance(value, ast.Call | ast.Name) or text == "None") and not is_collection


def _missed_empty_argument(
    function: ast.FunctionDef, failed: ast.stmt, variables: dict[str, str], file: SourceFile
) -> Iterator[Diagnosis]:
    names = (it for it in own_nodes(function) if isinstance(it, ast.Name))
    stored = {name.id for name in names if type(name.ctx) is ast.Store}
    unchanged = {name: text for name, text in variables.items() if name not in stored}
    for each in function.body:
        if isinstance(each, ast.If) and each.lineno <= failed.lineno:
            yield from slips.other_kind_of_empty(function, each.test, unchanged, file)


def _bad_position(
    loop: ast.stmt, code: ast.AST, variables: dict[str, str], file: SourceFile
) -> Iterator[Diagnosis]:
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
        line = file.line(loop.lineno)
        if source == name:
            sentence = (
                f"{line.capitalize()} gives `{at}` the items of `{name}`, not their positions."
            )
            yield Diagnosis(None, sentence, mistake="Uses an item as a position")
        elif source == f"range(len({name}))":
            sentence = f"`{name}` has become shorter since {line} took its length."
            yield Diagnosis(None, sentence, mistake="Changes a list's length while looping over it")


def _misuse(node: ast.AST, abort: AbortReason) -> Iterator[Diagnosis]:
    match node:
        case ast.Call(ast.Name("range"), [ast.Name(name)]) if "as an integer" in abort.detail:
            if type(value_of(node.args[0], abort.variables)) in (list, tuple, str):
                sentence = f"`range` needs a number, but `{name}` holds the items themselves."
                yield Diagnosis(None, sentence, mistake="Gives `range` a list in place of a number")
        case ast.AugAssign(target, ast.Add(), item) if "is not iterable" in abort.detail:
            kinds = [type(value_of(each, abort.variables)) for each in (target, item)]
            if kinds[0] is list and kinds[1] in (int, float):
                sentence = (
                    "`+=` on a list adds the items of another list, but here it gets a number."
                )
                yield Diagnosis(None, sentence, mistake="Adds one item to a list with `+=`")
        case ast.Assign([ast.Tuple([ast.Subscript(), ast.Subscript()])]):
            if "object does not support item assignment" in abort.detail:
                kind = "tuple" if "'tuple'" in abort.detail else "string"
                if re.match(r"'(tuple|str)'", abort.detail):
                    sentence = (
                        f"The items of a {kind} cannot be changed, so they cannot be swapped."
                    )
                    yield Diagnosis(None, sentence, mistake=f"Tries to change a {kind}")
