"""Find forbidden names in the code that a criterion's checks reach.

This reads the syntax tree, so comments and strings are no offence, nor is a name that the
student defines. It only stops honest students, because `getattr` and `eval` get past it.
"""

import ast
import re
from collections.abc import Collection, Iterable, Mapping

from grader.checks.source.parsing import MAX_PARSED_BYTES, parse
from grader.checks.source.scopes import (
    SCOPES,
    Scope,
    as_imported,
    bindings_of,
    definers_of,
    member_names,
    own_nodes,
    package_of,
    scope_of,
)
from grader.languages.python.wire.names import Origin
from grader.model.evidence import ANY_MEMBER, Offence

from .syntax import is_python, module_files

_MAGIC_WITH_CODE = r"\.run_\w+_magic\('(time|prun|capture|writefile)',"
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_TYPES = (list, str, dict, set, tuple, int, float)
_KEYWORDS: dict[type, str] = {
    ast.For: "for", ast.comprehension: "for", ast.While: "while", ast.Lambda: "lambda",
    ast.Break: "break", ast.Continue: "continue", ast.Global: "global", ast.Try: "try",
    ast.If: "if", ast.IfExp: "if", ast.Import: "import", ast.ImportFrom: "import",
}  # fmt: skip


def find_offences(
    files: Mapping[str, bytes],
    forbidden: Collection[str],
    used: set[Origin],
    members: set[str],
    programs: set[str],
) -> list[Offence]:
    """The checks used the names in `used`, accessed `members`, and ran `programs` whole."""
    search = _Search(files, forbidden, programs)
    search.mention([*members, *_CONSTRUCTORS])
    if "__format__" in members:  # The default `__format__` calls `__str__`.
        search.mention(["__str__"])
    for module, name in used:
        outer, *inner = name.split(".")
        search.enter(module, outer)
        search.mention(inner)
    for program in programs:
        search.reach_file(program)
    found = set(search.run())
    # These methods may never run, so an offence that only they reach is uncertain.
    search.mention(list(search.implicit))
    found |= {each._replace(is_certain=False) for each in search.run() - found}
    unread = {
        Offence(file, number, name, is_certain=False)
        for file, source in files.items()
        for name in forbidden
        if is_python(file) and (number := _line_in_unread_code(source, name.rpartition(".")[2]))
    }
    return sorted([*found, *unread])


def _line_in_unread_code(source: bytes, word: str) -> int:
    """A file that is too large to parse is searched as text, and so is the code in a magic."""
    start = "" if len(source) > MAX_PARSED_BYTES else rf"{_MAGIC_WITH_CODE}.*(\b|\\n)"
    match = re.search(rf"{start}{re.escape(word)}\b".encode(), source)
    return source.count(b"\n", 0, match.start()) + 1 if match else 0


class _Search:
    """Visit the code that the checks used, and then all the code that it refers to."""

    def __init__(
        self, files: Mapping[str, bytes], forbidden: Collection[str], programs: set[str]
    ) -> None:
        self._forbidden = forbidden
        self._follows_imports = bool(programs)
        self._modules = module_files(files)
        trees = {file: parse(source) for file, source in files.items() if is_python(file)}
        self._trees = {
            file: tree if file in programs else as_imported(tree)
            for file, tree in trees.items()
            if tree
        }
        self._globals = {
            file: scope_of(tree, package_of(file)) for file, tree in self._trees.items()
        }
        self._members = {name for tree in self._trees.values() for name in member_names(tree)}
        self._seen: set[ast.AST] = set()
        self._pending: list[tuple[str, ast.AST, list[Scope]]] = []
        self._offences: set[Offence] = set()
        self._reached: set[tuple[str, str]] = set()
        self._read_whole: set[str] = set()
        self._mentioned: set[str] = set()
        # Python, or a library's base class, may call these methods although no code names them.
        self.implicit: set[str] = set()
        # A method of a class that was reached waits here until some code uses its name.
        self._unmentioned: dict[str, list[tuple[str, ast.AST, list[Scope]]]] = {}

    def mention(self, names: Iterable[str]) -> None:
        for name in names:
            self._mentioned.add(name)
            self._pending += self._unmentioned.pop(name, [])

    def _add(self, file: str, statement: ast.AST) -> None:
        if statement not in self._seen:
            self._seen.add(statement)
            self._pending.append((file, statement, []))

    def reach_file(self, file: str) -> None:
        if file in self._read_whole:
            return
        self._read_whole.add(file)
        for methods in self._unmentioned.values():
            self._pending += [method for method in methods if method[0] == file]
        if file in self._trees:
            for statement in self._trees[file].body:
                self._add(file, statement)

    def enter(self, module: str, name: str) -> None:
        """Start at a name that a check used. The student may have imported it from a library."""
        file = self._modules.get(module, "")
        self._reach(file, name)
        if file in self._trees:
            for node in own_nodes(self._trees[file]):
                for bound, dotted in bindings_of(node, package_of(file)):
                    if dotted and (
                        bound == name or (bound == "*" and name not in self._globals[file])
                    ):
                        full_name = dotted if bound == name else f"{dotted}.{name}"
                        self._visit_import(file, getattr(node, "lineno", 0), full_name)

    def _reach(self, file: str, name: str) -> None:
        if file not in self._trees or (file, name) in self._reached:
            return
        self._reached.add((file, name))
        for statement in self._trees[file].body:
            for node in definers_of(statement, name):
                self._add(file, node)
        for dotted in self._globals[file].get(name, ()):
            self._visit_import(file, 0, dotted)  # Line 0 follows the import but reports nothing.
        for module in self._globals[file].get("*", ()):
            self._reach(self._modules.get(module, ""), name)

    def run(self) -> set[Offence]:
        while self._pending:
            file, node, scopes = self._pending.pop()
            self._visit(file, node, scopes)
            inner = scopes
            if isinstance(node, SCOPES):
                inner = [*scopes, scope_of(node, package_of(file))]
            hints = (getattr(node, "annotation", None), getattr(node, "returns", None))
            for child in (each for each in ast.iter_child_nodes(node) if each not in hints):
                # Defaults belong to the outer scope, as in `def f(sorted=sorted)`.
                step = (file, child, scopes if isinstance(child, ast.arguments) else inner)
                if (
                    isinstance(node, ast.ClassDef)
                    and isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
                    and child.name not in self._mentioned
                    and file not in self._read_whole
                ):
                    self._unmentioned.setdefault(child.name, []).append(step)
                    if (
                        child.name.startswith("__")
                        or ANY_MEMBER in self._mentioned
                        or self._has_library_base(file, node)
                    ):
                        self.implicit.add(child.name)
                else:
                    self._pending.append(step)
        return self._offences

    def _has_library_base(self, file: str, node: ast.ClassDef) -> bool:
        roots = (ast.unparse(base).partition(".")[0] for base in node.bases)
        origins = (dotted for root in roots for dotted in self._globals[file].get(root, ()))
        return any(dotted.partition(".")[0] not in self._modules for dotted in origins)

    def _report(self, file: str, line: int, names: list[str], is_certain: bool = True) -> None:
        for name in names:
            if name in self._forbidden and line:
                self._offences.add(Offence(file, line, name, is_certain))

    def _visit(self, file: str, node: ast.AST, scopes: list[Scope]) -> None:
        line = getattr(getattr(node, "target", node), "lineno", 0)
        if isinstance(node, ast.Attribute):
            self.mention([node.attr])
        elif isinstance(node, ast.Name) and not scopes:  # A class may say `__lt__ = is_less`.
            self.mention([node.id])
        if type(node) in _KEYWORDS:
            self._report(file, line, [_KEYWORDS[type(node)]])
        if isinstance(node, ast.Import | ast.ImportFrom):
            for _, dotted in bindings_of(node, package_of(file)):
                self._visit_import(file, line, dotted or "")
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            self._visit_name(file, node, scopes)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            self._visit_attribute(file, node, scopes)

    def _lookup(self, file: str, name: str, scopes: list[Scope]) -> set[str] | None:
        innermost_first = (*reversed(scopes), self._globals[file])
        return next((scope[name] for scope in innermost_first if name in scope), None)

    def _visit_name(self, file: str, node: ast.Name, scopes: list[Scope]) -> None:
        if not any(node.id in scope for scope in scopes):
            self._reach(file, node.id)
        imported = self._lookup(file, node.id, scopes)
        if imported is None:
            stars = self._globals[file].get("*", set())
            own_modules = (self._globals.get(self._modules.get(each, ""), {}) for each in stars)
            if not any(node.id in scope for scope in own_modules):
                self._report(file, node.lineno, [node.id, *(f"{each}.{node.id}" for each in stars)])
        for dotted in imported or ():
            self._visit_import(file, node.lineno, dotted)

    def _visit_import(self, file: str, line: int, dotted: str) -> None:
        module, _, name = dotted.rpartition(".")
        if dotted in self._modules or module in self._modules:
            self._reach(self._modules.get(module, ""), name)
            if self._follows_imports:
                for each in (dotted, module):
                    self.reach_file(self._modules.get(each, ""))
        else:
            self._report(file, line, [dotted, *dotted.split(".")])

    def _visit_attribute(self, file: str, node: ast.Attribute, scopes: list[Scope]) -> None:
        path, owner = [node.attr], node.value
        while isinstance(owner, ast.Attribute):
            path, owner = [owner.attr, *path], owner.value
        imported = self._lookup(file, owner.id, scopes) if isinstance(owner, ast.Name) else None
        line = node.end_lineno or node.lineno
        for dotted in imported or ():
            self._visit_import(file, line, ".".join([dotted, *path]))
        if imported:
            return
        receiver = node.value.id if isinstance(node.value, ast.Name) else ""
        builtin = [f"{kind.__name__}.{node.attr}" for kind in _TYPES if hasattr(kind, node.attr)]
        if node.attr not in self._members:
            self._report(file, line, [node.attr, *builtin])
        elif builtin and receiver not in ("self", "cls"):
            self._report(file, line, [node.attr, *builtin], is_certain=False)
