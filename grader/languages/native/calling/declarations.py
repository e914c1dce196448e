"""The functions and classes that the instructor's files declare.

The template comes first, because a handout has no reference. The student's files are never asked.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from grader.languages.compiled import syntax
from grader.languages.compiled.syntax import CLASSES, text_of
from grader.model.submission import Files
from grader.model.suffixes import HEADER_SUFFIXES

from .operators import as_operator, as_printer
from .type_reader import Named, TypeReader, Unsupported, is_plain
from .types import (
    Array,
    Function,
    Number,
    Object,
    ObjectPointer,
    Pointer,
    String,
    Struct,
    Type,
    Vector,
    class_name,
)

_GROUPS = ("preproc_if", "preproc_else", "preproc_elif", "linkage_spec", "declaration_list")
_WITH_DECLARATORS = ("function_definition", "declaration", "field_declaration")


class Declarations:
    def __init__(self, template: Files, reference: Files) -> None:
        self._types = TypeReader()
        self.functions: list[Function] = []
        self.structs: dict[str, tuple[str, Struct]] = {}  # Each has its file.
        self.classes: dict[str, str] = {}  # Each has its file.
        items = [list(_items_in(files)) for files in (template, reference)]
        for file, scope, node in (*items[0], *items[1]):
            self._name_types(file, scope, node)
        for each in items:
            known = {(it.scope, it.name) for it in self.functions}
            found = (function for item in each for function in self._functions(*item))
            for function in found:
                if (function.scope, function.name) not in known:
                    self._add(function)

    def class_behind(self, name: str) -> str:
        """The class's own name, if this is a typedef's."""
        kind = self._types.named(name)
        return class_name(kind.spelling) if isinstance(kind, Object) else name

    def _add(self, function: Function) -> None:
        """A prototype and its definition are one function."""
        key = (function.scope, function.name, function.kind, function.parameters)
        if key not in ((it.scope, it.name, it.kind, it.parameters) for it in self.functions):
            self.functions.append(function)

    def _name_types(self, file: str, scope: str, node: Node) -> None:
        names, specifier = self._types.names, _specifier_of(node)
        tag = text_of(specifier.child_by_field_name("name"))
        if tag and specifier.type in (*CLASSES, "enum_specifier"):
            keyword = specifier.type.removesuffix("_specifier")
            is_class = keyword == "class" or scope
            named = Named(f"{scope}{tag}" if is_class else f"{keyword} {tag}", specifier)
            earlier = names.get(f"struct {tag}")
            has_body = earlier and earlier.specifier.child_by_field_name("body")
            # A body completes a declaration, but only within the same file of the same version.
            if not earlier or (not has_body and _root(earlier.specifier) == _root(specifier)):
                names[f"struct {tag}"] = names[tag] = named
        if node.type == "type_definition":
            for declarator in node.children_by_field_name("declarator"):
                alias = re.findall(r"\w+", text_of(declarator))[0]
                names.setdefault(alias, Named(scope + alias, specifier, declarator))
        elif node.type == "alias_declaration":
            name = node.child_by_field_name("name")
            rest = specifier.child_by_field_name("declarator") or name
            names.setdefault(text_of(name), Named(text_of(name), _specifier_of(specifier), rest))

    def _functions(self, file: str, scope: str, node: Node) -> Iterator[Function]:
        if node.type == "template_declaration":
            inner = node.named_children[-1]
            name = syntax.name_of(inner) or text_of(inner.child_by_field_name("name"))
            yield Function(name, file, _heading(node), scope=scope, problem="a template")
            return
        specifier = _specifier_of(node)
        if specifier.type in CLASSES:
            aliases = map(text_of, node.children_by_field_name("declarator"))
            names = [text_of(specifier.child_by_field_name("name"))]
            names += aliases if node.type == "type_definition" else ()
            for name in filter(self._types.names.__contains__, names):
                yield from self._record(file, name, specifier)
        for function in self._declared_by(file, node):
            if "::" not in function.name and function.name != "main":
                yield as_operator(function) or replace(function, scope=function.scope or scope)
        if node.type == "declaration":
            yield from (replace(it, scope=scope) for it in self._globals(file, node))

    def _record(self, file: str, name: str, specifier: Node) -> Iterator[Function]:
        kind = self._types.named(name)
        if isinstance(kind, Struct):
            self.structs.setdefault(name, (file, kind))
        elif isinstance(kind, Object):
            self.classes.setdefault(name, file)
            members = list(self._members(file, kind, specifier))
            has_body = specifier.child_by_field_name("body")
            if has_body and not any(each.kind == "constructor" for each in members):
                name = class_name(kind.spelling)
                members.append(Function(name, file, f"{name}()", "constructor", returns=kind))
            yield from (replace(each, scope=kind.spelling) for each in members)

    def _members(self, file: str, owner: Object, specifier: Node) -> Iterator[Function]:
        """The public ones, and those that it inherits."""
        body = specifier.child_by_field_name("body")
        is_public = specifier.type == "struct_specifier"
        if body is None:
            return
        for member in body.named_children:
            if member.type == "access_specifier":
                is_public = text_of(member).startswith("public")
            elif member.type == "friend_declaration":
                for function in self._declared_by(file, member.named_children[-1]):
                    if operator := function if function.kind == "print" else as_operator(function):
                        yield operator
            elif is_public and re.match(r"(explicit )?operator bool", _heading(member)):
                yield Function("__bool__", file, _heading(member), "method", problem="a conversion")
            elif is_public:
                is_static = any(text_of(child) == "static" for child in member.children)
                yield from (
                    self._globals(file, member) if is_static else self._fields(file, owner, member)
                )
                for function in self._declared_by(file, member):
                    if function.name == class_name(owner.spelling):
                        yield replace(function, kind="constructor", returns=owner)
                    elif is_static:
                        yield replace(function, kind="static")
                    else:
                        method = replace(function, parameters=(owner, *function.parameters))
                        yield as_operator(method) or replace(method, kind="method")
        clauses = (child for child in specifier.children if child.type == "base_class_clause")
        for base in (text_of(it) for clause in clauses for it in clause.named_children):
            if named := self._types.names.get(base):
                pointer = ObjectPointer(named.spelling)
                yield Function(base, file, base, "upcast", parameters=(owner,), returns=pointer)
                inherited = self._members(file, owner, named.specifier)
                yield from (each for each in inherited if each.name != base)

    def _fields(self, file: str, owner: Object, member: Node) -> Iterator[Function]:
        for declarator in member.children_by_field_name("declarator"):
            with contextlib.suppress(Unsupported):
                kind, _, name = self._types.declared(member, declarator)
                if kind and name and name.type == "field_identifier" and _can_return(kind):
                    field = Function(text_of(name), file, _heading(member), "get")
                    yield replace(field, parameters=(owner,), returns=kind, returns_reference=True)
                    yield replace(field, kind="set", parameters=(owner, kind))

    def _globals(self, file: str, node: Node) -> Iterator[Function]:
        """A list would be a copy, so that setting one of its items would do nothing."""
        for declarator in node.children_by_field_name("declarator"):
            with contextlib.suppress(Unsupported):
                kind, _, name = self._types.declared(node, declarator)
                if name and name.type.endswith("identifier") and isinstance(kind, Number | String):
                    variable = Function(text_of(name), file, _heading(node), "get global")
                    yield replace(variable, returns=kind)
                    if not re.search(r"\bconst(expr)?\b", variable.text):
                        yield replace(variable, kind="set global", parameters=(kind,))

    def _declared_by(self, file: str, node: Node) -> Iterator[Function]:
        if node.type not in _WITH_DECLARATORS:
            return
        for declarator in node.children_by_field_name("declarator"):
            heads = (it for it in syntax.walk(declarator) if it.type == "function_declarator")
            if head := next(heads, None):
                function = Function(syntax.name_of(head), file, _heading(node))
                try:
                    yield self._with_types(function, node, declarator, head)
                except Unsupported as error:
                    yield replace(function, problem=str(error))

    def _with_types(self, function: Function, node: Node, declarator: Node, head: Node) -> Function:
        listed = head.child_by_field_name("parameters") or head
        if function.name == "operator<<" and "ostream" in text_of(listed.named_children[0]):
            owner = self._parameter(listed.named_children[-1], [])
            if isinstance(owner, Object):
                return as_printer(function, owner)
        returns, returns_reference, _ = self._types.declared(node, declarator)
        if returns and not _can_return(returns):
            raise Unsupported("a returned pointer to an unknown number of items")
        if any(child.type in ("...", "variadic_parameter") for child in listed.children):
            raise Unsupported("a variable number of arguments")
        nodes = [
            it for it in listed.named_children if it.type != "comment" and text_of(it) != "void"
        ]
        names = [syntax.name_of(each) for each in nodes]
        return replace(
            function,
            parameters=tuple(self._parameter(each, names) for each in nodes),
            optional=sum(each.type == "optional_parameter_declaration" for each in nodes),
            returns=returns,
            returns_reference=returns_reference,
        )

    def _parameter(self, node: Node, names: list[str]) -> Type:
        kind, is_reference, rest = self._types.declared(
            node, node.child_by_field_name("declarator")
        )
        if kind is None or (rest and "function" in rest.type):
            raise Unsupported("a pointer to a function")
        kind = _with_sizes_from_arguments(kind, names)
        if isinstance(kind, Array) and not is_reference:
            kind = Pointer(kind.item, least=kind.size or "0")
        if isinstance(kind, Pointer) and isinstance(kind.item, Object):
            raise Unsupported("an array of objects")
        if isinstance(kind, Pointer) and is_reference:
            raise Unsupported("a reference to a pointer to an unknown number of items")
        # The student's version may lack the `const`, and takes a plain pointer either way.
        return replace(kind, is_const=False) if isinstance(kind, Pointer | ObjectPointer) else kind


def _with_sizes_from_arguments(kind: Type, names: list[str]) -> Type:
    """In C, `int grid[rows][columns]` takes its sizes from earlier parameters."""
    if not isinstance(kind, Array):
        return kind

    def rename(word: re.Match[str]) -> str:
        return f"(*fairdeal_argument_{names.index(word[0])})" if word[0] in names else word[0]

    return Array(_with_sizes_from_arguments(kind.item, names), re.sub(r"\w+", rename, kind.size))


def _can_return(kind: Type) -> bool:
    if isinstance(kind, Vector | Array):
        return _can_return(kind.item)
    return not isinstance(kind, Pointer) or is_plain(kind) or isinstance(kind.item, Struct)


def _items_in(files: Files) -> Iterator[tuple[str, str, Node]]:
    """Each top-level declaration, with its file and namespace. Headers have the defaults."""
    sources = syntax.sources_in(files)
    for file in sorted(sources, key=lambda name: not name.endswith(HEADER_SUFFIXES)):
        for scope, node in _items(syntax.parse(file, sources[file]), ""):
            yield file, scope, node


def _items(parent: Node, scope: str) -> Iterator[tuple[str, Node]]:
    for node in parent.named_children:
        if node.type == "namespace_definition":
            name = text_of(node.child_by_field_name("name"))
            yield from _items(node, f"{scope}{name}::" if name else scope)
        elif node.type.startswith(_GROUPS):
            yield from _items(node, scope)
        else:
            yield scope, node


def _specifier_of(node: Node) -> Node:
    return node.child_by_field_name("type") or node


def _root(node: Node) -> Node:
    while node.parent:
        node = node.parent
    return node


def _heading(declaration: Node) -> str:
    return " ".join(re.split(r"[{;]", text_of(declaration))[0].split())
