"""War. Write split_array and shift_forward; the other two functions are provided."""

import random


def create_deck(size):
    """Return a list of random cards, each from 1 to 13."""
    return [random.randint(1, 13) for _ in range(size)]


def print_round(number, hand1, hand2):
    """Show both hands, and who takes the two top cards."""
    print(f"Round {number}")
    print("  Player 1:", *hand1)
    print("  Player 2:", *hand2)
    if hand1[0] == hand2[0]:
        print(f"  A tie at {hand1[0]}.")
    else:
        winner = 1 if hand1[0] > hand2[0] else 2
        print(f"  {hand1[0]} against {hand2[0]}: player {winner} takes both.")


def split_array(source, first, second):
    """Deal source alternately into first and second, starting with first.

    Both arrive full of zeros. Change them in place, and leave source as it is.
    """
    for index in range(len(source)):
        if index % 2 == 0:
            first[index // 2] = source[index]
        else:
            second[index // 2] = source[index]


def shift_forward(values):
    """Move every value one place forward, in place. The first one goes; the last becomes 0."""
    for index in range(len(values) - 1):
        values[index] = values[index + 1]
    values[-1] = 0
