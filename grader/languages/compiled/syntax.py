"""A source file as a syntax tree. The parser goes on after an error, so there always is one."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from pathlib import PurePosixPath

from tree_sitter import Language, Node, Parser

from grader.model.submission import Files
from grader.model.suffixes import JAVA_SUFFIXES, NATIVE_SUFFIXES, syntax_of

CLASSES = ("class_specifier", "struct_specifier")
JAVA_CLASSES = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
)
JAVA_VARIABLES = ("variable_declarator", "formal_parameter", "enhanced_for_statement")
_JAVA_METHODS = ("method_declaration", "constructor_declaration")
_JAVA_MEMBER_NAMES = ("method_declaration", "method_invocation")
_FACTORY = re.compile(r'"(?:\w+\.)*(\w+)(?:\$[\w$]+)?#\w')  # As in @MethodSource("Cases#all").
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)


@lru_cache(maxsize=64)
def parse(file: str, source: bytes) -> Node:
    grammar = import_module(f"tree_sitter_{syntax_of(file) or 'cpp'}")
    return Parser(Language(grammar.language())).parse(source).root_node


def sources_in(files: Files) -> dict[str, bytes]:
    suffixes = (*NATIVE_SUFFIXES, *JAVA_SUFFIXES)
    return {name: source for name, source in files.items() if name.endswith(suffixes)}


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
    """They are equal for code that differs only in comments and layout. A string is one token."""
    tokens, pending = [], [top]
    while pending:
        node = pending.pop()
        if node.children and not node.type.endswith(("string_literal", "char_literal")):
            pending += reversed(node.children)
        elif not is_comment(node):
            tokens.append(text_of(node).strip())
    return tokens


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def words_in(top: Node) -> set[str]:
    """The names that the code uses. Comments and strings are left out."""
    return {text_of(it) for it in walk(top) if not it.children and it.type.endswith("identifier")}


def inner_declarator(node: Node) -> Node | None:
    """The grammar does not label the part inside `&name` or `(name)`."""
    if node.type.endswith(("reference_declarator", "parenthesized_declarator")):
        return node.named_children[-1] if node.named_children else None
    return node.child_by_field_name("declarator")


def name_of(declaration: Node) -> str:
    """What a function, variable or parameter is called, such as "size" or "Stack::push"."""
    node: Node | None = declaration.child_by_field_name("declarator")
    if node is None and declaration.type in (*JAVA_CLASSES, *_JAVA_METHODS, *JAVA_VARIABLES):
        return text_of(declaration.child_by_field_name("name"))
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
        elif node.type in _JAVA_METHODS and node.child_by_field_name("body"):
            yield ".".join([*classes_around(node)[-1:], name_of(node)]), node


def classes_around(node: Node) -> list[str]:
    """The names of the Java classes that hold it, from the outermost in."""
    names = []
    while node.parent:
        node = node.parent
        if node.type in JAVA_CLASSES:
            names.append(name_of(node))
    return names[::-1]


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
    """The file itself, and each of `files` that it includes or names, directly or not."""
    found = [file]
    for name in found:
        found += [it for it in dict.fromkeys(used_by(name, files)) if it not in found]
    return found


def used_by(file: str, files: Files) -> Iterator[str]:
    if file.endswith(JAVA_SUFFIXES):
        yield from _named_by(file, {it: files[it] for it in files if it.endswith(JAVA_SUFFIXES)})
    for written in _INCLUDE.findall(files.get(file, b"")):
        path = posixpath.join(posixpath.dirname(file), written.decode(errors="replace"))
        if (path := posixpath.normpath(path)) in files:
            yield path


def _named_by(file: str, files: Files) -> Iterator[str]:
    """A class is looked for inside other files only if no file has its name."""
    top = parse(file, files.get(file, b""))
    nodes = list(walk(top))
    members = (it for it in nodes if it.type in (*JAVA_VARIABLES, *_JAVA_MEMBER_NAMES))
    words = words_in(top) - {text_of(it.child_by_field_name("name")) for it in members}
    words |= {text_of(it) for it in nodes if it.type == "type_identifier"}
    words |= set(_FACTORY.findall(text_of(top)))
    words -= {name_of(it) for it in nodes if it.type in JAVA_CLASSES}
    yield from (it for it in files if module_of(it) in words)
    words -= set(map(module_of, files))
    yield from (it for it in files if words.intersection(classes_in(it, files[it])))


def classes_in(file: str, source: bytes) -> list[str]:
    """The classes at the top level of a Java file."""
    kinds = (*JAVA_CLASSES, "annotation_type_declaration")
    nodes = (it for it in parse(file, source).children if it.type in kinds)
    return [text_of(it.child_by_field_name("name")) for it in nodes]
