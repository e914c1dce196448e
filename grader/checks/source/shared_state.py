"""Whether the checks of one file may depend on each other, as far as their source shows."""

import ast
from collections.abc import Callable, Iterable

from .resolved import running_nodes
from .scopes import last_name
from .statements import DEFINITIONS, FUNCTIONS, Statement

_EMPTY = ("[]", "{}", "list()", "dict()", "set()")
_FILLING = ("append", "extend", "insert", "add", "update", "setdefault")


def shares_state(
    statements: list[Statement],
    calls_student: Callable[[Statement], bool],
    reaches_student: Callable[[Iterable[Statement]], bool],
) -> bool:
    """`reaches_student` says whether statements, or any that they use, use the student's code."""
    wide = [each for each in statements if _is_wide(each)]
    if wide and reaches_student(member for each in wide for member in each.with_members()):
        return True
    on_import = (each for each in statements if not each.owner and _is_computed(each))
    if any(map(calls_student, on_import)):
        return True
    in_checks = (it for it in statements if not _runs_once(it))
    return any(_leaves_a_variable(node) for each in in_checks for node in running_nodes(each))


def fills_a_collection(statements: list[Statement]) -> bool:
    """An empty list, dict or set at the top of a file is there to carry data between functions."""
    empty = {_empty_collection(it.node) for it in statements if not it.owner} - {None}
    functions = (it for it in statements if it.owner or isinstance(it.node, FUNCTIONS))
    return any(_filled_by(node) in empty for it in functions for node in running_nodes(it))


def _filled_by(node: ast.AST) -> str | None:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method)) if (
            method in _FILLING
        ):
            return name
        case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
            return name
    return None


def _empty_collection(node: ast.AST) -> str | None:
    match node:
        case (
            ast.Assign(targets=[target], value=value)
            | ast.AnnAssign(target=target, value=ast.expr() as value)
        ):
            return last_name(target) if ast.unparse(value) in _EMPTY else None
    return None


def _is_wide(statement: Statement) -> bool:
    """Whether it defines a fixture, or a set-up function, that serves several checks."""
    node = statement.node
    if not isinstance(node, FUNCTIONS):
        return False
    if node.name.lower().replace("_", "") in ("setupclass", "setupmodule"):
        return True
    keywords = (it for each in node.decorator_list for it in getattr(each, "keywords", ()))
    return any(it.arg == "scope" and ast.unparse(it.value) != "'function'" for it in keywords)


def _is_computed(statement: Statement) -> bool:
    return not statement.is_import and not isinstance(statement.node, DEFINITIONS)


def _runs_once(statement: Statement) -> bool:
    """Whether it runs on import or in a wide fixture, and not for each check."""
    owner = statement.owner
    if owner and isinstance(owner.node, FUNCTIONS):
        return _is_wide(owner)
    return _is_wide(statement) or not isinstance(statement.node, FUNCTIONS)


def _leaves_a_variable(node: ast.AST) -> bool:
    """A check that sets a global or a class's attribute means it for a later one."""
    match node:
        case ast.Attribute(value=ast.Call(func=ast.Name(id="type")), ctx=ast.Store()):
            return True
        case ast.Attribute(value=owner, ctx=ast.Store()):
            name = last_name(owner)
            return name in ("cls", "__class__") or name.startswith("Test") or name == "pytest"
    return isinstance(node, ast.Global)
