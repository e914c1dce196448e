"""Read a random game of Magpie's Fate from what the program printed.

The reading is lenient, so that a slip in the wording costs only the check on wording.
"""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache

from magpie_rules import RANKS, SUITS, TOTAL, TURN, WINNER, after_question

from grader import assert_transcript

CARD_NAME = re.compile(rf"\b({'|'.join(RANKS)})\W+of\W+({'|'.join(SUITS)})\b", re.IGNORECASE)
NUMBER = re.compile(r"-?\d+")
SHAPES = {TURN: "turn", TOTAL: "total", WINNER: "winner"}


@dataclass
class Line:
    text: str
    kind: str  # "turn", "card", "total", "winner" or "other"
    numbers: list
    card: str = ""


@dataclass
class Turn:
    cards: list = field(default_factory=list)
    total: Line | None = None


@cache
def kind_of(shape):
    nearest = get_close_matches(shape, SHAPES, 1, 0.55)
    return SHAPES[nearest[0]] if nearest else "other"


def read_line(text):
    numbers = [int(number[:20]) for number in NUMBER.findall(text[:200])]
    if name := CARD_NAME.search(text[:200]):
        return Line(text, "card", numbers, f"{name[1].title()} of {name[2].title()}")
    return Line(text, kind_of(NUMBER.sub("{}", text[:200])), numbers)


class Game:
    def __init__(self, dialogue, players):
        self.dialogue = dialogue
        self.players = players
        self.part = after_question(dialogue)
        self.lines = [read_line(text) for text in dialogue.lines[self.part]]
        self.turns = []
        for line in self.lines:
            if line.kind not in ("turn", "card", "total"):
                continue
            if line.kind == "turn" or not self.turns or self.turns[-1].total:
                self.turns.append(Turn())
            if line.kind == "card":
                self.turns[-1].cards.append(line)
            elif line.kind == "total":
                self.turns[-1].total = line

    def expect(self, lines):
        assert_transcript(self.dialogue, "\n".join(lines), part=self.part)

    def expect_numbers(self, corrections):
        """Each (line, numbers) gives the numbers that belong in a line, however it is worded."""
        corrected = {}
        for line, numbers in corrections:
            words = NUMBER.split(line.text)
            if len(words) != len(numbers) + 1:
                corrected[id(line)] = f"(a line with {' and '.join(map(str, numbers))} in it)"
            elif line.numbers != numbers:
                pairs = zip(words, [*numbers, ""], strict=True)
                corrected[id(line)] = "".join(f"{word}{number}" for word, number in pairs)
        if corrected:
            self.expect(corrected.get(id(line), line.text) for line in self.lines)
