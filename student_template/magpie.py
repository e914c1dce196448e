"""Magpie's Fate. Write the whole program here; magpies-fate.md has the rules."""

from cards import RANKS, SUITS, Card, draw_card  # noqa: F401


def main():
    # TODO: write the game. Add as many functions as you like.
    pass


if __name__ == "__main__":
    main()
