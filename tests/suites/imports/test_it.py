import shapes.area
import work
import work as renamed
from shapes import area
from shapes.area import square
from work import *
from work import LIMIT, NAMES


def test_forms():
    assert work.double(2) == renamed.double(2) == double(2) == 4
    assert shapes.area.square(3) == area.square(3) == square(3) == 9


def test_constants():
    assert LIMIT == 10 and len(range(LIMIT)) == 10
    assert NAMES == ("a", "b") and work.ENABLED is True


def test_presence():
    assert hasattr(work, "double") and not hasattr(work, "triple") and callable(double)
    assert "double" in dir(work) and work.__doc__ == "About." and double.__name__ == "double"


def test_module_state():
    work.log.clear()
    double(1)
    assert work.log == [1]
