"""The built-in functions that check files get in place of Python's."""

import builtins
import contextlib
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from ..sandbox.wire.handles import CHECK_MARK, link_of
from ..sandbox.wire.names import is_standard, origin_of
from . import bench as benches
from . import programs
from .bench import Bench
from .standins import may_be_brought_into
from .syntax import parse


def _asking_too(name: str) -> Callable[[Any, Any], bool]:
    """`isinstance(colour, enum.Enum)`: a stand-in does not have the library's classes as bases."""
    real = getattr(builtins, name)

    def test(value: Any, kinds: Any) -> bool:
        if real(value, kinds) or not link_of(value) or not benches.current:
            return bool(real(value, kinds))
        origins = map(_standard_origin, kinds if type(kinds) is tuple else [kinds])
        return any(
            benches.current.invoke("", name, (value, each), {}) is True for each in origins if each
        )

    return test


def _standard_origin(kind: Any) -> tuple[str, str] | None:
    import types

    alias = next((name for name in types.__all__ if getattr(types, name) is kind), None)
    origin = ("types", alias) if alias else None if link_of(kind) else origin_of(kind)
    # Whether something is a plain value is decided on our side.
    is_plain = (
        origin is not None
        and origin[0] == "builtins"
        and kind not in (property, staticmethod, classmethod)
    )
    return origin if origin and is_standard(origin[0]) and not is_plain else None


def _is_made_of(source: Any, content: bytes) -> bool:
    if type(source) is CodeType:
        with contextlib.suppress(SyntaxError):
            return parse(content) is not None and source == compile(content, "", "exec")
    return bool(source == (content.decode(errors="replace") if type(source) is str else content))


def _file_behind(bench: Bench, source: Any) -> str | None:
    """The submission's file that this text, or this compiled code, is."""
    modules = (file for file in bench.files if file.endswith(".py"))
    return next((file for file in modules if _is_made_of(source, bench.files[file])), None)


def _exec(source: Any, /, globals: Any = None, locals: Any = None, **options: Any) -> None:
    """`exec(open("work.py").read())` would run the student's code in the process that scores it."""
    if globals is None:
        caller = sys._getframe(1)
        globals, locals = caller.f_globals, caller.f_locals if locals is None else locals
    bench = benches.current
    if bench is None or (file := _file_behind(bench, source)) is None:
        exec(source, globals, locals, **options)
        return
    is_the_checks = CHECK_MARK in globals
    given = {} if is_the_checks else {key: globals[key] for key in globals if key[:2] != "__"}
    run_name = "__main__" if globals.get("__name__") == "__main__" else None
    defined = programs.run_in_place(bench, file, given, run_name)
    if type(defined) is dict:
        (globals if locals is None else locals).update(
            (name, value)
            for name, value in defined.items()
            if type(name) is str and (not is_the_checks or may_be_brought_into(globals, name))
        )


CHECK_BUILTINS = {
    **{name: _asking_too(name) for name in ("isinstance", "issubclass")},
    "exec": _exec,
}
