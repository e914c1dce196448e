"""What the names in a syntax tree of Python are bound to."""

import ast
from collections.abc import Iterator

SCOPES = (
    ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda,
    ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp,
)  # fmt: skip
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# A scope maps each name to the dotted names it was imported from. A local definition has none.
Scope = dict[str, set[str]]


def last_name(node: ast.AST) -> str:
    """Gives "sort" for both `sort` and `items.sort`, and "" for any other kind of node."""
    return getattr(node, "id", getattr(node, "attr", ""))


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """What is inside a scope, but not inside the functions and classes that it holds."""
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*SCOPES, ast.ClassDef)):
            pending += ast.iter_child_nodes(node)


def bindings_of(node: ast.AST, package: str) -> Iterator[tuple[str, str | None]]:
    """Each name that this node binds, with the dotted name behind it if it is an import."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id, None
    elif isinstance(node, ast.arg):
        yield node.arg, None
    elif isinstance(node, (*_DEFINITIONS, ast.ExceptHandler, ast.MatchAs)) and node.name:
        yield node.name, None
    elif isinstance(node, ast.Import):
        for each in node.names:
            root = each.name.partition(".")[0]
            yield (each.asname, each.name) if each.asname else (root, root)
    elif isinstance(node, ast.ImportFrom):
        module = ".".join(filter(None, (package if node.level else "", node.module)))
        for each in node.names:
            yield each.asname or each.name, module if each.name == "*" else f"{module}.{each.name}"


def scope_of(node: ast.AST, package: str) -> Scope:
    scope: Scope = {}
    outer: set[str] = set()
    for inner in own_nodes(node):
        if isinstance(inner, ast.Global | ast.Nonlocal):
            outer.update(inner.names)
        for name, imported in bindings_of(inner, package):
            scope.setdefault(name, set()).update([imported] if imported else [])
    return {name: imported for name, imported in scope.items() if name not in outer}


def as_imported(tree: ast.Module) -> ast.Module:
    """The module as an import sees it: with no main block, and no function that is redefined."""
    body = [
        node
        for node in tree.body
        if not (isinstance(node, ast.If) and not node.orelse and _is_main_test(node.test))
    ]
    last = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    kept = [
        node
        for node in body
        if not isinstance(node, ast.FunctionDef)
        or last[node.name] is node
        or last[node.name].decorator_list
    ]
    return ast.Module(kept, [])


def _is_main_test(test: ast.expr) -> bool:
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    return any(getattr(side, "value", "") == "__main__" for side in (test.left, *test.comparators))


def package_of(file: str) -> str:
    return file.rpartition("/")[0].replace("/", ".")


def definers_of(statement: ast.stmt, name: str) -> Iterator[ast.AST]:
    """The definitions of `name`, and the assignments to it, in a top-level statement."""
    inner = () if isinstance(statement, _DEFINITIONS) else own_nodes(statement)
    for node in (statement, *inner):
        if isinstance(node, _DEFINITIONS):
            if node.name == name:
                yield node
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = (part for target in targets for part in ast.walk(target))
            if any(isinstance(part, ast.Name) and part.id == name for part in parts):
                yield node


def member_names(tree: ast.Module) -> Iterator[str]:
    """The names of the methods, attributes and fields that the student defines."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            yield from scope_of(node, "")
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        elif isinstance(node, ast.Call) and last_name(node.func) == "namedtuple":
            for each in ast.walk(node):
                if isinstance(each, ast.Constant) and isinstance(each.value, str):
                    yield from each.value.replace(",", " ").split()
