"""What each statement of Python sets and reads, and which loops cannot end."""

import ast
from collections.abc import Iterator

from grader.checks.source.parsing import parse_or_empty
from grader.languages.slicing import Statement

_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_CHANGING = {
    "append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "add", "discard",
    "update", "setdefault", "popitem",
}  # fmt: skip
_ONLY_READ = ("print", "display", "len", "type")
_DRAWING = ("set", "bar", "plot", "hist", "scatter", "legend")
_MOST_STATEMENTS = 600


def statements_in(source: bytes) -> list[Statement]:
    found: list[Statement] = []
    _add(parse_or_empty(source).body, "", (), found)
    return found if len(found) < _MOST_STATEMENTS else []


def _add(
    body: list[ast.stmt], function: str, inside: tuple[int, ...], found: list[Statement]
) -> None:
    for node in body:
        inner = [it for field in _BODIES for it in getattr(node, field, ())]
        first = getattr(node, "lineno", 0)
        last = getattr(inner[0], "lineno", first + 1) - 1 if inner else node.end_lineno or first
        lines = range(first, max(first, last) + 1)
        if isinstance(node, ast.FunctionDef):
            parameters = frozenset(it.arg for it in ast.walk(node.args) if isinstance(it, ast.arg))
            found.append(Statement(lines, node.name, parameters, frozenset(), (), True))
            _add(inner, node.name, (), found)
        elif isinstance(node, ast.ClassDef) or not first:
            _add(inner, function, inside, found)
        elif not isinstance(node, ast.Import | ast.ImportFrom):
            head = [it for it in ast.iter_child_nodes(node) if it not in inner] if inner else [node]
            sets = frozenset(name for it in head for name in changed_by(it))
            reads = frozenset(name for it in head for name in _read_by(it))
            found.append(
                Statement(lines, function, sets, reads, inside, False, isinstance(node, _JUMPS))
            )
            _add(inner, function, (*inside, len(found) - 1), found)


def _root(node: ast.AST) -> str:
    """The variable that `a.b[0]` begins with. What a call gives is no variable's."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")


def changed_by(code: ast.AST) -> Iterator[str]:
    """A call that stands alone is there to change its object, or its arguments."""
    own = {
        it
        for each in ast.walk(code)
        if isinstance(each, ast.comprehension)
        for it in ast.walk(each.target)
    }
    for node in ast.walk(code):
        match node:
            case ast.Call(ast.Attribute(owner, method)) if method in _CHANGING:
                yield _root(owner)
            case ast.keyword("ax", axes):  # pandas draws on these.
                yield _root(axes)
            case _ if type(getattr(node, "ctx", None)) in (ast.Store, ast.Del) and node not in own:
                yield _root(node)
    match code:
        case ast.Expr(ast.Call(ast.Attribute(owner, method), keywords=keywords)):
            is_in_place = any(it.arg == "inplace" for it in keywords)
            if is_in_place or method.startswith(_DRAWING):
                yield _root(owner)
        case ast.Expr(ast.Call(ast.Name(name), arguments)) if name not in _ONLY_READ:
            yield from (it.id for it in arguments if isinstance(it, ast.Name))


def _read_by(code: ast.AST) -> Iterator[str]:
    for node in ast.walk(code):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.AugAssign):
            yield _root(node.target)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            yield node.func.attr


def is_stuck(loop: ast.While) -> bool:
    """Any call could change a list or a global, so the loop must not pass on what it tests."""
    inner = [node for statement in loop.body for node in ast.walk(statement)]
    tested = {it.id for it in ast.walk(loop.test) if isinstance(it, ast.Name)}
    calls = [it for it in (*inner, *ast.walk(loop.test)) if isinstance(it, ast.Call)]
    if any(getattr(it.func, "id", "") not in ("len", "print", "range") for it in calls):
        return False
    changed = {name for node in inner for name in changed_by(node)}
    can_leave = any(isinstance(it, ast.Return | ast.Break | ast.Raise | ast.Yield) for it in inner)
    return not can_leave and tested.isdisjoint(changed)
