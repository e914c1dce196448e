def clear_row(grid, at):
    grid["rows"][at].clear()  # wrong: grid["rows"][at] = []
    grid["seen"].add(at)
def touch(a, b):
    a.append(1), b.append(2)
    return a  # wrong: return a[:]
def same(value): return value
class Holder:
    def __init__(self, items):
        self.items = items  # wrong: self.items = list(items)
    def add(self, item): self.items.append(item)
