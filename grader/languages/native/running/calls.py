"""Call functions in one build, with a process for each of its binaries."""

import builtins
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grader.languages.native.calling.adapters import Adapter
from grader.languages.native.calling.types import (
    Number,
    Object,
    Pointer,
    String,
    Vector,
    class_name,
)
from grader.languages.native.calling.values import Decoder, Unfit, encode
from grader.sandbox.errors import ProcessStopped

from .process import MAX_CALL_BYTES, NativeProcess

_EXCEPTIONS = ("IndexError", "ValueError", "RuntimeError")


class Instance:
    """The base of the proxies for the student's objects."""

    _address: int
    _connection: "Connection"
    _label = ""
    _is_pointed_to = False  # Whether the student's code has given a pointer to it.

    def __repr__(self) -> str:
        return self._label or f"<{type(self).__name__}>"


class Thrown(Exception):
    """The base of the exceptions that the student's C++ throws."""

    cpp_name: str
    addresses: list[str]
    binary: Path


class Connection:
    """One process that serves calls, and the objects that live in it."""

    def __init__(
        self, process: NativeProcess, adapters: list[Adapter], class_for: Callable[[str], type]
    ) -> None:
        self.process = process
        self._adapters = adapters
        self._class_for = class_for
        self._instances: dict[tuple[int, str], Any] = {}

    def call(self, candidates: list[Adapter], arguments: tuple[Any, ...]) -> Any:
        """Call the overload that suits the arguments best. Raises Unfit or ProcessStopped."""
        adapter, request = self._choose(candidates, arguments)
        if len(request) > MAX_CALL_BYTES:
            raise Unfit("the arguments are too large")
        function = adapter.function
        threw, words = self.process.call(request)
        decoder = Decoder(words, self)
        try:
            if threw:
                raise self._exception(decoder)
            result = decoder.read(function.returns) if function.returns else None
            for kind, argument in zip(function.parameters, arguments, strict=True):
                if not isinstance(kind, Object):
                    decoder.read(kind, argument)
        except struct.error:
            self.process.end()
            raise ProcessStopped("garbled") from None
        return result

    def _choose(
        self, candidates: list[Adapter], arguments: tuple[Any, ...]
    ) -> tuple[Adapter, bytes]:
        problem = Unfit(f"it gets {len(arguments)} arguments")

        def mismatches(adapter: Adapter) -> int:
            pairs = zip(adapter.function.parameters, arguments, strict=False)
            return sum(_needs_conversion(*pair) for pair in pairs)

        for adapter in sorted(candidates, key=mismatches):
            kinds = adapter.function.parameters
            if len(kinds) != len(arguments):
                continue
            arrays = [
                id(it)
                for kind, it in zip(kinds, arguments, strict=True)
                if isinstance(it, list) and isinstance(kind, Pointer)
            ]
            if len(arrays) > len(set(arrays)):
                raise Unfit("it gets one list twice, and that would become two arrays")
            try:
                words = [
                    it for pair in zip(kinds, arguments, strict=True) for it in encode(*pair, self)
                ]
            except Unfit as unfit:
                problem = unfit
            else:
                return adapter, struct.pack("q", adapter.number) + b"".join(words)
        raise problem

    def _exception(self, decoder: Decoder) -> Thrown:
        name, base, message = (decoder.read(String()) or "" for _ in range(3))
        frames = decoder.read(Vector(Number("long", "unsigned"))) or []
        standard = getattr(builtins, base if base in _EXCEPTIONS else "RuntimeError")
        error: Thrown = type(re.sub(r".*::|\W", "", name), (Thrown, standard), {})(message)
        error.cpp_name, error.addresses = name, [f"{each:x}" for each in frames]
        error.binary = self.process.binary
        return error

    # These implement `Objects`.

    def address_of(self, value: Any, spelling: str) -> int:
        wanted = class_name(spelling)
        if isinstance(value, Instance):
            if value._connection is not self:
                raise Unfit("an object comes from another program, or from an earlier check")
            if type(value).__name__ == wanted:
                return value._address
            for adapter in self._adapters:
                if adapter.function.dotted_name == f"{type(value).__name__}.{wanted}":
                    return int(self.call([adapter], (value,))._address)
        raise Unfit(f"a {type(value).__name__} cannot be {wanted}")

    def object_at(self, address: int, spelling: str, is_pointer: bool) -> Any:
        if (address, spelling) not in self._instances:
            instance: Any = object.__new__(self._class_for(class_name(spelling)))
            vars(instance).update(_address=address, _connection=self)
            self._instances[address, spelling] = instance
        if is_pointer:
            vars(self._instances[address, spelling])["_is_pointed_to"] = True
        return self._instances[address, spelling]


def _needs_conversion(kind: Any, value: Any) -> bool:
    """With overloads for int and double, 1 must choose the first and 1.0 the second."""
    exact = {"float": float, "double": float, "bool": bool, "char": str}
    return isinstance(kind, Number) and type(value) is not exact.get(kind.kind, int)
