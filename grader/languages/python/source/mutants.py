"""Make mutants: copies of the reference, each with one bug that a student might write."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from grader.checks.source.parsing import parse_or_empty
from grader.languages.protocol import Mutant
from grader.text import shorten

_SWAPS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Mod, ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult,
    ast.And: ast.Or, ast.Or: ast.And,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In,
    ast.Is: ast.IsNot, ast.IsNot: ast.Is,
}  # fmt: skip
_OTHER_NAME = {"min": "max", "max": "min", "any": "all", "all": "any"}
_IGNORED_FIELDS = ("annotation", "returns", "format_spec", "msg")


def mutants_of(file: str, source: bytes, stub: bytes) -> Iterator[Mutant]:
    """Code that is already in the template is left alone, because students do not write it."""
    tree = parse_or_empty(source)
    provided = {ast.dump(node) for node in _definitions(parse_or_empty(stub))}
    skipped = {node for node in _definitions(tree) if ast.dump(node) in provided}
    seen: Counter[str] = Counter()
    for scope, old, new, mutated in _mutations(tree, skipped, ""):
        place = f"{file} {scope}" if scope else file
        name = f"{place}: {_short_text(old)} -> {_short_text(new)}"
        seen[name] += 1
        if seen[name] > 1:
            name += f" ({seen[name]})"
        yield Mutant(file, old.lineno, name, ast.unparse(mutated).encode())


def _definitions(tree: ast.Module) -> Iterator[ast.AST]:
    for statement in tree.body:
        yield statement
        if isinstance(statement, ast.ClassDef):
            yield from statement.body


def _mutations(node: Any, skipped: set[ast.AST], scope: str) -> Iterator[tuple[str, Any, Any, Any]]:
    """Each change within `node`: its scope, the old part, the new part and the changed `node`."""
    if not isinstance(node, ast.AST) or node in skipped or _is_boilerplate(node):
        return
    for changed in _changes(node):
        yield scope, node, changed, changed
    if isinstance(node, ast.Raise):  # An assignment seldom prescribes an error's wording.
        return
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        scope = f"{scope}.{node.name}".lstrip(".")
    for field, value in ast.iter_fields(node):
        if field in _IGNORED_FIELDS:
            continue
        for at, child in enumerate(value if isinstance(value, list) else [value]):
            for where, old, new, mutated in _mutations(child, skipped, scope):
                if isinstance(value, list):
                    mutated = [*value[:at], mutated, *value[at + 1 :]]
                yield where, old, new, _copy_with(node, **{field: mutated})


def _is_boilerplate(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or (isinstance(node, ast.Compare) and "__name__" in ast.unparse(node))


def _copy_with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: Any) -> Iterator[ast.AST]:
    variant = partial(_copy_with, node)
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in _SWAPS:
            yield variant(op=_SWAPS[type(node.op)]())
        case ast.Compare(ops=operators):
            for at, operator in enumerate(operators):
                yield variant(ops=[*operators[:at], _SWAPS[type(operator)](), *operators[at + 1 :]])
        case ast.UnaryOp(op=ast.Not() | ast.USub()):
            yield node.operand
        case ast.Constant(value=bool()):
            yield variant(value=not node.value)
        case ast.Constant(value=int(number) | float(number)):
            yield variant(value=number + 1)
        case ast.Constant(value=str(text)) if text.strip():
            last = len(text.rstrip()) - 1
            yield variant(value=text[:last] + text[last + 1 :])
        case ast.Name(id=name, ctx=ast.Load()) if name in _OTHER_NAME:
            yield variant(id=_OTHER_NAME[name])
        case ast.Return(value=ast.expr()) if ast.unparse(node) != "return None":
            yield variant(value=ast.Constant(None))
    has_effect = isinstance(node, ast.Expr | ast.AugAssign | ast.Break | ast.Continue | ast.Raise)
    sets_an_item = isinstance(node, ast.Assign) and not isinstance(node.targets[0], ast.Name)
    if has_effect or sets_an_item:
        yield ast.Pass()


def _short_text(node: ast.AST) -> str:
    return shorten(" ".join(ast.unparse(node).split("\n")), 70)
