"""Record a check's calls of the student's code, for the report, without changing what they do."""

import ast
import contextlib
import os
import sys
from collections.abc import Callable, Collection
from functools import partial
from types import MethodType
from typing import Any

from grader.checks import CHECK_MARK
from grader.checks.student.current import require_session
from grader.checks.student.session import StudentSession
from grader.languages.python.child.tracer import Tracer
from grader.languages.python.traces import read_trace
from grader.languages.python.wire.values import recipe_name
from grader.model.check import Needs
from grader.model.evidence import Call
from grader.model.values import ValueWriter
from grader.text import shorten

from .claims import compared_in
from .tampering import Watch

_HOOK = "__fairdeal_call__"
# Describing calls takes the student's time, so after this many only the last one is kept.
_CALLS_IN_FULL = 200
_PLAIN = (type(None), bool, int, float, str, list, tuple, dict, set)
# How the check wrote the function and each argument, and the variable that gets the result.
Written = tuple[str, tuple[str, ...], str]


def watch_calls(tree: ast.Module) -> dict[str, Any]:
    """Turn each `f(x)` into `hook(f)(x)`, so the call itself still happens in the check's frame."""
    code: Any = require_session().code
    variables = {
        node.value: node.targets[0].id
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }
    compared = compared_in(tree)  # This must come before the calls lose their names.
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call, function in [(call, ast.unparse(call.func)) for call in calls]:
        if not function.startswith(CHECK_MARK):  # Outer calls come first, so nothing is hooked yet.
            is_simple = not any(isinstance(each, ast.Starred) for each in call.args)
            arguments = tuple(map(ast.unparse, call.args)) if is_simple else ()
            written: Any = (function, arguments, variables.get(call, ""))
            hook = ast.Call(ast.Name(_HOOK, ast.Load()), [call.func, ast.Constant(written)], [])
            call.func = ast.fix_missing_locations(ast.copy_location(hook, call.func))
    return {_HOOK: code.calls.hook, **(code.watch.prepare(tree, compared) if code.watch else {})}


class _SafeWriter(ValueWriter):
    """Runs no `__repr__` of the student's, which might fail or change something."""

    def leaf(self, value: Any, depth: int) -> str:
        name = recipe_name(value) or ""
        if type(value) in _PLAIN or (
            name and not name.endswith(("set", "keys", "values", "items"))
        ):
            return super().leaf(value, depth)
        return f"<{type(value).__name__}>"


class Calls:
    def __init__(
        self,
        session: StudentSession,
        modules: Collection[str],
        needs: list[Needs],
        announce: Callable[..., Any],
        file_of: Callable[[str], str],
    ) -> None:
        """Only functions and classes of these `modules` are watched."""
        self._session = session
        self._modules = () if any(each.measures_memory for each in needs) else modules
        self._in_full = 0 if any(each.measures_time for each in needs) else _CALLS_IN_FULL
        self._announce = announce
        self._file_of = file_of
        self.watch: Watch | None = None
        self._latest: list[Any] = []
        self.raised: BaseException | None = None  # The last exception that came out of a call.

    def hook(self, function: Any, written: Written) -> Any:
        if self._modules and getattr(function, "__module__", None) in self._modules:
            return partial(self._call, function, written)
        return function

    def _call(self, function: Any, written: Written, /, *args: Any, **keywords: Any) -> Any:
        session, recording = self._session, self._session.recording
        session.sharing.note_lasting_use()
        is_in_full = recording.live_call_count < self._in_full and not session.is_secret
        if is_in_full:
            call = _describe(function, written, args, keywords)
            recording.add_call(call)
            start = _printed_so_far()
            is_last = recording.live_call_count == _CALLS_IN_FULL
            self._announce("" if is_last else call.text, *call.origin or ("", ""), len(args))
        elif not session.is_secret:
            self._latest = [function, written, args, keywords]
            recording.live_call_count += 1
        is_traced = session.is_traced and is_in_full and sys.gettrace() is None
        tracer = Tracer(self._file_of) if is_traced else None
        try:
            result = function(*args, **keywords)
        except BaseException as error:
            self.raised = error
            raise
        finally:
            if tracer:
                call.trace = read_trace(tracer.finish())
            if self.watch:
                self.watch.after_call()
        if is_in_full:
            call.has_returned, call.result, call.printed = True, result, _printed_since(start)
            call.variable = "" if type(result) in _PLAIN else written[2]
        elif self._latest:
            self._latest[4:] = [result]
        return result

    def add_latest(self) -> None:
        """Put the last of many calls into the recording. Its arguments may have changed by now."""
        latest, self._latest = self._latest, []
        if latest:
            call = _describe(*latest[:4])
            call.has_returned, call.result = len(latest) > 4, latest[4] if latest[4:] else None
            self._session.recording.live_calls.clear()
            self._session.recording.live_calls.append(call)


def _describe(function: Any, written: Written, args: tuple[Any, ...], keywords: Any) -> Call:
    source, sources, _ = written
    texts = [_SafeWriter(600).text(value) for value in args]
    for at, value in enumerate(args if sources else ()):
        if texts[at] == f"<{type(value).__name__}>":  # Then the check's own words say more.
            texts[at] = shorten(sources[at], 200)
    texts += [f"{key}={_SafeWriter(600).text(value)}" for key, value in keywords.items()]
    name = source if type(function) is MethodType else getattr(function, "__name__", source)
    origin = (function.__module__, getattr(function, "__qualname__", ""))
    return Call(f"{name}({', '.join(texts)})", origin, len(texts), args=args, args_before=args)


def _printed_so_far() -> int:
    with contextlib.suppress(OSError, ValueError):
        if sys.__stdout__:
            sys.__stdout__.flush()
        return os.lseek(1, 0, os.SEEK_CUR)
    return 0


def _printed_since(start: int) -> str:
    end = _printed_so_far()
    with contextlib.suppress(OSError):
        if sys.platform != "win32" and end > start:
            return os.pread(1, min(end - start, 20_000), start).decode(errors="replace")
    return ""
