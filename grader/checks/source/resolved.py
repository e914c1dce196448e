"""A check's code, with the meaning that its imports give to the names in it."""

import ast
import builtins
from collections.abc import Iterable
from functools import cached_property, lru_cache

from grader.checks.source.reach import strings_in
from grader.checks.source.scopes import bindings_of
from grader.checks.source.statements import Statement


@lru_cache(maxsize=4096)
def running_nodes(statement: Statement) -> list[ast.AST]:
    """Its nodes, without those of annotations."""
    hints = (
        getattr(node, key, None) for node in statement.nodes for key in ("annotation", "returns")
    )
    in_hints = {inner for hint in hints if hint for inner in ast.walk(hint)}
    return [node for node in statement.nodes if node not in in_hints]


class Code:
    """Some nodes, and the imports that give meaning to the names in them."""

    def __init__(self, nodes: Iterable[ast.AST], every_node: Iterable[ast.AST]) -> None:
        self.nodes = list(nodes)
        self.imports: dict[str, set[str]] = {}
        self._defined = set(vars(builtins))
        for node in every_node:
            for name, dotted in bindings_of(node, ""):
                self._defined.add(name)
                if dotted:
                    self.imports.setdefault(name, set()).add(dotted)

    def dotted(self, node: ast.AST) -> set[str]:
        """What `np.random.seed` may stand for. It is empty for a name that was not imported."""
        if isinstance(node, ast.Attribute):
            return {f"{owner}.{node.attr}" for owner in self.dotted(node.value)}
        if not isinstance(node, ast.Name):
            return set()
        if node.id in self._defined:
            return self.imports.get(node.id, set())
        return {f"{module}.{node.id}" for module in self.imports.get("*", ())}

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
