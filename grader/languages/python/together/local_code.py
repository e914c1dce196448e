"""The student's code as a `StudentCode`, for a check that runs in the same process."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from traceback import walk_tb
from types import ModuleType
from typing import Any

from grader.checks import CHECK_MARK
from grader.checks.student.current import require_session
from grader.checks.student.protocol import Answer, AskReference
from grader.checks.student.session import StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.python import exceptions, missing
from grader.languages.python.child.tracebacks import Tracebacks, error_text
from grader.languages.python.source.syntax import defining_modules
from grader.model.check import Needs
from grader.model.evidence import AbortReason, Dialogue
from grader.model.limits import Place
from grader.model.values import LONGEST_TEXT, describe, repeatable
from grader.sandbox.errors import ProcessStopped

from . import messages
from .calls import Calls
from .tampering import Watch


class LocalCode:
    has_crashed = False  # A crash ends this very process.

    def __init__(
        self,
        session: StudentSession,
        ask: Callable[..., Any],
        modules: Mapping[str, str],
        checks: Path,
        needs: list[Needs],
        watch: Watch | None,
    ) -> None:
        """`modules` are those that checks may import. `ask` sends a request to the grader."""
        self._session = session
        self._ask = ask
        self._modules = modules
        self._own_modules = defining_modules(session.files)
        self._folder, self._checks = session.workdir.path, checks
        self._tracebacks = Tracebacks(self._file_of)
        self.calls = Calls(session, self._own_modules, needs, self._announce, self._file_of)
        self.watch = self.calls.watch = watch
        self._importing: list[str] = []
        self._failed_imports: list[tuple[BaseException, str]] = []
        self._broken: dict[str, BaseException] = {}

    def _announce(self, *call: Any) -> None:
        self._ask("call", *call)

    def _file_of(self, path: str) -> str:
        """The student's name for the file at this path, or for the copy of it near the checks."""
        for folder in (self._folder, self._checks, *self._checks.parents[:2]):
            name = os.path.join(self._folder, path).removeprefix(f"{folder}{os.sep}")
            if (file := Path(name).as_posix()) in self._session.files:
                return file
        return ""

    # These implement `StudentCode`.

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        sys.meta_path.insert(0, self)
        for name in self._modules.keys() & sys.modules.keys():  # A notebook has run already.
            sys.modules[name].__class__ = _Module
        yield

    def begin_check(self, function: Any) -> None:
        self._session.recording.abort = missing.unavailable_to(function)
        if self.watch:
            self.watch.begin_check(function)

    def end_check(self) -> None:
        self.calls.add_latest()

    def end_process(self) -> None:
        pass

    def run_program(self, run: ProgramRun, terminal: Terminal) -> int | AbortReason:
        scripts = tuple((name, tuple(values)) for name, values in (run.replace or {}).items())
        reply = self._ask("program", messages.to_text(run[:4]), scripts)
        dialogue, ending = messages.from_text(reply, tuple[Dialogue, int | AbortReason])
        vars(terminal.dialogue).update(vars(dialogue))
        return ending  # type: ignore[no-any-return]

    def reason_for(self, error: BaseException) -> AbortReason | None:
        importing = next((file for it, file in self._failed_imports if it is error), "")
        places = [Place(*place) for place in self._tracebacks.places_of(error)]
        frames = [frame for frame, _ in walk_tb(error.__traceback__)]
        is_callback = isinstance(error, AssertionError) and CHECK_MARK in frames[-1].f_globals
        if not (places or importing or error is self.calls.raised) or is_callback:
            return self._lacking_access(error)
        if isinstance(error, MemoryError):
            return AbortReason("memory", places=places, limits=self._session.limits)
        text = repeatable(error_text(error).replace(f"{self._folder}{os.sep}", ""))
        variables = dict(self._tracebacks.variables(error))
        raised = exceptions.Raised(type(error).__name__, text, places, variables)
        has_no_input = text == "EOF when reading a line"
        reason = exceptions.reason_for(
            raised, importing, has_no_input, self._modules, self._session.files
        )
        if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | Path):
            # The grader knows whether this file exists, and was kept out of the sandbox.
            with contextlib.suppress(ValueError):
                reason.absent_file = Path(os.path.relpath(error.filename, self._checks)).as_posix()
        return reason

    def _lacking_access(self, error: BaseException) -> AbortReason | None:
        """The check's own code may want something that does not enter the sandbox."""
        if isinstance(error, ModuleNotFoundError):
            return AbortReason("withheld", f"the module {error.name}")
        if isinstance(error, AttributeError) and CHECK_MARK in getattr(error.obj, "__dict__", ()):
            return AbortReason("withheld", f"the name {error.name}")
        if not isinstance(error, FileNotFoundError | PermissionError):
            return None
        if not isinstance(error.filename, str | Path):
            return (
                AbortReason("withheld", "a connection")
                if isinstance(error, PermissionError)
                else None
            )
        path = Path(error.filename).absolute()
        if path.name in self._modules.values() and path.name not in self._session.files:
            return AbortReason("no file", file=path.name)
        return None if path.is_relative_to(self._folder) else AbortReason("withheld", path.name)

    def owns(self, value: Any) -> bool:
        is_definition = callable(value) and getattr(value, "__module__", "") in self._own_modules
        is_instance = type(value).__module__ in self._own_modules
        return is_definition or is_instance or type(value) is missing.Unavailable

    @contextlib.contextmanager
    def describing(self, compared: list[Any]) -> Iterator[Callable[[Any], str]]:
        yield lambda value: describe(value, LONGEST_TEXT)

    def recorded(self, function: Any) -> Any:
        return self.calls.hook(function, ("", (), ""))

    @contextlib.contextmanager
    def reference_for(self, function: Any) -> Iterator[AskReference]:
        names = (
            (module, name)
            for module in self._modules
            for name, value in vars(sys.modules.get(module, sys)).items()
            if value is function and module in sys.modules
        )
        origin = missing.require_function(self._session, min(names, default=None))

        def answer(arguments: tuple[Any, ...]) -> Answer:
            problem, *parts = self._ask("reference", *origin, arguments)
            if problem:
                raise ProcessStopped("fault", problem)
            return Answer(*parts)

        yield answer

    # The rest imports the student's modules. A broken one fails only the checks that use it.

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        spec = PathFinder.find_spec(name, path or [str(self._folder)])
        if spec is None or isinstance(spec.loader, SourceFileLoader):
            spec = spec or ModuleSpec(name, None)
            spec.loader = _Loader(name, spec.origin or "")
        return spec

    def run_module(self, module: ModuleType, execute: Callable[[ModuleType], None]) -> None:
        name, file = module.__name__, self._modules[module.__name__]
        self._importing.append(name)
        if self.watch:
            self.watch.guard_modules()
        try:
            if file not in self._session.files:
                raise ModuleNotFoundError(f"No module named '{name}'", name=name)
            execute(module)
        except BaseException as error:
            self._failed_imports.insert(0, (error, file))
            if len(self._importing) > 1 or not self._session.is_loading_checks:
                raise
            self._broken[name] = error
            for each in [each for each in vars(module) if not each.startswith("__")]:
                delattr(module, each)
        finally:
            self._importing.pop()

    def missing_name(self, module: str, name: str) -> Any:
        session, error = self._session, self._broken.get(module)
        is_probe = name.startswith("__") and not (error and name == "__all__")
        if is_probe or session.phase == "collecting" or f"{module}.{name}" in self._modules:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        if self._importing:  # It is the student's own code that asks.
            raise error or AttributeError(f"module {module!r} has no attribute {name!r}")
        if error and (reason := self.reason_for(error)):
            if session.is_loading_checks and name != "__all__":
                return missing.Unavailable(name, reason)
            session.abort(reason)
        return missing.lacking_name(session, module, name, self._modules[module])


def _code() -> LocalCode:
    code = require_session().code
    assert isinstance(code, LocalCode)
    return code


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return _code().missing_name(self.__spec__.name if self.__spec__ else self.__name__, name)


class _Loader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        _code().run_module(module, super().exec_module)
