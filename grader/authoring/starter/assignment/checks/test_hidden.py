from vowels import count_vowels


def test_empty_text():
    assert count_vowels("") == 0


def test_whole_alphabet():
    assert count_vowels("The quick brown fox jumps over the lazy dog") == 11
