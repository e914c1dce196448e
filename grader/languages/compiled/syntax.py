"""A source file as a syntax tree. The parser goes on after an error, so there always is one."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from grader.model.submission import Files
from grader.model.suffixes import NATIVE_SUFFIXES

CLASSES = ("class_specifier", "struct_specifier")
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)


@lru_cache(maxsize=64)
def parse(file: str, source: bytes) -> Node:
    grammar = tree_sitter_c if file.endswith(".c") else tree_sitter_cpp
    return Parser(Language(grammar.language())).parse(source).root_node


def sources_in(files: Files) -> dict[str, bytes]:
    return {name: source for name, source in files.items() if name.endswith(NATIVE_SUFFIXES)}


def module_of(file: str) -> str:
    """The name by which a check imports this file."""
    return PurePosixPath(file).stem


def walk(top: Node) -> Iterator[Node]:
    """Every node, in the order of the source."""
    pending = [top]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point.row + 1


def holds_line(node: Node, line: int) -> bool:
    return node.start_point.row < line <= node.end_point.row + 1


def tokens_of(top: Node) -> list[str]:
    """They are equal for code that differs only in comments and layout."""
    return [text_of(it).strip() for it in walk(top) if not it.children and it.type != "comment"]


def inner_declarator(node: Node) -> Node | None:
    """The grammar does not label the part inside `&name` or `(name)`."""
    if node.type.endswith(("reference_declarator", "parenthesized_declarator")):
        return node.named_children[-1] if node.named_children else None
    return node.child_by_field_name("declarator")


def name_of(declaration: Node) -> str:
    """What a function, variable or parameter is called, such as "size" or "Stack::push"."""
    node: Node | None = declaration.child_by_field_name("declarator")
    while node and node.type.endswith("declarator"):
        node = inner_declarator(node)
    return "".join(text_of(node).split())


def functions_in(file: str, source: bytes) -> Iterator[tuple[str, Node]]:
    """Each function that has a body, with a name such as "largest" or "Stack.push"."""
    for node in walk(parse(file, source)):
        if node.type == "function_definition":
            owner = node.parent.parent if node.parent else None
            prefix = ""
            if owner and owner.type in CLASSES:
                prefix = f"{text_of(owner.child_by_field_name('name'))}."
            yield prefix + re.sub(r"(<.*>)?::", ".", name_of(node)), node


def globals_in(file: str, source: bytes) -> Iterator[str]:
    """The functions and the top-level variables that a file defines."""
    yield from (name for name, _ in functions_in(file, source))
    for node in parse(file, source).children:
        if node.type == "declaration" and "(" not in text_of(node):
            yield name_of(node)


def has_main(file: str, source: bytes) -> bool:
    """This goes by tokens, so that a part which the parser misreads does not hide `main`."""
    tokens = tokens_of(parse(file, source))
    return ("main", "(") in zip(tokens, tokens[1:], strict=False)


def outer_words(file: str, source: bytes) -> Iterator[str]:
    """The tokens that are not in the body of a function. If the parser is unsure, all of them."""
    pending = [parse(file, source)]
    for node in pending:
        if node.type != "compound_statement" or pending[0].has_error:
            pending += node.children
            if not node.children:
                yield text_of(node)


def included_by(file: str, files: Files) -> list[str]:
    """The file itself, and each of `files` that it includes, directly or not."""
    found = [file]
    for name in found:
        for written in _INCLUDE.findall(files.get(name, b"")):
            path = posixpath.join(posixpath.dirname(name), written.decode(errors="replace"))
            if (path := posixpath.normpath(path)) in files and path not in found:
                found.append(path)
    return found
