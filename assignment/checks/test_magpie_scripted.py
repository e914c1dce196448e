"""Games in which draw_card() gives fixed cards, so that every line is known."""

import re
from pathlib import Path

from magpie_rules import PLAYABLE, play_fixed, play_script

from grader import read_transcript


def test_sample_game():
    """Plays the game shown in the handout"""
    sample = read_transcript(Path(__file__).parent / "transcripts" / "magpie-sample.txt")
    shown = sample.partition("? 2\n")[2]
    script = [card or "Ace of Spades" for card in re.findall("The (.+) is worth|Ace ends", shown)]
    play_script(2, script, shown.splitlines())


def test_every_card():
    """Scores all 48 cards in one turn"""
    play_fixed([PLAYABLE], "The highest score was 294. Player 1 wins.")


def test_tie():
    """Gives a tie to the player with the lower number"""
    turns = [["Jack of Clubs"], ["Three of Hearts", "Seven of Spades"]]
    play_fixed(turns, "The highest score was 10. Player 1 wins.")


def test_ace_first():
    """Scores 0 when the Ace comes first"""
    play_fixed([[], ["Five of Clubs"]], "The highest score was 5. Player 2 wins.")


def test_all_zero():
    """Lets player 1 win when everyone scores 0"""
    play_fixed([["Two of Hearts"], [], ["Ten of Clubs"]], "The highest score was 0. Player 1 wins.")
