"""Warn of common mistakes in the checks' source and in the rubric's `forbid` lists."""

import ast
import builtins
import sys
from collections.abc import Iterator

from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import last_name, own_nodes
from grader.grading.grader import Grader
from grader.text import closest, python_as_utf8

_TRUTH_ASSERTIONS = ("assertTrue", "assertFalse")


def lint_checks(grader: Grader) -> Iterator[str]:
    in_pytest = (check for check in grader.checks if check.kind == "pytest")
    for file in sorted({check.source for check in in_pytest}):
        source = python_as_utf8((grader.rubric.checks_folder / file).read_bytes())[0]
        tree = parse_or_empty(source)
        for line, text in sorted([*_never_run(tree), *_never_failing(tree), *_own_timeouts(tree)]):
            yield f"{file}, line {line}: {text}"
    yield from _misspelt_forbidden_names(grader)


def _never_run(tree: ast.Module) -> Iterator[tuple[int, str]]:
    used = set(map(last_name, ast.walk(tree)))
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        defined = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        last = {node.name: node for node in defined}
        for node in defined:
            name = node.name.lower()
            if name.startswith("test") and last[node.name] is not node:
                yield node.lineno, f"{node.name} never runs: a later check has its name. Rename it."
            elif (
                isinstance(node, ast.FunctionDef)
                and not name.startswith(("test", "setup", "teardown", "_", "pytest", "runtest"))
                and any(map(_is_check, body))
                and not node.decorator_list
                and node.name not in used
                and any(map(_is_assertion, own_nodes(node)))
            ):
                yield node.lineno, f'{node.name} never runs. If it is a check, begin with "test_".'


def _is_check(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name.startswith("test")


def _is_assertion(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or getattr(node, "attr", "").startswith("assert")


def _never_failing(tree: ast.Module) -> Iterator[tuple[int, str]]:
    checks = [node for node in ast.walk(tree) if _is_check(node)]
    for node in (node for check in checks for node in own_nodes(check)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare):
            if not _expects_exception(node, tree):
                yield node.lineno, "this comparison has no `assert` before it, so it cannot fail."
        elif isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple) and node.test.elts:
            yield node.lineno, "this asserts a tuple, which cannot fail. Remove the parentheses."
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _TRUTH_ASSERTIONS:
            message = node.args[1] if len(node.args) == 2 else None
            if isinstance(message, ast.List | ast.Tuple | ast.Dict) or (
                isinstance(message, ast.Constant) and type(message.value) is not str
            ):
                yield node.lineno, "the second argument is only a message. Use assertEqual."


def _expects_exception(statement: ast.stmt, tree: ast.Module) -> bool:
    """A bare comparison is fine in `with pytest.raises(TypeError): card < 3`, or in a `try`."""
    for node in ast.walk(tree):
        header = "".join(map(ast.unparse, node.items)) if isinstance(node, ast.With) else ""
        catches = isinstance(node, ast.Try) or "raises" in header.lower()
        if catches and statement in ast.walk(node):
            return True
    return False


def _own_timeouts(tree: ast.Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and ast.unparse(node).endswith("mark.timeout"):
            yield node.lineno, 'this timeout has no effect. Set "limits" in the rubric instead.'


def _misspelt_forbidden_names(grader: Grader) -> Iterator[str]:
    names = {name for each in (builtins, list, str, dict) for name in dir(each) if name[0] != "_"}
    for criterion in grader.rubric.criteria:
        for word in criterion.forbid:
            # Any other word may be a library's, such as `arange`, so only a near miss is reported.
            guess = closest(word, (name for name in names if 0 <= len(name) - len(word) < 2), 0.85)
            if guess and word not in names | sys.stdlib_module_names:
                yield f'"{criterion.name}" forbids "{word}". Did you mean "{guess}"?'
