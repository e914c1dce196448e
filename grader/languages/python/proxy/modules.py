"""What a check gets when it imports one of the student's modules."""

import builtins
import contextlib
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from grader.checks.student.current import require_session
from grader.checks.student.session import CheckAborted
from grader.languages.python.missing import Unavailable, lacking_name
from grader.languages.python.wire.proxies import remote_of
from grader.model.special_methods import stays_local

from .process import raised_by_student

if TYPE_CHECKING:
    from .code import PythonCode


def _code() -> "PythonCode":
    return cast("PythonCode", require_session().code)


def _ask(code: "PythonCode", operation: str, module: str, *parts: Any) -> Any:
    """Look at or change one of the student's modules."""
    session = code.session
    if session.phase == "collecting" and operation == "lookup":
        raise AttributeError(parts[0])
    value = code.imports.load(module).request(operation, module, *parts)
    is_definition = (remote := remote_of(value)) is not None and remote.origin is not None
    if not (is_definition and session.is_loading_checks):
        session.recording.ran_student_code = True
    if operation == "assign" or not (is_definition or _is_constant(value)):
        session.sharing.note_lasting_use()
    return value


def _is_constant(value: Any) -> bool:
    if type(value) in (tuple, frozenset):
        return all(map(_is_constant, value))
    return remote_of(value) is None and type(value).__hash__ is not None


class StudentModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        if name in ("__doc__", "__dict__"):  # This passes on to `__getattr__`.
            raise AttributeError(name)
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        code, module = _code(), self.__name__
        if name == "__all__":
            return _star_names(code, module)
        if name == "__file__":
            return str(code.session.workdir.path / code.modules[module])
        # `monkeypatch` would look for the old value in a `__dict__`, and then not put it back.
        if stays_local(name) or name == "__dict__":
            raise AttributeError(name)
        if f"{module}.{name}" in code.modules:
            return import_module(f"{module}.{name}")
        try:
            value = _ask(code, "lookup", module, name)
        except CheckAborted as aborted:
            if not code.session.is_loading_checks:
                raise
            return Unavailable(name, aborted.reason)
        except AttributeError as error:
            if raised_by_student(error) is None:
                raise
        else:
            if remote := remote_of(value):
                remote.label = remote.label if remote.imported_as else name
                remote.imported_as.add((module, name))
            return value
        return lacking_name(code.session, module, name, code.modules[module])

    def __setattr__(self, name: str, value: Any) -> None:
        if stays_local(name) or isinstance(value, StudentModule):
            super().__setattr__(name, value)
        else:
            _ask(_code(), "assign", self.__name__, name, value)

    def __delattr__(self, name: str) -> None:
        _ask(_code(), "assign", self.__name__, name)

    def __dir__(self) -> list[str]:
        return _names(_code(), self.__name__)


def _names(code: "PythonCode", module: str) -> list[str]:
    names = _ask(code, "names", module)
    return [name for name in names if type(name) is str] if type(names) is tuple else []


def _star_names(code: "PythonCode", module: str) -> list[str]:
    """What `import *` brings."""
    if module in code.runtime.star_names:
        return code.runtime.star_names[module]
    try:
        names = _names(code, module)
    except CheckAborted:
        if code.session.is_listing:
            return []
        raise
    if code.session.is_listing:  # The reference's names then hold for every student.
        code.runtime.star_names[module] = names
        return names
    # A student must not get to replace `pytest`, `len` or a check.
    taken = code.runtime.names_in_checks | vars(builtins).keys()
    reserved = ("test", "pytest", "setup", "teardown")
    return [name for name in names if name not in taken and not name.lower().startswith(reserved)]


class StudentModuleFinder:
    def __init__(self, modules: Mapping[str, str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        is_package = any(other.startswith(f"{name}.") for other in self._modules)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StudentModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        code = _code()
        if code.session.is_loading_checks:
            code.imports.import_at_top(module.__name__)
        else:
            code.imports.import_inside_check(module.__name__)


@contextlib.contextmanager
def installed(modules: Mapping[str, str]) -> Iterator[None]:
    """Inside this, importing one of these modules gives a `StudentModule`."""
    finder = StudentModuleFinder(modules)
    hidden = {name: sys.modules.pop(name) for name in modules if name in sys.modules}
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)
