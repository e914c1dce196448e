"""What a check gets when it imports one of the student's files by its stem."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.checks.student.session import StudentSession
from grader.languages.compiled.syntax import module_of
from grader.languages.native.calling.adapters import OPERATORS
from grader.languages.native.calling.types import Function, Struct, class_name
from grader.model.evidence import AbortReason

from .calls import Instance
from .shared import Shared

CallFunction = Callable[[list[Function], tuple[Any, ...]], Any]  # It gets the overloads of a name.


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

    def _look_up(self, module: str, name: str) -> Any:
        declarations, session = self._declarations, self._session
        if name.startswith("_") or session.phase == "collecting":
            raise AttributeError(name)
        if name in declarations.structs:
            return partial(_make_struct, declarations.structs[name][1])
        if name in declarations.classes:
            return self.class_for(declarations.class_behind(name))
        named = [it for it in declarations.functions if it.kind == "function" and it.name == name]
        functions = [it for it in named if module_of(it.file) == module] or named
        if not functions:
            detail = f"neither the template nor the reference declares {name} in {module}"
            session.abort(AbortReason("uncrossable", detail))
        if all(each.problem for each in functions):
            session.abort(unsupported(functions[0]))
        return self._proxy(functions)

    def _proxy(self, functions: list[Function]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            return self._call(functions, arguments)

        vars(call)["functions"] = functions
        call.__name__ = call.__qualname__ = functions[0].name
        return call

    def class_for(self, name: str) -> type:
        if name not in self._classes:
            self._classes[name] = type(name, (Instance,), self._members(name))
        return self._classes[name]

    def _members(self, owner: str) -> dict[str, Any]:
        groups: dict[tuple[str, str], list[Function]] = {}
        for function in self._declarations.functions:
            if function.kind != "function" and class_name(function.scope) == owner:
                groups.setdefault((function.kind, function.name), []).append(function)
        members: dict[str, Any] = {"__hash__": object.__hash__}
        for (kind, name), functions in groups.items():
            proxy = self._proxy(functions)
            if kind == "constructor":
                members["__new__"] = lambda _, *arguments, new=proxy: new(*arguments)
            elif kind == "static":
                members[name] = staticmethod(proxy)
            elif kind == "method":
                members[OPERATORS.get(name, name)] = proxy
            elif kind == "get":
                members[name] = property(proxy, self._proxy(groups["set", name]))
        return members


def unsupported(function: Function) -> AbortReason:
    detail = f"`{function.text}` in {function.file} has {function.problem}, which checks cannot use"
    return AbortReason("uncrossable", detail)


def _make_struct(struct: Struct, /, *values: Any, **named: Any) -> dict[str, Any]:
    return dict(zip(dict(struct.fields), values, strict=False), **named)
