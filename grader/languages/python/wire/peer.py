"""One end of a conversation in which either side may call the other.

The sides strictly take turns, and a request may be answered by a request, so callbacks
nest. A message is (kind, CPU seconds used, *parts).
"""

from importlib import import_module
from typing import Any

from grader.model.special_methods import SPECIALS
from grader.sandbox.channel import Channel

from .decode import Decoder, SharedProxies
from .encode import Encoder
from .table import Table

CALLS = ("__call__", "call_method")  # The first argument of the second is the method's name.
_FUNCTIONS: dict[str, Any] = {
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "copy": lambda value: import_module("copy").copy(value),
    "deepcopy": lambda value: import_module("copy").deepcopy(value),
}


class Peer:
    def __init__(self, channel: Channel, shared: SharedProxies | None) -> None:
        """Only the grader's side has `shared`."""
        trusts_peer = shared is None
        self.channel = channel
        self.table = Table(1 if trusts_peer else 0)
        self.encoder = Encoder(self.table, trusts_peer)
        self.decoder = Decoder(self.table, self, trusts_peer, shared)

    def operate(self, operation: str, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Apply an operator or attribute access to the real object behind a proxy."""
        if operation == "__exit__":
            args = (None, args[1], None)  # A traceback would lead to every frame.
        return self.request(operation, target, args, tuple(kwargs.items()))

    def request(self, operation: str, *parts: Any) -> Any:
        raise NotImplementedError

    def answer(self, operation: str, parts: tuple[Any, ...]) -> tuple[Any, ...]:
        """The reply to the other side's request."""
        raise NotImplementedError

    def send(self, kind: str, *parts: Any) -> None:
        raise NotImplementedError

    def receive(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def exchange(self, operation: str, *parts: Any) -> tuple[str, list[Any]]:
        """Send a request, serve the requests that it causes, and give the final reply."""
        self.send(operation, *parts)
        while True:
            kind, _, *reply = self.receive()
            if kind in ("returned", "argument", "raised", "stopped"):
                return kind, reply
            self.send(*self.answer(kind, tuple(reply)))


def is_operation(name: str) -> bool:
    return name in SPECIALS or name in _FUNCTIONS


def apply(operation: str, target: Any, args: tuple[Any, ...], keywords: Any) -> Any:
    if operation == "__call__":
        return target(*args, **dict(keywords))
    if operation == "call_method":
        return getattr(target, args[0])(*args[1:], **dict(keywords))
    if operation in _FUNCTIONS:
        return _FUNCTIONS[operation](target, *args)
    # As Python itself finds an operator: on the class, and bound only if it is the kind that binds.
    owner = next((base for base in type(target).__mro__ if operation in vars(base)), None)
    method = vars(owner)[operation] if owner else None
    if method is None:
        raise TypeError(f"{type(target).__name__!r} object does not support {operation}")
    if operation == "__exit__":
        args = (type(args[1]) if args[1] is not None else None, *args[1:])
    if hasattr(type(method), "__get__"):
        method = type(method).__get__(method, target, type(target))
    return method(*args)
