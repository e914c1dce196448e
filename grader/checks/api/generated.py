"""Compare a student's function with the reference on generated inputs."""

import copy
import math
import sys
from typing import TYPE_CHECKING, Any

from grader.checks.pytest_files.asserts import Compared, Mismatch
from grader.checks.pytest_files.process_state import configure_hypothesis
from grader.checks.student.current import require_session
from grader.checks.student.protocol import Answer, AskReference
from grader.checks.student.session import CheckAborted, StudentSession
from grader.model.evidence import AbortReason
from grader.sandbox.errors import ProcessStopped

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_MAX_SHRINKING_CALLS = 300


class _Enough(BaseException):
    """Leaves Hypothesis at once, without shrinking."""


class _Wrong(Exception):
    """Raised for every kind of failure, so that Hypothesis looks for the smallest of any."""


def assert_like_reference(
    function: Any, arguments: "SearchStrategy[tuple[Any, ...]]", *, examples: int = 50
) -> None:
    """Fail, with the smallest example found, unless `function` does what the reference's does.

    `arguments` is a Hypothesis strategy for tuples of plain values. Compared are the
    arguments after the call, the type of an exception, and a result other than None.
    """
    session = require_session()
    session.recording.used_reference = True
    with session.code.reference_for(function) as ask_reference:
        _search(session, session.code.recorded(function), ask_reference, arguments, examples)


def _search(
    session: StudentSession,
    function: Any,
    ask_reference: AskReference,
    arguments: "SearchStrategy[tuple[Any, ...]]",
    examples: int,
) -> None:
    from hypothesis import Phase, given, seed, settings

    configure_hypothesis(session.workdir.path)
    recording = session.recording
    smallest: tuple[BaseException, list[Any], str] | None = None
    shrinking_calls = 0

    @seed(0)
    @settings(max_examples=examples, phases=(Phase.generate, Phase.shrink))
    @given(arguments)
    def attempt(values: tuple[Any, ...]) -> None:
        nonlocal smallest, shrinking_calls
        shrinking_calls += smallest is not None
        recording.live_calls.clear()
        recording.live_call_count, recording.printed = 0, ""
        if shrinking_calls > _MAX_SHRINKING_CALLS:
            raise _Enough
        try:
            right = ask_reference(tuple(values))
        except ProcessStopped as stop:
            recording.abort = recording.abort or AbortReason("fault", stop.detail)
            raise _Enough from None
        try:
            error = _difference(session, function, copy.deepcopy(tuple(values)), right)
        except CheckAborted:  # Shrinking a timeout would cost another timeout at every step.
            raise _Enough from None
        if error:
            smallest = (error, list(recording.live_calls), recording.printed)
            raise _Wrong

    try:
        attempt()
    except (_Enough, Exception):
        if smallest is None and recording.abort is None:
            raise
    if smallest is not None:  # A limit that was met while shrinking does not replace this.
        error, calls, recording.printed = smallest
        recording.abort, recording.live_call_count = None, len(calls)
        recording.live_calls.clear()
        recording.live_calls.extend(calls)
        raise error
    if recording.abort:
        session.abort(recording.abort)


def _difference(
    session: StudentSession, function: Any, values: tuple[Any, ...], right: Answer
) -> BaseException | None:
    try:
        result = function(*values)
    except BaseException as error:
        if session.code.reason_for(error) is None:
            raise
        return None if right.exception in (kind.__name__ for kind in type(error).__mro__) else error
    if right.exception:
        return AssertionError(f"This call should raise {right.exception}.")
    pairs = [] if right.result is None else [(result, right.result)]
    for actual, expected in (*pairs, *zip(values, right.arguments, strict=True)):
        if not _is_close(actual, expected):
            return Mismatch(Compared("==", actual, expected, "result"))
    return None


def _is_close(actual: Any, expected: Any) -> bool:
    """Floats may differ in their last digits: the student need not add in the same order."""
    if type(expected) is float and isinstance(actual, int | float):
        both_nan = math.isnan(expected) and actual != actual
        return (
            both_nan
            or (abs(actual) <= sys.float_info.max and math.isclose(actual, expected, abs_tol=1e-12))
            or actual == expected
        )
    if type(expected) in (list, tuple) and isinstance(actual, type(expected)):
        return len(actual) == len(expected) and all(map(_is_close, actual, expected))
    if type(expected) is dict and isinstance(actual, dict):
        return set(actual) == set(expected) and all(
            _is_close(actual[key], expected[key]) for key in expected
        )
    return (
        bool(actual == expected)
        if type(actual).__name__ != "ndarray"
        else _is_close(actual.tolist(), list(expected))
    )
