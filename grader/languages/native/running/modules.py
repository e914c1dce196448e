"""What a check gets when it imports one of the student's files by its stem."""

import contextlib
import sys
from collections.abc import Iterator
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.checks.student.session import StudentSession
from grader.languages.compiled.syntax import module_of
from grader.languages.native.calling.types import Function, Struct, class_name
from grader.model.evidence import AbortReason

from .classes import USE_A_TEST_FILE, CallFunction, proxy_class, proxy_for, refuse, unsupported
from .shared import Shared


class Modules:
    """The proxies follow the instructor's declarations, so a student's mistake shows at a call."""

    def __init__(self, shared: Shared, session: StudentSession, call: CallFunction) -> None:
        self._names = shared.modules
        self._declarations = shared.declarations
        self._session = session
        self._call = call
        self._classes: dict[str, type] = {}

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        names = self._names
        hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            for name in names:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._names else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        functions = (it for it in self._declarations.functions if it.kind == "function")
        files = {
            it.name: it.file for it in functions if not it.problem
        } | self._declarations.classes
        files |= {each: file for each, (file, _) in self._declarations.structs.items()}
        public = [each for each, file in files.items() if module_of(file) == name]
        vars(module).update(__all__=public, __getattr__=partial(self._look_up, name))

        def set_attribute(_: ModuleType, attribute: str, value: Any) -> None:
            if attribute.startswith("_"):
                vars(module)[attribute] = value
            else:
                self._set(attribute, value)

        module.__class__ = type("Module", (ModuleType,), {"__setattr__": set_attribute})

    def _look_up(self, module: str, name: str) -> Any:
        declarations, session = self._declarations, self._session
        if name.startswith("_") or session.phase == "collecting":
            raise AttributeError(name)
        if name in declarations.structs:
            return partial(_make_struct, declarations.structs[name][1])
        if name in declarations.classes:
            return self.class_for(declarations.class_behind(name))
        if getters := self._variable("get global", name):
            return self._call(getters, ())
        named = [it for it in declarations.functions if it.kind == "function" and it.name == name]
        functions = [it for it in named if module_of(it.file) == module] or named
        if not functions:
            detail = (
                f"neither the template nor the reference declares {name} in {module} as something "
                f"that Python can use. {USE_A_TEST_FILE}"
            )
            session.abort(AbortReason("uncrossable", detail))
        if all(each.problem for each in functions):
            session.abort(unsupported(functions[0]))
        return proxy_for(functions, self._call)

    def _variable(self, kind: str, name: str) -> list[Function]:
        functions = self._declarations.functions
        return [it for it in functions if (it.kind, it.name) == (kind, name) and not _is_member(it)]

    def _set(self, name: str, value: Any) -> None:
        setters = self._variable("set global", name)
        self._call(setters or refuse(self._session, f"setting `{name}`"), (value,))

    def class_for(self, name: str) -> type:
        if name not in self._classes:
            functions = self._declarations.functions
            members = [it for it in functions if _is_member(it) and class_name(it.scope) == name]
            self._classes[name] = proxy_class(name, members, self._call, self._session)
        return self._classes[name]


def _is_member(function: Function) -> bool:
    """A namespace is spelt with `::` at its end."""
    return bool(function.scope) and not function.scope.endswith("::")


def _make_struct(struct: Struct, /, *values: Any, **named: Any) -> dict[str, Any]:
    return dict(zip(dict(struct.fields), values, strict=False), **named)
