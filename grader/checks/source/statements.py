"""Split the files of checks into statements that can be kept or left out one by one."""

import ast
import copy
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

from grader.files import files_under
from grader.text import python_as_utf8

from .scopes import as_imported, bindings_of, last_name, scope_of

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
SELF = ("self", "cls")
_USED_BY_PYTEST = re.compile(
    r"pytest_\w+|pytestmark|(setup|teardown)(_module|_function|_class|_method)?"
    r"|(setUp|tearDown)(Module|Class)?|async(SetUp|TearDown)|__(?!all__)\w+__"
)
CHANGING_METHODS = ("append", "extend", "add", "update", "insert", "pop", "remove", "setdefault")
_SET_UP = re.compile(r"set_?up(_?(class|module|method|function))?", re.IGNORECASE)
# These hold solutions, so no check is ever given them.
_ANSWERS = re.compile(r"samples/.*|equivalent\.yaml")


class Statement:
    """A statement at the top of a file, or a member of a class or of a set-up function."""

    def __init__(
        self,
        file: str,
        node: ast.stmt,
        owner: "Statement | None" = None,
        asked_as: Iterable[str] = (),
    ) -> None:
        self.file = file
        self.node = node
        self.owner = owner
        self.members = [
            Statement(file, each, self, names)
            for member, names in _members_of(node)
            for each in _one_name_each(member)
        ]
        # In `pytest_generate_tests`, it is for the checks that have one of these names or fixtures.
        self.asked_as = {f".{name}" for name in asked_as}
        # What it defines or changes. An attribute's name begins with a dot.
        self.names = _names_defined_by(node, owner) | self.asked_as

    def with_members(self) -> Iterator["Statement"]:
        yield self
        for member in self.members:
            yield from member.with_members()

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Its own nodes, without those of its members."""
        members = {member for member, _ in _members_of(self.node)}
        nodes: list[ast.AST] = [self.node]
        for node in nodes:
            nodes += [child for child in ast.iter_child_nodes(node) if child not in members]
        return nodes

    @cached_property
    def imports(self) -> list[tuple[str, str]]:
        """Each name that it imports, with the dotted name behind it."""
        bindings = (binding for node in self.nodes for binding in bindings_of(node, ""))
        return [(name, dotted.lstrip(".")) for name, dotted in bindings if dotted]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @cached_property
    def is_fixture(self) -> bool:
        return "fixture" in self._decorators

    @property
    def is_test(self) -> bool:
        return _is_test(self.node) and not self.is_fixture

    @cached_property
    def is_used_by_pytest(self) -> bool:
        """Whether pytest or Python uses it although no check mentions it."""
        if self.is_fixture or "autouse" in self._decorators:
            return re.search(r"autouse=(?!False)", self._decorators) is not None
        return any(map(_USED_BY_PYTEST.fullmatch, self.names))

    @cached_property
    def own_variables(self) -> set[str]:
        """Those that it sets before it reads them, such as the `file` of a `with`."""
        if isinstance(self.node, DEFINITIONS):
            return set()
        first_uses: dict[str, ast.Name] = {}
        for name in _names_in_order(self.node):
            first_uses.setdefault(name.id, name)
        return {
            it for it in self.names & first_uses.keys() if isinstance(first_uses[it].ctx, ast.Store)
        }

    @cached_property
    def changes(self) -> set[str]:
        """The names of the objects that it changes in place, in its functions too."""
        changed = {root_of(each) for each in _objects_changed_by(self.node)}
        return changed | {
            name for it in self.nodes if isinstance(it, ast.Global) for name in it.names
        }

    @property
    def _decorators(self) -> str:
        return " ".join(map(ast.unparse, getattr(self.node, "decorator_list", ())))


class CheckFiles:
    """All that lies in assignment/. Each file is named by its path from the folder of checks."""

    def __init__(self, folder: Path, students: Mapping[str, str]) -> None:
        """`students` has the file of each module that students hand in or are given."""
        self.folder = folder
        self.students = students
        self.paths: dict[str, Path] = {}
        for path in files_under(folder.parent):
            name = path.relative_to(folder.parent).as_posix()
            if path.is_relative_to(folder):
                self.paths[path.relative_to(folder).as_posix()] = path
            elif not _ANSWERS.fullmatch(name):
                self.paths[f"../{name}"] = path
        self._python = {
            name: python_as_utf8(path.read_bytes())[0]
            for name, path in self.paths.items()
            if name.endswith(".py")
        }
        self.sources = {name: it for name, it in self._python.items() if not name.startswith("../")}
        self._statements: dict[str, list[Statement]] = {}
        self._definitions: dict[str, list[Statement]] = {}
        self._modules: dict[tuple[str, str], str | None] = {}

    def definitions_in(self, file: str) -> list[Statement]:
        """Those at the top, and the lines of a set-up function that make a global."""
        if file in self._definitions:
            return self._definitions[file]
        found = self._definitions[file] = list(self.statements_of(file))
        for members in [statement.members for statement in found]:
            declared = (each.node for each in members if isinstance(each.node, ast.Global))
            names = {name for node in declared for name in node.names}
            found += [member for member in members if member.names & names]
        return found

    def source_of(self, file: str) -> bytes:
        return self._python[file]

    def statements_of(self, file: str) -> list[Statement]:
        """Those at the top of the file. An import has one for each name that it brings."""
        if file not in self._statements:
            self._statements[file] = _split(file, self._python.get(file, b""))
        return self._statements[file]

    def loaded_by_pytest(self, file: str) -> list[str]:
        """The file, and the conftests and packages above it. The nearest come first."""
        folders = PurePosixPath(file).parents
        names = (str(it / name) for it in folders for name in ("conftest.py", "__init__.py"))
        return [name for name in dict.fromkeys([file, *names]) if name in self._python]

    def find_module(self, dotted: str, importer: str) -> str | None:
        """The file that this import means, if it is one of ours."""
        if (dotted, importer) not in self._modules:
            self._modules[dotted, importer] = self._search_for_module(dotted, importer)
        return self._modules[dotted, importer]

    def _search_for_module(self, dotted: str, importer: str) -> str | None:
        if dotted.partition(".")[0] in self.students:
            return None
        path = dotted.replace(".", "/")
        endings = (f"{path}.py", f"{path}/__init__.py")
        folders = [*PurePosixPath(importer).parents, PurePosixPath(".")]
        near = [str(folder / ending) for folder in folders for ending in endings]
        if dotted.partition(".")[0] not in sys.stdlib_module_names:
            # A check may have put another folder on `sys.path`.
            elsewhere = tuple(f"/{ending}" for ending in endings)
            near += [name for name in self._python if name.endswith(elsewhere)]
        return next((name for name in near if name in self._python), None)


def _split(file: str, source: bytes) -> list[Statement]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # Importing the file will report this.
        return []
    imported = as_imported(tree).body
    nodes = [node for node in tree.body if node in imported or _only_runs_the_tests(node)]
    statements = [Statement(file, each) for node in nodes for each in _one_name_each(node)]
    variables = {name for each in statements if not each.is_import for name in each.names}
    for statement in statements:
        if not isinstance(statement.node, DEFINITIONS):
            statement.names |= variables & statement.changes
    return statements


def _only_runs_the_tests(node: ast.stmt) -> bool:
    """This finds `unittest.main()` under a `__main__` guard."""
    match node:
        case ast.If(body=[ast.Expr(value=ast.Call(func=ast.Attribute(attr="main")))]):
            return True
    return False


def _one_name_each(node: ast.stmt) -> Iterator[ast.stmt]:
    """Splits `import a, b` and `a, b = 1, 2`."""
    match node:
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            for alias in aliases:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)) if (
            _are_independent(targets, values)
        ):
            for target, value in zip(targets, values, strict=True):
                yield ast.copy_location(ast.Assign([target], value), node)
        case _:
            yield node


def _are_independent(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    read = {last_name(node) for value in values for node in ast.walk(value)}
    is_plain = not any(isinstance(each, ast.Starred) for each in (*targets, *values))
    return (
        is_plain
        and len(targets) == len(values)
        and read.isdisjoint(filter(None, map(last_name, targets)))
    )


def _is_test(node: ast.AST) -> bool:
    return isinstance(node, DEFINITIONS) and node.name.lower().startswith("test")


def is_test_class(node: ast.AST) -> bool:
    if not isinstance(node, ast.ClassDef):
        return False
    has_test_base = any("Test" in last_name(base) for base in node.bases)
    return has_test_base or any(map(_is_test, (node, *node.body)))


def _members_of(node: ast.stmt) -> Iterator[tuple[ast.stmt, set[str]]]:
    """Each comes with its `asked_as`."""
    if isinstance(node, ast.ClassDef):
        # Any other class may need members that nothing mentions, as a dataclass needs its fields.
        if is_test_class(node) or not (node.bases or node.decorator_list):
            yield from ((member, set()) for member in node.body)
    elif isinstance(node, ast.FunctionDef) and node.name == "pytest_generate_tests":
        yield from _in_branches(node.body, set())
    elif isinstance(node, ast.FunctionDef):
        is_autouse = any("autouse" in ast.unparse(each) for each in node.decorator_list)
        if is_autouse or _SET_UP.fullmatch(node.name):
            yield from ((member, set()) for member in node.body)


def _in_branches(body: list[ast.stmt], names: set[str]) -> Iterator[tuple[ast.stmt, set[str]]]:
    """For `if "name" in metafunc.fixturenames`, and `if metafunc.function.__name__ == "name"`."""
    for node in body:
        match node:
            case ast.If(test=ast.Compare(ops=[ast.In() | ast.Eq()]) as test) if re.search(
                r"fixturenames|__name__", ast.unparse(test)
            ):
                texts = (it.value for it in ast.walk(test) if isinstance(it, ast.Constant))
                yield from _in_branches(node.body, set(map(str, texts)) or names)
                yield from _in_branches(node.orelse, names)
            case _:
                yield node, names


def _names_in_order(node: ast.AST) -> Iterator[ast.Name]:
    """In the order in which Python evaluates them."""
    pending = [node]
    while pending:
        node = pending.pop()
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Name):
            yield node
        elif isinstance(node, ast.AugAssign):
            children = [ast.Name(root_of(node.target), ast.Load()), *children]
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.For):
            source = node.iter if isinstance(node, ast.For) else node.value
            children.sort(key=lambda child: child is not source)
        pending += reversed(children)


def _names_defined_by(node: ast.stmt, owner: Statement | None) -> set[str]:
    names = set(scope_of(ast.Module([node], []), "")) - {"*"}
    for decorator in getattr(node, "decorator_list", ()):
        keywords = getattr(decorator, "keywords", ())
        names |= {str(getattr(it.value, "value", "")) for it in keywords if it.arg == "name"}
    if owner is None:
        return names
    if isinstance(owner.node, ast.ClassDef):
        return names | {f".{name}" for name in names}
    for changed in _objects_changed_by(node):
        root, *attributes = chain_of(changed) or [""]
        if root == "request" and attributes[:1] in (["cls"], ["instance"]):
            root, *attributes = "self", *attributes[1:]
        if root in SELF and attributes:
            names.add(f".{attributes[0]}")
        elif root in scope_of(owner.node, "") and root not in (*SELF, "metafunc"):
            names.add(root)
    return names


def _objects_changed_by(statement: ast.stmt) -> Iterator[ast.expr]:
    """As by `cases.append(1)`, `cases["a"] = 1` or `self.cases = []`."""
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                yield node
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))):
                yield owner
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in CHANGING_METHODS:
                yield owner
            case ast.Call(args=[first, *_]) if last_name(node.func) in ("setattr", "shuffle"):
                yield first


def chain_of(node: ast.AST) -> list[str]:
    """Gives ["a", "b"] for `a.b` and for `a.b[0]`, and [] if it does not begin with a name."""
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.Subscript):
        return chain_of(node.value)
    if isinstance(node, ast.Attribute) and (owner := chain_of(node.value)):
        return [*owner, node.attr]
    return []


def root_of(node: ast.AST) -> str:
    return "".join(chain_of(node)[:1])
