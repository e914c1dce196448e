"""The two functions of War, on their own."""

from war_game import shift_forward, split_array


def test_split_example():
    """Deals the deck from the handout"""
    first, second = [0] * 10, [0] * 10
    split_array([3, 1, 13, 5, 8, 4, 3, 10, 6, 9], first, second)
    assert first == [3, 13, 8, 3, 6, 0, 0, 0, 0, 0]
    assert second == [1, 5, 4, 10, 9, 0, 0, 0, 0, 0]


def test_split_two_cards():
    """Gives each hand one of two cards"""
    first, second = [0, 0], [0, 0]
    split_array([7, 2], first, second)
    assert first == [7, 0]
    assert second == [2, 0]


def test_split_odd_length():
    """Gives the extra card of an odd deck to the first hand"""
    first, second = [0] * 5, [0] * 5
    split_array([4, 9, 2, 11, 6], first, second)
    assert first == [4, 2, 6, 0, 0]
    assert second == [9, 11, 0, 0, 0]


def test_split_one_card():
    """Deals a deck of one card"""
    first, second = [0], [0]
    split_array([12], first, second)
    assert first == [12]
    assert second == [0]


def test_split_keeps_source():
    """Deals without changing the deck"""
    source, first, second = [5, 5, 8, 1], [0] * 4, [0] * 4
    split_array(source, first, second)
    # The hands are checked too, because doing nothing would also leave the deck unchanged.
    assert first == [5, 8, 0, 0]
    assert second == [5, 1, 0, 0]
    assert source == [5, 5, 8, 1]


def test_shift_example():
    """Shifts the hand from the handout"""
    values = [3, 13, 8, 3, 6, 0, 0, 0, 0, 0]
    shift_forward(values)
    assert values == [13, 8, 3, 6, 0, 0, 0, 0, 0, 0]


def test_shift_full_list():
    """Ends a full list with a 0"""
    values = [4, 9, 2, 11]
    shift_forward(values)
    assert values == [9, 2, 11, 0]


def test_shift_last_card():
    """Empties a hand that holds one card"""
    values = [7, 0, 0]
    shift_forward(values)
    assert values == [0, 0, 0]


def test_shift_length_one():
    """Shifts a list of length one"""
    values = [5]
    shift_forward(values)
    assert values == [0]


def test_shift_twice():
    """Moves one place with each call"""
    values = [6, 6, 1, 10, 0]
    shift_forward(values)
    shift_forward(values)
    assert values == [1, 10, 0, 0, 0]
