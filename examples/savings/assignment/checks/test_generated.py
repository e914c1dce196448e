from hypothesis import strategies as st
from savings import grown

from grader import assert_like_reference


def test_any_amount():
    """Works for any balance, rate and number of years"""
    arguments = st.tuples(st.floats(1, 1e6), st.floats(0, 20), st.integers(0, 40))
    assert_like_reference(grown, arguments)
