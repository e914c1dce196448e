import sys
from dataclasses import dataclass, field

from cards import RANKS, SUITS, Card, draw_card

BLACK = dict(zip(RANKS, [0, 0, 3, 0, 5, 0, 7, 0, 9, 0, 10, 14, 20], strict=True))
RED = {**BLACK, "Jack": 15, "Queen": 18, "King": 22}


def worth(card):
    return (BLACK if card.suit in SUITS[:2] else RED)[card.rank]


@dataclass
class Player:
    number: int
    hand: list = field(default_factory=list)

    @property
    def score(self):
        return sum(map(worth, self.hand))

    def play(self):
        print(f"Player {self.number}'s turn.")
        while (card := draw_card()).rank != "Ace":
            self.hand.append(card)
            print(f"The {card} is worth: {worth(card)}")
        print(f"Ace ends the game. Your score for this game is {self.score}.")


def main():
    deck = [Card(rank, suit) for rank in RANKS for suit in SUITS]
    print("Welcome to Magpie's Fate\nHere are the card values:")
    print("\n".join(f"{card} points {worth(card)}" for card in deck))
    count = 0
    while count not in range(1, 5):
        sys.stdout.write("How many players (1-4)? ")
        count = int(sys.stdin.readline())
    players = [Player(number + 1) for number in range(count)]
    for player in players:
        player.play()
    winner = max(players, key=lambda player: player.score)
    print(f"The highest score was {winner.score}. Player {winner.number} wins.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
