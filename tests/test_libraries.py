"""What a check leaves in a library is noticed, and mere use of one is not taken for that."""

import importlib
import sys
from textwrap import dedent

import pytest

from grader.checks.libraries import Libraries

COURSE_LIBRARY = """
    import array, collections, functools, itertools, logging, numpy, pathlib, random, types

    limit, nothing = 3, float("nan")
    drawn, tally, queue = [], collections.Counter(), collections.deque()
    dice, serials = random.Random(1), itertools.count()
    grid, rng = numpy.zeros(2), numpy.random.default_rng(1)
    masked = numpy.ma.array([0, 0], mask=[0, 1])
    settings = types.SimpleNamespace(levels={"easy": [1]})
    log = logging.getLogger("sample_library")
    drawn_twice = [drawn, drawn]
    drawn_twice.append(drawn_twice)

    class Card:
        made = 0
        def __init__(self): self.__face = "down"
        def turn(self): self.__face = "up"
        def __eq__(self, other): raise RuntimeError

    class Point:
        __slots__ = ("x",)

    def remember(item, kept=[]): kept.append(item)

    def counter():
        count = 0
        def step():
            nonlocal count
            count += 1
        return step

    @functools.cache
    def data(): return [3, 1, 2]

    class Hand:
        def __init__(self, cards=[1]): self.cards = cards

    class Rigged(random.Random):
        def __init__(self): self.rolls = [6]

    __secret, rigged, bytes_, turns = [], Rigged(), array.array("b", [0]), iter([1, 2])
    layers, order = collections.ChainMap({"a": []}), collections.OrderedDict(a=1, b=2)
    folder = pathlib.Path("a") / "b"
    vars(settings)[1] = len(data())

    top, origin, step = Card(), Point(), counter()
    origin.x = 0
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    (tmp_path / "sample_library.py").write_text(dedent(COURSE_LIBRARY))
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("sample_library")
    sys.modules.pop("sample_library", None)


@pytest.mark.parametrize(
    ("use", "is_change"),
    [
        ("limit = 4", True),
        ("limit = 3.0", True),
        ("del limit", True),
        ("drawn.append(1)", True),
        ("tally['a'] += 1", True),
        ("queue.append(1)", True),
        ("dice.random()", True),
        ("next(serials)", True),
        ("grid[0] = 1", True),
        ("rng.random()", True),
        ("masked[0] = 1", True),
        ("grid.sum(), masked.sum()", False),
        ("settings.levels['easy'][0] = 2", True),
        ("Card.made += 1", True),
        ("Card.turn = lambda self: None", True),
        ("top.turn()", True),
        ("origin.x = 1", True),
        ("remember(1)", True),
        ("step()", True),
        ("data().sort()", True),
        ("Hand().cards.pop()", True),
        ("rigged.rolls.pop()", True),
        ("__secret.append(1)", True),
        ("bytes_[0] = 1", True),
        ("next(turns)", True),
        ("layers['a'].append(1)", True),
        ("order.move_to_end('a')", True),
        ("Card().turn()", False),
        ("data(), str(folder), isinstance(top, collections.abc.Sized)", False),
        ("log.debug('x')", False),
        ("drawn.append(1); drawn.clear()", False),
        ("settings.levels = {'easy': [1]}", False),
        ("dice.random(); dice.seed(1)", False),
    ],
)
def test_a_change_is_told_from_a_use(library, use, is_change):
    libraries = Libraries(b"import os, sample_library as lib\n")
    exec(use, vars(library))
    assert libraries.have_changed() == is_change


@pytest.mark.parametrize(
    "line",
    [
        b"from sample_library import drawn",
        b"import os; import sample_library",
        b"pytest.importorskip('sample_library')",
    ],
)
def test_a_library_that_is_loaded_later_is_a_change(library, line):
    del sys.modules["sample_library"]
    libraries = Libraries(b"def test_it():\n    " + line)
    assert not libraries.have_changed()
    importlib.import_module("sample_library")
    assert libraries.have_changed()


def test_a_standard_module_that_is_loaded_later_is_a_change(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    libraries = Libraries(b"def test_it():\n    import colorsys")
    assert not libraries.have_changed()
    importlib.import_module("colorsys")
    assert libraries.have_changed()


def test_what_cannot_be_compared_counts_as_changed(library):
    library.odd = type("Odd", (), {"__module__": None})()
    assert Libraries(b"import sample_library").have_changed()
