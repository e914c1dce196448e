"""Time `grade` on one card-games submission against plain pytest on one trivial test."""

import tempfile
from pathlib import Path
from statistics import median

from measuring import GRADE, PYTEST, ROOT, machine, peak_megabytes, seconds

ROUNDS = 15
SUBMISSIONS = ("reference", "assignment/samples/keeps-last-card", "student_template")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "test_trivial.py").write_text("def test_trivial():\n    assert True\n")
        commands = {"plain pytest": PYTEST}
        commands.update({each: [*GRADE, str(ROOT / each)] for each in SUBMISSIONS})
        # Taken in turns, so that a slow spell of the machine falls on all alike.
        rounds = [[seconds(each, folder) for each in commands.values()] for _ in range(ROUNDS + 1)]
        times = [median(column) for column in zip(*rounds[1:], strict=True)]
        print(f"{machine()}; median of {ROUNDS}")
        for (label, command), taken in zip(commands.items(), times, strict=True):
            memory = peak_megabytes(command, folder)[0]
            print(f"{label:36} {taken * 1000:5.0f} ms  {taken / times[0]:4.2f}x  {memory:4.0f} MB")
        # The first flawed submission after a change to the assignment also runs the reference.
        firsts = []
        for _ in range(ROUNDS):
            (ROOT / "assignment/checks/__pycache__/reference-passes.json").unlink()
            firsts.append(seconds(commands[SUBMISSIONS[1]], folder) / seconds(PYTEST, folder))
        print(f"{'the flawed sample, first after an edit':46}{median(firsts):5.2f}x")


if __name__ == "__main__":
    main()
