"""A check's code, with the meaning that its imports give to the names in it."""

import ast
import builtins
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache

from grader.checks.source.reach import strings_in
from grader.checks.source.scopes import bindings_of
from grader.checks.source.statements import Statement

from .scopes import last_name, own_nodes
from .statements import SELF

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

    def __init__(self, every_node: Iterable[ast.AST], exported: Collection[str] = ()) -> None:
        """`exported` has the dotted names that `import *` is known to bring from the student."""
        self.imports: dict[str, set[str]] = {}
        self.defined: set[str] = set()
        for node in every_node:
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
        return isinstance(node, ast.Attribute) and self._may_patch(node.value, self._monkeypatches)

    def _may_patch(self, node: ast.AST, patchers: set[str]) -> bool:
        if isinstance(node, ast.Call):  # It may be `request.getfixturevalue("monkeypatch")`.
            is_asked_for = any(getattr(it, "value", None) == "monkeypatch" for it in node.args)
            return is_asked_for or self._may_patch(node.func, patchers)
        if isinstance(node, ast.Attribute) and node.attr == "context":
            return self._may_patch(node.value, patchers)
        return last_name(node) in patchers

    @cached_property
    def _monkeypatches(self) -> set[str]:
        """The names that may hold pytest's MonkeyPatch."""
        patchers, known = {"monkeypatch", "MonkeyPatch"}, 0
        if patchers.isdisjoint([*map(last_name, self.nodes), *self.strings]):
            return set()
        while known < len(patchers):
            known = len(patchers)
            for value, names in self._flows():
                if self._may_patch(value, patchers):
                    patchers.update(filter(None, names))
        return patchers

    def _flows(self) -> Iterator[tuple[ast.AST, Iterable[str]]]:
        """Each value that goes somewhere, with the names under which it may arrive."""
        functions = {it.name: it for it in self.nodes if isinstance(it, ast.FunctionDef)}
        for node in self.nodes:
            match node:
                case ast.Assign(targets=targets, value=value):
                    yield value, map(last_name, targets)
                case ast.withitem(context_expr=value, optional_vars=ast.expr() as target):
                    yield value, [last_name(target)]
                case ast.FunctionDef(name=name):  # It may be a fixture.
                    ends = (it for it in own_nodes(node) if isinstance(it, ast.Return | ast.Yield))
                    yield from ((end.value, [name]) for end in ends if end.value)
                case ast.Call(func=called, args=values, keywords=keywords):
                    yield from ((it.value, [it.arg or ""]) for it in keywords)
                    if function := functions.get(last_name(called), functions.get("__init__")):
                        parameters = [it.arg for it in function.args.args if it.arg not in SELF]
                        yield from zip(values, ([it] for it in parameters), strict=False)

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
