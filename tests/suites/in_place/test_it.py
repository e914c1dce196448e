from work import Holder, clear_row, same, touch


def test_nested():
    row = [1, 2]
    grid = {"rows": [row, row, [3]], "seen": set()}
    clear_row(grid, 0)
    assert grid == {"rows": [[], [], [3]], "seen": {0}} and grid["rows"][1] is row


def test_aliased_arguments():
    items = []
    assert touch(items, items) is items and items == [1, 2]


def test_identity():
    for value in ((1, [2]), "text" * 50, 10**30, {}, object()):
        assert same(value) is value


def test_kept_argument():
    items = [1]
    holder = Holder(items)
    items.append(2)
    holder.add(3)
    assert items == [1, 2, 3] and holder.items is items
