from pathlib import Path

from grader import assert_transcript, read_transcript, run_program


def assert_game(typed, cards, transcript):
    shown = run_program("Magpie.java", typed, args=cards.split())
    assert_transcript(shown, read_transcript(transcript))


def test_one_player():
    """Adds up what each kind of card is worth"""
    cards = "Three-Clubs Five-Hearts Seven-Spades Nine-Clubs Ten-Hearts Jack-Clubs Jack-Diamonds"
    cards += " Queen-Spades Queen-Hearts King-Clubs King-Hearts Ace-Spades"
    assert_game([1], cards, Path(__file__).parent / "transcripts/one-player.txt")


def test_asks_again():
    """Asks until there are 1 to 4 players"""
    cards = "Ace-Clubs Five-Clubs Ace-Hearts Nine-Spades Ace-Spades Three-Hearts Ace-Clubs"
    assert_game([0, 5, 4], cards, Path(__file__).parent / "transcripts/four-players.txt")


def test_tie():
    """Lets the first of two equal scores win"""
    cards = "Seven-Clubs Ace-Clubs Seven-Hearts Ace-Hearts"
    assert_game([2], cards, Path(__file__).parent / "transcripts/tie.txt")
