"""Turn a value, and the changes to shared containers, into one message.

A message is the JSON list [value, changes, forgotten]. None, booleans, floats, strings
and small integers stand for themselves. Anything else is a list that starts with a tag:

    [RECIPE, part...]                             an immutable value (see `values`)
    ["value", n, immutable value]                 the same, for a check that uses `is`
    ["container", n, class, kind, options, items] kept alike on both sides from now on
    ["table", parts]                              an immutable value of pandas' (see `tables`)
    ["object", n, class, plain value, origin]     stays here, behind a proxy
    ["class", n, name, bases, specials, doc, origin]
    ["error", n, class, args, attributes]
    ["ref", n]                                    something sent before
    ["named", module, name]                       for the student's side to look up
    ["copy", pickle]                              from one student process to another
    ["key", hash, object]
"""

import json
from typing import Any

from grader.sandbox.errors import ProcessStopped

from . import containers, lending, names, proxies, tables, values
from .bounds import MAX_DEPTH, SCALARS
from .table import Table

_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_SMALL = 1 << 63
_MOST_NUMBERED = 2000  # Of the items of one list.
_MOST_KEPT = 100_000
_NEVER_LARGE = SCALARS - {int}


class Encoder:
    def __init__(self, table: Table, trusts_peer: bool) -> None:
        self._table = table
        self._trusts_peer = trusts_peer
        self._depth = 0
        self._hashing = False
        # Functions that were looked up under a name that is not their own, such as lambdas.
        self.aliases: dict[int, tuple[names.Origin, Any]] = {}

    def message(self, value: Any) -> bytes:
        self._depth, self._hashing = 0, False
        table = self._table
        changed = table.changed()
        node = self._node(value)
        changes = [[number, self._items(number, table.agreed[number][0])] for number in changed]
        return _to_json([node, changes, table.forget_unused()]).encode("utf-8", "surrogatepass")

    def _nodes(self, items: Any, hashing: bool = False) -> list[Any]:
        if not items:
            return []
        kinds = set(map(type, items))
        are_plain = kinds <= _NEVER_LARGE or (
            kinds == {int} and -_SMALL < min(items) <= max(items) < _SMALL
        )
        if are_plain and not (self._table.keeps_identity and len(items) < _MOST_NUMBERED):
            return list(items)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ProcessStopped("oversized", "nested too deeply")
        outer, self._hashing = self._hashing, self._hashing or hashing
        nodes = list(map(self._numbered_node if self._table.keeps_identity else self._node, items))
        self._depth, self._hashing = self._depth - 1, outer
        return nodes

    def _numbered_node(self, value: Any) -> Any:
        table = self._table
        if not values.has_identity_to_keep(value) or proxies.remote_of(value):
            return self._node(value)
        if (number := table.number_of(value)) is not None:
            return ["ref", number]
        node = self._node(value)
        if len(table.values) > _MOST_KEPT:
            return node
        number = table.add_ours(value)
        table.values[number] = None
        return ["value", number, node]

    def _node(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind in SCALARS and (kind is not int or -_SMALL < value < _SMALL):
            return value
        if kind is tuple:
            return [values.TUPLE, *self._nodes(value)]
        remote = proxies.remote_of(value)
        if remote is None and (recipe := values.recipe_name(value)):
            parts = values.RECIPES[recipe].take_apart(value)
            return [recipe, *self._nodes(parts, recipe in values.HASHING)]
        if remote is None and self._table.copies_tables and tables.is_value(value):
            self._table.kinds_held.add("table")
            return ["table", self._node(tables.take_apart(value))]
        node = self._known(value, remote) or self._new(value)
        if node[0] not in ("named", "copy"):
            self._table.lent.add(node[1])
        if self._hashing and remote is None and kind.__hash__ not in (None, object.__hash__):
            return ["key", hash(value), node]
        return node

    def _known(self, value: Any, remote: proxies.Remote | None) -> list[Any] | None:
        number = self._table.number_of(value)
        # A class that was only described, as the base of another, has a number but is not lent.
        is_ours = number is not None and self._table.is_ours(number)
        is_only_described = (
            is_ours and issubclass(type(value), type) and number not in self._table.lent
        )
        if number is not None and not is_only_described:
            return ["ref", number]
        if remote is not None:
            if remote.origin:
                return ["named", *remote.origin]
            return ["copy", remote.locate().operate("pickle", value)]
        return None

    def _new(self, value: Any) -> list[Any]:
        """A container is done here, since each further frame would limit how deep it can nest."""
        if self._table.copies_tables and (table_kind := tables.kind_of(value)):
            number = self._table.add_ours(value)
            options = self._node(containers.settings(table_kind, value))
            return ["container", number, None, table_kind, options, self._items(number, table_kind)]
        origin = names.origin_of(value) or self.aliases.get(id(value), (None,))[0]
        if not self._trusts_peer:
            if origin and (names.is_standard(origin[0]) or origin[0] == "numpy"):
                return ["named", *origin]  # If `open` is given to a student, it runs on their side.
            _require_lendable(value)
        if issubclass(type(value), type):
            return self._class(value)
        if kind := containers.kind_of(value):
            number = self._table.add_ours(value)
            is_plain = kind == "ndarray" or type(value) is containers.KINDS[kind]
            subclass = None if is_plain else self._class(type(value))
            options = self._node(containers.settings(kind, value))
            return ["container", number, subclass, kind, options, self._items(number, kind)]
        return self._instance(value, origin)

    def _instance(self, value: Any, origin: names.Origin | None) -> list[Any]:
        number = self._table.add_ours(value)
        if issubclass(type(value), BaseException):
            return ["error", number, self._class(type(value)), *self._error_parts(value)]
        base = next((base for base in type(value).__mro__ if base in values.PLAIN_VALUE), None)
        plain = self._node(values.PLAIN_VALUE[base](value)) if base else None
        return [
            "object",
            number,
            self._class(type(value)),
            plain,
            origin if self._trusts_peer else None,
        ]

    def _items(self, number: int, kind: str) -> list[Any]:
        items = containers.contents(kind, self._table.objects[number])
        self._table.agreed[number] = (kind, items)
        return self._nodes(items, containers.holds_keys(kind))

    def _class(self, kind: type) -> list[Any]:
        number = self._table.number_of(kind)
        if number is not None:
            return ["ref", number]
        remote = proxies.remote_of(kind)
        if remote and remote.origin:
            return ["named", *remote.origin]
        origin = ("builtins", "NoneType") if kind is type(None) else names.origin_of(kind)
        if origin and not self._trusts_peer and not names.is_standard(origin[0]):
            origin = None
        bases = [self._class(base) for base in kind.__bases__ if base is not object]
        doc = kind.__doc__ if isinstance(kind.__doc__, str) and self._trusts_peer else None
        number = self._table.add_ours(kind)
        return ["class", number, kind.__name__, bases, proxies.specials_of(kind), doc, origin]

    def _error_parts(self, error: BaseException) -> list[Any]:
        # An OSError keeps its file name outside `args`.
        args = OSError.__reduce__(error)[1] if isinstance(error, OSError) else error.args
        public = tuple(item for item in vars(error).items() if not item[0].startswith("_"))
        return self._nodes((tuple(args), public))


def _require_lendable(value: Any) -> None:
    is_container = (
        type(value) in containers.KINDS.values() or containers.kind_of(value) == "ndarray"
    )
    if not (is_container or isinstance(value, BaseException) or lending.may_lend(value)):
        what = value.__name__ if isinstance(value, type) else type(value).__name__
        raise ProcessStopped("uncrossable", f"it passes an object that cannot be lent ({what})")
