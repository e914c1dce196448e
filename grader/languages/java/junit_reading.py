"""Find the tests of a JUnit file, and the classes and members that they use."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from grader.languages.compiled import syntax
from grader.languages.compiled.frameworks.mentions import function_names, mentions, without_own_name
from grader.languages.compiled.frameworks.parts import Part, Test, comment
from grader.languages.compiled.frameworks.suite import Reading
from grader.languages.compiled.syntax import JAVA_CLASSES, name_of, text_of
from grader.model.submission import Files

from .packages import qualified

_MAKE_A_TEST = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"}
_MAKE_NO_TEST = re.compile(
    r"(Before|After)\w*|Override|SuppressWarnings|SafeVarargs|Deprecated|Disabled|Ignore|DisplayName"
)
_HOOKS = {"setUp", "tearDown", "toString", "equals", "hashCode"}
_MEMBERS = (
    "method_declaration",
    "field_declaration",
    "constructor_declaration",
    "static_initializer",
    "block",
    "constant_declaration",
)


class JUnitFiles:
    """A class may inherit its tests from another file, so all are read at once."""

    def __init__(self, sources: Files) -> None:
        self._sources = sources
        nodes = [
            (file, it) for file in sources for it in syntax.walk(syntax.parse(file, sources[file]))
        ]
        self._classes = [
            (file, it) for file, it in nodes if it.type in JAVA_CLASSES and _is_named_member(it)
        ]
        self._test_annotations = _MAKE_A_TEST | {
            text_of(it.child_by_field_name("name"))
            for _, it in nodes
            if it.type == "annotation_type_declaration" and _annotations(it).keys() & _MAKE_A_TEST
        }

    def read(self, file: str) -> Reading:
        top = syntax.parse(file, self._sources[file])
        classes = [node for each, node in self._classes if each == file]
        tests = [test for node in classes for test in self._tests_of(file, node)]
        parts = [_import(file, it) for it in top.children if it.type == "import_declaration"]
        parts += [part for node in classes for part in self._parts_of(file, node)]
        bodies = [top, *(it.child_by_field_name("body") or it for it in classes)]
        between = (it for body in bodies for it in body.children if syntax.is_comment(it))
        comments = [comment(file, it.start_byte, it.end_byte) for it in between]
        return Reading(tests, parts, self._problem_with(top, classes), comments)

    def _problem_with(self, top: Node, classes: list[Node]) -> str:
        for member in (it for node in classes for it in _members(node)):
            unknown = [it for it in _annotations(member) if not _MAKE_NO_TEST.fullmatch(it)]
            is_void = text_of(member.child_by_field_name("type")) == "void"
            if unknown and is_void and not self._is_test(member):
                return f"it is not known if @{unknown[0]} makes {name_of(member)} a test. Use @Test"
        return ""

    def _is_test(self, member: Node) -> bool:
        if member.type != "method_declaration":
            return False
        owner = member.parent.parent if member.parent else None
        has_junit3_form = name_of(member).startswith("test") and "public" in _modifiers(member)
        classes = self._with_bases("", owner) if owner and has_junit3_form else []
        is_junit3 = any("TestCase" in _bases(node) for _, node in classes)
        return is_junit3 or bool(_annotations(member).keys() & self._test_annotations)

    def _with_bases(self, file: str, node: Node) -> list[tuple[str, Node]]:
        found = [(file, node)]
        for _, each in found:
            found += [
                it for it in self._classes if name_of(it[1]) in _bases(each) and it not in found
            ]
        return found

    def _tests_of(self, file: str, node: Node) -> Iterator[Test]:
        if node.type != "class_declaration" or "abstract" in _modifiers(node):
            return
        names = [*syntax.classes_around(node), name_of(node)]
        owner = qualified(file, self._sources[file], "$".join(names))
        scope = names[1:] if names[0] == syntax.module_of(file) else names
        for home, each in self._with_bases(file, node):
            for method in filter(self._is_test, _members(each)):
                name = name_of(method)
                title = re.search(r'"(.+)"', _annotations(method).get("DisplayName", ""))
                # A parameterized test may get its values from a method of its own name.
                part = _part(home, method, (), {*names, f"{name}&"})
                shown = (
                    re.sub(r"\\([\"'\\])", r"\1", title[1]) if title else ": ".join([*scope, name])
                )
                yield Test("::".join([*scope, name]), shown, f"{owner}#{name}", (part,))

    def _parts_of(self, file: str, node: Node) -> Iterator[Part]:
        """What a class runs or offers without being asked is needed wherever the class is."""
        owner, body = name_of(node), node.child_by_field_name("body")
        head = [it for it in node.children if it != body or node.type == "enum_declaration"]
        words = {word for it in head for word in _words(it)} | {*syntax.classes_around(node)}
        yield _part(file, node, {owner}, ())._replace(words=frozenset(words))
        members = _members(node)
        has_tests = any(map(self._is_test, syntax.walk(node)))
        for member in (it for it in members if not self._is_test(it)):
            declarators = member.children_by_field_name("declarator")
            names = {name_of(it) for it in declarators or [member]} - {""}
            is_plain = names and not _annotations(member) and not names & _HOOKS
            is_only_named = is_plain and (has_tests or "static" in _modifiers(member))
            parameters = member.child_by_field_name("parameters")
            if member.type == "method_declaration" and parameters:
                names = function_names(name_of(member), syntax.tokens_of(parameters))
            part = _part(file, member, names if is_only_named else {*names, owner}, {owner})
            yield part._replace(variables=frozenset(map(name_of, declarators)))


def _is_named_member(node: Node) -> bool:
    """A class inside a method goes with that method."""
    while node.parent and node.parent.type in (
        "program",
        "class_body",
        "interface_body",
        *JAVA_CLASSES,
    ):
        node = node.parent
    return node.parent is None


def _members(node: Node) -> list[Node]:
    body = node.child_by_field_name("body")
    return (
        [it for it in body.children if it.type in _MEMBERS]
        if body and node.type != "enum_declaration"
        else []
    )


def _modifiers(node: Node) -> list[str]:
    return [it.type for each in node.children if each.type == "modifiers" for it in each.children]


def _annotations(node: Node) -> dict[str, str]:
    """The text of each, by its simple name."""
    found = (it for each in node.children if each.type == "modifiers" for it in each.children)
    named = (it for it in found if it.type.endswith("annotation"))
    return {text_of(it.child_by_field_name("name")).rpartition(".")[2]: text_of(it) for it in named}


def _bases(node: Node) -> set[str]:
    clauses = (
        it
        for it in node.children
        if it.type in ("superclass", "super_interfaces", "extends_interfaces")
    )
    return {word for it in clauses for word in syntax.words_in(it)}


def _words(node: Node) -> frozenset[str]:
    return mentions(syntax.tokens_of(node), has_function_pointers=False)


def _part(file: str, node: Node, names: Iterable[str], more: Iterable[str]) -> Part:
    tokens = without_own_name(syntax.tokens_of(node), own := frozenset(names))
    words = mentions(tokens, has_function_pointers=False).union(more)
    return Part(file, node.start_byte, node.end_byte, own, words)


def _import(file: str, node: Node) -> Part:
    name = re.search(r"(\w+)\s*;", text_of(node))
    return _part(file, node, {name[1]} if name else (), ())
