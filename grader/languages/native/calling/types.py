"""The types that a value can cross as, and the functions that a check can call."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Number:
    spelling: str
    kind: Literal["signed", "unsigned", "float", "double", "bool", "char"]


@dataclass(frozen=True)
class String:
    spelling = "std::string"


@dataclass(frozen=True)
class Vector:
    item: "Type"


@dataclass(frozen=True)
class Array:
    item: "Type"
    size: str  # An expression, which only the compiler can evaluate.


@dataclass(frozen=True)
class Pointer:
    """It points to as many items as the check gives, and to at least `least`."""

    item: "Type"
    is_const: bool = False
    least: str = "0"


@dataclass(frozen=True)
class Struct:
    """It holds only plain data, and crosses as a dict."""

    spelling: str
    fields: tuple[tuple[str, "Type"], ...]


@dataclass(frozen=True)
class Object:
    """An object of any other class or struct. It stays in the student's process."""

    spelling: str


@dataclass(frozen=True)
class ObjectPointer:
    spelling: str
    is_const: bool = False


Type = Number | String | Vector | Array | Pointer | Struct | Object | ObjectPointer
Kind = Literal[
    "function", "method", "static", "constructor", "upcast",
    "get", "set",  # These are for a field.
    "get global", "set global",  # These are for a global variable, or a static member.
    "operator",  # It is written as an expression, so it may be a member, a friend or free.
    "print",  # This is `<<` with a stream on its left.
]  # fmt: skip


@dataclass(frozen=True)
class Function:
    name: str
    file: str
    text: str  # Its declaration, as written.
    kind: Kind = "function"
    scope: str = ""  # The namespace or class, as C++ spells it.
    parameters: tuple[Type, ...] = ()  # If it works on an object, that comes first.
    optional: int = 0  # How many of the last parameters have a default.
    returns: Type | None = None
    returns_reference: bool = False
    problem: str = ""  # Why it cannot be called.

    @property
    def dotted_name(self) -> str:
        is_member = self.scope and self.kind not in ("function", "constructor")
        return f"{class_name(self.scope)}.{self.name}" if is_member else self.name


def class_name(spelling: str) -> str:
    return spelling.rpartition("::")[2].removeprefix("struct ")


def is_text(kind: Type) -> bool:
    item = kind.item if isinstance(kind, Pointer | Array) else None
    return isinstance(item, Number) and item.kind == "char"


def declare(kind: Type, name: str) -> str:
    """A declaration of `name` with this type."""
    match kind:
        case Vector(item):
            return f"std::vector<{declare(item, '')} > {name}"
        case Array(item, size):
            return declare(item, f"{name}[{size}]")
        case Pointer(item, is_const):
            inner = f"(*{name})" if isinstance(item, Array) else f"*{name}"
            return f"{'const ' if is_const else ''}{declare(item, inner)}"
        case ObjectPointer(spelling, is_const):
            return f"{'const ' if is_const else ''}{spelling} *{name}"
    return f"{kind.spelling} {name}"
