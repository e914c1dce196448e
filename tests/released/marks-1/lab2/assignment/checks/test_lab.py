import lab


def test_n():
    assert lab.n == 2
