"""Live values, proxies among them, as text."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from typing import Any

from grader.languages.python.wire import containers, values
from grader.languages.python.wire.proxies import remote_of
from grader.model.values import ValueWriter

_MAX_REPRS = 20


def describe(value: Any, most: int = 600, reprs: Mapping[int, str] | None = None) -> str:
    """This never asks the student's process. `reprs` holds what `ask_for_reprs` got earlier."""
    if type(value) is int and value.bit_length() < 64:  # These two save time in a long loop.
        return repr(value)
    if not reprs and (remote := remote_of(value)) and 0 < len(remote.label) < 30:
        return remote.label
    return _Writer(most, reprs).text(value)


def ask_for_reprs(
    compared: list[Any], quietly: Callable[[Callable[[], str]], str | None]
) -> dict[int, str]:
    """How the first few of the student's objects among these values print, by `id`."""
    pending, proxies = compared[:], []
    for value in islice(pending, 200):
        if remote := remote_of(value):
            proxies += [] if remote.origin else [value]
        elif type(value) in (list, tuple, set, dict):
            pending += islice(value.values() if type(value) is dict else value, _MAX_REPRS)
    answers = {id(proxy): quietly(partial(repr, proxy)) for proxy in proxies[:_MAX_REPRS]}
    return {key: str.__str__(text) for key, text in answers.items() if text is not None}


class _Writer(ValueWriter):
    def __init__(self, room: int, reprs: Mapping[int, str] | None = None) -> None:
        super().__init__(room)
        self._reprs = reprs or {}

    def leaf(self, value: Any, depth: int) -> str:
        kind = type(value)
        if self._reprs.get(id(value)):
            return self._reprs[id(value)]
        remote = remote_of(value)
        if remote and remote.label:
            return remote.label
        container = containers.kind_of(value)
        if container and container not in ("ndarray", "bytearray"):
            items = containers.contents(container, value)
            if issubclass(kind, dict):  # Building a dict would ask the student's keys for hashes.
                pairs = zip(items[:100:2], items[1:100:2], strict=True)
                written = (
                    ": ".join(self.write(each, depth + 1) for each in pair) for pair in pairs
                )
                return f"{kind.__name__}({{{', '.join(written)}}})"
            return f"{kind.__name__}({self.write(items, depth + 1) if items else ''})"
        if kind.__name__ in ("dict_keys", "dict_values", "dict_items") and not remote:
            return f"{kind.__name__}({self.write(list(islice(value, 200)), depth + 1)})"
        if issubclass(kind, BaseException) and not remote:
            return f"{kind.__name__}({self.write(list(value.args), depth + 1)[1:-1]})"
        if remote or kind is frozenset:
            base = next((base for base in kind.__mro__ if base in values.PLAIN_VALUE), None)
            if base is None:
                return f"<{kind.__name__}>"
            inner = values.PLAIN_VALUE[base](value)
            inner = list(inner) if base is frozenset else inner
            return f"{kind.__name__}({self.write(inner, depth + 1)})"
        if callable(value) and hasattr(kind, "__get__") or isinstance(value, type):
            return str(getattr(value, "__name__", kind.__name__))
        return super().leaf(value, depth)
