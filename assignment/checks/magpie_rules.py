"""The rules of Magpie's Fate as the handout gives them, and a game with fixed cards."""

from cards import Card

from grader import assert_transcript, run_program

PROMPT = "How many players (1-4)? "
TURN = "Player {}'s turn."
CARD = "The {} is worth: {}"
TOTAL = "Ace ends the game. Your score for this game is {}."
WINNER = "The highest score was {}. Player {} wins."

# Each rank's value in Clubs, Spades, Diamonds and Hearts.
TABLE = """
    Ace 0 0 0 0         Two 0 0 0 0         Three 3 3 3 3       Four 0 0 0 0
    Five 5 5 5 5        Six 0 0 0 0         Seven 7 7 7 7       Eight 0 0 0 0
    Nine 9 9 9 9        Ten 0 0 0 0
    Jack 10 10 15 15    Queen 14 14 18 18   King 20 20 22 22
""".split()  # noqa: SIM905
SUITS = ("Clubs", "Spades", "Diamonds", "Hearts")
RANKS = TABLE[::5]
VALUES = {
    f"{rank} of {suit}": int(TABLE[5 * row + 1 + column])
    for row, rank in enumerate(RANKS)
    for column, suit in enumerate(SUITS)
}
PLAYABLE = [card for card in VALUES if not card.startswith("Ace")]


def after_question(game):
    """The part of a game after the number of players. The opening is scored once, elsewhere."""
    return slice(game.input_lines[-1] + 1 if game.input_lines else len(game.lines), None)


def play_fixed(turns, ending):
    """Deal each player the cards of their turn and then an Ace, and compare all that is shown."""
    script, expected = [], []
    for player, cards in enumerate(turns, 1):
        script += [*cards, f"Ace of {SUITS[player - 1]}"]
        expected += [TURN.format(player), *(CARD.format(card, VALUES[card]) for card in cards)]
        expected.append(TOTAL.format(sum(VALUES[card] for card in cards)))
    play_script(len(turns), script, [*expected, ending])


def play_script(players, script, expected):
    cards = (Card(*name.split(" of ")) for name in script)
    game = run_program("magpie.py", [players], replace={"cards.draw_card": cards}, seed=1)
    assert_transcript(game, "\n".join(expected), part=after_question(game))
