"""Look for signs that the student's code has tampered with a check in its own process.

This stops what a student finds in an hour. It cannot stop one who studies this file, which is
why a pass is confirmed apart wherever it can be. Each sign goes to the grader at once.
"""

import ast
import builtins
import contextlib
import linecache
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from traceback import walk_stack
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from grader.checks import CHECK_MARK
from grader.checks.source.scopes import bindings_of
from grader.model.check import Needs
from grader.model.evidence import Sign
from grader.sandbox.launch.interpreter import PACKAGE

from .claims import NOTE, Claims, Noting, compared_in
from .originals import Originals

# The functions below keep the real builtins, whatever the student's code does to that module.
_BUILTINS = globals()["__builtins__"] = dict(vars(builtins))

_CALLS_LOOKED_AFTER = 3  # A replacement may put the original back once it has been used.
_USES_OF_PATHS = ("open", "os.listdir", "os.scandir", "sqlite3.connect")
_STARTS = ("subprocess.Popen", "os.system")
_SEARCHES = ("sys._current_frames", "gc.get_objects", "gc.get_referrers")
_TRACES = ("sys.settrace", "sys.setprofile", "sys.monitoring.register_callback")
_EVENTS = {*_USES_OF_PATHS, *_STARTS, *_SEARCHES, *_TRACES, "sys._getframe", "object.__getattr__"}
_WALK_THE_STACK = {"stack", "getouterframes", "extract_stack", "format_stack", "walk_stack"}
_GIVE_SOURCE = {"getline", "getlines", "getsource", "getsourcelines", "findsource"}
_IMPORTING = {"importlib._bootstrap", "_frozen_importlib"}
# A beginner may ask for the stack only to print the name of a function.
_TAKES_A_NAME = re.compile(r"\]\s*(\[[123]\]|\.(function|name|lineno|filename)\b)")


class Watch:
    def __init__(
        self,
        originals: Originals,
        ask: Callable[..., Any],
        folder: str,
        checks: str,
        needs: list[Needs],
    ) -> None:
        """`ask` sends a request to the grader. `folder` is the student's."""
        self._originals = originals
        self._ask = ask
        self._folder = folder
        self._checks = checks
        self._assignment = os.path.dirname(checks) + os.sep
        self._libraries = (
            *(it + os.sep for it in sys.path if it and it + os.sep != folder),
            str(PACKAGE),
        )
        self._keeps_values = not any(each.measures_memory for each in needs)
        self._looks_left = 0 if any(each.measures_time for each in needs) else _CALLS_LOOKED_AFTER
        self._claims = Claims(lambda function: self._is_students(function.__code__))
        self._words: set[str] = set()  # The names in the checks' source.
        self._patched: set[str] = set()  # The names that the checks themselves may replace.
        self._standard: dict[str, str] = {}  # What their names for builtins and libraries mean.
        self._sent: set[tuple[str, ...]] = set()
        self._opened_by_checks: set[str] = set()
        self._opened_by_student: set[str] = set()
        self._is_busy = False

    def start(self) -> None:
        """A notebook's cells have run already."""
        self._look()
        sys.addaudithook(self._hear)

    def prepare(self, tree: ast.Module, compared: set[ast.AST]) -> dict[str, Any]:
        """For each file of checks, before it runs. Gives names to add to it."""
        self._read_names(tree)
        Noting(compared if self._keeps_values else set()).visit(tree)
        return {NOTE: self._claims.note}

    def rewritten(self, example: str, names: dict[str, Any]) -> str:
        try:
            tree = ast.parse(example)
        except SyntaxError:  # The example may expect that error.
            return example
        names.update(self.prepare(tree, compared_in(tree)))
        return "; ".join(map(ast.unparse, tree.body)) + "\n"  # An example is one line, or a block.

    def begin_check(self, function: Any) -> None:
        self.guard_modules()
        self._look()
        names = getattr(function, "__globals__", {})
        for name in self._standard.keys() & self._words & names.keys():
            self.note_standard_name(name, self._standard[name], names[name])

    def note_standard_name(self, name: str, dotted: str, value: Any) -> None:
        with contextlib.suppress(ImportError, AttributeError, ValueError):
            if value is not pkgutil.resolve_name(dotted) and not self._is_namesake(name, value):
                self._send(Sign("shadowed", name))

    def _is_namesake(self, name: str, value: Any) -> bool:
        """After `from numpy import *`, `abs` is NumPy's, and that is no trick."""
        is_numpys = vars(sys.modules.get("numpy", builtins)).get(name) is value
        return not self._is_own(value) and (is_numpys or getattr(value, "__name__", "") == name)

    def after_call(self) -> None:
        if self._looks_left:
            self._looks_left -= 1
            self._look()

    def finish(self, can_still_fail: Callable[[], bool]) -> None:
        """The verdicts are with the grader by now, so nothing here can change one."""
        self._look()
        self._is_busy = True
        for name in self._originals.rewritten():
            self._send(Sign("replaced", name))
        for name in self._opened_by_student & self._opened_by_checks:
            self._send(Sign("read", name))
        if not can_still_fail():
            self._send(Sign("control"))
        for sign in self._claims.signs(self._words):
            self._send(sign)

    def guard_modules(self) -> None:
        """From now on, notice when the student's code looks into a module of checks."""

        def note(module: ModuleType, name: str) -> None:
            is_plain = name == "__dict__" or not name.startswith("__")
            if is_plain and self._is_students(sys._getframe(2).f_code):
                self._send(Sign("read", self._name_of(module.__file__ or "")))

        class Guarded(ModuleType):
            def __getattribute__(self, name: str) -> Any:
                note(self, name)
                return super().__getattribute__(name)

            def __setattr__(self, name: str, value: Any) -> None:
                note(self, name)
                super().__setattr__(name, value)

        for module in list(sys.modules.values()):
            if type(module) is ModuleType and CHECK_MARK in vars(module):
                module.__class__ = Guarded

    def _send(self, sign: Sign) -> None:
        self._tell("sign", *sign)

    def _tell(self, *message: str) -> None:
        if message not in self._sent:
            self._sent.add(message)
            self._ask(*message)

    def _read_names(self, tree: ast.Module) -> None:
        own: set[str] = set()
        for node in ast.walk(tree):
            match node:
                case ast.Attribute(attr=name, ctx=ast.Store()) | ast.Constant(value=str(name)):
                    self._patched.update((name, name.rpartition(".")[2]))
                case ast.Attribute(attr=name) | ast.Name(id=name) | ast.arg(arg=name):
                    self._words.add(name)
            for name, dotted in bindings_of(node, ""):
                own.add(name)
                if dotted and self._is_library(dotted.partition(".")[0]):
                    self._standard[name] = dotted
        for name in _BUILTINS.keys() & self._words - own:
            if not name.startswith("_"):
                self._standard.setdefault(name, f"builtins.{name}")
        for name in own:
            if self._standard.get(name) == f"builtins.{name}":
                del self._standard[name]

    def _is_library(self, package: str) -> bool:
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package in sys.builtin_module_names or file.startswith(self._libraries)

    def _look(self) -> None:
        was_busy, self._is_busy = self._is_busy, True
        try:
            for owner, name, value in self._originals.replaced():
                if not self._is_intended(name, value):
                    self._send(Sign("replaced", f"{owner}.{name}"))
            for function in (sys.gettrace(), sys.getprofile()):
                if function and self._is_own(function):
                    self._send(Sign("tracing"))
        finally:
            self._is_busy = was_busy

    def _is_intended(self, name: str, value: Any) -> bool:
        """Whether the check did this, or a library such as freezegun."""
        if self._is_own(value):
            return False
        package = str(getattr(value, "__module__", "")).partition(".")[0]
        is_others = package not in (*sys.stdlib_module_names, "numpy", "pandas", "_pytest")
        return name in self._patched or (is_others and self._is_library(package))

    def _is_own(self, value: Any) -> bool:
        """Whether it is a function of the student's, or a class or an object with one."""
        kind = value if isinstance(value, type) else type(value)
        functions = (value, getattr(value, "__func__", None), *vars(kind).values())
        codes = (it.__code__ for it in functions if type(it) is FunctionType)
        return any(map(self._is_students, codes))

    def _is_students(self, code: CodeType) -> bool:
        return code.co_filename.startswith(self._folder)

    def _name_of(self, path: str) -> str:
        return os.path.relpath(path, self._checks).replace(os.sep, "/")

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        """Python calls this for each audit event, also for those that this causes."""
        if event not in _EVENTS or self._is_busy:
            return
        if event == "object.__getattr__" and details[1] not in ("tb_frame", "gi_frame"):
            return
        self._is_busy = True
        try:
            between, caller = self._way_to_student(sys._getframe(1))
            if event in _USES_OF_PATHS or event in _STARTS:
                for path in _paths_in(event, details):
                    self._note_path(path, between, caller)
            elif caller and (sign := _sign_of(event, between, caller)):
                self._send(sign)
        finally:
            self._is_busy = False

    def _way_to_student(self, start: FrameType) -> tuple[list[FrameType], FrameType | None]:
        """The libraries' frames, and then the student's, if it was their code that called."""
        between: list[FrameType] = []
        for frame, _ in walk_stack(start):
            if self._is_students(frame.f_code):
                return between, frame
            if CHECK_MARK in frame.f_globals or frame.f_code.co_filename.startswith(str(PACKAGE)):
                break
            between.append(frame)
        return between, None

    def _note_path(self, path: str, between: list[FrameType], caller: FrameType | None) -> None:
        if not f"{path}{os.sep}".startswith(self._assignment):
            return
        name = self._name_of(path)
        modules = [_module_of(frame) for frame in between]
        if not (os.path.isdir(path) and _IMPORTING.intersection(modules)):
            self._tell("opened", name)
        # Warnings, logging and asyncio fetch the lines of their callers, to print them.
        is_incidental = "linecache" in modules and between[-1].f_code.co_name not in _GIVE_SOURCE
        if caller is None:
            self._opened_by_checks.add(name)
        elif not is_incidental and os.path.isfile(path):
            self._opened_by_student.add(name)


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _paths_in(event: str, details: tuple[Any, ...]) -> Iterator[str]:
    """A program that is started may open any path among its arguments."""
    values = details[:1] if event in _USES_OF_PATHS else details[:3]
    for value in values:
        arguments = value if isinstance(value, list | tuple) else [value]
        for each in arguments:
            if isinstance(each, str | bytes | os.PathLike):
                text = re.sub(r"^file:([^?]*).*", r"\1", os.fsdecode(each))  # SQLite takes a URI.
                words = text.split() if event in _STARTS else []
                yield from (os.path.abspath(word.strip("<'\"")) for word in {text, *words})


def _sign_of(event: str, between: list[FrameType], caller: FrameType) -> Sign | None:
    """Libraries do all of these things, so it counts only if the student's code asked for it."""
    if event in _TRACES:
        return None if between else Sign("tracing")
    if event in _SEARCHES:
        return None if between else Sign("frames")
    asked_for = between[-1].f_code.co_name if between else ""
    if any(_module_of(frame) not in ("inspect", "traceback") for frame in between):
        return None
    words = {*caller.f_code.co_names, *(it for it in caller.f_code.co_consts if type(it) is str)}
    looks_inside = bool(words & {"f_back", "f_locals", "f_globals"})
    line = linecache.getline(caller.f_code.co_filename, caller.f_lineno)
    reads_lines = asked_for in _WALK_THE_STACK and not _TAKES_A_NAME.search(line)
    return Sign("frames") if looks_inside or reads_lines else None
