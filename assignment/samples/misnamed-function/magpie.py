"""Magpie's Fate."""

from cards import RANKS, SUITS, Card, draw_card

ODD_NUMBERS = {"Three": 3, "Five": 5, "Seven": 7, "Nine": 9}
BLACK_FACES = {"Jack": 10, "Queen": 14, "King": 20}
RED_FACES = {"Jack": 15, "Queen": 18, "King": 22}


def value_of(card):
    faces = RED_FACES if card.suit in ("Diamonds", "Hearts") else BLACK_FACES
    if card.rank in faces:
        return faces[card.rank]
    return ODD_NUMBERS.get(card.rank, 0)


def print_opening():
    print("Welcome to Magpie's Fate")
    print("Here are the card values:")
    for rank in RANKS:
        for suit in SUITS:
            card = Card(rank, suit)
            print(f"{card} points {value_of(card)}")


def ask_players():
    while True:
        players = int(input("How many players (1-4)? "))
        if 1 <= players <= 4:
            return players


def play_turn(player):
    print(f"Player {player}'s turn.")
    total = 0
    card = draw_card()
    while card.rank != "Ace":
        print(f"The {card} is worth: {value_of(card)}")
        total += value_of(card)
        card = draw_card()
    print(f"Ace ends the game. Your score for this game is {total}.")
    return total


def main():
    print_opening()
    scores = [play_turn(player) for player in range(1, ask_players() + 1)]
    highest = max(scores)
    print(f"The highest score was {highest}. Player {scores.index(highest) + 1} wins.")


if __name__ == "__main__":
    main()
