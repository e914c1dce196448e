import asyncio
import inspect
import itertools
import types

import pytest
from work import evens, later, tally


def test_lazy():
    numbers = evens(itertools.count())
    assert isinstance(numbers, types.GeneratorType) and inspect.isgenerator(numbers)
    assert list(itertools.islice(numbers, 3)) == [0, 2, 4]


def test_end():
    numbers = evens([1])
    with pytest.raises(StopIteration):
        next(numbers)


def test_send():
    total = tally()
    next(total)
    assert [total.send(2), total.send(3)] == [2, 5]
    total.close()


def test_coroutine():
    assert asyncio.run(later(2)) == 3
