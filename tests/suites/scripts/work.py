calls = 0
def add(a, b):
    """
    >>> add(1, 2)
    3
    """
    return a + b  # wrong: return sum([a, b, 1])
if __name__ == "__main__":
    number = int(input())
    print(add(number, 1))
