"""Read a check's source for the things that only work beside the student's code.

These are the things that would go wrong unnoticed. Whatever the proxies can notice, such as a
library's object being passed, is found by running the check (see `grading.isolation`).
"""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from enum import Enum
from functools import cache
from importlib.machinery import PathFinder

from grader.checks.source.scopes import last_name
from grader.checks.source.statements import Statement
from grader.model.check import Needs
from grader.model.special_methods import stays_local
from grader.sandbox.launch.interpreter import search_path

from .resolved import ResolvedNodes


class Need(Enum):
    """The value completes "The check runs together because"."""

    MEMORY = "it measures memory"
    TIME = "it measures time"
    RUNS_TEXT = "it runs text as code"
    PROCESS = "it starts a process or a thread"
    AWAITS = "it awaits"
    LOADS_CODE = "it loads the student's code itself"
    LOOKS_INSIDE = "it looks inside the student's objects"
    SETTING = "it relies on a setting of the whole process"
    MOCK = "it uses a mock object"
    INHERITS = "it inherits from the student's class"
    PATCHES_LIBRARY = "it patches a library"
    PATCHES = "it patches a library or a class"


Sign = tuple[Need, str]  # The text is the words in the source that show the need.
_FIRM = (Need.TIME, Need.MEMORY, Need.RUNS_TEXT)
# For each need, patterns for the dotted names that show it. See `outside_names`.
_SIGNS = {
    Need.MEMORY: r"tracemalloc resource gc weakref sys\.(getsizeof|getrefcount)",
    Need.TIME: r"""
        time\.(time|perf_counter|process_time|monotonic|thread_time)\w* timeit os\.times trace
        datetime\.datetime\.(now|utcnow) c?[pP]rofile sys\.(settrace|setprofile|monitoring) """,
    Need.RUNS_TEXT: r"builtins\.(exec|eval) code codeop",
    Need.PROCESS: r"""
        subprocess multiprocessing concurrent threading pty signal pytest\.main
        os\.(system|popen|fork\w*|exec\w+|spawn\w+|posix_spawnp?) """,
    Need.AWAITS: r"asyncio unittest\.IsolatedAsyncioTestCase",
    Need.LOADS_CODE: r"""
        runpy importlib\.(reload|util|machinery) doctest pickle shelve marshal sys\.modules
        unittest\.(TestLoader|defaultTestLoader|TextTestRunner) monkeypatch\.syspath_prepend """,
    Need.LOOKS_INSIDE: r"""
        inspect dis types enum abc traceback collections\.abc typing\.get_type_hints builtins\.vars
        dataclasses\.(asdict|astuple|fields|is_dataclass|replace)
        numpy\.(may_)?shares?_memory """,
    Need.SETTING: r"""
        logging warnings locale os\.(chdir|putenv|umask) os\.environ\.(update|setdefault|pop|clear)
        contextlib\.chdir sys\.(set\w+|argv\.\w+) decimal\.\w+context random\.[gs]etstate
        time\.tzset calendar\.setfirstweekday numpy\.(random\.seed|set_printoptions|seterr|errstate)
        pandas\.(set_option|option_context) pytest\.(warns|deprecated_call|mark\.filterwarnings)
        fixture\.(caplog|recwarn) self\.(assert(No)?Logs|assertWarns\w*)
        monkeypatch\.(setenv|delenv|chdir|setitem|delitem) """,
    Need.MOCK: r"unittest\.mock\.(create_autospec|mock_open|AsyncMock) fixture\.mocker",
}
_PATTERNS = {need: re.compile(rf"({'|'.join(it.split())})(\..*)?") for need, it in _SIGNS.items()}
# With these, a check can look up a name that it has as a string.
_LOOKS_UP = {
    "getattr",
    "hasattr",
    "setattr",
    "dir",
    "attrgetter",
    "methodcaller",
    "__getattribute__",
}
_CARRIED_OVER = ("builtins.input", "builtins.print", "sys.stdin", "sys.stdout", "sys.stderr")
_HARMLESS_CHANGES = ("sys.path", "sys.dont_write_bytecode", "sys.tracebacklimit")
_PATCHERS = r"unittest\.mock\.patch(\.\w+)?"
_EXACT_DUNDERS = ("__name__", "__doc__", "__file__", "__class__", "__main__")
_EXACT_PACKAGES = ("pytest", "hypothesis", "grader", "gradescope_utils")
# Any other module could act on a student's text with the grader's rights, as sqlite3 does.
_EXACT_MODULES = """
    __future__ array ast base64 bisect builtins calendar cmath codecs collections contextlib copy
    csv dataclasses datetime decimal difflib errno filecmp fnmatch fractions functools glob hashlib
    heapq html importlib io itertools json keyword math numbers operator os pathlib platform pprint
    queue random re secrets shutil stat statistics string struct sys tempfile textwrap time token
    tokenize typing unicodedata unittest uuid zoneinfo
""".split()  # noqa: SIM905
# These keep no state that the student's code sees, so a trial on the reference can decide.
_VALUE_PACKAGES = ("numpy", "pandas", "scipy")
# A check that uses no other library is safe to confirm apart.
SAFE_APART = {*_EXACT_MODULES, *_EXACT_PACKAGES, *_VALUE_PACKAGES, "sklearn"}
# These settings only make a check's own input, or change how it prints and warns.
_MAKES_INPUT = re.compile(
    r"numpy\.(random\.seed|set_printoptions)|pandas\.(set_option|option_context)"
    r"|(warnings|pytest\.mark)\.(filterwarnings|simplefilter)"
)


class NeedsFinder:
    def __init__(self, students: Collection[str], has_reference: bool) -> None:
        """`students` names the modules that students hand in or are given."""
        self._students = students
        self._known_packages = {*_EXACT_MODULES, *_EXACT_PACKAGES}
        self._known_packages.update(_VALUE_PACKAGES if has_reference else ())

    def is_students(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self._students

    def needs_of(self, code: ResolvedNodes, on_import: list[Statement]) -> Needs:
        """`on_import` is everything in the check's files, since each class there gets defined."""
        asked_about = {text.rpartition(".")[2] for text in code.strings}
        required = (name for name in code.loaded if name.rpartition(".")[2] not in asked_about)
        signs = list(self._signs(code, [statement.node for statement in on_import]))
        needs = Needs(
            required=tuple(sorted(filter(self.is_students, required))),
            uses=tuple(sorted(filter(self.is_students, code.loaded))),
            compares_identity=any(map(_compares_identity, code.nodes)),
            is_safe_apart=self._is_safe_apart(code, signs),
        )
        if signs:
            need, words = signs[0]
            return needs._replace(
                reason=f"{need.value} ({words})",
                strength="always" if need in _FIRM else "usually",
                measures_time=need is Need.TIME,
                measures_memory=need is Need.MEMORY,
            )
        if _deletes_an_object(code):  # The report must not keep that object alive.
            reason = "it may watch an object being deleted (del)"
            return needs._replace(reason=reason, strength="guess", measures_memory=True)
        if guess := self._guess(code):
            return needs._replace(reason=guess, strength="guess")
        return needs

    def _guess(self, code: ResolvedNodes) -> str:
        for package in sorted({name.partition(".")[0] for name in code.loaded}):
            if package not in self._known_packages and self._is_library(package):
                return f"it uses the library {package}"
        draws = {name for name in code.loaded if name.startswith("random.")} - {"random.Random"}
        if "random.seed" in draws and len(draws) > 1:  # Apart, each side has its own stream.
            return "it seeds and draws random numbers"
        return ""

    def _is_safe_apart(self, code: ResolvedNodes, signs: list[Sign]) -> bool:
        """Apart, a check has the grader's rights, and none of its settings reach the student."""
        packages = {name.partition(".")[0] for name in code.loaded}
        libraries = filter(self._is_library, packages - SAFE_APART)
        return (
            all(_MAKES_INPUT.fullmatch(sign) for _, sign in signs)
            and not any(libraries)
            and not any(map(_evaluates_text, code.nodes))
        )

    def _is_library(self, dotted: str) -> bool:
        """A package that the sandbox cannot import, such as one on PYTHONPATH, is left alone."""
        package = dotted.partition(".")[0]
        if package in self._students or package in sys.stdlib_module_names:
            return package not in self._students
        return _is_installed(package)

    def _signs(self, code: ResolvedNodes, on_import: list[ast.stmt]) -> Iterator[Sign]:
        """The firmest come first."""
        names = {name for name in code.outside_names if not self.is_students(name)}
        for need, pattern in _PATTERNS.items():
            for name in sorted(filter(pattern.fullmatch, names), key=lambda it: (-len(it), it)):
                yield need, re.sub(r"^(builtins|fixture|monkeypatch|self)\.", "", name)
        for node in (*code.nodes, *(it for it in on_import if isinstance(it, ast.ClassDef))):
            yield from self._signs_in(node, code)
        for name in _special_names_in(code):
            yield Need.LOOKS_INSIDE, name

    def _signs_in(self, node: ast.AST, code: ResolvedNodes) -> Iterator[Sign]:
        match node:
            case ast.AsyncFunctionDef() | ast.Await():
                yield Need.AWAITS, "async"
            case ast.ClassDef(bases=bases):
                for base in bases:
                    if any(map(self.is_students, code.dotted(base))):
                        yield Need.INHERITS, ast.unparse(base)
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                yield from self._changes(code.dotted(node))
            case ast.Subscript(value=owner, ctx=ast.Store() | ast.Del()):
                yield from self._changes(code.dotted(owner))
            case ast.Call(func=ast.Name(id="setattr")):
                yield from self._changes({_target_of(node, code)[0]} - {""})
            case ast.Call():
                yield from self._signs_in_call(node, code)

    def _changes(self, targets: set[str]) -> Iterator[Sign]:
        for target in sorted(targets):
            if self._is_library(target) and target not in (*_CARRIED_OVER, *_HARMLESS_CHANGES):
                yield Need.PATCHES_LIBRARY, target

    def _signs_in_call(self, call: ast.Call, code: ResolvedNodes) -> Iterator[Sign]:
        names, called = code.dotted(call.func), last_name(call.func)
        if any(re.fullmatch(_PATCHERS, name) for name in names):
            yield from self._signs_in_patch(call, code, makes_a_mock=True)
        elif called in ("setattr", "delattr") and code.is_monkeypatch_method(call.func):
            yield from self._signs_in_patch(call, code, makes_a_mock=False)
        elif any(re.fullmatch(r"unittest\.mock\.\w*Mock", name) for name in names):
            if not _is_scripted(call):
                yield Need.MOCK, called
        elif call.args and re.search("is_?(instance|subclass)", called, re.IGNORECASE):
            for kind in map(last_name, ast.walk(call.args[-1])):
                if kind in ("property", "staticmethod", "classmethod"):
                    yield Need.LOOKS_INSIDE, kind

    def _signs_in_patch(
        self, call: ast.Call, code: ResolvedNodes, makes_a_mock: bool
    ) -> Iterator[Sign]:
        target, rest = _target_of(call, code)
        if target in _CARRIED_OVER:
            return
        has_new_value = rest or any(each.arg == "new" for each in call.keywords)
        if target.rpartition(".")[0] not in self._students:
            yield Need.PATCHES, target or ast.unparse(call.func)
        elif makes_a_mock and not has_new_value and not _is_scripted(call):
            yield Need.MOCK, target


@cache
def _is_installed(package: str) -> bool:
    return PathFinder.find_spec(package, search_path()) is not None


def _is_scripted(mock: ast.Call) -> bool:
    keywords = {each.arg for each in mock.keywords}
    return bool(keywords & {"return_value", "side_effect"}) and "wraps" not in keywords


def _special_names_in(code: ResolvedNodes) -> Iterator[str]:
    """The names such as `__dict__` that it uses, and that a proxy would not answer exactly."""
    called = {node.func for node in code.nodes if isinstance(node, ast.Call)}
    names = [
        node.attr
        for node in code.nodes
        if isinstance(node, ast.Attribute) and (node not in called or stays_local(node.attr))
    ]
    if not _LOOKS_UP.isdisjoint(map(last_name, code.nodes)):
        names += sorted(code.strings)
    return (it for it in names if re.fullmatch(r"__\w+__", it) and it not in _EXACT_DUNDERS)


def _deletes_an_object(code: ResolvedNodes) -> bool:
    """Deleting a name that only ever holds a literal cannot run any code."""
    names = [node for node in code.nodes if isinstance(node, ast.Name)]
    deleted = {name.id for name in names if isinstance(name.ctx, ast.Del)}
    literals = {
        target
        for node in code.nodes
        if isinstance(node, ast.Assign) and not any(map(last_name, ast.walk(node.value)))
        for target in node.targets
    }
    plain = {name.id for name in names if name in literals}
    plain -= {it.id for it in names if isinstance(it.ctx, ast.Store) and it not in literals}
    return bool(deleted - plain)


def _compares_identity(node: ast.AST) -> bool:
    match node:
        case ast.Compare(
            ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant(None | True | False)]
        ):
            return False
        case ast.Compare(left=ast.Call(func=ast.Name(id="type"))):
            return False
        case ast.Compare(ops=operators):
            return any(isinstance(each, ast.Is | ast.IsNot) for each in operators)
        case ast.Call(func=function):
            return last_name(function) in ("id", "assertIs", "assertIsNot", "is_", "is_not")
    return False


def _evaluates_text(node: ast.AST) -> bool:
    """pandas runs such a text as code, and it may have come from the student."""
    if not isinstance(node, ast.Call) or last_name(node.func) not in ("query", "eval"):
        return False
    return not node.args or not isinstance(node.args[0], ast.Constant)


def _target_of(call: ast.Call, code: ResolvedNodes) -> tuple[str, list[ast.expr]]:
    """The dotted name that a patch is aimed at, if the source shows it, and the other arguments."""
    match call.args:
        case [ast.Constant(value=str(target)), *rest]:
            return target, rest
        case [owner, ast.Constant(value=str(name)), *rest] if code.dotted(owner):
            return f"{min(code.dotted(owner))}.{name}", rest
    return "", []
