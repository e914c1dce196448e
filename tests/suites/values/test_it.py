import dataclasses
import datetime as dt
import enum
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from work import Colour, Level, Point, half, scale, tomorrow


def test_dataclass():
    point = Point(1, 2)
    assert point == Point(1, 2) and {point: 1}[Point(1, 2)] == 1 and dataclasses.is_dataclass(Point)
    assert dataclasses.asdict(point) == {"x": 1, "y": 2} and dataclasses.replace(point, x=0).x == 0
    assert [field.name for field in dataclasses.fields(Point)] == ["x", "y"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        point.x = 3


def test_enum():
    assert Colour.RED is Colour(1) is Colour["RED"] and Colour.RED.name == "RED"
    assert [each.value for each in Colour] == [1, 2] and len(Colour) == 2 and Colour.RED in Colour
    assert isinstance(Colour.RED, enum.Enum) and Level.HIGH > 1 and Level.HIGH == 2


def test_dates():
    assert tomorrow(dt.date(2024, 2, 28)) == dt.date(2024, 2, 29)
    assert tomorrow(dt.datetime(2024, 1, 1, tzinfo=dt.timezone.utc)).tzinfo == dt.timezone.utc


def test_exact_numbers():
    assert half(Decimal("0.30")) == Decimal("0.15") and half(Fraction(1, 3)) == Fraction(1, 6)
    assert scale(10**5000, 2) == 2 * 10**5000 and scale(b"\xff", 2) == b"\xff\xff"


def test_floats():
    assert math.isnan(half(math.nan)) and half(math.inf) == math.inf
    assert half(0.6) == pytest.approx(0.3) and scale([0.1 + 0.2], 1) == pytest.approx([0.3])


def test_numpy():
    array = np.arange(4.0).reshape(2, 2)
    np.testing.assert_allclose(half(array), array / 2)
    assert (scale(array, 2) == 2 * array).all() and type(half(np.float32(1))) is np.float32
