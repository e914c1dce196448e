"""Play a game of War. This file is provided: change DECK_SIZE if you like, and nothing else."""

from war_game import create_deck, print_round, shift_forward, split_array

DECK_SIZE = 10


def cards_in(hand):
    return [card for card in hand if card != 0]


def put_under(hand, card):
    hand[len(cards_in(hand))] = card


def play(deck):
    """Play the game, and return the sentence that ends it."""
    size = len(deck)
    hand1, hand2 = [0] * size, [0] * size
    split_array(list(deck), hand1, hand2)
    if len(hand1) != size or len(hand2) != size or len(cards_in(hand1 + hand2)) != size:
        return "The cards were not dealt properly. Have a look at split_array in war_game.py."

    seen = set()
    rounds = 0
    while hand1[0] != 0 and hand2[0] != 0:
        position = (tuple(hand1), tuple(hand2))
        if position in seen:
            return f"These hands have come up before. It is a draw after {rounds} rounds."
        seen.add(position)
        rounds += 1
        print_round(rounds, hand1, hand2)

        card1, card2 = hand1[0], hand2[0]
        shift_forward(hand1)
        shift_forward(hand2)
        if len(hand1) != size or len(hand2) != size or len(cards_in(hand1 + hand2)) != size - 2:
            return "The top cards were not played. Have a look at shift_forward in war_game.py."
        if card1 > card2:
            put_under(hand1, card1)
            put_under(hand1, card2)
        elif card2 > card1:
            put_under(hand2, card2)
            put_under(hand2, card1)
        else:
            put_under(hand1, card1)
            put_under(hand2, card2)

    winner = 1 if hand1[0] != 0 else 2
    return f"Player {winner} wins after {rounds} rounds."


if __name__ == "__main__":
    deck = create_deck(DECK_SIZE)
    print("The deck:", *deck)
    print(play(deck))
