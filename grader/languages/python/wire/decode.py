"""Read a message that `encode` describes. The grader trusts no byte of it."""

import json
from collections.abc import Callable
from typing import Any

from grader.sandbox.errors import ProcessStopped

from . import containers, names, proxies, tables, values
from .bounds import MAX_DEPTH, SCALARS, check_size
from .table import Table

# Each list or object in the JSON costs far more memory than its two characters.
_MAX_BRACKETS = 1_000_000


class SharedProxies:
    """Proxies for functions and classes that outlive any one process."""

    def __init__(self, locate: Callable[[names.Origin], proxies.Connection]) -> None:
        self.locate = locate
        self.known: dict[names.Origin, Any] = {}


class Decoder:
    def __init__(
        self,
        table: Table,
        peer: proxies.Connection,
        trusts_peer: bool,
        shared: SharedProxies | None,
    ) -> None:
        self._trusts_peer = trusts_peer
        self._table = table
        self._peer = peer
        self._shared = shared
        self._depth = 0
        self._keys: list[proxies.Remote] = []

    def message(self, data: bytes) -> Any:
        if self._trusts_peer:
            return self._read(data)
        if data.count(b"[") + data.count(b"{") > _MAX_BRACKETS:
            raise ProcessStopped("oversized", "too large")
        try:
            return self._read(data)
        except ProcessStopped:
            raise
        except RecursionError:
            raise ProcessStopped("oversized", "nested too deeply") from None
        except Exception as error:
            raise ProcessStopped("garbled") from error

    def _read(self, data: bytes) -> Any:
        self._depth = 0
        table = self._table
        node, changes, forgotten = json.loads(data.decode("utf-8", "surrogatepass"))
        try:
            value = self._value(node)
            for number, items in changes:
                self._fill(number, table.agreed[number][0], items)
        finally:
            while self._keys:
                self._keys.pop().arriving_hash = None
        is_flat = type(value) is tuple and SCALARS.issuperset(map(type, value))
        if not self._trusts_peer and (changes or not is_flat):
            check_size([value, *map(table.objects.get, table.agreed)] if changes else [value])
        for number in forgotten:
            table.forget(number)
        return value

    def _values(self, nodes: list[Any]) -> list[Any]:
        if type(nodes) is not list:
            raise TypeError("not a list")
        if not {list, dict}.intersection(map(type, nodes)):
            return nodes
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ProcessStopped("oversized", "nested too deeply")
        decoded = list(map(self._value, nodes))
        self._depth -= 1
        return decoded

    def _value(self, node: Any) -> Any:
        if type(node) is dict:
            raise TypeError("no value is a JSON object")
        if type(node) is not list:
            return node
        tag, *parts = node
        if tag == values.TUPLE:
            return tuple(self._values(parts))
        if tag in values.RECIPES:
            parts = self._values(parts)
            if not self._trusts_peer and tag in values.HASHING:
                check_size(parts)
            return values.RECIPES[tag].build(*parts)
        return _READERS[tag](self, *parts)

    def _fill(self, number: int, kind: str, nodes: list[Any]) -> None:
        container = self._table.objects[number]
        self._table.agreed[number] = (kind, [])  # It must be listed before what it holds.
        items = self._values(nodes)
        if not self._trusts_peer and containers.holds_keys(kind):
            check_size(items if kind == "set" else items[::2])
        elif not self._trusts_peer and kind in tables.KINDS:
            check_size(items)
        containers.refill(kind, container, items)
        self._table.agreed[number] = (kind, containers.contents(kind, container))

    def _remote(self, origin: names.Origin | None = None) -> proxies.Remote:
        shared = self._shared
        if origin and shared:
            return proxies.Remote(lambda: shared.locate(origin), origin)
        return proxies.Remote(lambda: self._peer)

    def _keep(self, number: int, origin: names.Origin | None, make: Callable[[], Any]) -> Any:
        if origin and self._shared:
            if origin not in self._shared.known:
                self._shared.known[origin] = make()
            value = self._shared.known[origin]
        else:
            value = make()
        self._table.add_theirs(number, value)
        return value

    def _proxy_class(self, node: Any) -> Any:
        kind = self._value(node)
        if type(kind) is not proxies.ProxyClass:
            raise TypeError("not a class of the other side")
        return kind

    def _read_ref(self, number: int) -> Any:
        value = self._table.objects[number]
        if number in self._table.values:
            return value
        is_withheld = self._table.is_ours(number) and number not in self._table.lent
        if not self._trusts_peer and is_withheld and not self._is_safe_class(value):
            raise ProcessStopped(
                "uncrossable", "the class of one of the check's objects cannot be used"
            )
        return value

    def _read_value(self, number: int, node: Any) -> Any:
        value = self._value(node)
        if not values.has_identity_to_keep(value) or proxies.remote_of(value):
            raise TypeError("not an immutable value")
        self._table.add_theirs(number, value)
        self._table.values[number] = None
        return value

    def _read_container(
        self, number: int, class_node: Any, kind: str, options: Any, items: list[Any]
    ) -> Any:
        if kind in tables.KINDS and (class_node or not self._table.copies_tables):
            raise TypeError("no table is expected")
        subclass = None if class_node is None else self._proxy_class(class_node)
        container = containers.make_empty(kind, subclass, self._value(options))
        if subclass is not None:
            proxies.attach(container, self._remote())
        self._table.add_theirs(number, container)
        self._fill(number, kind, items)
        return container

    def _read_table(self, node: Any) -> Any:
        if not self._table.copies_tables:
            raise TypeError("no table is expected")
        self._table.kinds_held.add("table")
        parts = self._value(node)
        check_size([parts])
        return tables.build(parts)

    def _read_object(self, number: int, class_node: Any, plain_node: Any, origin: Any) -> Any:
        plain = self._value(plain_node)
        kind = self._value(class_node)
        origin = _origin(origin)
        if type(kind) is not proxies.ProxyClass:  # It is a bare `object()`.
            kind = proxies.make_class("object", [], [], None, self._remote())
        if plain is not None and type(plain) not in values.PLAIN_VALUE:
            raise TypeError("not a plain value")

        def make() -> Any:
            base: Any = type(plain)
            proxy = object.__new__(kind) if plain is None else base.__new__(kind, plain)
            proxies.attach(proxy, self._remote(origin))
            return proxy

        return self._keep(number, origin, make)

    def _read_class(
        self, number: int, name: str, base_nodes: Any, specials: list[str], doc: Any, origin: Any
    ) -> Any:
        bases = self._values(base_nodes)
        origin = _origin(origin)
        real = names.find_harmless_class(origin) if origin else None
        if real is not None:
            self._table.add_theirs(number, real)
            return real
        if not all(map(self._is_safe_class, bases)):
            raise TypeError("not a base that the other side may choose")
        return self._keep(
            number,
            origin,
            lambda: proxies.make_class(name, bases, specials, doc, self._remote(origin)),
        )

    def _is_safe_class(self, kind: Any) -> bool:
        if type(kind) is proxies.ProxyClass or self._trusts_peer:
            return True
        origin = names.origin_of(kind)
        return origin is not None and names.find_harmless_class(origin) is kind

    def _read_error(self, number: int, class_node: Any, args_node: Any, attributes: Any) -> Any:
        kind = self._value(class_node)
        if not issubclass(kind, BaseException) or kind is KeyboardInterrupt:
            raise TypeError("not an exception")
        args, public = self._values([args_node, attributes])
        if type(args) is not tuple or type(public) is not tuple:
            raise TypeError("not a tuple")
        real = next(
            base for base in kind.__mro__ if base.__module__ == "builtins" and _is_real(base)
        )
        error = real.__new__(kind, *args)
        try:
            real.__init__(error, *args)
        except TypeError:  # The real object's arguments were changed after it was made.
            BaseException.__init__(error, *args)
        if type(kind) is proxies.ProxyClass:
            proxies.attach(error, self._remote())
        else:
            vars(error).update({k: v for k, v in public if k[0] != "_" and not hasattr(kind, k)})
        self._table.add_theirs(number, error)
        return error

    def _read_key(self, digest: int, node: Any) -> Any:
        value = self._value(node)
        remote = proxies.remote_of(value)
        if remote is not None:
            remote.arriving_hash = int(digest)
            self._keys.append(remote)
        return value

    def _read_named(self, module: str, name: str) -> Any:
        if not self._trusts_peer:
            raise TypeError("the student's side names nothing of ours")
        return names.find((module, name))

    def _read_copy(self, data: str) -> Any:
        if not self._trusts_peer:
            raise TypeError("nothing is unpickled on our side")
        import pickle

        return pickle.loads(bytes.fromhex(data))


def _is_real(kind: type) -> bool:
    return type(kind) is not proxies.ProxyClass and issubclass(kind, BaseException)


def _origin(node: Any) -> names.Origin | None:
    if node is None:
        return None
    module, name = node
    if type(module) is not str or type(name) is not str:
        raise TypeError("not a name")
    return module, name


_READERS: dict[str, Callable[..., Any]] = {
    tag: getattr(Decoder, f"_read_{tag}")
    for tag in (
        "ref",
        "value",
        "container",
        "table",
        "object",
        "class",
        "error",
        "key",
        "named",
        "copy",
    )
}
