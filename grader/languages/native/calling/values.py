"""Python's values as the 8-byte words that adapters read and write.

A container is its length and then its items. A null pointer has the length -1.
"""

import numbers
import struct
from collections.abc import Iterator
from typing import Any, Protocol

from grader.checks.api.ref import Ref

from .types import (
    Array,
    Number,
    Object,
    ObjectPointer,
    Pointer,
    String,
    Struct,
    Type,
    Vector,
    declare,
    is_text,
)

_INTEGER, _REAL, _SINGLE = struct.Struct("q"), struct.Struct("d"), struct.Struct("f")
_WORD = 1 << 64


class Unfit(Exception):
    """A check's value does not suit the declared type. The text says how."""


class Objects(Protocol):
    """The objects that stay in the student's process."""

    def address_of(self, value: Any, spelling: str) -> int:
        """Raises Unfit."""

    def object_at(self, address: int, spelling: str, is_pointer: bool) -> Any: ...


def _integer(number: int) -> bytes:
    return _INTEGER.pack(number - _WORD if number >= _WORD // 2 else number)


def _characters(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def encode(kind: Type, value: Any, objects: Objects) -> Iterator[bytes]:
    """Raises Unfit."""
    if isinstance(value, Ref) and isinstance(kind, Pointer) and not is_text(kind):
        value = [value.value]
    elif isinstance(value, Ref):
        is_padded = is_text(kind) and isinstance(value.value, str)
        value = value.value.ljust(value.size - 1, "\0") if is_padded else value.value
    match kind, value:
        case Number(_, "float" | "double"), numbers.Real():
            yield _REAL.pack(value)
        case Number(_, "char"), str() if len(_characters(value)) == 1:
            yield _integer(_characters(value)[0])
        case Number(), numbers.Integral() if -_WORD // 2 <= int(value) < _WORD:
            yield _integer(int(value))
        case Pointer(), None:
            yield _integer(-1)
        case ObjectPointer(), None:
            yield _integer(0)
        case Object(spelling) | ObjectPointer(spelling), _:
            yield _integer(objects.address_of(value, spelling))
        case Struct(_, fields), dict() if value.keys() == dict(fields).keys():
            for name, inner in fields:
                yield from encode(inner, value[name], objects)
        case Pointer(Struct()), dict():
            yield from encode(kind, [value], objects)
        case String(), str():
            yield from map(_integer, (len(_characters(value)), *_characters(value)))
        case Pointer() | Array(), str() if is_text(kind):
            yield from encode(String(), f"{value}\0", objects)
        case Pointer(item) | Array(item) | Vector(item), list() | tuple():
            yield _integer(len(value))
            for each in value:
                yield from encode(item, each, objects)
        case _:
            names = f" with the keys {list(value)}" if isinstance(value, dict) else ""
            raise Unfit(f"a {type(value).__name__}{names} cannot be {declare(kind, '').strip()}")


class Decoder:
    """Raises struct.error if the words run out."""

    def __init__(self, data: bytes, objects: Objects) -> None:
        self._data = data
        self._at = 0
        self._objects = objects

    def _next(self, word: struct.Struct = _INTEGER) -> Any:
        self._at += word.size
        return word.unpack_from(self._data, self._at - word.size)[0]

    def read(self, kind: Type, sent: Any = None) -> Any:
        """If the check `sent` a list, a dict or a Ref here, that is changed in place."""
        if isinstance(sent, Ref):
            if isinstance(kind, Pointer) and not is_text(kind):
                (sent.value,) = self.read(kind, [sent.value])
            else:
                sent.value = self.read(kind, sent.value)
            return sent
        match kind:
            case Number():
                return self._number(kind)
            case Object(spelling) | ObjectPointer(spelling):
                address, is_pointer = self._next(), isinstance(kind, ObjectPointer)
                return self._objects.object_at(address, spelling, is_pointer) if address else None
            case Struct(_, fields):
                record = sent if isinstance(sent, dict) else {}
                record.update({name: self.read(it, record.get(name)) for name, it in fields})
                return record
        count = self._next()
        if count < 0:
            return None
        is_list = isinstance(sent, list | tuple)
        if isinstance(kind, String) or (is_text(kind) and not is_list):
            data = bytes(self._next() % 256 for _ in range(count))
            data = data if isinstance(kind, String) else data.partition(b"\0")[0]
            return data.decode("utf-8", "surrogateescape")
        before = list(sent) if is_list else [sent]
        items = [
            self.read(kind.item, before[at] if at < len(before) else None) for at in range(count)
        ]
        if isinstance(kind, Pointer) and not is_list:
            return items[0] if items else None
        if is_list and not isinstance(kind, Vector):
            del items[len(sent) :]  # An array may have more room than the check has used.
        if isinstance(sent, list):
            sent[:] = items
            return sent
        return items

    def _number(self, number: Number) -> Any:
        match number.kind:
            case "double":
                return self._next(_REAL)
            case "float":  # So that 0.1f comes back as 0.1, and not as 0.10000000149.
                exact = self._next(_REAL)
                short = float(f"{exact:.6g}")
                is_same = abs(short) < 3e38 and _SINGLE.pack(short) == _SINGLE.pack(exact)
                return short if is_same else exact
            case "char":
                return bytes([self._next() % 256]).decode("utf-8", "surrogateescape")
            case "bool":
                return bool(self._next())
        return self._next() % _WORD if number.kind == "unsigned" else self._next()
