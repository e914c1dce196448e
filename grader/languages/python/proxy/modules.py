"""What a check gets when it imports one of the student's modules."""

import builtins
import contextlib
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.checks.student.current import require_session
from grader.checks.student.session import CheckAborted, StudentSession
from grader.languages.python.missing import Unavailable, lacking_name
from grader.languages.python.wire.proxies import ProxyClass, remote_of
from grader.languages.python.wire.values import has_identity_to_keep
from grader.model.special_methods import stays_local

from .imports import Imports
from .process import raised_by_student
from .shared import Shared

_RESERVED = ("test", "pytest", "setup", "teardown")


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
        return _installed().look_up(self.__name__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if stays_local(name) or isinstance(value, StudentModule):
            super().__setattr__(name, value)
        else:
            _installed().ask("assign", self.__name__, name, value)

    def __delattr__(self, name: str) -> None:
        _installed().ask("assign", self.__name__, name)

    def __dir__(self) -> list[str]:
        return _installed().names_in(self.__name__)


class Modules:
    """Imports the student's modules as `StudentModule`s, and answers for them."""

    def __init__(self, shared: Shared, session: StudentSession, imports: Imports) -> None:
        self._shared = shared
        self._files = shared.modules
        self._session = session
        self._imports = imports
        self._constants: dict[tuple[str, str], Any] = {}  # Those that the file of checks holds.
        self.classes: set[str] = set()  # The dotted names under which checks got a class.

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        hidden = {name: sys.modules.pop(name) for name in self._files if name in sys.modules}
        self._constants.clear()
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            for name in self._files:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._files:
            return None
        is_package = any(other.startswith(f"{name}.") for other in self._files)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StudentModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if self._session.is_loading_checks:
            self._imports.import_at_top(module.__name__)
        else:
            self._imports.import_inside_check(module.__name__)

    def ask(self, operation: str, module: str, *parts: Any) -> Any:
        """Look at or change one of the student's modules."""
        session = self._session
        if session.phase == "collecting" and operation == "lookup":
            raise AttributeError(parts[0])
        value = self._imports.load(module).request(operation, module, *parts)
        is_definition = (remote := remote_of(value)) is not None and remote.origin is not None
        if not (is_definition and session.is_loading_checks):
            session.recording.ran_student_code = True
        if operation == "assign":
            session.sharing.note_lasting_use()
        elif not (is_definition or _is_constant(value)):
            session.sharing.note_kept_value()
        return value

    def look_up(self, module: str, name: str) -> Any:
        if name == "__all__":
            return self._star_names(module)
        if name == "__file__":
            return str(self._session.workdir.path / self._files[module])
        # `monkeypatch` would look for the old value in a `__dict__`, and then not put it back.
        if stays_local(name) or name == "__dict__":
            raise AttributeError(name)
        if f"{module}.{name}" in self._files:
            return import_module(f"{module}.{name}")
        try:
            return self._fetch(module, name)
        except CheckAborted as aborted:
            if not self._session.is_loading_checks:
                raise
            return Unavailable(name, aborted.reason)
        except AttributeError as error:
            if raised_by_student(error) is None:
                raise
        return lacking_name(self._session, module, name, self._files[module])

    def _fetch(self, module: str, name: str) -> Any:
        value = self.ask("lookup", module, name)
        if remote := remote_of(value):
            remote.label = remote.label if remote.imported_as else name
            remote.imported_as.add((module, name))
        elif self._session.sharing.is_wide and has_identity_to_keep(value):
            self._constants[module, name] = value
        if type(value) is ProxyClass:
            self.classes.add(f"{module}.{name}")
        return value

    def recognise_constants(self) -> None:
        """They came from an earlier process, and `is` must still know them in this one."""
        for (module, name), original in self._constants.items():
            process = self._imports.load(module)
            process.table.put_in_place_of(process.request("lookup", module, name), original)

    def names_in(self, module: str) -> list[str]:
        names = self.ask("names", module)
        return [name for name in names if type(name) is str] if type(names) is tuple else []

    def _star_names(self, module: str) -> list[str]:
        """What `import *` brings."""
        if module in self._shared.star_names:
            return self._shared.star_names[module]
        try:
            names = self.names_in(module)
        except CheckAborted:
            if self._session.is_listing:
                return []
            raise
        if self._session.is_listing:  # The reference's names then hold for every student.
            self._shared.star_names[module] = names
            return names
        # A student must not get to replace `pytest`, `len` or a check.
        taken = self._shared.names_in_checks | vars(builtins).keys()
        return [it for it in names if it not in taken and not it.lower().startswith(_RESERVED)]


def _installed() -> Modules:
    """A library may keep a `StudentModule`, which then serves whichever check is running."""
    require_session()
    return next(finder for finder in sys.meta_path if type(finder) is Modules)
