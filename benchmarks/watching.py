"""Time from a save to War's example checks on screen, against plain pytest on one trivial test."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import ENVIRONMENT, GRADE, PYTEST, ROOT, machine, seconds

ROUNDS = 15


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "test_trivial.py").write_text("def test_trivial():\n    assert True\n")
        work = shutil.copytree(ROOT / "assignment/samples/keeps-last-card", folder / "work")
        command = [*GRADE, str(work), "--watch", "-k", "test_war.py"]
        with subprocess.Popen(
            command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
        ) as run:
            assert run.stdout is not None
            screens = (line for line in run.stdout if line.startswith("Partial run."))
            print(next(screens), end="")
            ours, theirs = [], []
            for number in range(ROUNDS):
                theirs.append(seconds(PYTEST, folder))
                # In one step: a write may be seen twice, and the spare screen would be timed next.
                saved, draft = work / "war_game.py", folder / "draft"
                draft.write_bytes(saved.read_bytes() + b"# save %d\n" % number)
                start = time.perf_counter()
                draft.replace(saved)
                next(screens)
                ours.append(time.perf_counter() - start)
            run.terminate()
    print(f"{machine()}; median of {ROUNDS}")
    print(
        f"save to screen {median(ours) * 1000:.0f} ms, pytest {median(theirs) * 1000:.0f} ms: "
        f"{median(ours) / median(theirs):.2f}x"
    )


if __name__ == "__main__":
    main()
