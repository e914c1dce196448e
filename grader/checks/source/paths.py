"""Work out which files a check's source names, or could mean.

Each path that the source builds becomes a text. One that begins at `__file__` is absolute, and a
`*` stands for whatever is known only when the check runs.
"""

import ast
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice, product
from math import prod
from string import printable

from .scopes import last_name
from .statements import FUNCTIONS, SELF, CheckFiles, Statement

Texts = frozenset[str]
_ANY = frozenset("*")
_MOST_TEXTS = 2000
_LONGEST = 300
_MOST_HOLES = 4  # With more, a text is a sentence, and matching it could take long.
# These give the path, or the paths, that they are given.
_UNCHANGING = {
    "str", "fspath", "abspath", "realpath", "normpath", "resolve", "absolute", "as_posix",
    "sorted", "list", "tuple", "set", "reversed", "iglob", "glob",
}  # fmt: skip
_JOINING = {"Path", "PurePath", "join", "joinpath"}
_LISTING = {"iterdir", "listdir", "scandir", "walk"}
_HOLES = re.compile(r"\{[^{}]*\}|%[-\d.]*[sdir]")

Place = tuple[Statement, ast.expr]


def texts_in(files: CheckFiles, statements: Iterable[Statement]) -> set[str]:
    """Every finished text. A folder that only serves to build longer paths is not among them."""
    return set(_texts_in(files, tuple(statements)))


@lru_cache(maxsize=1024)
def _texts_in(files: CheckFiles, statements: tuple[Statement, ...]) -> Texts:
    return _Evaluator(files, statements).finished_texts()


def could_mean(texts: Collection[str], path: str, checks_folder: str) -> bool:
    """Both paths are absolute, with forward slashes."""
    assignment = posixpath.dirname(checks_folder)
    relative = path.removeprefix(f"{checks_folder}/").removeprefix(f"{assignment}/")
    if posixpath.splitext(posixpath.basename(path))[0] in texts:
        return True
    for text in texts:
        # Checks name their own folder for many reasons, such as `sys.path`.
        is_own_folder = f"{checks_folder}/".startswith(f"{text.rstrip('/')}/")
        expression = None if is_own_folder else _expression(text)
        if expression and expression.fullmatch(path if _is_absolute(text) else f"/{relative}"):
            return True
    return False


def _is_absolute(text: str) -> bool:
    return re.match(r"/|\w:/", text) is not None


@lru_cache(maxsize=8192)
def _expression(text: str) -> re.Pattern[str] | None:
    """It matches the file that the text names, or any file in the folder that it names."""
    if not re.search(r"[^\W_]", text) or len(text) > _LONGEST or text.count("*") > _MOST_HOLES:
        return None
    if re.fullmatch(r"\.\w+", text):
        text = f"*{text}"
    parts = [part for part in posixpath.normpath(text).split("/") if part != ".."]
    if not parts:
        return None
    *folders, last = parts
    start = "" if _is_absolute(text) else ".*/"
    middle = "".join("(.*/)?" if part == "*" else f"{_in_a_name(part)}/" for part in folders)
    may_be_a_folder = last == "*" or "*" not in last or _is_absolute(text)
    return re.compile(start + middle + _in_a_name(last) + ("(/.*)?" if may_be_a_folder else ""))


def _in_a_name(part: str) -> str:
    pieces = re.split(r"(\*|\?|\[[^\]]+\])", part)
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = map(_wildcard, pieces[1::2])
    return "".join(pieces)


def _wildcard(glob: str) -> str:
    if glob == "*":
        return "[^/]*"
    choices = [glob, *(character for character in printable if fnmatchcase(character, glob))]
    return f"({'|'.join(map(re.escape, choices))})"


def _combined(combine: Callable[..., str], *parts: Texts) -> Texts:
    if prod(map(len, parts)) > _MOST_TEXTS:
        parts = tuple(_ANY if len(part) > 1 else part for part in parts)
    return frozenset(re.sub(r"\*+", "*", combine(*each)) for each in product(*parts))


def _joined(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def _parent(path: str) -> str:
    return posixpath.dirname(path) or "*"


class _Evaluator:
    def __init__(self, files: CheckFiles, statements: Collection[Statement]) -> None:
        self._folder = files.folder.as_posix()
        self._statements = statements
        # The expressions that each variable may hold. A local one is keyed by its function.
        self._bindings: dict[tuple[Statement | None, str], list[Place]] = {}
        self._known: dict[ast.AST, Texts] = {}
        self._unfinished: set[ast.AST] = set()
        self._listed: set[str] = set()
        functions = (each for each in statements if isinstance(each.node, FUNCTIONS))
        self._functions = {name: each for each in functions for name in each.names}
        for bind in (self._bind_variables, self._bind_loops):  # A loop may be over a variable.
            for statement in statements:
                for node in statement.nodes:
                    bind(statement, node)

    def finished_texts(self) -> Texts:
        for statement in self._statements:
            for node in reversed(statement.nodes):  # Inner nodes come first, to spare the stack.
                if isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                    self._texts(statement, node)
        finished = (texts for node, texts in self._known.items() if node not in self._unfinished)
        return frozenset({text for texts in finished for text in texts} - {"*", ""} | self._listed)

    def _key(self, statement: Statement, variable: ast.AST) -> tuple[Statement | None, str]:
        is_local = isinstance(variable, ast.Name) and isinstance(statement.node, FUNCTIONS)
        return statement if is_local else None, last_name(variable)

    def _bind(self, statement: Statement, variable: ast.AST, value: Place) -> None:
        if isinstance(variable, ast.Name | ast.Attribute):
            self._bindings.setdefault(self._key(statement, variable), []).append(value)
        elif isinstance(variable, ast.Tuple | ast.List):
            row = value[1]
            is_param = isinstance(row, ast.Call) and last_name(row.func) == "param"
            cells = getattr(row, "args" if is_param else "elts", ())
            for each, cell in zip(variable.elts, cells, strict=False):
                self._bind(statement, each, (value[0], cell))

    def _bind_variables(self, statement: Statement, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=[target], value=value):
                self._bind(statement, target, (statement, value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._bind(statement, target, (statement, value))
            case ast.Return(value=ast.expr() as value):  # This serves a call and a fixture alike.
                for name in statement.names:
                    self._bindings.setdefault((None, name), []).append((statement, value))
            case ast.Call(func=called) if last_name(called) in self._functions:
                function = self._functions[last_name(called)]
                assert isinstance(function.node, FUNCTIONS)
                names = [each.arg for each in function.node.args.args if each.arg not in SELF]
                given = [*zip(names, node.args, strict=False)]
                for name, value in given + [(it.arg or "", it.value) for it in node.keywords]:
                    self._bind(function, ast.Name(name), (statement, value))

    def _bind_loops(self, statement: Statement, node: ast.AST) -> None:
        match node:
            case ast.For(target=target, iter=rows) | ast.comprehension(target=target, iter=rows):
                pass
            case ast.Call(func=ast.Attribute(attr="parametrize"), args=[names, rows, *_]):
                self._unfinished.add(names)
                variables: list[ast.expr] = [*map(ast.Name, re.findall(r"\w+", ast.unparse(names)))]
                target = variables[0] if len(variables) == 1 else ast.Tuple(variables)
            case ast.Call(keywords=[*_, ast.keyword(arg="params", value=rows)]):
                target = ast.Attribute(ast.Name("request"), "param")
            case _:
                return
        for row in self._rows_of(statement, rows):
            self._bind(statement, target, row)

    def _rows_of(self, statement: Statement, rows: ast.expr) -> Iterator[Place]:
        places = self._bound_to(statement, rows) or [(statement, rows)]
        for owner, each in places:
            if isinstance(each, ast.List | ast.Tuple | ast.Set):
                self._unfinished.update((rows, each))
                yield from ((owner, row) for row in each.elts)
            else:
                yield statement, rows

    def _bound_to(self, statement: Statement, variable: ast.AST) -> list[Place]:
        if not isinstance(variable, ast.Name | ast.Attribute):
            return []
        local = self._bindings.get(self._key(statement, variable))
        return local or self._bindings.get((None, last_name(variable)), [])

    def _part(self, statement: Statement, node: ast.AST) -> Texts:
        """The texts of a node that goes into a longer one."""
        self._unfinished.add(node)
        return self._texts(statement, node)

    def _texts(self, statement: Statement, node: ast.AST) -> Texts:
        if node not in self._known:
            self._known[node] = _ANY  # A variable may be built from itself.
            self._known[node] = self._evaluate(statement, node) or _ANY
        return self._known[node]

    def _evaluate(self, statement: Statement, node: ast.AST) -> Texts | None:
        def part(each: ast.AST) -> Texts:
            return self._part(statement, each)

        match node:
            case ast.Constant(value=str(text)):
                return frozenset([_HOLES.sub("*", text[: _LONGEST + 1].replace("\\", "/"))])
            case ast.FormattedValue(value=value, format_spec=None):
                return self._numbers(statement, value) or part(value)
            case ast.JoinedStr(values=values):
                return _combined(lambda *texts: "".join(texts), *map(part, values))
            case ast.BinOp(op=ast.Div(), left=left, right=right):
                return _combined(_joined, part(left), part(right))
            case ast.BinOp(op=ast.Add(), left=left, right=right):
                return _combined(str.__add__, part(left), part(right))
            case (
                ast.BinOp(op=ast.Mod(), left=left)
                | ast.Call(func=ast.Attribute(attr="format", value=left))
            ):
                return part(left)
            case ast.Name(id="__file__") | ast.Attribute(value=ast.Name(id="request"), attr="path"):
                return frozenset([_joined(self._folder, statement.file)])
            case ast.Attribute(attr="rootpath" | "rootdir"):
                return frozenset([self._folder])
            case ast.Name(id="tmp_path" | "tmpdir"):
                return frozenset(["/tmp_path"])
            case ast.Attribute(attr="parent", value=path):
                return _combined(_parent, part(path))
            case ast.Attribute(attr="name" | "stem", value=path) if self._bound_to(statement, path):
                part(path)  # A file's name does not open it.
                return None
            case ast.Subscript(
                value=ast.Attribute(attr="parents", value=path), slice=ast.Constant(value=int(up))
            ):
                return _combined(lambda text: _joined(text, *[".."] * (up + 1)), part(path))
            case ast.Call():
                return self._evaluate_call(statement, node)
        places = self._bound_to(statement, node)
        return frozenset(text for place in places for text in self._part(*place))

    def _numbers(self, statement: Statement, variable: ast.expr) -> Texts:
        """For the `n` of f"case{n}.txt"."""
        numbers: list[object] = []
        for _, value in self._bound_to(statement, variable):
            match value:
                case ast.Constant(value=int(number)):
                    numbers.append(number)
                case ast.Call(func=ast.Name(id="range"), args=[*ends]) if 0 < len(ends) < 3 and all(
                    type(getattr(end, "value", None)) is int for end in ends
                ):
                    numbers += islice(range(*map(ast.literal_eval, ends)), _MOST_TEXTS + 1)
                case _:
                    return frozenset()
        return frozenset(map(str, numbers))

    def _evaluate_call(self, statement: Statement, call: ast.Call) -> Texts | None:
        name, owner = last_name(call.func), getattr(call.func, "value", None)
        if name in self._functions:
            return self._part(statement, call.func)
        is_method = owner is not None and last_name(owner) not in ("os", "path", "pathlib", "glob")
        is_method |= owner is not None and bool(self._bound_to(statement, owner))
        nodes = [owner, *call.args] if owner and is_method else call.args
        combine = _combiner(name, is_method, len(nodes))
        if combine is None or isinstance(owner, ast.Constant):
            return None
        texts = _combined(combine, *(self._part(statement, node) for node in nodes))
        if name in _LISTING:
            self._listed |= texts
        return _ANY if name == "listdir" else texts


def _combiner(name: str, is_method: bool, count: int) -> Callable[..., str] | None:
    """What a function of `pathlib`, `os` or `glob` does to this many texts."""
    if name in _JOINING and count:
        return _joined
    if count == 1 and name in _UNCHANGING:
        return str
    if count == 1 and name in _LISTING:
        return lambda folder: _joined(folder, "*")
    if count == 1 and name == "dirname":
        return _parent
    methods: dict[str, Callable[[str, str], str]] = {
        "glob": _joined,
        "rglob": lambda folder, pattern: _joined(folder, "*", pattern),
        "with_name": lambda path, other: _joined(_parent(path), other),
        "with_suffix": lambda path, suffix: posixpath.splitext(path)[0] + suffix,
    }
    return methods.get(name) if is_method and count == 2 else None
