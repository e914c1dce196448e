from work import double, total


def test_double():
    assert double(21) == 42


def test_total():
    assert total([1, 2, 3]) == 6
