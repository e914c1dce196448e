import abc
import copy
import operator
import types
import unittest
from collections.abc import Iterable

import pytest
from work import Bag, Shape, Square, Vector


def test_attributes_and_properties():
    square = Square(2)
    square.side = 3
    assert (square.area, square.name, vars(square)) == (9, "square", {"side": 3})
    with pytest.raises(AttributeError):
        square.area = 1
    assert isinstance(Square.area, property)


def test_class_level():
    Square.name = "box"
    assert Square.unit().name == "box" and Square.sides() == 4
    Square.name = "square"


def test_isinstance():
    assert (
        isinstance(Square(1), Shape) and type(Square(1)) is Square and issubclass(Square, abc.ABC)
    )
    assert not isinstance(Square(1), (Vector, int, Iterable)) and isinstance(Bag(), Iterable)
    with pytest.raises(TypeError):
        Shape()


def test_operators():
    a, b = Vector(1, 2), Vector(3, 4)
    assert a + b == Vector(4, 6) and a != b and 2 * a == Vector(2, 4) and abs(b) == 5
    assert sorted([b, a]) == [a, b] and len({a, Vector(1, 2)}) == 1 and operator.lt(a, b)
    assert (str(a), repr(a), f"{a}") == ("<1, 2>", "Vector(1, 2)", "<1, 2>")
    with pytest.raises(TypeError):
        a - b


def test_iteration_and_items():
    bag = Bag()
    assert not bag
    bag.items.extend([1, 2])
    bag[0] = 5
    assert list(bag) == [5, 2] and 2 in bag and len(bag) == 2 and bag[-1:] == [2]


def test_with():
    with Bag() as bag:
        assert bag.is_open
    assert not bag.is_open
    with pytest.raises(KeyError), bag:
        raise KeyError


def test_copies():
    bag = Bag()
    shallow, deep = copy.copy(bag), copy.deepcopy([bag])[0]
    bag.items.append(1)
    assert (len(shallow), len(deep)) == (1, 0)


class TestIntrospection(unittest.TestCase):
    def test_it(self):
        self.assertIsNone(Square.__init__.__doc__)
        self.assertIsInstance(Square.sides, types.FunctionType)
        self.assertEqual(Square.sides.__module__, "work")
