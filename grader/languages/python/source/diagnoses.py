"""Name the mistakes that can be seen by reading a student's source."""

import ast

from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import own_nodes
from grader.languages.protocol import Cause, Diagnosis
from grader.model.limits import Place
from grader.model.source_file import SourceFile
from grader.text import closest

RETURN_NONE = ("append", "sort", "reverse", "extend", "insert", "remove", "clear", "print")
_NEVER_STARTS = "Never starts its main function"


def why_silent(file: SourceFile) -> Diagnosis | None:
    """Why a program printed nothing: its `__main__` guard is misspelt, or it calls nothing."""
    tree = parse_or_empty(file.text)
    nodes = list(own_nodes(tree))
    for node in nodes:
        if isinstance(node, ast.Compare) and getattr(node.left, "id", "") == "__name__":
            name = node.comparators[0]
            if isinstance(name, ast.Constant) and name.value != "__main__":
                line = file.line(node.lineno).capitalize()
                fix = f'{line} must compare `__name__` with exactly `"__main__"`.'
                return Diagnosis(
                    Cause("silent", file.name),
                    f"{file.name} printed nothing. {fix}",
                    mistake=_NEVER_STARTS,
                )
    functions = [
        it.name for it in tree.body if isinstance(it, ast.FunctionDef) and not it.args.args
    ]
    if not functions or any(isinstance(node, ast.Call) for node in nodes):
        return None
    start = "main" if "main" in functions else functions[-1]
    return Diagnosis(
        Cause("silent", file.name),
        f"{file.name} printed nothing: it defines `{start}`, but never calls it. Write "
        f"`{start}()`, with the parentheses, at the end of the file.",
        mistake=_NEVER_STARTS,
    )


def why_no_result(function: ast.FunctionDef, file: SourceFile) -> Diagnosis | None:
    if function.decorator_list:
        return None
    returns = [node for node in own_nodes(function) if isinstance(node, ast.Return)]
    if not any(node.value for node in returns):
        sentence = f"`{function.name}` has no `return` with a value, so it gives None."
        return Diagnosis(Cause("no return"), sentence, mistake="Has no `return`")
    last = function.body[-1]
    if isinstance(last, ast.Return):
        if len(returns) == 1 and (name := _builtin_that_returns_none(last.value)):
            line = file.line(last.lineno).capitalize()
            sentence = f"{line} returns what `{name}` gives, and that is always None."
            return Diagnosis(
                Cause("returns None"),
                sentence,
                mistake=f"Returns the result of `{name}`, which is None",
            )
    elif _can_reach_end(function.body) and not any(map(is_placeholder, returns)):
        return Diagnosis(
            Cause("falls off"),
            f"`{function.name}` can reach its end without meeting a `return`, and then it gives "
            "None. Follow this call through your code.",
            mistake="Reaches its end without a `return`",
        )
    return None


def _builtin_that_returns_none(value: ast.expr | None) -> str:
    match value:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="self"))):
            return ""  # The student's own `sort` may well return something.
        case ast.Call(func=ast.Name(id="print" as name) | ast.Attribute(attr=name)):
            return name if name in RETURN_NONE else ""
    return ""


def _can_reach_end(body: list[ast.stmt]) -> bool:
    if any(isinstance(statement, ast.Return | ast.Raise) for statement in body):
        return False
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _can_reach_end(last.body) or _can_reach_end(last.orelse)
    if isinstance(last, ast.For | ast.While):
        has_break = any(isinstance(node, ast.Break) for node in ast.walk(last))
        is_endless = isinstance(last, ast.While) and isinstance(last.test, ast.Constant)
        return has_break or (not is_endless and _can_reach_end(last.orelse))
    return not isinstance(last, ast.Try | ast.With | ast.Match)


def is_placeholder(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return any(getattr(node, "id", "") == "NotImplementedError" for node in ast.walk(statement))
    if isinstance(statement, ast.Return):
        return statement.value is None or getattr(statement.value, "value", ...) is None
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def why_undefined(name: str, file: SourceFile, stub: bytes) -> Diagnosis | None:
    """Why the file lacks this name: it is defined inside a function, or it is misspelt."""
    body = parse_or_empty(file.text).body
    for outer in (each for each in body if isinstance(each, ast.FunctionDef)):
        for inner in outer.body:
            if isinstance(inner, ast.FunctionDef) and inner.name == name:
                sentence = (
                    f"{file.line(inner.lineno).capitalize()} is indented, which puts it inside "
                    "another function. Move that `def` to the left edge."
                )
                return Diagnosis(None, sentence, place=Place(file.name, inner.lineno, ""))
    defined = {
        node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else node.id: node.lineno
        for statement in body
        for node in (statement, *getattr(statement, "targets", ()))
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Name)
    }
    asked_for = {getattr(statement, "name", "") for statement in parse_or_empty(stub).body}
    guess = closest(name, [each for each in defined if each not in asked_for], 0.8)
    # In a notebook the name itself may be there, in a cell that had not run.
    if not guess or name in defined:
        return None
    sentence = f"It has `{guess}`: the name must be exactly `{name}`."
    return Diagnosis(None, sentence, place=Place(file.name, defined[guess], ""))
