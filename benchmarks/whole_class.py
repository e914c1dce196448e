"""Time `grade class` against its peers, and compare all its verdicts. Linux only."""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import ENVIRONMENT, GRADE, PYTEST, Command, machine, peak_megabytes, seconds
from refactory import Task, imports, read_tasks, write_assignment, write_solution

LOOPING = {"wrong_1_354", "wrong_1_355"}
CORES = 2
TURNS = 5
GRADESCOPE_RUNNER = """
import sys, unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
with open("results.json", "w") as results:
    JSONTestRunner(stream=results).run(unittest.defaultTestLoader.loadTestsFromName("unit_cases"))
"""


def write_class(folder: Path, task: Task, attempts: list[dict[str, str]]) -> Path:
    for attempt in attempts:
        write_solution(folder / attempt["id"], task, attempt["source"])
    return folder


def class_command(work: Path, rubric: Path, jobs: int = CORES) -> Command:
    """With as many cores as workers, and nothing cached."""
    out = work.with_name(f"{work.name}-out")
    if out.exists():  # not removed: ext4 is slow to make files for minutes after many are deleted
        out.rename(tempfile.mkdtemp(dir=work.parent))
    shutil.rmtree(rubric.parent / "assignment/checks/__pycache__", ignore_errors=True)
    cores = ["taskset", "--cpu-list", f"0-{jobs - 1}"]
    return [
        *cores,
        *GRADE,
        "class",
        work,
        "--rubric",
        rubric,
        "--out",
        out,
        "--jobs",
        str(jobs),
        "--require-sandbox",
    ]


def one_process_each(command: Command, folders: list[Path], checks: Path) -> float:
    def run(folder: Path) -> None:
        environment = {**ENVIRONMENT, "PYTHONPATH": f"{folder}:{checks}"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        if done.returncode not in (0, 1, 2):  # 2: pytest could not import a name
            raise RuntimeError(done.stdout + done.stderr)

    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(run, folders))
    return time.perf_counter() - start


def baselines(task: Task, checks: Path) -> dict[str, Command]:
    methods = (
        f"    @weight(1)\n    def test_{number}(self):\n        "
        f"self.assertEqual({case['call']}, {case['expected']})\n"
        for number, case in enumerate(task["cases"])
    )
    head = "import unittest\nfrom gradescope_utils.autograder_utils.decorators import weight\n"
    (checks / "unit_cases.py").write_text(
        f"{head}{imports(task)}class Cases(unittest.TestCase):\n{''.join(methods)}"
    )
    pytest: Command = [
        *PYTEST,
        "--timeout",
        "2",
        "-p",
        "no:cacheprovider",
        "--tb=no",
        checks / "test_cases.py",
    ]
    return {"gradescope-utils": [sys.executable, "-c", GRADESCOPE_RUNNER], "pytest": pytest}


def speed(root: Path, task: Task) -> None:
    attempts = [each for each in task["submissions"] if each["id"] not in LOOPING]
    rubric = write_assignment(root / "assignment", task)
    work = write_class(root / "all", task, attempts)
    tenth = write_class(root / "tenth", task, attempts[::10])
    copies = sorted(write_class(root / "for-peers", task, attempts).iterdir())
    checks = shutil.copytree(rubric.parent / "assignment/checks", root / "peer-checks")
    peers = baselines(task, checks)
    # Our whole run and a share of each peer's take turns, as the machine's speed drifts.
    ours, tenths, theirs = [], [], dict.fromkeys(peers, 0.0)
    for turn in range(TURNS):
        tenths.append(seconds(class_command(tenth, rubric), root))
        command = class_command(work, rubric)
        ours.append(seconds(command, root))
        for name, peer in peers.items():
            theirs[name] += one_process_each(peer, copies[turn::TURNS], checks)
    first = sum(ours) / TURNS
    print(f"grade class: {len(attempts)} in {first:.1f} s, {len(attempts) / first:.1f} a second")
    for name, taken in theirs.items():
        print(f"{name}: {taken:.1f} s, {len(attempts) / taken:.1f} a second: {taken / first:.2f}x")
    print(f"unchanged regrade: {seconds(command, root) / first:.1%} of the first run", flush=True)
    print(f"ten times the class: {sum(ours) / sum(tenths):.1f}x the time")

    one, two, two_again, one_again = (
        seconds(class_command(work, rubric, jobs), root) for jobs in (1, 2, 2, 1)
    )
    print(f"two workers against one: {(one + one_again) / (two + two_again):.2f}x")
    print(f"largest process: {peak_megabytes(class_command(work, rubric), root)[1]:.0f} MB")
    looping = [each for each in task["submissions"] if each["id"] in LOOPING]
    loops = write_class(root / "loops", task, looping)
    print(f"the two that loop: {seconds(class_command(loops, rubric), root):.1f} s")


def with_pandas(root: Path, task: Task) -> None:
    """Every fifth attempt, and the reference, with `import pandas` as the first line."""
    task = {**task, "prelude": f"import pandas\n{task['prelude']}"}
    attempts = [each for each in task["submissions"] if each["id"] not in LOOPING][::5]
    rubric = write_assignment(root / "assignment", task)
    work = write_class(root / "all", task, attempts)
    copies = sorted(write_class(root / "for-peers", task, attempts).iterdir())
    checks = shutil.copytree(rubric.parent / "assignment/checks", root / "peer-checks")
    ours = theirs = 0.0
    for turn in range(TURNS):
        ours += seconds(class_command(work, rubric), root) / TURNS
        theirs += one_process_each(baselines(task, checks)["pytest"], copies[turn::TURNS], checks)
    print(f"grade class: {len(attempts)} in {ours:.1f} s")
    print(f"pytest: {theirs:.1f} s: {theirs / ours:.2f}x")


def verdicts(root: Path, task: Task, isolation: str) -> None:
    work = write_class(root / task["task"], task, task["submissions"])
    rubric = write_assignment(root / f"{task['task']}-rubric", task)
    rubric.write_text(
        f"{rubric.read_text()}isolation: {'auto' if isolation == 'auto' else 'together'}\n"
    )
    if isolation == "watched":  # A check that sets up logging cannot be confirmed apart.
        (rubric.parent / "assignment/checks/conftest.py").write_text(
            "import logging\nlogging.getLogger()\n"
        )
    seconds(class_command(work, rubric), root)
    with (root / f"{task['task']}-out/grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    differing = [
        each["id"]
        for each in task["submissions"]
        if (rows[each["id"]]["score"] == rows[each["id"]]["max_score"])
        != (each["label"] == "correct")
    ]
    review = [name for name, row in rows.items() if row["status"] != "graded"]
    print(
        f"{task['task']}: {len(rows) - len(differing)} of {len(rows)} agree; differing "
        f"{differing}; review {review}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "pandas", "verdicts"])
    parser.add_argument("data", type=Path, help="refactory.json.gz")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth attempt")
    ways = ["auto", "together", "watched"]
    parser.add_argument("--isolation", choices=ways, default="auto", help="for verdicts")
    options = parser.parse_args()
    tasks = read_tasks(options.data)
    for task in tasks:
        attempts = enumerate(task["submissions"])
        task["submissions"] = [
            each for at, each in attempts if at % options.every == 0 or each["id"] in LOOPING
        ]
    os.sched_setaffinity(0, range(CORES))
    print(machine())
    with tempfile.TemporaryDirectory() as name:
        if options.what == "verdicts":
            for task in tasks:
                verdicts(Path(name), task, options.isolation)
        if measure := {"speed": speed, "pandas": with_pandas}.get(options.what):
            measure(Path(name), next(task for task in tasks if task["task"] == "search"))


if __name__ == "__main__":
    main()
