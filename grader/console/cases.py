"""Cases: NAME.in is piped to a program, whose output must match NAME.out."""

import re
from collections.abc import Callable
from pathlib import Path

from grader.model.check import Check
from grader.model.evidence import Dialogue, Failure

from .terminal import ProgramRun
from .transcripts import find_difference, read_transcript


def find_cases(checks: Path, folder: str, program: str) -> tuple[list[Check], list[str]]:
    """The cases in one folder under `checks`, and what is wrong with that folder."""
    inputs = {path.stem for path in (checks / folder).glob("[!.]*.in")}
    outputs = {path.stem for path in (checks / folder).glob("[!.]*.out")}
    problems = [
        f"{folder}/{name}{present} has no {name}{absent}. Add it, even if empty."
        for present, absent, names in (
            (".in", ".out", inputs - outputs),
            (".out", ".in", outputs - inputs),
        )
        for name in names
    ]
    if not inputs | outputs:
        problems.append(
            f'"cases" is "{folder}", but assignment/checks/{folder}/ holds no NAME.in and '
            "NAME.out. Add them, or correct the name."
        )
    names = sorted(inputs & outputs, key=_in_natural_order)
    cases = [
        Check(f"{folder}/{name}", f"Case {name}", folder, "case", program=program) for name in names
    ]
    return cases, problems


def _in_natural_order(name: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def run_case(checks: Path, case: Check, run: Callable[[ProgramRun], Dialogue]) -> Failure | None:
    shown = run(ProgramRun(case.program, read_transcript(checks / f"{case.id}.in")))
    expected = read_transcript(checks / f"{case.id}.out")
    difference = find_difference(shown, expected, case.exact, tolerance=case.tolerance)
    return Failure("TranscriptMismatch", transcript=difference) if difference else None
