"""Grade a seeded sample of real attempts with `grade`, and compare with the course's verdicts."""

import argparse
import json
import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measuring import GRADE, seconds
from refactory import MISLABELLED, Task, read_tasks, write_assignment, write_solution


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="refactory.json.gz")
    parser.add_argument("--sample", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tasks = read_tasks(options.data)
    attempts = [(task, attempt) for task in tasks for attempt in task["submissions"]]
    sample = random.Random(options.seed).sample(attempts, options.sample)
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(2) as pool:
        root = Path(name)
        rubrics = {task["task"]: write_assignment(root / task["task"], task) for task in tasks}

        def verdict(task: Task, attempt: dict[str, Any]) -> str:
            work = write_solution(root / attempt["id"], task, attempt["source"])
            seconds([*GRADE, work, "--rubric", rubrics[task["task"]]], work)
            result = json.loads((work / "grade-report" / "results.json").read_bytes())
            if result["status"] != "graded":
                return str(result["status"])
            return "correct" if result["score"] == result["max_score"] else "wrong"

        verdicts = list(pool.map(verdict, *zip(*sample, strict=True)))
    differing = {
        attempt["id"]: ours
        for (_, attempt), ours in zip(sample, verdicts, strict=True)
        if ours != attempt["label"]
    }
    print(f"{len(sample) - len(differing)} of {len(sample)} verdicts agree; differing: {differing}")
    return int(bool(differing.keys() - MISLABELLED))


if __name__ == "__main__":
    sys.exit(main())
