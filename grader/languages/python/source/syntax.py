"""A student's source as a syntax tree. It is parsed here, but never run."""

import ast
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from grader.model.notebook import SUFFIX

# Larger files are not parsed, because a tree takes about 500 times the memory of its source.
MAX_PARSED_BYTES = 128 * 1024


@lru_cache(maxsize=32)
def parse(source: bytes) -> ast.Module | None:
    """None if Python could not run the file either, or if it is over MAX_PARSED_BYTES."""
    if len(source) > MAX_PARSED_BYTES:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if sys.version_info < (3, 11):  # Before 3.11, a very deep tree crashes `ast.parse`.
                compile(source, "", "exec", dont_inherit=True)
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse_or_empty(source: bytes) -> ast.Module:
    """For callers that simply find nothing in a file that cannot be parsed."""
    return parse(source) or ast.Module([], [])


def imported_names(source: bytes, top_level_only: bool = False) -> Iterator[str]:
    """Dotted names, as written. `from .a import b` gives ".a" and ".a.b": b may be a module."""
    tree = parse_or_empty(source)
    for node in tree.body if top_level_only else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            prefix = f"{module}." if node.module else module
            yield from (module, *(prefix + each.name for each in node.names))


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
    return file.endswith((".py", SUFFIX))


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
