from twice import twice


def test_four():
    assert twice(4) == 8
