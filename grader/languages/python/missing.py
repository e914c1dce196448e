"""Names that a check wants from the student's file, and that are not there."""

import dis
from types import CodeType
from typing import Any, NoReturn

from grader.checks.student.current import require_session
from grader.checks.student.session import StudentSession
from grader.model.evidence import AbortReason, Origin
from grader.model.special_methods import SPECIALS, stays_local


class Unavailable:
    """Takes the place of a name that could not be imported. Only the checks that use it fail."""

    def __init__(self, name: str, reason: AbortReason) -> None:
        self.__name__ = name
        self._reason = reason

    def _fail(self, *args: Any, **kwargs: Any) -> NoReturn:
        require_session().abort(self._reason)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or stays_local(name) or require_session().phase == "collecting":
            raise AttributeError(name)
        return self if require_session().is_loading_checks else self._fail()

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type]:
        """A check's class can inherit from it, and fails only when an object is made."""
        return (type(self.__name__, (), {"__new__": self._fail}),)


for _special in SPECIALS - {"__repr__", "__str__", "__format__", "__dir__", "__hash__"}:
    setattr(Unavailable, _special, Unavailable._fail)


def lacking_name(session: StudentSession, module: str, name: str, file: str) -> Unavailable:
    """What the student's module answers when a check asks for a name that it lacks."""
    reason = AbortReason("no name", name, file=file)
    if session.is_loading_checks:
        return Unavailable(name, reason)
    if session.check and f"{module}.{name}" in session.check.needs.required:
        session.abort(reason)  # An AttributeError would pass `pytest.raises(Exception)`.
    session.recording.ran_student_code = True
    session.recording.missing_name = reason
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def require_function(session: StudentSession, origin: Origin | None) -> Origin:
    """For `assert_like_reference`, which has to find the same function in the reference."""
    if origin:
        return origin
    if reason := session.recording.abort:
        session.abort(reason)
    raise TypeError("assert_like_reference needs a function imported from the student's file")


def unavailable_to(function: Any) -> AbortReason | None:
    """Why a name in the check is unavailable, if one is. `assert name is not None` must fail."""
    codes = [getattr(function, "__code__", None)]
    while codes and codes[-1] is not None:
        code: Any = codes.pop()
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for name in code.co_names:
            value = function.__globals__.get(name)
            if type(value) is Unavailable and _loads_global(code, name):
                return value._reason
    return None


def _loads_global(code: CodeType, name: str) -> bool:
    return any(
        step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval == name
        for step in dis.get_instructions(code)
    )
