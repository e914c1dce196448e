"""Read a check's source for the things that only work beside the student's code.

These are the things that would go wrong unnoticed. Whatever the proxies can notice, such as a
library's object being passed, is found by running the check (see `grading.isolation`).
"""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from importlib.machinery import PathFinder

from grader.checks.source.scopes import last_name
from grader.checks.source.statements import CHANGING_METHODS, DEFINITIONS, Statement
from grader.model.check import Needs
from grader.model.special_methods import stays_local
from grader.sandbox.launch.interpreter import search_path

from .resolved import Code, running_nodes

_TIME, _MEMORY, _RUNS_TEXT = "it measures time", "it measures memory", "it runs text as code"
# For each reason: patterns for imported names, and after a dot for any object's attribute.
_SIGNS = {
    _MEMORY: r"tracemalloc resource gc weakref sys\.(getsizeof|getrefcount)",
    _TIME: r"""
        time\.(time|perf_counter|process_time|monotonic|thread_time)\w* timeit os\.times trace
        datetime\.datetime\.(now|utcnow) c?[pP]rofile sys\.(settrace|setprofile|monitoring) """,
    _RUNS_TEXT: r"builtins\.(exec|eval) code codeop",
    "it starts a process or a thread": r"""
        subprocess multiprocessing concurrent threading pty signal pytest\.main
        os\.(system|popen|fork\w*|exec\w+|spawn\w+|posix_spawnp?) """,
    "it awaits": r"asyncio unittest\.IsolatedAsyncioTestCase",
    "it loads the student's code itself": r"""
        runpy importlib\.(reload|util|machinery) doctest pickle shelve marshal sys\.modules
        unittest\.(TestLoader|defaultTestLoader|TextTestRunner) \.syspath_prepend """,
    "it looks inside the student's objects": r"""
        inspect dis types enum abc traceback collections\.abc typing\.get_type_hints builtins\.vars
        dataclasses\.(asdict|astuple|fields|is_dataclass|replace)
        numpy\.(may_)?shares?_memory """,
    "it relies on a setting of the whole process": r"""
        logging warnings locale os\.(chdir|putenv|umask) os\.environ\.(update|setdefault|pop|clear)
        contextlib\.chdir sys\.(set\w+|argv\.\w+) decimal\.\w+context random\.[gs]etstate
        time\.tzset calendar\.setfirstweekday numpy\.(random\.seed|set_printoptions|seterr|errstate)
        pandas\.(set_option|option_context) pytest\.(warns|deprecated_call) \.filterwarnings
        \.(caplog|recwarn|assert(No)?Logs|assertWarns\w*|setenv|delenv|chdir|setitem|delitem) """,
    "it uses a mock object": r"unittest\.mock\.(create_autospec|mock_open|AsyncMock) \.mocker",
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
    r"|(warnings\.)?(filterwarnings|simplefilter)"
)


class Reader:
    def __init__(self, students: Collection[str], has_reference: bool) -> None:
        """`students` names the modules that students hand in or are given."""
        self._students = students
        self._known_packages = {*_EXACT_MODULES, *_EXACT_PACKAGES}
        self._known_packages.update(_VALUE_PACKAGES if has_reference else ())

    def is_students(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self._students

    def needs_of(self, code: Code, on_import: list[Statement]) -> Needs:
        """`on_import` is everything in the check's files, since each class there gets defined."""
        asked_about = {text.rpartition(".")[2] for text in code.strings}
        required = (name for name in code.loaded if name.rpartition(".")[2] not in asked_about)
        needs = Needs(required=tuple(sorted(filter(self.is_students, required))))
        signs = list(self._signs(code, [statement.node for statement in on_import]))
        needs = needs._replace(is_safe_apart=self._is_safe_apart(code, signs))
        for reason, sign in signs:
            is_firm = reason in (_TIME, _MEMORY, _RUNS_TEXT)
            return needs._replace(
                reason=f"{reason} ({sign})",
                strength="always" if is_firm else "usually",
                measures_time=reason == _TIME,
                measures_memory=reason == _MEMORY,
            )
        for package in sorted({name.partition(".")[0] for name in code.loaded}):
            if package not in self._known_packages and self._is_library(package):
                return needs._replace(reason=f"it uses the library {package}", strength="guess")
        draws = {name for name in code.loaded if name.startswith("random.")} - {"random.Random"}
        if "random.seed" in draws and len(draws) > 1:  # Apart, each side has its own stream.
            return needs._replace(reason="it seeds and draws random numbers", strength="guess")
        return needs

    def _is_safe_apart(self, code: Code, signs: list[tuple[str, str]]) -> bool:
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
        return PathFinder.find_spec(package, search_path()) is not None

    def _signs(self, code: Code, on_import: list[ast.stmt]) -> Iterator[tuple[str, str]]:
        """Each reason, with the words in the source that show it. The firmest come first."""
        names = {name for name in code.loaded if not self.is_students(name)}
        for node in code.nodes:
            if isinstance(node, ast.Name) and not code.dotted(node):
                names.add(f"builtins.{node.id}")
            elif isinstance(node, ast.Attribute | ast.arg):
                names.add(f".{node.attr if isinstance(node, ast.Attribute) else node.arg}")
            elif isinstance(node, ast.Delete) and isinstance(node.targets[0], ast.Name):
                yield _MEMORY, "del"
        for reason, patterns in _SIGNS.items():
            pattern = re.compile(rf"({'|'.join(patterns.split())})(\..*)?")
            for name in sorted(filter(pattern.fullmatch, names), key=lambda it: (-len(it), it)):
                yield reason, name.removeprefix("builtins").lstrip(".")
        called = {node.func for node in code.nodes if isinstance(node, ast.Call)}
        for node in (*code.nodes, *(it for it in on_import if isinstance(it, ast.ClassDef))):
            yield from self._signs_in(node, code, node in called)

    def _signs_in(self, node: ast.AST, code: Code, is_called: bool) -> Iterator[tuple[str, str]]:
        match node:
            case ast.AsyncFunctionDef() | ast.Await():
                yield "it awaits", "async"
            case ast.ClassDef(bases=bases):
                for base in bases:
                    if any(map(self.is_students, code.dotted(base))):
                        yield "it inherits from the student's class", ast.unparse(base)
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                yield from self._changes(code.dotted(node))
            case ast.Subscript(value=owner, ctx=ast.Store() | ast.Del()):
                yield from self._changes(code.dotted(owner))
            case ast.Attribute(attr=name) | ast.Constant(value=str(name)):
                is_exact = name in _EXACT_DUNDERS or (is_called and not stays_local(name))
                if re.fullmatch(r"__\w+__", name) and not is_exact:
                    yield "it looks inside the student's objects", name
            case ast.Call():
                yield from self._signs_in_call(node, code)

    def _changes(self, targets: set[str]) -> Iterator[tuple[str, str]]:
        for target in sorted(targets):
            if self._is_library(target) and target not in (*_CARRIED_OVER, *_HARMLESS_CHANGES):
                yield "it patches a library", target

    def _signs_in_call(self, call: ast.Call, code: Code) -> Iterator[tuple[str, str]]:
        names, keywords = code.dotted(call.func), {each.arg for each in call.keywords}
        is_scripted = bool(keywords & {"return_value", "side_effect"}) and "wraps" not in keywords
        is_patch = any(re.fullmatch(_PATCHERS, name) for name in names)
        is_monkeypatch = getattr(call.func, "attr", "") in ("setattr", "delattr")
        if is_patch or is_monkeypatch or last_name(call.func) == "setattr":
            target, rest = _target_of(call, code)
            is_own_name = target.rpartition(".")[0] in self._students
            if not (is_patch or is_monkeypatch):
                yield from self._changes({target} - {""})
            elif target not in _CARRIED_OVER and not is_own_name:
                yield "it patches a library or a class", target or ast.unparse(call.func)
            elif is_patch and is_own_name and not (is_scripted or rest or "new" in keywords):
                yield "it uses a mock object", target
        elif any(re.fullmatch(r"unittest\.mock\.\w*Mock", name) for name in names):
            if not is_scripted:
                yield "it uses a mock object", last_name(call.func)
        elif re.search("is_?(instance|subclass)", last_name(call.func), re.IGNORECASE):
            for kind in map(last_name, ast.walk(call.args[-1] if call.args else call.func)):
                if kind in ("property", "staticmethod", "classmethod"):
                    yield "it looks inside the student's objects", kind

    def shares_state(self, code: Code, statements: list[Statement]) -> bool:
        """Whether one check of these files may leave behind something that a later one needs."""
        outer = (each for each in statements if not each.owner and not each.is_import)
        lasting = {name for each in outer for name in each.names} | {"cls", "__class__"}
        for statement in statements:
            for node in running_nodes(statement):
                if statement.owner or isinstance(statement.node, DEFINITIONS):
                    if _is_wide(node) or _changed_by(node) in lasting:
                        return True
                elif any(map(self.is_students, code.dotted(getattr(node, "func", statement.node)))):
                    return True  # It calls the student's code as the file is imported.
        return False


def _evaluates_text(node: ast.AST) -> bool:
    """pandas runs such a text as code, and it may have come from the student."""
    if not isinstance(node, ast.Call) or last_name(node.func) not in ("query", "eval"):
        return False
    return not node.args or not isinstance(node.args[0], ast.Constant)


def _target_of(call: ast.Call, code: Code) -> tuple[str, list[ast.expr]]:
    """The dotted name that a patch is aimed at, if the source shows it, and the other arguments."""
    match call.args:
        case [ast.Constant(value=str(target)), *rest]:
            return target, rest
        case [owner, ast.Constant(value=str(name)), *rest] if code.dotted(owner):
            return f"{min(code.dotted(owner))}.{name}", rest
    return "", []


def _is_wide(node: ast.AST) -> bool:
    match node:
        case ast.keyword(arg="scope", value=ast.Constant(value=scope)):
            return scope != "function"
        case ast.FunctionDef(name=name):
            return name.lower().replace("_", "") in ("setupclass", "setupmodule")
    return isinstance(node, ast.Global)


def _changed_by(node: ast.AST) -> str:
    """The name of the object that this node changes in place, if it does."""
    match node:
        case (
            ast.Attribute(value=owner, ctx=ast.Store())
            | ast.Subscript(value=owner, ctx=ast.Store())
        ):
            return last_name(owner)
        case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in CHANGING_METHODS:
            return last_name(owner)
    return ""
