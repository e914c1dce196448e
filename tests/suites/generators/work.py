def evens(items):
    for item in items:
        if item % 2 == 0:  # wrong: if item % 2:
            yield item

def tally():
    total = 0
    while True:
        total += yield total

async def later(x):
    return x + 1  # wrong: return x
