def count_vowels(text):
    """Return how many characters of text are vowels."""
    # TODO: write this function.
