import os
import random
import sys

SIDES = 6
def ask():
    while True:
        text = input("Number? ")
        if text.isdigit():
            return int(text)  # wrong: return text
def quiet():
    pass  # wrong: print("debug")
def roll():
    return random.randint(1, SIDES)  # wrong: return random.randint(2, 7)
def two_rolls():
    return roll() + roll()  # wrong: return 2 * roll()
class Die:
    bonus = 10
    def face(self): return 0
    def score(self): return self.face()
def setting():
    if os.path.exists(sys.argv[1]):
        with open(sys.argv[1]) as file:
            return os.environ["GREETING"], file.read()
def lines():
    with open("f") as file:
        return list(file)
def depth(n): return n and 1 + depth(n - 1)
