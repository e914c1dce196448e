"""Checks that cannot fail or never run, and rules that forbid nothing, as their source shows."""

import ast
import builtins
import keyword
import sys
from collections import Counter
from collections.abc import Iterator

from ..checks.syntax import own_nodes, parse
from ..grading import Grader
from ..intake.source import normalised
from ..text import closest

_ONE_OPERAND = ("assertTrue", "assertFalse")


def slips_in(grader: Grader) -> Iterator[str]:
    for file in sorted({check.source for check in grader.checks if not check.program}):
        source = normalised((grader.rubric.checks_folder / file).read_bytes())[0]
        tree = parse(source) or ast.Module([], [])
        for line, text in sorted([*_never_run(tree), *_never_failing(tree)]):
            yield f"{file}, line {line}: {text}"
    yield from _idle_rules(grader)


def _never_run(tree: ast.Module) -> Iterator[tuple[int, str]]:
    used = {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(tree)}
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        defined = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        left = Counter(node.name for node in defined)
        for node in defined:
            left[node.name] -= 1
            name = node.name.lower()
            if name.startswith("test") and left[node.name]:
                yield node.lineno, f"{node.name} never runs: a later check has its name. Rename it."
            elif (
                isinstance(node, ast.FunctionDef)
                and not name.startswith(("test", "setup", "teardown", "_"))
                and not node.decorator_list
                and node.name not in used
                and any(map(_is_assertion, own_nodes(node)))
            ):
                yield node.lineno, f'{node.name} never runs. If it is a check, begin with "test_".'


def _is_assertion(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or getattr(node, "attr", "").startswith("assert")


def _never_failing(tree: ast.Module) -> Iterator[tuple[int, str]]:
    # `with pytest.raises(TypeError): card < 3` compares for the sake of the exception.
    tried = {
        statement
        for node in ast.walk(tree)
        if isinstance(node, ast.With | ast.Try)
        and (isinstance(node, ast.Try) or "raises" in ast.unparse(node.items[0]).lower())
        for statement in node.body
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare) and node not in tried:
            yield node.lineno, "this comparison has no `assert` before it, so it cannot fail."
        elif isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple) and node.test.elts:
            yield node.lineno, "this asserts a tuple, which cannot fail. Remove the parentheses."
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _ONE_OPERAND:
            message = node.args[1] if len(node.args) == 2 else None
            if isinstance(message, ast.List | ast.Tuple | ast.Dict) or (
                isinstance(message, ast.Constant) and type(message.value) is not str
            ):
                yield node.lineno, "the second argument is only a message. Use assertEqual."


def _idle_rules(grader: Grader) -> Iterator[str]:
    names = {*dir(builtins), *keyword.kwlist, *sys.stdlib_module_names}
    names.update(*map(dir, (list, str, dict, set)))
    for criterion in grader.rubric.criteria:
        for word in criterion.forbid:
            # Any other word may be a library's, so only a near miss is reported.
            if "." not in word and word not in names and (guess := closest(word, names, 0.85)):
                yield f'"{criterion.name}" forbids "{word}". Did you mean "{guess}"?'
