"""Random games, judged by the cards that the program says it drew.

They are fair to any way of drawing cards. Each check looks at one thing and takes the
rest as printed, so a mistake costs the points of what it touches.
"""

import pytest
from magpie_rules import CARD, PLAYABLE, TOTAL, TURN, VALUES, WINNER
from referee import Game

from grader import run_program

# 82 turns of about 12 cards: a fair deck misses one of the 48 about once in ten million.
PLAYERS = [1, 2, 3] + [4] * 19


@pytest.fixture(scope="module")
def games():
    return [
        Game(run_program("magpie.py", [players], seed=seed, may_crash=True), players)
        for seed, players in enumerate(PLAYERS, 1)
    ]


def proper_lines(game):
    """The game with the program's own cards and numbers, in the handout's words and order."""
    lines = []
    for player in range(1, game.players + 1):
        turn = game.turns[player - 1] if player <= len(game.turns) else None
        cards = [line for line in turn.cards if line.card in PLAYABLE] if turn else []
        lines.append(TURN.format(player))
        lines += [CARD.format(line.card, *line.numbers[-1:] or ["…"]) for line in cards]
        lines.append(
            TOTAL.format(*turn.total.numbers[-1:] or ["…"])
            if turn and turn.total
            else TOTAL.format("…")
        )
    numbers = next((line.numbers for line in game.lines[::-1] if line.kind == "winner"), [])
    return [*lines, WINNER.format(*[*numbers, "…", "…"][:2])]


def cards_drawn(games):
    """Every card line. With none, there would be nothing to get wrong."""
    lines = [line for game in games for turn in game.turns for line in turn.cards]
    if not lines:
        games[0].expect([TURN.format(1), CARD.format("…", "…")])
    return lines


def totals_of(game):
    totals = [turn.total for turn in game.turns if turn.total and turn.total.numbers]
    if len(totals) != game.players:
        game.expect(proper_lines(game))
    return totals


def test_wording_and_order(games):
    """Gives each player one turn, in the handout's words, and never prints the Ace"""
    cards_drawn(games)
    for game in games:
        game.expect(proper_lines(game))


def test_card_values(games):
    """Prints the right value for each card that is drawn"""
    cards_drawn(games)
    for game in games:
        game.expect_numbers((line, [VALUES[line.card]]) for line in game.lines if line.card)


def test_totals(games):
    """Adds up each player's cards"""
    cards_drawn(games)
    for game in games:
        totals_of(game)
        corrections = []
        for turn in (turn for turn in game.turns if turn.total):
            true_sum = sum(VALUES[line.card] for line in turn.cards)
            own_sum = sum(sum(line.numbers[-1:]) for line in turn.cards)
            corrections.append(
                (turn.total, [true_sum if turn.total.numbers == [true_sum] else own_sum])
            )
        game.expect_numbers(corrections)


def test_winner(games):
    """Names the highest score and the player who has it"""
    cards_drawn(games)
    for game in games:
        scores = [total.numbers[-1] for total in totals_of(game)]
        right = [max(scores), scores.index(max(scores)) + 1]
        endings = [line for line in game.lines if line.kind == "winner"]
        if not endings:
            game.expect([*(line.text for line in game.lines), WINNER.format(*right)])
        game.expect_numbers([(endings[-1], right)])


def test_whole_deck(games):
    """Draws from the whole deck, and plays a different game each time"""
    drawn = {line.card for line in cards_drawn(games)}
    if not games[-1].turns:  # games that never began would all be the same, too
        games[-1].expect(proper_lines(games[-1]))
    different = {game.dialogue.text for game in games if game.players == 4}
    assert len(different) > 1, (
        "Every game was the same. Cards must be random: do not give random.seed() a fixed number."
    )
    absent = [card for card in PLAYABLE if card not in drawn]
    assert not absent, f"In {sum(PLAYERS)} turns, these cards never came up: {', '.join(absent)}."


def test_with_replacement(games):
    """Puts each card back, so that it can come up again in the same turn"""
    cards_drawn(games)
    turns = {tuple(line.card for line in turn.cards) for game in games for turn in game.turns}
    assert any(len(set(cards)) < len(cards) for cards in turns), (
        f"In {sum(PLAYERS)} turns, no card came up twice in one turn. Draw each from a full deck."
    )
