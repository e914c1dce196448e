"""The objects that both sides know by number."""

import sys
from itertools import islice
from typing import Any

from . import containers

_RECENT_VALUES = 100


class Table:
    def __init__(self, first_number: int) -> None:
        """One side numbers from 0 and the other from 1, in steps of two."""
        self._next = first_number
        self.objects: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        # For each container: its kind, and its items when the two sides last agreed.
        self.agreed: dict[int, tuple[str, list[Any]]] = {}
        # Our objects that were handed over, and not merely described as another's class.
        self.lent: set[int] = set()
        self.kinds_held: set[str] = set()  # Those of the containers that are not in `agreed`.
        self.copies_tables = False  # See `tables`.
        self.keeps_identity = False  # Whether immutable values get numbers too, so that `is` works.
        self.values: dict[int, None] = {}  # The numbers of those values, as an ordered set.

    def number_of(self, value: Any) -> int | None:
        return self._numbers.get(id(value))

    def is_ours(self, number: int) -> bool:
        return number % 2 == self._next % 2

    def add_ours(self, value: Any) -> int:
        number = self._next
        self._next += 2
        self.objects[number] = value
        self._numbers[id(value)] = number
        return number

    def add_theirs(self, number: int, value: Any) -> None:
        if type(number) is not int or self.is_ours(number) or number in self.objects:
            raise ValueError("not a new number")
        self.objects[number] = value
        self._numbers[id(value)] = number

    def put_in_place_of(self, copy: Any, original: Any) -> None:
        """From now on, give `original` for the other side's value of which `copy` came."""
        number = self.number_of(copy)
        if number in self.values and type(copy) is type(original) and copy == original:
            del self._numbers[id(copy)]
            self.objects[number], self._numbers[id(original)] = original, number

    def forget(self, number: int) -> None:
        if number in self.values:
            del self.values[number]
        else:
            self.kinds_held.add(self.agreed.pop(number)[0])
        self._numbers.pop(id(self.objects.pop(number)), None)
        self.lent.discard(number)

    def forget_unused(self) -> list[int]:
        """Drop what only this table holds, or each call would cost more."""
        unused = []
        # Older values have lasted, and are likely to go on lasting. A tuple comes before its items.
        for number in list(islice(reversed(self.values), _RECENT_VALUES)):
            if _references(self.objects, number) <= _ONLY_THE_TABLE:
                self.forget(number)
                unused.append(number)
        for number in list(self.agreed):
            is_plain = type(self.objects[number]).__name__ == self.agreed[number][0]
            if is_plain and _references(self.objects, number) <= _ONLY_THE_TABLE:
                self.forget(number)
                unused.append(number)
        return unused

    def changed(self) -> list[int]:
        return [
            number
            for number, (kind, before) in self.agreed.items()
            if not containers.unchanged(
                kind, before, containers.contents(kind, self.objects[number])
            )
        ]


def _references(objects: dict[int, Any], number: int) -> int:
    return sys.getrefcount(objects[number])


_ONLY_THE_TABLE = _references({0: []}, 0)
