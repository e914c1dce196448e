"""Immutable values that cross as copies: how each is taken apart and built again.

Types are known by name, so that neither side imports a module that nobody has used.
The builders get untrusted parts; whatever they raise counts as a garbled message.
"""

from collections.abc import Callable
from importlib import import_module
from operator import attrgetter, index
from typing import Any, NamedTuple

from grader.sandbox.errors import ProcessStopped

MAX_INT_BITS = 1 << 21
NUMPY_KINDS = "biufcUS"
TUPLE = "builtins.tuple"


class Recipe(NamedTuple):
    take_apart: Callable[[Any], tuple[Any, ...]]
    build: Callable[..., Any]


def _big_int(digits: str) -> int:
    if len(digits) * 4 > MAX_INT_BITS:
        raise ProcessStopped("oversized", "too large")
    return int(digits, 16)


def _decimal(text: str) -> Any:
    number = import_module("decimal").Decimal(text)
    if abs(number.adjusted()) > MAX_INT_BITS // 4:  # Converting it to int would never finish.
        raise ProcessStopped("oversized", "too large")
    return number


def _fraction(top: int, bottom: int) -> Any:
    return import_module("fractions").Fraction(index(top), index(bottom))


def _moment(kind: str, *fields: str) -> Recipe:
    """A time or datetime."""

    def take_apart(value: Any) -> tuple[Any, ...]:
        if value.tzinfo is not None and recipe_name(value.tzinfo) is None:
            raise ProcessStopped("uncrossable", f"a {kind} has a time zone that cannot be copied")
        return (value.tzinfo, value.fold, *attrgetter(*fields)(value))

    def build(zone: Any, fold: int, *parts: int) -> Any:
        return getattr(import_module("datetime"), kind)(*parts, tzinfo=zone, fold=fold)

    return Recipe(take_apart, build)


def _fields(module: str, kind: str, *fields: str) -> Recipe:
    return Recipe(attrgetter(*fields), lambda *parts: getattr(import_module(module), kind)(*parts))


def _numpy_scalar(dtype: str, data: bytes) -> Any:
    numpy = import_module("numpy")
    if numpy.dtype(dtype).kind not in NUMPY_KINDS:
        raise ValueError(dtype)
    return numpy.frombuffer(data, dtype)[0] if data else numpy.dtype(dtype).type()


def _text(value: object) -> tuple[str]:
    return (str(value),)


_DAY = ("year", "month", "day")
_CLOCK = ("hour", "minute", "second", "microsecond")
_PATH = Recipe(_text, lambda text: import_module("pathlib").Path(text))

RECIPES: dict[str, Recipe] = {
    "builtins.int": Recipe(lambda value: (format(value, "x"),), _big_int),
    TUPLE: Recipe(tuple, lambda *items: items),
    "builtins.frozenset": Recipe(tuple, lambda *items: frozenset(items)),
    "builtins.bytes": Recipe(lambda value: (value.hex(),), bytes.fromhex),
    "builtins.complex": _fields("builtins", "complex", "real", "imag"),
    "builtins.range": _fields("builtins", "range", "start", "stop", "step"),
    "builtins.slice": _fields("builtins", "slice", "start", "stop", "step"),
    "builtins.ellipsis": Recipe(lambda _: (), lambda: ...),
    "builtins.NotImplementedType": Recipe(lambda _: (), lambda: NotImplemented),
    "builtins.dict_keys": Recipe(tuple, lambda *keys: dict.fromkeys(keys).keys()),
    "builtins.dict_values": Recipe(tuple, lambda *items: dict(enumerate(items)).values()),
    "builtins.dict_items": Recipe(tuple, lambda *pairs: dict(pairs).items()),
    "decimal.Decimal": Recipe(_text, _decimal),
    "fractions.Fraction": Recipe(attrgetter("numerator", "denominator"), _fraction),
    "datetime.date": _fields("datetime", "date", *_DAY),
    "datetime.timedelta": _fields("datetime", "timedelta", "days", "seconds", "microseconds"),
    "datetime.time": _moment("time", *_CLOCK),
    "datetime.datetime": _moment("datetime", *_DAY, *_CLOCK),
    "datetime.timezone": Recipe(
        lambda zone: zone.__getinitargs__(),
        lambda *parts: import_module("datetime").timezone(*parts),
    ),
    "zoneinfo.ZoneInfo": Recipe(
        lambda zone: (zone.key,), lambda key: import_module("zoneinfo").ZoneInfo(key)
    ),
    "grader.Opaque": Recipe(
        _text, lambda text: import_module("grader.model.values").Opaque(f"{text}")
    ),
    "pathlib.PosixPath": _PATH,
    "pathlib.WindowsPath": _PATH,
    "numpy.generic": Recipe(lambda value: (value.dtype.str, value.tobytes()), _numpy_scalar),
}

# Building these hashes their parts.
HASHING = frozenset({"builtins.frozenset", "builtins.dict_keys", "builtins.dict_items"})

# The plain value inside an instance of a subclass, whatever the subclass overrides.
PLAIN_VALUE: dict[type, Callable[[Any], Any]] = {
    int: int.__int__,
    float: float.__float__,
    complex: lambda value: complex(*complex.__getnewargs__(value)),  # type: ignore[attr-defined]
    str: str.__str__,
    bytes: lambda value: bytes(memoryview(value)),
    tuple: lambda value: tuple(tuple.__iter__(value)),
    frozenset: lambda value: frozenset(frozenset.__iter__(value)),
}


def recipe_name(value: object) -> str | None:
    kind = type(value)
    package = str(kind.__module__).partition(".")[0]
    if package == "numpy" and isinstance(value, import_module("numpy").generic):
        return "numpy.generic" if value.dtype.kind in NUMPY_KINDS else None
    name = f"{package}.{kind.__name__}"
    return name if name in RECIPES else None


def has_identity_to_keep(value: object) -> bool:
    """Whether it crosses as a copy, which `is` could tell from the original."""
    if type(value) is int:
        return not -5 <= value <= 256  # Python has only one object for each of these.
    name = recipe_name(value)
    is_view = name is not None and name.startswith("builtins.dict_")  # Its items can change.
    return type(value) in (str, float) or (name is not None and not is_view)
