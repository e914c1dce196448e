def count_vowels(text):
    """Return how many characters of text are vowels."""
    count = 0
    for letter in text.lower():
        if letter in "aeiou":
            count += 1
    return count
