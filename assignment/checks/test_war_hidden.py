"""Lists that are not ten cards from 1 to 13. The handout says that both functions take them."""

from war_game import shift_forward, split_array


def test_split_any_integers():
    """Deals negative and large numbers"""
    first, second = [0] * 6, [0] * 6
    split_array([-4, 250, 14, -1, -4, 9001], first, second)
    assert first == [-4, 14, -4, 0, 0, 0]
    assert second == [250, -1, 9001, 0, 0, 0]


def test_split_long_padded_list():
    """Deals a long list that ends in zeros"""
    source, first, second = [*range(1, 62), 0, 0], [0] * 63, [0] * 63
    split_array(source, first, second)
    assert first == [*range(1, 62, 2)] + [0] * 32
    assert second == [*range(2, 61, 2)] + [0] * 33
    assert source == [*range(1, 62), 0, 0]


def test_shift_any_integers():
    """Shifts negative and large numbers"""
    values = [-8, 400, -8, -1, 77, 0]
    shift_forward(values)
    assert values == [400, -8, -1, 77, 0, 0]


def test_shift_long_full_list():
    """Shifts a long list that has no zeros"""
    values = [*range(101, 154)]
    shift_forward(values)
    assert values == [*range(102, 154), 0]
