"""What a check leaves in a library is noticed, and mere use of one is not taken for that."""

import importlib
import sys
from textwrap import dedent

import pytest

from grader.checks.libraries import Libraries

COURSE_LIBRARY = """
    import collections, functools, itertools, logging, numpy, random, types

    limit, nothing = 3, float("nan")
    drawn, tally, queue = [], collections.Counter(), collections.deque()
    dice, serials = random.Random(1), itertools.count()
    grid, rng = numpy.zeros(2), numpy.random.default_rng(1)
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
    def square(n): return n * n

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
        ("settings.levels['easy'][0] = 2", True),
        ("Card.made += 1", True),
        ("Card.turn = lambda self: None", True),
        ("top.turn()", True),
        ("origin.x = 1", True),
        ("remember(1)", True),
        ("step()", True),
        ("Card().turn()", False),
        ("square(3)", False),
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


def test_a_library_that_is_loaded_later_is_a_change(library):
    del sys.modules["sample_library"]
    libraries = Libraries(b"def test_it():\n    from sample_library import drawn\n")
    assert not libraries.have_changed()
    importlib.import_module("sample_library")
    assert libraries.have_changed()
