"""The Refactory data set as assignments and submissions. The data is not part of this project.

Hu, Ahmed, Mechtaev, Leong and Roychoudhury, "Re-factoring based Program Repair applied to
Programming Assignments", ASE 2019. docs/benchmarks.md describes the file.
"""

import gzip
import json
import re
from pathlib import Path
from typing import Any

Task = dict[str, Any]
# The course labelled these wrong, but they pass every one of its cases.
MISLABELLED = {"wrong_3_268", "wrong_3_269"}


def read_tasks(path: Path) -> list[Task]:
    tasks: list[Task] = json.loads(gzip.decompress(path.read_bytes()))
    return tasks


def imports(task: Task) -> str:
    """The line that imports what the cases use: the functions, and the prelude's constants."""
    defined = re.findall(r"^(?:def )?(\w+)(?:\(| =)", task["prelude"] + task["reference"], re.M)
    used = [name for name in defined if any(name in case["call"] for case in task["cases"])]
    return f"from solution import {', '.join(used)}\n"


def write_solution(folder: Path, task: Task, source: str) -> Path:
    folder.mkdir(parents=True)
    (folder / "solution.py").write_text(f"{task['prelude']}\n{source}", "utf-8")
    return folder


def write_assignment(folder: Path, task: Task) -> Path:
    """Gives the rubric: one point for each case."""
    write_solution(folder / "reference", task, task["reference"])
    tests = (
        f"\n\ndef test_case_{number}():\n    assert {case['call']} == {case['expected']}\n"
        for number, case in enumerate(task["cases"], 1)
    )
    (folder / "assignment" / "checks").mkdir(parents=True)
    (folder / "assignment" / "checks" / "test_cases.py").write_text(imports(task) + "".join(tests))
    (folder / "rubric.yaml").write_text(
        f"title: {task['task']}\nfiles: [solution.py]\ncriteria:\n"
        f"  - {{name: Cases, points: {len(task['cases'])}, checks: [test_cases.py]}}\n"
    )
    return folder / "rubric.yaml"
