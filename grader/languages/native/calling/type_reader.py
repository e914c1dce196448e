"""Work out the `Type` that a declaration stands for."""

import re
from typing import Any, NamedTuple

from tree_sitter import Node

from grader.languages.compiled.syntax import CLASSES, inner_declarator, text_of

from .types import Array, Number, Object, ObjectPointer, Pointer, String, Struct, Type, Vector

_UNSIGNED = r".*\bunsigned\b.*|size_t|uint\w+_t"
_SIGNED = r"((signed|short|long|int|char) ?)+|int\w+_t|ssize_t|ptrdiff_t"
_KINDS: dict[str, Any] = {
    "float": "float", "double": "double", "long double": "double", "char": "char",
    "bool": "bool", "_Bool": "bool",
}  # fmt: skip


class Unsupported(Exception):
    """The text says what cannot cross."""


class Named(NamedTuple):
    """Where a class, struct, enum or typedef is defined."""

    spelling: str
    specifier: Node
    declarator: Node | None = None  # Only a typedef has one.


class Declared(NamedTuple):
    type: Type | None  # It is None for void.
    is_reference: bool
    rest: Node | None  # The name, or the part that declares a function.


class TypeReader:
    def __init__(self) -> None:
        self.names: dict[str, Named] = {}
        self._in_progress: set[str] = set()

    def declared(self, declaration: Node, declarator: Node | None) -> Declared:
        """Raises Unsupported."""
        is_const = any(text_of(child) == "const" for child in declaration.children)
        specifier = declaration.child_by_field_name("type")
        return self._apply(self._specified(specifier) if specifier else None, declarator, is_const)

    def _apply(self, kind: Type | None, node: Node | None, is_const: bool) -> Declared:
        is_reference = False
        while node and node.type.endswith("declarator") and "function" not in node.type:
            if "reference" in node.type:
                is_reference = True
                if text_of(node).startswith("&&"):
                    raise Unsupported("a reference with &&")
            elif "pointer" in node.type or "array" in node.type:
                if kind is None:
                    raise Unsupported("a pointer to void")
                if "array" in node.type:
                    kind = Array(kind, text_of(node.child_by_field_name("size")))
                elif isinstance(kind, Object):
                    kind = ObjectPointer(kind.spelling, is_const)
                else:
                    kind = Pointer(kind, is_const)
                is_const = False
            node = inner_declarator(node)
        return Declared(kind, is_reference, node)

    def _specified(self, node: Node) -> Type | None:
        text = " ".join(text_of(node).split()).removeprefix("std::")
        if node.type == "qualified_identifier" and (inner := node.child_by_field_name("name")):
            return self._specified(inner)
        if node.type in (*CLASSES, "enum_specifier"):
            text = text_of(node.child_by_field_name("name"))
            return self.named(f"struct {text}" if f"struct {text}" in self.names else text)
        if node.type == "template_type" and re.match(r"vector\b", text):
            argument = node.named_children[-1].named_children[0]
            item = self.declared(argument, argument.child_by_field_name("declarator")).type
            return Vector(item) if item else None
        return self.named(text)

    def named(self, name: str) -> Type | None:
        if name in self.names:
            return self._defined(self.names[name])
        if name in ("void", "string"):
            return String() if name == "string" else None
        if name in _KINDS:
            return Number(name, _KINDS[name])
        if re.fullmatch(_UNSIGNED, name):
            return Number(name, "unsigned")
        if re.fullmatch(_SIGNED, name):
            return Number(name, "signed")
        raise Unsupported(f"the type {name}")

    def _defined(self, named: Named) -> Type | None:
        spelling, specifier, declarator = named
        kind: Type | None
        is_definition = specifier.type in (*CLASSES, "enum_specifier")
        if declarator and (not is_definition or specifier.child_by_field_name("name")):
            kind = self._specified(specifier)
        elif specifier.type == "enum_specifier":
            kind = Number(spelling, "signed")
        else:
            kind = self._record(spelling, specifier)
        found = self._apply(kind, declarator, False)
        if found.rest and "function" in found.rest.type:
            raise Unsupported("a pointer to a function")
        return found.type

    def _record(self, spelling: str, specifier: Node) -> Struct | Object:
        """A struct that has methods, or that leads to other objects, cannot be a dict."""
        body = specifier.child_by_field_name("body")
        has_base = any(child.type == "base_class_clause" for child in specifier.children)
        is_open = specifier.type == "struct_specifier" and not has_base
        if not body or not is_open or spelling in self._in_progress:
            return Object(spelling)
        self._in_progress.add(spelling)
        try:
            members = (it for it in body.named_children if it.type != "comment")
            fields = tuple(field for member in members for field in self._fields(member))
        except Unsupported:
            return Object(spelling)
        finally:
            self._in_progress.remove(spelling)
        return Struct(spelling, fields) if fields else Object(spelling)

    def _fields(self, member: Node) -> list[tuple[str, Type]]:
        if member.type != "field_declaration":
            raise Unsupported
        fields = []
        for declarator in member.children_by_field_name("declarator"):
            kind, _, name = self.declared(member, declarator)
            if kind is None or not name or name.type != "field_identifier" or not is_plain(kind):
                raise Unsupported
            fields.append((text_of(name), kind))
        return fields


def is_plain(kind: Type) -> bool:
    """Whether a value of this type can be copied whole without being told its length."""
    if isinstance(kind, Vector | Array):
        return is_plain(kind.item)
    if isinstance(kind, Pointer):
        return isinstance(kind.item, Number) and kind.item.kind == "char"
    return not isinstance(kind, Object | ObjectPointer)
