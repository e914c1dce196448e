"""Both functions against the reference, on generated lists. A failure shows the smallest."""

from hypothesis import strategies as st
from war_game import shift_forward, split_array

from grader import assert_like_reference

CARDS = st.lists(st.integers(1, 13), min_size=1, max_size=12)
HANDS = st.builds(lambda cards, zeros: cards + [0] * zeros, CARDS, st.integers(0, 3))


def test_split_generated():
    """Deals any deck"""
    arguments = CARDS.map(lambda deck: (deck, [0] * len(deck), [0] * len(deck)))
    assert_like_reference(split_array, arguments, examples=25)


def test_shift_generated():
    """Shifts any hand"""
    assert_like_reference(shift_forward, st.tuples(HANDS), examples=25)
