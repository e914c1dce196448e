# TODO: ask for a text, and print how many vowels it has.
