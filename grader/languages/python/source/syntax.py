"""Compare a student's source with another, and find its modules and definitions."""

import ast
import re
from collections.abc import Collection, Iterable

from grader.checks.source.parsing import parse, parse_or_empty
from grader.model.notebook import SUFFIX
from grader.model.suffixes import PYTHON_SUFFIXES


def code_of(node: ast.AST) -> str:
    """A text that is equal for equal code, whatever its docstrings say."""
    quoted = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    return re.sub(rf"Expr\(value=Constant\(value={quoted}\)\)(, )?", "", ast.dump(node))


def is_same_code(one: bytes, other: bytes) -> bool:
    """Whether two files differ in comments, docstrings and layout alone."""
    if one == other:
        return True
    first, second = parse(one), parse(other)
    try:
        return bool(first and second and code_of(first) == code_of(second))
    except RecursionError:
        return False


def definition_in(source: bytes, dotted: str) -> ast.FunctionDef | ast.ClassDef | None:
    """The definition of a name such as `Stack.push`. Of several, the last one counts."""
    body, found = parse_or_empty(source).body, None
    for name in dotted.split("."):
        defined = {it.name: it for it in body if isinstance(it, ast.FunctionDef | ast.ClassDef)}
        found = defined.get(name)
        body = found.body if found else []
    return found


def is_python(file: str) -> bool:
    return file.endswith(PYTHON_SUFFIXES)


def defining_modules(paths: Collection[str]) -> dict[str, str]:
    """As `module_files`, and with the name that a notebook's functions and classes carry."""
    notebook = next((path for path in paths if path.endswith(SUFFIX)), None)
    return module_files(paths) | ({"__main__": notebook} if notebook else {})


def module_files(paths: Iterable[str]) -> dict[str, str]:
    """The path of each module and package that `paths` make importable, by its dotted name."""
    modules: dict[str, str] = {}
    for path in paths:
        parts = path.rpartition(".")[0].removesuffix("/__init__").split("/")
        if is_python(path) and all(part.isidentifier() for part in parts):
            for depth in range(1, len(parts)):
                modules.setdefault(".".join(parts[:depth]), "/".join(parts[:depth]))
            modules[".".join(parts)] = path
    modules.pop("conftest", None)
    return modules
