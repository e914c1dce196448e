"""Playing cards for Magpie's Fate. This file is provided: you do not need to change it."""

import random
from collections import namedtuple

RANKS = (
    "Ace", "Two", "Three", "Four", "Five", "Six", "Seven",
    "Eight", "Nine", "Ten", "Jack", "Queen", "King",
)  # fmt: skip
SUITS = ("Clubs", "Spades", "Diamonds", "Hearts")


class Card(namedtuple("Card", ["rank", "suit"])):
    """Card("Nine", "Hearts") has .rank and .suit, and prints as Nine of Hearts."""

    def __str__(self):
        return f"{self.rank} of {self.suit}"


def draw_card():
    """Return a random card. The deck is always full, so a card can come up again."""
    return Card(random.choice(RANKS), random.choice(SUITS))
