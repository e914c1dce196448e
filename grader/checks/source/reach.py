"""Find the statements that a check uses, by following its names as Python and pytest would."""

import ast
import contextlib
import doctest
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from grader.model.check import Check

from .paths import texts_in
from .scopes import SCOPES, last_name, scope_of
from .statements import FUNCTIONS, SELF, CheckFiles, Statement, chain_of, is_test_class

Chain = tuple[str, ...]  # A name and its attributes. A last "" says that it only has to exist.
# With these, a check can use a definition whose name is only a string.
_LOOKS_UP_NAMES = {"eval", "exec", "globals", "getfixturevalue", "lazy_fixture", "lf"}
_LOOKS_UP_MODULES = {"__import__", "import_module", "importorskip"}


class Reach:
    """Statements, with all that they use and the files that they import."""

    def __init__(self, files: CheckFiles, source: str) -> None:
        self._files = files
        self.source = source
        self._near = files.loaded_by_pytest(source)
        self.statements: dict[Statement, None] = {}  # These two are ordered sets.
        self.loaded: dict[str, None] = {}
        self.names_used: set[tuple[Statement, str]] = set()  # One statement may define several.
        self._attributes: set[str] = set()
        self._fixtures: set[str] = set()
        self._resolved: set[tuple[str, Chain, int | None]] = set()
        # A name may be looked up by its text: in these files, or among the members of `self`.
        self._searched: set[str] = set()
        self._searches_self = False

    def add(self, statements: Iterable[Statement]) -> "Reach":
        for statement in statements:
            self._add(statement)
        known = -1
        while known < len(self.statements):  # Each of these may find more for the others.
            known = len(self.statements)
            self._add_by_name()  # It comes first, because it may only name members and fixtures.
            self._add_members()
            self._add_fixtures()
        return self

    def add_check(self, check: Check) -> "Reach":
        if check.program:
            return self
        if check.examples:
            return self.add([Statement(check.source, _as_function(check.examples))])
        for file in self._near:
            self._load(file, is_seen_by_pytest=True)
        first, *inner = check.function.split("::")[1:] or [""]
        self._attributes.update(inner or [first])
        self._resolve(check.source, (first, ""))
        return self.add([])

    def add_all(self) -> "Reach":
        """Every statement that importing the file would load."""
        for file in self._near:
            self._load(file)
        done: set[str] = set()
        while pending := [file for file in self.loaded if file not in done]:
            done.update(pending)
            top = (each for file in pending for each in self._files.statements_of(file))
            self.add(member for each in top for member in each.with_members())
        return self

    def could_look_up(self) -> list[Statement]:
        """The definitions that a computed name, such as f"{kind}_cases", could mean."""
        if not self._searched and not self._searches_self:
            return []
        texts = texts_in(self._files, self.statements)
        patterns = [text for text in texts if "*" in text and re.search(r"\w", text)]
        return [
            statement
            for statement in self._definitions()
            if any(fnmatchcase(name, it) for name in statement.names for it in patterns)
        ]

    def _definitions(self) -> list[Statement]:
        """Those that are searched."""
        top = [each for file in sorted(self._searched) for each in self._files.statements_of(file)]
        members = [it for each in self.statements for it in each.members if self._searches_self]
        return [each for each in (*top, *members) if not each.is_test]

    def _add(self, statement: Statement) -> None:
        if statement in self.statements:
            return
        self.statements[statement] = None
        if statement.owner:
            self._add(statement.owner)
        for member in statement.members:
            if member.is_used_by_pytest:
                self._add(member)
        for name, dotted in statement.imports:
            if name == "*":
                self._import_all(statement.file, dotted)
            else:
                self._follow_import(statement.file, (*dotted.split("."), ""))
        for module in _modules_imported_by(statement):
            self._follow_import(statement.file, (*module.split("."), ""))
        for chain, is_in_a_function in _chains_in(statement):
            self._follow(statement, chain, is_in_a_function)
        self._fixtures.update(_fixtures_asked_by(statement))

    def _load(self, file: str, is_seen_by_pytest: bool = False) -> None:
        self.loaded[file] = None
        if not is_seen_by_pytest:
            return
        for statement in self._files.statements_of(file):
            brings_all = any(name == "*" for name, _ in statement.imports) and statement.is_import
            if statement.is_used_by_pytest or brings_all:
                self._add(statement)

    def _import_all(self, importer: str, dotted: str) -> None:
        if file := self._files.find_module(dotted, importer):
            self._load(file, is_seen_by_pytest=importer in self._near)

    def _follow(self, statement: Statement, chain: Chain, is_in_a_function: bool) -> None:
        """Add what a name in this statement stands for."""
        name, *attributes = chain
        if name in SELF:
            self._follow_self(statement, attributes)
            return
        if local := [dotted for each, dotted in statement.imports if each == name]:
            for dotted in local:
                self._follow_import(statement.file, (*dotted.split("."), *attributes))
        if name in statement.own_variables:
            return
        siblings = statement.owner.members if statement.owner else []
        for sibling in _definers(name, siblings, _place_among(siblings, statement)):
            if not sibling.is_test:
                self._add(sibling)
        top = self._files.statements_of(statement.file)
        if is_in_a_function or _runs_later(statement):
            # A test runs after the import. Any other function may be called in the middle of it.
            self._resolve(statement.file, chain, len(top) if statement.is_test else None)
        else:
            self._resolve(statement.file, chain, _place_among(top, statement))

    def _follow_self(self, statement: Statement, attributes: list[str]) -> None:
        self._attributes.update(attributes)
        owner = statement.owner
        while owner and not isinstance(owner.node, ast.ClassDef):
            owner = owner.owner
        if attributes or owner is None:
            return
        if is_test_class(owner.node):  # The object is passed on, or is given to `getattr`.
            self._searches_self = True
        else:
            self._add_whole(owner)

    def _resolve(self, file: str, chain: Chain, place: int | None = None) -> None:
        """Add what a name at the top of this file stands for."""
        if (file, chain, place) in self._resolved:
            return
        self._resolved.add((file, chain, place))
        name, *attributes = chain
        definers = _definers(name, self._files.definitions_in(file), place)
        for statement in definers:
            self.names_used.add((statement, name))
            self._add(statement)
            for imported, dotted in statement.imports:
                if imported == name:
                    self._follow_import(file, (*dotted.split("."), *attributes))
            if isinstance(statement.node, ast.ClassDef):
                self._attributes.update(attributes)
                if not attributes:
                    self._add_whole(statement)
        if not definers:
            for module in self._starred_by(file):
                self._resolve(module, chain)

    def _starred_by(self, file: str) -> Iterator[str]:
        for statement in self._files.statements_of(file):
            for name, dotted in statement.imports:
                if name == "*" and (module := self._files.find_module(dotted, file)):
                    self._add(statement)
                    yield module

    def _add_whole(self, kind: Statement) -> None:
        """A class whose objects are made or passed on may have any member used."""
        assert isinstance(kind.node, ast.ClassDef)
        for member in kind.with_members():
            if not member.is_test:
                self._add(member)
        for base in filter(None, map(chain_of, kind.node.bases)):
            self._resolve(kind.file, tuple(base))

    def _follow_import(self, importer: str, chain: Chain) -> None:
        """The chain begins with a module's dotted name, and may go on with names in it."""
        for length in range(1, len(chain) + 1):
            file = self._files.find_module(".".join(chain[:length]), importer)
            if file is None:
                continue
            self._load(file)
            if chain[length:]:
                self._resolve(file, chain[length:])
            else:  # The module itself is passed on, or is given to `getattr`.
                self._searched.add(file)

    def _add_members(self) -> None:
        wanted = {f".{name}" for name in self._attributes | self._fixtures}
        for owner in list(self.statements):
            for member in owner.members:
                if member.names & wanted:
                    self._add(member)

    def _add_fixtures(self) -> None:
        """The nearest fixture of a name hides the others, unless it asks for them."""
        for name in list(self._fixtures):
            for file in self._near:
                found = self._fixtures_named(name, file, set())
                if found:
                    self._resolve(file, (name,))
                if any(name not in _fixtures_asked_by(each) for each in found):
                    break

    def _fixtures_named(self, name: str, file: str, seen: set[str]) -> list[Statement]:
        """Those that the file defines or imports."""
        if file in seen:
            return []
        found = []
        for statement in self._files.statements_of(file):
            if name in statement.names and not statement.is_import and _may_be_a_fixture(statement):
                found.append(statement)
            for imported, dotted in statement.imports:
                module, _, original = dotted.rpartition(".")
                if imported == "*":
                    module, original = dotted, name
                if imported in (name, "*") and (other := self._files.find_module(module, file)):
                    found += self._fixtures_named(original, other, seen | {file})
        return found

    def _add_by_name(self) -> None:
        nodes = [node for statement in self.statements for node in statement.nodes]
        called = {last_name(node.func) for node in nodes if isinstance(node, ast.Call)}
        has_plugins = any("pytest_plugins" in each.names for each in self.statements)
        is_searching = self._searched or self._searches_self or has_plugins
        if not is_searching and called.isdisjoint(_LOOKS_UP_NAMES | _LOOKS_UP_MODULES):
            return
        words = texts_in(self._files, self.statements) | strings_in(nodes)
        if called & {"eval", "exec"}:
            words |= {word for text in words for word in re.findall(r"\w+", text)}
        if called & _LOOKS_UP_MODULES or has_plugins:
            self._search_modules_named(words)
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        if self._searches_self:
            self._attributes |= words | attributes
        if called & _LOOKS_UP_NAMES:
            self._fixtures |= words
            self._searched.update(each.file for each in self.statements)
        for file in sorted(self._searched):
            # A module that is held in a variable has its names used as attributes.
            self._resolve_any_of(words if file in self._near else words | attributes, file)

    def _search_modules_named(self, words: set[str]) -> None:
        for word in words:
            if file := self._files.find_module(word, self.source):
                self._load(file)
                self._searched.add(file)

    def _resolve_any_of(self, names: set[str], file: str) -> None:
        for statement in self._files.statements_of(file):
            if not statement.is_test:
                for name in statement.names & names:
                    self._resolve(file, (name,))


def _definers(name: str, statements: list[Statement], place: int | None) -> list[Statement]:
    """If a variable is used again for something else, only its value at this place counts."""
    found: list[Statement] = []
    has_passed = False
    for at, statement in enumerate(statements):
        if name not in statement.names:
            continue
        is_new = name in statement.own_variables and not isinstance(
            statement.node, ast.If | ast.Try
        )
        if statement.owner and statement.owner is not statements[0].owner:
            found.append(statement)  # A set-up function makes it, after the import.
            continue
        if is_new and place is not None:
            has_passed |= at > place
            found = found if has_passed else []
        if not has_passed:
            found.append(statement)
    return found


def _place_among(statements: list[Statement], statement: Statement | None) -> int | None:
    while statement and statement not in statements:
        statement = statement.owner
    return statements.index(statement) if statement else None


def _runs_later(statement: Statement) -> bool:
    owner = statement.owner
    return owner is not None and (isinstance(owner.node, FUNCTIONS) or _runs_later(owner))


@lru_cache(maxsize=4096)
def _reach_of(files: CheckFiles, check: Check) -> Reach:
    return Reach(files, check.source).add_check(check)


def reach_of(files: CheckFiles, check: Check) -> Reach:
    """All the cases of one function share the result, so it must not be changed."""
    bare = Check(check.function, "", check.source, examples=check.examples, program=check.program)
    return _reach_of(files, bare)


def strings_in(nodes: Iterable[ast.AST]) -> set[str]:
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    return {value for value in constants if type(value) is str}


def trees_of(examples: list[doctest.Example]) -> list[ast.Module]:
    trees = []
    for example in examples:
        with contextlib.suppress(SyntaxError):  # An example may expect that error.
            trees.append(ast.parse(example.source))
    return trees


def _as_function(examples: str) -> ast.stmt:
    """A doctest as one statement. Its names are the student's, except for those it imports."""
    function = ast.parse("def examples(): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    trees = trees_of(doctest.DocTestParser().get_examples(examples))
    function.body = [line for tree in trees for line in tree.body]
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    function.args.kwonlyargs = [ast.arg(name) for name in names]
    return function


def _may_be_a_fixture(statement: Statement) -> bool:
    """A decorator of the instructor's, or a call, may make one too."""
    if isinstance(statement.node, FUNCTIONS):
        return bool(statement.node.decorator_list)
    return any(last_name(node) == "fixture" for node in statement.nodes)


def _modules_imported_by(statement: Statement) -> Iterator[str]:
    """`import a.b` binds only `a`, but loads both."""
    for node in statement.nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@lru_cache(maxsize=4096)
def _fixtures_asked_by(statement: Statement) -> frozenset[str]:
    asked: set[str] = set()
    given: set[str] = set()  # `parametrize` gives these their values, in place of any fixture.
    for node in statement.nodes:
        if isinstance(node, ast.Call) and node.args:
            if last_name(node.func) == "usefixtures":
                asked |= strings_in(node.args)
            is_direct = not any(keyword.arg == "indirect" for keyword in node.keywords)
            if last_name(node.func) == "parametrize" and is_direct:
                given.update(re.findall(r"\w+", ast.unparse(node.args[0])))
    node = statement.node
    if isinstance(node, FUNCTIONS) and (statement.is_test or _may_be_a_fixture(statement)):
        asked |= {each.arg for each in (*node.args.args, *node.args.kwonlyargs)} - given
    return frozenset(asked - set(SELF))


@lru_cache(maxsize=4096)
def _chains_in(statement: Statement) -> frozenset[tuple[Chain, bool]]:
    """The names that it takes from outside itself or imports, and whether a function does so."""
    own_nodes, imported = set(statement.nodes), {name for name, _ in statement.imports}
    bases = statement.node.bases if isinstance(statement.node, ast.ClassDef) else []
    chains: set[tuple[Chain, bool]] = set()
    pending: list[tuple[ast.AST, set[str], bool]] = [(statement.node, set(), False)]
    while pending:
        node, local, is_later = pending.pop()
        chain = _plain_chain(node)
        if not chain:
            inner = local | set(scope_of(node, "")) if isinstance(node, SCOPES) else local
            outside = _evaluated_outside(node)
            for child in own_nodes.intersection(ast.iter_child_nodes(node)):
                is_body = child not in outside and isinstance(node, (*FUNCTIONS, ast.Lambda))
                pending.append((child, local if child in outside else inner, is_later or is_body))
        elif chain[0] in imported or chain[0] in SELF or chain[0] not in local:
            # Of a base, only those members are needed that the subclass's own code mentions.
            chains.add(((*chain, "") if node in bases and statement.members else chain, is_later))
    return frozenset(chains)


def _evaluated_outside(node: ast.AST) -> list[ast.AST]:
    """A function's decorators and defaults do not see its own variables."""
    if isinstance(node, FUNCTIONS):
        return [node.args, *node.decorator_list]
    if isinstance(node, ast.Lambda):
        return [node.args]
    return list(getattr(node, "generators", ()))[:1]


def _plain_chain(node: ast.AST) -> Chain:
    """Gives ("a", "b") for `a.b`. All the ways to name the running test's class give "self"."""
    match node:
        case ast.Name(id=name, ctx=ast.Load() | ast.Del()):
            return (name,)
        case ast.Call(func=ast.Name(id="super")):
            return ("self",)
        case ast.Call(func=ast.Name(id="type"), args=[ast.Name(id="self")]):
            return ("self",)
        case ast.Attribute(value=ast.Name(id="request" | "metafunc"), attr="cls" | "instance"):
            return ("self",)
        case ast.Attribute(value=owner, attr=attribute) if chain := _plain_chain(owner):
            return (*chain, attribute)
    return ()
