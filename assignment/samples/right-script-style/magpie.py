import random

import cards

random.seed()
print("Welcome to Magpie's Fate")
print("Here are the card values:")
points = {}
for number, rank in enumerate(cards.RANKS, 1):
    for suit in cards.SUITS:
        red = suit == "Diamonds" or suit == "Hearts"
        if rank == "Jack":
            worth = 15 if red else 10
        elif rank == "Queen":
            worth = 18 if red else 14
        elif rank == "King":
            worth = 22 if red else 20
        elif number % 2 == 1 and number > 1:
            worth = number
        else:
            worth = 0
        points[rank, suit] = worth
        print(rank, "of", suit, "points", worth, "")

players = 0
while players < 1 or players > 4:
    print("How many players (1-4)? ", end="")
    players = int(input())

best = -1
for player in range(1, players + 1):
    print("Player " + str(player) + "'s turn.")
    score = 0
    while True:
        card = cards.draw_card()
        if card.rank == "Ace":
            break
        print("The", card, "is worth:", points[card.rank, card.suit])
        score += points[card.rank, card.suit]
    print("Ace ends the game. Your score for this game is " + str(score) + ".")
    if score > best:
        best = score
        winner = player
print("The highest score was " + str(best) + ". Player " + str(winner) + " wins.")
exit()
