"""Whether the checks of one file may depend on each other, as far as their source shows."""

import ast
from collections.abc import Callable, Iterable

from .resolved import running_nodes
from .scopes import last_name
from .statements import CHANGING_METHODS, DEFINITIONS, FUNCTIONS, Statement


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
    lasting = _lasting_names(statements)
    in_checks = (it for it in statements if not _runs_once(it) and not it.is_import)
    return any(_changes_one_of(lasting, statement) for statement in in_checks)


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


def _lasting_names(statements: list[Statement]) -> set[str]:
    """Those of the objects that outlive a check."""
    made_once = (each for each in statements if _runs_once(each) and not each.is_import)
    return {name.lstrip(".") for each in made_once for name in each.names} | {"cls", "__class__"}


def _changes_one_of(lasting: set[str], statement: Statement) -> bool:
    nodes = running_nodes(statement)
    local = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    return any(isinstance(it, ast.Global) or _changed_by(it) in lasting - local for it in nodes)


def _changed_by(node: ast.AST) -> str:
    """The name of the object that this node changes in place, if it does."""
    match node:
        case (
            ast.Attribute(value=owner, ctx=ast.Store())
            | ast.Subscript(value=owner, ctx=ast.Store())
        ):
            return last_name(owner)
        case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in CHANGING_METHODS:
            return last_name(owner)
    return ""
