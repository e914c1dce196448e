import abc
import math


class Shape(abc.ABC):
    @abc.abstractmethod  # wrong: @staticmethod
    def area(self): ...

class Square(Shape):
    name = "square"
    def __init__(self, side): self.side = side
    @property
    def area(self):
        return self.side**2  # wrong: return self.side * 2
    @classmethod
    def unit(cls): return cls(1)
    @staticmethod
    def sides(): return 4

class Vector:
    def __init__(self, x, y): self.x, self.y = x, y
    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)  # wrong: return Vector(self.x, other.y)
    def __rmul__(self, k): return Vector(k * self.x, k * self.y)
    def __abs__(self): return math.hypot(self.x, self.y)
    def __eq__(self, other): return (self.x, self.y) == (other.x, other.y)
    def __hash__(self): return hash((self.x, self.y))
    def __lt__(self, other): return abs(self) < abs(other)
    def __str__(self): return f"<{self.x}, {self.y}>"
    def __repr__(self): return f"Vector({self.x}, {self.y})"

class Bag:
    def __init__(self): self.items = []
    def __iter__(self): return iter(self.items)
    def __len__(self): return len(self.items)
    def __getitem__(self, at): return self.items[at]
    def __setitem__(self, at, item): self.items[at] = item
    def __enter__(self):
        self.is_open = True
        return self
    def __exit__(self, *error):
        self.is_open = False  # wrong: return True
