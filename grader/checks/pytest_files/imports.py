"""The import system while a check file runs."""

import ast
import contextlib
import io
import os
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grader.checks import CHECK_MARK
from grader.checks.student.current import SessionFinder
from grader.checks.student.runtime import PrepareCheckFile
from grader.checks.student.session import StudentSession
from grader.text import python_as_utf8

from . import gradescope
from .asserts import AssertWatcher, watch_asserts
from .process_state import make_repeatable


class CompiledChecks:
    """Compiles each file of checks once, and runs it anew for every import."""

    def __init__(self, workdir: Path, prepare: PrepareCheckFile) -> None:
        self._workdir = workdir
        self._prepare = prepare
        self._compiled: dict[str, tuple[CodeType, dict[str, Any]]] = {}

    def execute(self, path: str, module: ModuleType) -> None:
        if path not in self._compiled:
            with io.FileIO(path) as file:  # A check may have patched `open`.
                source = python_as_utf8(file.readall())[0]
            make_repeatable(source, self._workdir)
            tree = ast.parse(source, path)
            gradescope.adapt(tree, self._workdir)
            watch_asserts(tree)
            names = self._prepare(tree)
            # Without optimize=0, every assertion would pass under `python -O`.
            self._compiled[path] = compile(tree, path, "exec", dont_inherit=True, optimize=0), names
        code, names = self._compiled[path]
        vars(module).update({CHECK_MARK: AssertWatcher(), **names})
        exec(code, vars(module))


class _CheckLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, compiled: CompiledChecks) -> None:
        super().__init__(name, path)
        self._compiled = compiled

    def exec_module(self, module: ModuleType) -> None:
        self._compiled.execute(self.path, module)


class _FindsNothing:
    def find_spec(self, name: str, target: Any = None) -> None:
        return None


class CheckImporter(SessionFinder):
    """Imports the files under `checks`, and forgets them again, so that no state passes on."""

    def __init__(
        self, checks: Path, compiled: CompiledChecks, session: StudentSession | None
    ) -> None:
        """Inside Jupyter there is no session."""
        self.session = session
        self._checks = checks
        self._compiled = compiled
        self._loaded: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in sys.builtin_module_names:
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        if not spec.loader.path.startswith(f"{self._checks}{os.sep}"):
            return None
        spec.loader = _CheckLoader(name, spec.loader.path, self._compiled)
        self._loaded.add(name)
        return spec

    def load_conftest(self, path: Path) -> ModuleType:
        # As in pytest, a conftest outside a package can import its neighbours.
        if not path.with_name("__init__.py").exists():
            sys.path.insert(0, str(path.parent))
        module = sys.modules["conftest"] = ModuleType("conftest")
        module.__file__ = str(path)
        self._loaded.add("conftest")
        self._compiled.execute(str(path), module)
        return module

    def modules(self) -> list[ModuleType]:
        return [sys.modules[name] for name in self._loaded if name in sys.modules]

    def _skip_workdir(self, entry: str) -> _FindsNothing:
        """Even if a check puts "." on the path, no file of a student's is imported here."""
        if not self.session or not Path(entry).resolve().is_relative_to(self.session.workdir.path):
            raise ImportError
        return _FindsNothing()

    @contextlib.contextmanager
    def installed(self, together: bool) -> Iterator[None]:
        path, hooks = sys.path[:], sys.path_hooks[:]
        sys.path.insert(0, str(self._checks))
        sys.meta_path.insert(0, self)
        if not together:
            sys.path_hooks.insert(0, self._skip_workdir)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            sys.path[:], sys.path_hooks[:] = path, hooks
            for name in self._loaded:
                sys.modules.pop(name, None)
