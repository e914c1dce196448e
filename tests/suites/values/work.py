import dataclasses
import datetime
import enum


@dataclasses.dataclass(frozen=True)  # wrong: @dataclasses.dataclass
class Point:
    x: int
    y: int

class Colour(enum.Enum):
    RED = 1
    BLUE = 2  # wrong: BLUE = 3

class Level(enum.IntEnum):
    HIGH = 2

def tomorrow(day):
    return day + datetime.timedelta(days=1)  # wrong: return day
def half(x):
    return x / 2  # wrong: return x // 2
def scale(x, k): return x * k
