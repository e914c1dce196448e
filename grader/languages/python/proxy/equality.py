"""Keep a student's object from passing a check by claiming to equal everything."""

from collections.abc import Callable
from typing import Any

from grader.languages.python.wire.proxies import remote_of
from grader.model.special_methods import COMPARISONS

_STRANGER = "\0 a value that nothing equals"


def claims_to_equal_anything(perform: Callable[..., Any], target: Any, value: Any) -> bool:
    """Whether the object says that it equals something unrelated, or something like `value`."""

    def claims_to_equal(decoy: Any) -> bool:
        try:
            answer = perform("__eq__", target, decoy)
        except Exception:  # An honest __eq__ may well fail on a decoy.
            return False
        return answer is not NotImplemented and bool(answer)

    return claims_to_equal(_STRANGER) or claims_to_equal(_near_miss(value))


def plain_outcome(
    perform: Callable[..., Any], name: str, target: Any, args: tuple[Any, ...]
) -> tuple[Any] | None:
    """For a number or a text of the student's own class: the plain outcome, if theirs agrees."""
    base = next((kind for kind in (float, int, str) if issubclass(type(target), kind)), None)
    is_plain = len(args) == 1 and remote_of(args[0]) is None and type(args[0]) in (float, int, str)
    if not base or not is_plain or name not in (*COMPARISONS, "__sub__", "__rsub__"):
        return None
    outcome = getattr(base, name, lambda *_: NotImplemented)(target, *args)
    if outcome is NotImplemented:
        return None
    equals: Any = type(outcome).__eq__  # With `==`, the student's class would be asked first.
    return (outcome,) if equals(outcome, perform(name, target, *args)) is True else None


def _near_miss(value: Any) -> Any:
    """A different value of the same type, for an `__eq__` that checks only the type."""
    kind = type(value)
    if kind is bool:
        return not value
    if kind in (int, float) and abs(value) != float("inf"):
        return value + abs(value) + 7919
    if kind is str:
        return f"{value}{_STRANGER}"
    if kind in (list, tuple):
        return kind([_near_miss(value[0]), *value[1:]] if value else [_STRANGER])
    if kind is dict:
        return {**value, _STRANGER: 0}
    return value | {_STRANGER} if kind in (set, frozenset) else _STRANGER
