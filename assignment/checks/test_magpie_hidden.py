"""More games with fixed cards."""

from magpie_rules import play_fixed


def test_tie_behind_player_one():
    """Gives a tie between players 2 and 4 to player 2"""
    turns = [["Nine of Clubs"], ["King of Spades"], [], ["Jack of Spades", "Jack of Clubs"]]
    play_fixed(turns, "The highest score was 20. Player 2 wins.")


def test_compares_scores_as_numbers():
    """Lets the last player win with a three-digit score and a repeated card"""
    turns = [["Nine of Diamonds"], ["Queen of Hearts"], ["King of Hearts"] * 5]
    play_fixed(turns, "The highest score was 110. Player 3 wins.")
