"""Carry out and record each operation on a proxy, such as a call or a comparison."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from grader.checks.student.recording import Recording
from grader.checks.student.session import StudentSession
from grader.languages.python.traces import read_trace
from grader.languages.python.wire.peer import CALLS
from grader.languages.python.wire.proxies import Remote, remote_of
from grader.model.evidence import Call, Origin
from grader.model.special_methods import ARITHMETIC, COMPARISONS
from grader.sandbox.errors import ProcessStopped

from .describe import describe
from .equality import claims_to_equal_anything, plain_outcome
from .imports import Imports
from .process import raised_by_student
from .processes import Processes

Perform = Callable[..., Any]
_OPERATORS = COMPARISONS | ARITHMETIC
_SPELLINGS = {
    "__len__": "len({0})", "__iter__": "iter({0})", "__next__": "next({0})", "__str__": "str({0})",
    "__repr__": "repr({0})", "__bool__": "bool({0})", "__abs__": "abs({0})", "__neg__": "-{0}",
    "__getitem__": "{0}[{1}]", "__setitem__": "{0}[{1}] = {2}", "__delitem__": "del {0}[{1}]",
    "__contains__": "{1} in {0}", "__add__": "{0} + {1}", "__sub__": "{0} - {1}",
    "__mul__": "{0} * {1}", "__truediv__": "{0} / {1}", "__rmul__": "{1} * {0}",
    "__radd__": "{1} + {0}", "__lt__": "{0} < {1}", "__le__": "{0} <= {1}", "__gt__": "{0} > {1}",
    "__ge__": "{0} >= {1}", "__iadd__": "{0} += {1}",
}  # fmt: skip


class Calls:
    def __init__(
        self, session: StudentSession, processes: Processes, imports: Imports, checks: Path
    ) -> None:
        self._session = session
        self._processes = processes
        self._imports = imports
        self._checks = f"{checks}{os.sep}"

    def operate(
        self, perform: Perform, name: str, target: Any, /, *args: Any, **keywords: Any
    ) -> Any:
        if name == "pickle":
            return _pickled(perform, target)
        session, remote = self._session, remote_of(target)
        assert remote is not None
        if name == "getattr" and session.phase == "collecting":
            return _while_collecting(target, remote, args[0])
        session.require_open()
        session.sharing.note_lasting_use()
        for module, _ in remote.imported_as:  # That module may set up an object from another one.
            self._imports.load(module)
        if not session.is_secret:
            return self._perform(session.recording, perform, name, target, args, keywords)
        unseen = Recording()
        try:
            return self._perform(unseen, perform, name, target, args, keywords)
        finally:
            session.recording.inherit(unseen)

    def _perform(
        self,
        recording: Recording,
        perform: Perform,
        name: str,
        target: Any,
        args: tuple[Any, ...],
        keywords: dict[str, Any],
    ) -> Any:
        self._session.hand_over([*args, *keywords.values()])
        args = tuple(map(self._readable, args))
        keywords = {key: self._readable(each) for key, each in keywords.items()}
        self._processes.prepare_for_call()
        recording.ran_student_code = True
        if self._session.is_confirming and (plain := plain_outcome(perform, name, target, args)):
            return plain[0]
        _note_what_is_reached(recording, name, target, args)
        if name == "__exit__":
            return _leave_with_block(recording, perform, target, args)
        if name in _OPERATORS and args and remote_of(args[0]) is None:
            if name in COMPARISONS and type(args[0]).__module__.startswith(("_pytest", "unittest")):
                return NotImplemented  # `approx` and `ANY` do the comparing themselves.
            recording.used_student_comparison = True
            if name in ("__eq__", "__ne__") and claims_to_equal_anything(perform, target, args[0]):
                recording.faked_comparison = True
                return name == "__ne__"
        if self._session.is_traced and name in CALLS:
            perform = partial(_traced, recording, perform)
        operation = partial(perform, name, target, *args, **keywords)
        call = _as_call(name, target, args, keywords)
        if call is None:
            return operation()
        recording.record(call, operation)
        _label_result(recording, call, name, target)
        return call.result

    def _readable(self, value: Any) -> Any:
        """A path to a data file beside the checks becomes the path of a copy that can be read."""
        if not (type(value) is str or issubclass(type(value), Path)):
            return value
        path = str(value)
        if not path.startswith(self._checks) or not os.path.isfile(path):
            return value
        copy = self._session.workdir.path / "given" / Path(path).name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(Path(path).read_bytes())
        return type(value)(copy)


def _while_collecting(target: Any, remote: Remote, attribute: str) -> Any:
    """pytest looks at each name in a check file, and the student's code must not answer."""
    if attribute == "__name__" and remote.origin:  # pytest puts this into a check's id.
        return remote.origin[1].rpartition(".")[2]
    if issubclass(type(target), str | bytes):  # For an id, pytest calls the plain methods.
        return object.__getattribute__(target, attribute)
    raise AttributeError(attribute)


def _note_what_is_reached(
    recording: Recording, name: str, target: Any, args: tuple[Any, ...]
) -> None:
    reached = recording.reached
    reached.members.add(args[0] if name.endswith(("attr", "_method")) else name)
    recording.used_a_class |= issubclass(type(target), type)
    for remote in filter(None, map(remote_of, (target, *args))):
        reached.definitions |= remote.imported_as
        if remote.origin:
            reached.definitions.add(remote.origin)


def _leave_with_block(
    recording: Recording, perform: Perform, target: Any, args: tuple[Any, ...]
) -> Any:
    """The student's `with` block must not swallow the check's own failed assertion."""
    swallows = perform("__exit__", target, *args)
    if swallows and args[1] is not None and _is_our_verdict(args[1]):
        recording.faked_comparison = True
        return False
    return swallows


def _traced(
    recording: Recording, perform: Perform, name: str, target: Any, /, *args: Any, **keywords: Any
) -> Any:
    call = recording.live_calls[-1]
    perform("start_trace", target)
    result = perform(name, target, *args, **keywords)
    call.trace = read_trace(perform("end_trace", target))
    return result


def _is_our_verdict(error: BaseException) -> bool:
    is_verdict = isinstance(error, AssertionError) or not isinstance(error, Exception)
    return is_verdict and raised_by_student(error) is None


def _call_text(function: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> str:
    named = [f"{key}={describe(value)}" for key, value in keywords.items()]
    return f"{function}({', '.join([*map(describe, args), *named])})"


def _spelled(name: str, target: str, args: tuple[Any, ...], keywords: Any) -> str | None:
    """The operation as a line of Python, if it is one worth showing."""
    if name == "__call__":
        return _call_text(target, args, keywords)
    if name == "getattr":
        return f"{target}.{args[0]}"
    if name == "setattr":
        return f"{target}.{args[0]} = {describe(args[1])}"
    return _SPELLINGS[name].format(target, *map(describe, args)) if name in _SPELLINGS else None


def _method_of(target: Any, name: str) -> Origin | None:
    owner = remote_of(type(target))
    return (owner.origin[0], f"{owner.origin[1]}.{name}") if owner and owner.origin else None


def _as_call(name: str, target: Any, args: tuple[Any, ...], keywords: Any) -> Call | None:
    if name == "call_method":
        method, args = args[0], args[1:]
        written = _call_text(f"{describe(target, 80)}.{method}", args, keywords)
        return Call(written, _method_of(target, method), len(args) + len(keywords), args=args)
    text, remote = _spelled(name, describe(target, 80), args, keywords), remote_of(target)
    if text is None or remote is None:
        return None
    origin = min(remote.imported_as, default=remote.origin or remote.method_of)
    return Call(text, origin if name == "__call__" else None, len(args) + len(keywords), args=args)


def _label_result(recording: Recording, call: Call, operation: str, target: Any) -> None:
    remote = remote_of(call.result)
    if remote is None:
        return
    if operation == "getattr":  # The report shows how the attribute is used, not its lookup.
        remote.label = remote.label if remote.origin else call.text
        recording.live_calls.pop()
        recording.live_call_count -= 1
        remote.method_of = _method_of(target, call.args[0]) or remote.method_of
        if (owner := remote_of(type(target))) and type(call.result).__name__ == "method":
            owner.methods.add(call.args[0])
    elif not remote.label and issubclass(type(call.result), tuple):
        remote.label = call.text  # A tuple cannot change, so the call that made it describes it.
    elif not remote.label:
        remote.label = recording.name_result(call)


def _pickled(perform: Perform, target: Any) -> Any:
    try:
        return perform("pickle", target)
    except Exception as error:
        kind = type(target).__name__
        raise ProcessStopped("uncrossable", f"a {kind} cannot be copied to a program") from error
