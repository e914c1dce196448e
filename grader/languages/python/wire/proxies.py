"""Local proxies for objects and classes that stay in the other process.

Each remote class gets a local class of the same name and bases, with only the special
methods that the real one has, so `isinstance`, `except`, `len` and `with` act as usual.
"""

from collections.abc import Callable
from types import MethodType
from typing import Any, Protocol

from grader.model.special_methods import ON_CLASSES, ON_EVERY_OBJECT, SPECIALS, stays_local
from grader.sandbox.errors import ProcessStopped

from .names import PLAIN_TYPES, Origin

_REMOTE = "__fairdeal_remote__"


class Connection(Protocol):
    def operate(self, operation: str, target: Any, /, *args: Any, **kwargs: Any) -> Any: ...


class Remote:
    """Where a proxy's real object lives."""

    def __init__(self, locate: Callable[[], Connection], origin: Origin | None = None) -> None:
        self.locate = locate
        self.origin = origin
        # The names under which checks imported it, which may not be its own.
        self.imported_as: set[Origin] = set()
        self.method_of: Origin | None = None  # Where a bound method is defined.
        self.methods: set[str] = set()  # Of a class: the names that have given a bound method.
        self.label = origin[1] if origin else ""
        # We cannot ask for a hash while a message is being read, so a key brings its own.
        self.arriving_hash: int | None = None


def remote_of(value: Any) -> Remote | None:
    if type(type(value)) is ProxyClass:
        return object.__getattribute__(value, "__dict__").get(_REMOTE)  # type: ignore[no-any-return]
    if type(value) is ProxyClass:
        return type.__getattribute__(value, "__dict__").get(_REMOTE)  # type: ignore[no-any-return]
    return None


def attach(value: Any, remote: Remote) -> None:
    object.__getattribute__(value, "__dict__")[_REMOTE] = remote


def _forwarder(operation: str) -> Callable[..., Any]:
    def forward(target: Any, /, *args: Any, **kwargs: Any) -> Any:
        remote = remote_of(target)
        if remote is None:
            raise ProcessStopped(
                "uncrossable", f"a {type(target).__name__} was built outside the sandbox"
            )
        # A function can be bound to an object here, without asking the other process.
        if operation == "__get__" and type(target).__name__ == "function":
            return target if args[0] is None else MethodType(target, args[0])
        if remote.arriving_hash is not None:
            return remote.arriving_hash if operation == "__hash__" else target is args[0]
        return remote.locate().operate(operation, target, *args, **kwargs)

    return forward


_FORWARDERS = {
    name: _forwarder(name)
    for name in (*SPECIALS, "getattr", "setattr", "delattr", "copy", "deepcopy")
}


def _get(target: Any, name: str) -> Any:
    if stays_local(name):
        return object.__getattribute__(target, name)
    return _FORWARDERS["getattr"](target, name)


def _set(target: Any, name: str, value: Any) -> None:
    if stays_local(name):
        object.__setattr__(target, name, value)
    else:
        _FORWARDERS["setattr"](target, name, value)


class ProxyClass(type):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        if _REMOTE not in namespace:
            raise ProcessStopped(
                "uncrossable", f"the class {name} inherits from one in the other process"
            )
        return super().__new__(cls, name, bases, namespace)

    def __getattr__(cls, name: str) -> Any:
        if stays_local(name) or name in SPECIALS:
            raise AttributeError(name)
        return _FORWARDERS["getattr"](cls, name)

    def __bool__(cls) -> bool:
        return True


for _name in ON_CLASSES:
    setattr(ProxyClass, _name, _FORWARDERS[_name])
ProxyClass.__setattr__ = _FORWARDERS["setattr"]  # type: ignore[method-assign]
ProxyClass.__delattr__ = _FORWARDERS["delattr"]  # type: ignore[method-assign]


def specials_of(kind: type) -> list[str]:
    """The special methods that are not simply those of `object` or of a plain value."""
    owners = {
        name: base for base in reversed(kind.__mro__) for name in SPECIALS & vars(base).keys()
    }
    found = {
        name for name, base in owners.items() if base is not object and base not in PLAIN_TYPES
    }
    return sorted(found - {"__hash__"} | {"unhashable"} if kind.__hash__ is None else found)


def make_class(name: str, bases: list[type], specials: list[str], doc: Any, remote: Remote) -> type:
    namespace: dict[str, Any] = {
        special: _FORWARDERS[special]
        for special in SPECIALS.intersection(specials) | ON_EVERY_OBJECT
    }
    plain = [kind for base in bases for kind in base.__mro__ if kind in PLAIN_TYPES]
    if plain:  # Python would take away the hash of a class that has only its own `__eq__`.
        namespace.setdefault("__hash__", plain[0].__hash__)
    namespace.update(
        __getattribute__=_get,
        __setattr__=_set,
        __delattr__=_FORWARDERS["delattr"],
        __copy__=_FORWARDERS["copy"],
        __deepcopy__=lambda target, memo: _FORWARDERS["deepcopy"](target),
        __module__=remote.origin[0] if remote.origin else "builtins",
        __doc__=doc if type(doc) is str else None,
    )
    if "unhashable" in specials:
        namespace["__hash__"] = None
    namespace[_REMOTE] = remote
    kind: type = ProxyClass(name, tuple(bases), namespace)
    return kind
