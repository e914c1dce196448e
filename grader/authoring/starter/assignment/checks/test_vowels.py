from vowels import count_vowels


def test_word():
    """Counts the vowels of a word"""
    assert count_vowels("education") == 5


def test_capitals():
    """Counts capital vowels too"""
    assert count_vowels("Apple") == 2
