import unittest

import pytest
from work import Colour, Counter, double, triple


@pytest.fixture(scope="session")
def lasting():
    return Counter()


@pytest.fixture(scope="class")
def shared():
    return Counter()


@pytest.fixture(params=[1, 2])
def started(request, fresh):
    fresh.add(request.param)
    yield fresh


@pytest.mark.parametrize(("number", "twice"), [(0, 0), (2, 4), pytest.param(3, 6, id="three")])
def test_double(number, twice):
    assert double(number) == twice


@pytest.mark.parametrize("function", [double, triple])
def test_each(function):
    assert function(3) % 3 == 0 < function(3) < 10 and function(1) > 1


@pytest.mark.parametrize("colour", [Colour.RED], ids=["red"])
def test_member(colour):
    assert colour.value == 1


def test_started(started):
    assert started.total in (1, 2)


def test_subtests(subtests):
    for number in (2, 3):
        with subtests.test(number=number):
            assert double(number) == number + number


class TestShared:
    def test_first(self, shared, lasting):
        shared.add(1), lasting.add(5)

    def test_second(self, shared, lasting):
        assert (shared.total, lasting.total) == (1, 5)


class Cases(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.counter = Counter()

    def setUp(self):
        self.counter.add(1)

    def test_a(self):
        self.assertAlmostEqual(double(1.5), 3)

    def test_b(self):
        self.assertEqual(self.counter.total, 2)
        self.assertIsInstance(self.counter, Counter)

    def test_c(self):
        for number in (0, 3, 2):
            with self.subTest(number):
                self.assertEqual(double(number), 2 * number)
