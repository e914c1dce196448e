"""A check's code, with the meaning that its imports give to the names in it."""

import ast
import builtins
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from grader.checks.source.reach import strings_in
from grader.checks.source.scopes import bindings_of
from grader.checks.source.statements import Statement

from .scopes import last_name, own_nodes

_BUILTINS = set(vars(builtins))


@lru_cache(maxsize=4096)
def running_nodes(statement: Statement) -> list[ast.AST]:
    """Its nodes, without those of annotations."""
    hints = (
        getattr(node, key, None) for node in statement.nodes for key in ("annotation", "returns")
    )
    in_hints = {inner for hint in hints if hint for inner in ast.walk(hint)}
    return [node for node in statement.nodes if node not in in_hints]


class Bindings:
    """The names that some files bind, anywhere in them."""

    def __init__(
        self,
        every_node: Iterable[ast.AST],
        students: Collection[str] = (),
        exported: Collection[str] = (),
    ) -> None:
        """`students` names the student's modules, and `exported` the dotted names known in them."""
        self.students = students
        self.imports: dict[str, set[str]] = {}
        self.defined: set[str] = set()
        for node in every_node:
            match node:  # A change through another name, as after `env = os.environ`, still counts.
                case ast.Assign([ast.Name(name)], ast.Attribute(ast.Name("os" | "sys")) as value):
                    self.imports.setdefault(name, set()).add(ast.unparse(value))
            for name, dotted in bindings_of(node, ""):
                self.defined.add(name)
                if dotted:
                    self.imports.setdefault(name, set()).add(dotted)
        starred = {f"{module}.{name}" for module in self.imports.get("*", ()) for name in _BUILTINS}
        self.builtins = _BUILTINS - {name.rpartition(".")[2] for name in starred & {*exported}}


class ResolvedNodes:
    """Some nodes, and the imports that give meaning to the names in them."""

    def __init__(self, nodes: Iterable[ast.AST], names: Bindings) -> None:
        self.nodes = list(nodes)
        self._names = names

    def dotted(self, node: ast.AST) -> set[str]:
        """What `np.random.seed` may stand for. It is empty for a name that was not imported."""
        if isinstance(node, ast.Attribute):
            return {f"{owner}.{node.attr}" for owner in self.dotted(node.value)}
        if not isinstance(node, ast.Name):
            return set()
        names = self._names
        if node.id in names.defined or node.id in names.builtins:
            return names.imports.get(node.id, set())
        return {f"{module}.{node.id}" for module in names.imports.get("*", ())}

    @cached_property
    def outside_names(self) -> set[str]:
        """The dotted names of what it uses: also `builtins.len`, `fixture.caplog`, `self.assertIs`
        and `monkeypatch.chdir`. A method or variable that only has the same name is not among them.
        """
        names = set(self.loaded)
        bound = {name for node in self.nodes for name, _ in bindings_of(node, "")}
        for node in self.nodes:
            match node:
                case ast.Name(id=name) if name not in bound and not self.dotted(node):
                    names.add(f"builtins.{name}")
                case ast.arg(arg=name):
                    names.add(f"fixture.{name}")
                case ast.Attribute(attr=name) if self.is_monkeypatch_method(node):
                    names.add(f"monkeypatch.{name}")
                case ast.Attribute(attr=name) if name.startswith("assert"):
                    names.add(f"self.{name}")
        if self.attributes & {"getfixturevalue", "usefixtures"}:
            names.update(f"fixture.{text}" for text in self.strings)
        return names

    def is_monkeypatch_method(self, node: ast.expr) -> bool:
        """In a check that has a MonkeyPatch, any object may be it, unless it is the student's."""
        if not isinstance(node, ast.Attribute) or not self._has_monkeypatch:
            return False
        return not self._is_from_student(node.value, seen=frozenset())

    @cached_property
    def _has_monkeypatch(self) -> bool:
        words = {*map(last_name, self.nodes), *self.strings}
        words.update(node.arg for node in self.nodes if isinstance(node, ast.arg))
        return "monkeypatch" in words or any("MonkeyPatch" in name for name in self.loaded)

    def _is_from_student(self, node: ast.AST, seen: frozenset[str]) -> bool:
        if dotted := self.dotted(node):
            return all(name.partition(".")[0] in self._names.students for name in dotted)
        match node:
            case ast.Call(func=inner) | ast.Attribute(value=inner) | ast.Subscript(value=inner):
                return self._is_from_student(inner, seen)
            case ast.Name(id=name) if name not in seen:
                values = self._values_of(name)
                return bool(values) and all(
                    self._is_from_student(it, seen | {name}) for it in values
                )
        return False

    def _values_of(self, name: str) -> list[ast.AST]:
        """All that is assigned to this name, or that the fixture of this name gives."""
        values: list[ast.AST] = []
        for node in self.nodes:
            match node:
                case ast.Assign(targets=[ast.Name(id=target)], value=value) if target == name:
                    values.append(value)
                case ast.FunctionDef() if node.name == name:
                    ends = (it for it in own_nodes(node) if isinstance(it, ast.Return | ast.Yield))
                    values += [end.value for end in ends if end.value]
        return values

    @cached_property
    def loaded(self) -> set[str]:
        loads = (it for it in self.nodes if isinstance(getattr(it, "ctx", None), ast.Load))
        return {name for node in loads for name in self.dotted(node)}

    @cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}

    @cached_property
    def strings(self) -> set[str]:
        return strings_in(self.nodes)
