"""Carry out and record each operation on a proxy, such as a call or a comparison."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.checks.student.recording import Recording
from grader.languages.python.traces import read_trace
from grader.languages.python.wire.proxies import remote_of
from grader.model.evidence import Call
from grader.model.special_methods import ARITHMETIC, COMPARISONS
from grader.model.values import copy_of_argument
from grader.sandbox.errors import ProcessStopped

from .describe import describe
from .equality import claims_to_equal_anything, plain_outcome
from .process import raised_by_student

if TYPE_CHECKING:
    from .code import PythonCode

Perform = Callable[..., Any]
_SPELLINGS = {
    "__len__": "len({0})", "__iter__": "iter({0})", "__next__": "next({0})", "__str__": "str({0})",
    "__repr__": "repr({0})", "__bool__": "bool({0})", "__abs__": "abs({0})", "__neg__": "-{0}",
    "__getitem__": "{0}[{1}]", "__setitem__": "{0}[{1}] = {2}", "__delitem__": "del {0}[{1}]",
    "__contains__": "{1} in {0}", "__add__": "{0} + {1}", "__sub__": "{0} - {1}",
    "__mul__": "{0} * {1}", "__truediv__": "{0} / {1}", "__rmul__": "{1} * {0}",
    "__radd__": "{1} + {0}", "__lt__": "{0} < {1}", "__le__": "{0} <= {1}", "__gt__": "{0} > {1}",
    "__ge__": "{0} >= {1}", "__iadd__": "{0} += {1}",
}  # fmt: skip


def operate(
    code: "PythonCode",
    perform: Perform,
    name: str,
    target: Any,
    args: tuple[Any, ...],
    keywords: dict[str, Any],
) -> Any:
    if name == "pickle":
        return _pickled(perform, target)
    session, remote = code.session, remote_of(target)
    assert remote is not None
    if name == "getattr" and session.phase == "collecting":
        if args[0] == "__name__" and remote.origin:  # pytest puts this into a check's id.
            return remote.origin[1].rpartition(".")[2]
        if issubclass(type(target), str | bytes):  # For an id, pytest calls the plain methods.
            return object.__getattribute__(target, args[0])
        raise AttributeError(args[0])
    code.require_open()
    session.sharing.note_lasting_use()
    for module, _ in remote.imported_as:  # That module may set up an object from another one.
        code.imports.load(module)
    folders = code.runtime.setup.checks, session.workdir.path
    recording = Recording() if session.is_secret else session.recording
    try:
        args = tuple(_readable(each, *folders) for each in args)
        keywords = {key: _readable(each, *folders) for key, each in keywords.items()}
        code.send_patches()
        if session.is_confirming and (plain := plain_outcome(perform, name, target, args)):
            recording.ran_student_code = True
            return plain[0]
        if session.is_traced and name == "__call__":
            perform = partial(_traced, recording, perform)
        return _record_and_perform(recording, perform, name, target, args, keywords)
    finally:
        session.recording.inherit(recording)


def _record_and_perform(
    recording: Recording,
    perform: Perform,
    name: str,
    target: Any,
    args: tuple[Any, ...],
    keywords: Any,
) -> Any:
    remote = remote_of(target)
    assert remote is not None
    recording.ran_student_code = True
    recording.members.add(args[0] if name.endswith("attr") else name)
    recording.used_a_class |= issubclass(type(target), type)
    for each in filter(None, map(remote_of, (target, *args))):
        recording.used.update(each.imported_as, [each.origin] if each.origin else [])
    if args and remote_of(args[0]) is None and name in COMPARISONS | ARITHMETIC:
        if name in COMPARISONS and type(args[0]).__module__.startswith(("_pytest", "unittest")):
            return NotImplemented  # `approx` and `ANY` do the comparing themselves.
        recording.used_student_comparison = True
        if name in ("__eq__", "__ne__") and claims_to_equal_anything(perform, target, args[0]):
            recording.caught_lying = True
            return name == "__ne__"
    if name == "__exit__":
        swallows = perform(name, target, *args)
        # The student's `with` block must not swallow the check's own failed assertion.
        if swallows and args[1] is not None and _is_our_verdict(args[1]):
            recording.caught_lying = True
            return False
        return swallows
    text = _spelled(name, describe(target, 80), args, keywords)
    if text is None:
        return perform(name, target, *args, **keywords)
    origin = min(remote.imported_as, default=remote.origin or remote.method_of)
    call = Call(text, origin if name == "__call__" else None, len(args) + len(keywords))
    call.args, call.args_before = args, tuple(map(copy_of_argument, args))
    recording.live_calls.append(call)
    recording.live_call_count += 1
    printed_before = len(recording.printed)
    try:
        call.result = perform(name, target, *args, **keywords)
    finally:
        call.printed = recording.printed[printed_before:]
    call.has_returned = True
    _name_result(recording, call, name)
    owner, member = remote_of(type(target)), remote_of(call.result)
    if name == "getattr" and owner and owner.origin and member:
        member.method_of = (owner.origin[0], f"{owner.origin[1]}.{args[0]}")
    return call.result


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


def _spelled(name: str, target: str, args: tuple[Any, ...], keywords: Any) -> str | None:
    """The operation as a line of Python, if it is one worth showing."""
    if name == "__call__":
        named = (f"{key}={describe(value)}" for key, value in keywords.items())
        return f"{target}({', '.join([*map(describe, args), *named])})"
    if name == "getattr":
        return f"{target}.{args[0]}"
    if name == "setattr":
        return f"{target}.{args[0]} = {describe(args[1])}"
    return _SPELLINGS[name].format(target, *map(describe, args)) if name in _SPELLINGS else None


def _name_result(recording: Recording, call: Call, operation: str) -> None:
    remote = remote_of(call.result)
    if remote is None:
        return
    if operation == "getattr":  # The report shows how the attribute is used, not its lookup.
        remote.label = remote.label if remote.origin else call.text
        recording.live_calls.pop()
        recording.live_call_count -= 1
    elif not remote.label and issubclass(type(call.result), tuple):
        remote.label = call.text  # A tuple cannot change, so the call that made it describes it.
    elif not remote.label:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(call.result).__name__[:40]).lower()
        taken = {earlier.variable for earlier in recording.live_calls}
        numbered = (f"{name}{number}" for number in range(2, len(taken) + 3))
        remote.label = call.variable = next(each for each in (name, *numbered) if each not in taken)


def _readable(value: Any, checks: Path, workdir: Path) -> Any:
    """A path to a data file beside the checks becomes the path of a copy that can be read."""
    if not (type(value) is str or issubclass(type(value), Path)):
        return value
    path = str(value)
    if not path.startswith(f"{checks}{os.sep}") or not os.path.isfile(path):
        return value
    copy = workdir / "given" / Path(path).name
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes(Path(path).read_bytes())
    return type(value)(copy)


def _pickled(perform: Perform, target: Any) -> Any:
    try:
        return perform("pickle", target)
    except Exception as error:
        kind = type(target).__name__
        raise ProcessStopped("uncrossable", f"a {kind} cannot be copied to a program") from error
