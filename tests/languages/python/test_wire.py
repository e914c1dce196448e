"""Seeded property tests of the wire format."""

import json
import random
from collections import Counter, OrderedDict, deque

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.languages.python.wire.decode import _READERS, Decoder, SharedProxies
from grader.languages.python.wire.encode import Encoder
from grader.languages.python.wire.table import Table
from grader.languages.python.wire.values import RECIPES
from grader.sandbox.errors import ProcessStopped

pytestmark = pytest.mark.slow

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
hashable = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(2**63, 2**3000) | st.floats(allow_nan=False)
    | st.text(st.characters(exclude_categories=())) | st.binary() | st.fractions() | st.dates() | st.datetimes() | st.times()
    | st.datetimes(timezones=st.timezones()) | st.timedeltas() | st.decimals(allow_nan=False) | st.complex_numbers(allow_nan=False),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3),
    max_leaves=4,
)  # fmt: skip
values = st.recursive(
    hashable | st.sets(hashable, max_size=3) | st.binary().map(bytearray) | st.text().map(Counter),
    lambda inner: st.lists(inner, max_size=4) | st.lists(inner, max_size=3).map(tuple)
    | st.lists(inner, max_size=3).map(deque) | st.dictionaries(hashable, inner, max_size=3)
    | st.dictionaries(hashable, inner, max_size=3).map(OrderedDict),
    max_leaves=10,
)  # fmt: skip


class Side:
    def __init__(self, trusted):
        self.table = Table(0 if trusted else 1)
        self.write = Encoder(self.table, not trusted).message
        self.read = Decoder(
            self.table, self, not trusted, SharedProxies(lambda _: self) if trusted else None
        ).message

    def operate(self, *args):
        raise ProcessStopped("garbled")


def shape(value):
    if isinstance(value, dict):
        return type(value), [(shape(key), shape(item)) for key, item in value.items()]
    if isinstance(value, list | tuple | deque):
        return type(value), list(map(shape, value))
    return type(value), value if isinstance(value, set | frozenset) else repr(value)


@seeded
@given(values, st.booleans())
def test_a_value_arrives_with_its_types_and_order(value, from_trusted):
    arrived = Side(not from_trusted).read(Side(from_trusted).write(value))
    assert arrived == value and shape(arrived) == shape(value)


@seeded
@given(
    st.lists(
        st.tuples(st.booleans(), st.integers(0, 2), st.sampled_from("+-@"), values), max_size=6
    )
)
def test_changes_on_either_side_reach_the_other_in_place(steps):
    sides = Side(True), Side(False)
    ours = [[], [], []]
    copies = ours, sides[1].read(sides[0].write(ours))
    originals = list(ours)
    for who, which, action, value in steps:
        target = copies[who][which]
        if action == "-":
            del target[-1:]
        else:
            target.append(value if action == "+" or which == 2 else copies[who][2])
        sides[not who].read(sides[who].write(None))
        assert shape(copies[0]) == shape(copies[1])
        aliases = [[item is copy[2] for part in copy for item in part] for copy in copies]
        assert aliases[0] == aliases[1]
    assert all(now is before for now, before in zip(ours, originals, strict=True))


def test_containers_that_nobody_holds_are_forgotten():
    ours, theirs = Side(True), Side(False)
    for number in range(100):
        theirs.read(ours.write([[number]]))
        ours.read(theirs.write({number: [number]}))
    assert len(ours.table.objects) < 6 and len(theirs.table.objects) < 6


def read_or_refuse(data):
    side = Side(True)
    kept = [1, 2]
    side.write(kept)
    try:
        side.read(data)
    except ProcessStopped as stop:
        return stop.cause
    return "read"


WORDS = [*RECIPES, *_READERS, "list", "dict", "ndarray", "builtins", "eval", "O", "ValueError"]
LEAVES = [None, *range(-1, 10), 0.5, -1e308, float("inf"), float("nan")]


def any_tree(draw, depth):
    """Hypothesis would take a hundred times as long to make one."""
    if depth == 0 or draw.random() < 0.3:
        return draw.choice(draw.choice([LEAVES, WORDS]))
    tag = [draw.choice(WORDS)] if draw.random() < 0.7 else []
    return [*tag, *(any_tree(draw, depth - 1) for _ in range(draw.randrange(7)))]


def test_any_tree_is_read_or_refused():
    draw = random.Random(0)
    for _ in range(10_000):
        changes, forgotten = (any_tree(draw, 3) if draw.random() < 0.3 else [] for _ in range(2))
        message = json.dumps([any_tree(draw, draw.randint(1, 4)), changes, forgotten])
        assert read_or_refuse(message.encode()) in ("read", "garbled", "oversized"), message


@seeded
@given(values, st.data())
def test_a_damaged_message_is_read_or_refused(value, data):
    message = bytearray(Side(False).write(value))
    start = data.draw(st.integers(0, len(message) - 1))
    message[start : start + data.draw(st.integers(0, 3))] = data.draw(st.binary(max_size=3))
    assert read_or_refuse(bytes(message)) in ("read", "garbled", "oversized")


@pytest.mark.parametrize(
    "node",
    [
        ["named", "os", "system"],
        ["copy", "80"],
        ["ref", 99],
        ["container", 0, None, "list", ["builtins.tuple"], []],
        ["container", 1, None, "ndarray", ["builtins.tuple", "O", 1], []],
        ["numpy.generic", "O", ["builtins.bytes", "41" * 8]],
        ["fractions.Fraction", "1e999999999", None],
    ],
)
def test_what_only_our_side_may_say_is_refused(node):
    assert read_or_refuse(json.dumps([node, [], []]).encode()) == "garbled"


@pytest.mark.parametrize(
    "name", [["builtins", "eval"], ["subprocess", "Popen"], ["builtins", "type"]]
)
def test_claiming_a_name_yields_a_stand_in_and_never_the_real_thing(name):
    kind = Side(True).read(json.dumps([["class", 1, "X", [], [], None, name], [], []]).encode())
    with pytest.raises(ProcessStopped):
        kind("1")
