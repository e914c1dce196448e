import collections
import io
import operator
from unittest.mock import ANY, MagicMock, Mock

import pytest
import work
from work import apply, compose, notify, oldest, save

Person = collections.namedtuple("Person", "name age")


class Pet:
    def __init__(self, age):
        self.age = age


def test_functions():
    assert (
        apply(lambda x: x + 1, [1]) == [2]
        and apply(str, [1]) == ["1"]
        and apply(str.upper, ["a"]) == ["A"]
    )
    assert compose(abs, operator.neg)(3) == 3 and compose(lambda x: x * 2, len)("ab") == 4


def test_objects():
    pets = [Pet(1), Pet(7)]
    assert oldest(pets) is pets[1] and oldest([Person("A", 3), Person("B", 2)]) == ("A", 3)


def test_mock():
    mailer = MagicMock()
    notify(mailer)
    mailer.send.assert_called_once_with("hi", to=ANY)
    with pytest.raises(OSError):
        apply(Mock(side_effect=OSError), [1])


def test_stream():
    stream = io.StringIO()
    save(stream)
    assert stream.getvalue() == "saved\n"


def test_decorator_and_descriptor():
    class Box:
        size = work.Positive()

        @work.twice
        def grow(self, by):
            return by + 1

    assert Box().grow(1) == 4 and Box.grow.__wrapped__(None, 1) == 2
    with pytest.raises(ValueError):
        Box().size = -1


def test_failure_inside_the_checks_context_manager():
    class Failure(OSError):
        pass

    file = MagicMock(**{"read.side_effect": Failure, "__exit__.return_value": False})
    with pytest.raises(Failure):
        work.read(file)
