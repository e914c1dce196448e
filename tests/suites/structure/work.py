import enum

Colour = enum.Enum("Colour", "RED", module=__name__)
def double(x):
    return 2 * x  # wrong: return x * x
def triple(x): return 3 * x
class Counter:
    total = 0
    def add(self, n):
        self.total += n  # wrong: self.total = n
