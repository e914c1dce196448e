"""Check one answer inside the notebook: `self_check.run("q1")`. This is not your grade."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(question: str) -> None:
    if not (HERE / ".fairdeal").is_dir():
        print("The checks are not here. Keep the handout's folder whole, with .fairdeal in it.")
        return
    if str(HERE / ".fairdeal") not in sys.path:
        sys.path.insert(0, str(HERE / ".fairdeal"))
    from grader.jupyter import question as checks

    checks.run(HERE, question)
