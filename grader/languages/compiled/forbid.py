"""Find forbidden names in the functions that a criterion's checks reach.

Comments and strings are no offence, nor is a name that the student defines.
"""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from grader.model.evidence import Offence
from grader.model.submission import Files

from .syntax import (
    CLASSES,
    JAVA_CLASSES,
    JAVA_VARIABLES,
    functions_in,
    included_by,
    line_of,
    name_of,
    parse,
    sources_in,
    text_of,
    walk,
)

_NOT_CODE = (
    "comment", "string_content", "character", "raw_string_content", "system_lib_string",
    "line_comment", "block_comment", "string_fragment", "multiline_string_fragment",
)  # fmt: skip
_DECLARATIONS = (
    "declaration", "parameter_declaration", "field_declaration", "init_declarator", *JAVA_VARIABLES,
)  # fmt: skip
# These run without being named, wherever their class is used.
_IMPLICIT = re.compile(r"~.*|operator.*|toString|equals|hashCode|compareTo|iterator")
_LITERAL = r'"(?:\\.|[^"\\])*"|/\*.*?\*/|//.*'


def find_offences(
    files: Files, forbidden: Collection[str], used: set[str], programs: set[str]
) -> list[Offence]:
    """The checks called the functions and methods in `used`, and ran `programs` whole."""
    sources = sources_in(files)
    definitions = _definitions(sources)
    whole = {file for it in programs & sources.keys() for file in included_by(it, sources)}
    pending = [(file, parse(file, sources[file])) for file in sorted(whole)]
    pending += [place for name in sorted(used) for place in definitions.get(name, ())]
    own = definitions.keys() | _variables(sources)
    seen, offences = set(used), set()
    for file, top in pending:
        for word, node in _words(top):
            if word not in seen:
                seen.add(word)
                pending += definitions.get(word, ())
            is_library = word not in own or text_of(node.parent).startswith("std::")
            if is_library and (word in forbidden or f"std.{word}" in forbidden):
                offences.add(Offence(file, line_of(node), word))
            elif word in forbidden and _is_member(node) and word in definitions:
                # Only the compiler knows whether `items.sort()` is the student's own method.
                offences.add(Offence(file, line_of(node), word, is_certain=False))
    for file in {file for file, _ in pending}:
        offences.update(_forbidden_headers(file, sources[file], forbidden))
    return sorted(offences)


def _is_member(name: Node) -> bool:
    """Whether it stands after a dot."""
    before = name.prev_sibling
    return name.type == "field_identifier" or (before is not None and before.type == ".")


def _definitions(sources: Files) -> dict[str, list[tuple[str, Node]]]:
    """The code behind each name: functions, macros and global variables."""
    found: dict[str, list[tuple[str, Node]]] = {}
    for file, source in sources.items():
        for name, node in functions_in(file, source):
            owner, _, last = name.rpartition(".")
            is_implicit = owner and _IMPLICIT.fullmatch(last)
            found.setdefault(owner if is_implicit else last, []).append((file, node))
        for node in walk(parse(file, source)):
            if node.type in ("preproc_def", "preproc_function_def"):
                found.setdefault(text_of(node.child_by_field_name("name")), []).append((file, node))
            elif node.type in (*CLASSES, *JAVA_CLASSES) and node.child_by_field_name("body"):
                found.setdefault(text_of(node.child_by_field_name("name")), [])
    return found


def _variables(sources: Files) -> set[str]:
    """A prototype is left out, because it may well declare a library's function."""
    nodes = (node for file in sources for node in walk(parse(file, sources[file])))
    return {
        name_of(node)
        for node in nodes
        if node.type in _DECLARATIONS
        and all(each.type != "function_declarator" for each in walk(node))
    }


def _words(top: Node) -> Iterator[tuple[str, Node]]:
    for node in walk(top):
        if node.type == "preproc_arg":  # The parser leaves a macro's body as text.
            yield from (
                (it, node) for it in re.findall(r"\w+", re.sub(_LITERAL, "", text_of(node)))
            )
        elif node.type == "method_invocation" and (owner := node.child_by_field_name("object")):
            name = node.child_by_field_name("name") or node
            yield f"{text_of(owner).rpartition('.')[2]}.{text_of(name)}", name
        elif not node.children and node.type not in _NOT_CODE:
            yield text_of(node), node


def _forbidden_headers(file: str, source: bytes, forbidden: Collection[str]) -> Iterator[Offence]:
    for node in walk(parse(file, source)):
        if node.type == "system_lib_string" and (name := text_of(node).strip("<>")) in forbidden:
            yield Offence(file, line_of(node), name)
