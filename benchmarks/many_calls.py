"""How the cost of a grade grows with the calls that a check makes, and with checks together."""

import tempfile
from pathlib import Path
from statistics import median

from measuring import GRADE, machine, seconds

ROUNDS = 5
WORK = """
class Counter:
    total = 0
    def add(self, amount):
        self.total += amount
        return self.total
"""


def calls(count: int) -> tuple[str, str]:
    loop = f"    for n in range({count}):\n        assert counter.add(1) == n + 1\n"
    return "apart", f"def test_it():\n    counter = Counter()\n{loop}"


def checks(count: int) -> tuple[str, str]:
    functions = (f"def test_{n}():\n    assert Counter().add({n}) == {n}\n" for n in range(count))
    return "together", "".join(functions)


def write_assignment(folder: Path, isolation: str, source: str) -> Path:
    criteria = "[{name: All, points: 1, checks: [test_it.py]}]"
    files = {
        "rubric.yaml": f"{{files: [work.py], isolation: {isolation}, criteria: {criteria}}}",
        "assignment/checks/test_it.py": f"from work import Counter\n{source}",
        "reference/work.py": WORK,
        "submission/work.py": f"{WORK}# This is not the reference.\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def main() -> None:
    print(f"{machine()}; median of {ROUNDS}")
    command = [*GRADE, "submission", "--fail-under", "1"]
    for make, sizes in ((calls, (2, 20_000)), (checks, (20, 200))):
        with tempfile.TemporaryDirectory() as name:
            folders = [write_assignment(Path(name, str(size)), *make(size)) for size in sizes]
            # The first round also tries the reference, and is left out.
            rounds = [[seconds(command, folder) for folder in folders] for _ in range(ROUNDS + 1)]
        few, many = (median(column) for column in zip(*rounds[1:], strict=True))
        print(f"{sizes} {make.__name__}: {few:.2f} s and {many:.2f} s, {many / few:.1f}x")


if __name__ == "__main__":
    main()
