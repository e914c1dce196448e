"""Lift a test cell out of its notebook, so that it can be a check."""

import ast
import builtins
from collections.abc import Collection, Sequence

from grader.checks.source.scopes import bindings_of, scope_of


def _names(node: ast.AST, *uses: type) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and type(it.ctx) in uses}


def with_set_up(test: ast.Module, earlier: Sequence[ast.Module]) -> ast.Module:
    """Add the lines of earlier tests that make its data, since a student can edit those cells."""
    lines = [line for cell in earlier for line in cell.body if not isinstance(line, ast.Assert)]
    needed, kept = _names(test, ast.Load), list[ast.stmt]()
    made = {name for cell in earlier for name in scope_of(cell, "")}
    for line in reversed(lines):
        changed = {*scope_of(ast.Module([line], []), ""), *_objects_changed_by(line)}
        # Such a line tests what happens without a function, and then puts it back.
        is_experiment = isinstance(line, ast.Try | ast.Delete)
        if changed & needed & made and not is_experiment:
            kept.insert(0, line)
            needed |= _names(line, ast.Load)
    return ast.Module([*kept, *test.body], [])


def _objects_changed_by(line: ast.stmt) -> set[str]:
    """As by `items.append(1)` or `table["a"] = 1`."""
    parts = [*getattr(line, "targets", ()), getattr(getattr(line, "value", None), "func", None)]
    holders = (it for it in parts if isinstance(it, ast.Attribute | ast.Subscript))
    return {name for holder in holders for name in _names(holder.value, ast.Load)}


class _InModule(ast.NodeTransformer):
    def __init__(self, names: Collection[str], module: str) -> None:
        self._names, self._module = names, module

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._names:
            return node
        return ast.Attribute(ast.Name(self._module, ast.Load()), node.id, node.ctx)


def standing_alone(test: ast.Module, cells: Sequence[ast.Module], module: str) -> list[ast.stmt]:
    """A library is imported as the notebook does it, and every other name from the notebook."""
    made: dict[str, ast.stmt | None] = {}
    for cell in cells:
        made |= dict.fromkeys(scope_of(cell, ""))
        for line in (it for it in cell.body if isinstance(it, ast.Import | ast.ImportFrom)):
            made |= {name: line for name, _ in bindings_of(line, "")}
    # To see that one function calls another, a test deletes or replaces it in the notebook.
    functions = {it.name for cell in cells for it in cell.body if isinstance(it, ast.FunctionDef)}
    replaced = functions & _names(test, ast.Store, ast.Del)
    test = _InModule(replaced, module).visit(test)
    bindings = [binding for node in ast.walk(test) for binding in bindings_of(node, "")]
    known = {*vars(builtins), *(name for name, _ in bindings)}
    libraries: dict[ast.stmt | None, None] = {}
    own: list[str] = []
    for name in sorted(_read_before_made(test) - {name for name, dotted in bindings if dotted}):
        if made.get(name):
            libraries[made[name]] = None
        elif name != module and (name in made or name not in known):
            own.append(name)
    lines = [f"import {module}"] if replaced else []
    lines += [f"from {module} import {', '.join(own)}"] if own else []
    return [*filter(None, libraries), *ast.parse("\n".join(lines)).body, *test.body]


def _read_before_made(test: ast.Module) -> set[str]:
    read, made = set[str](), set[str]()
    for line in test.body:
        makes = set(scope_of(ast.Module([line], []), ""))
        reads = _names(line, ast.Load)
        if isinstance(line, ast.AugAssign):
            reads |= makes
        elif not isinstance(line, ast.Assign):  # A loop reads the name that it has just made.
            reads -= makes | _names(line, ast.Store)
        read |= reads - made
        made |= makes
    return read
