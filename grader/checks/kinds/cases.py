"""Cases as a kind of check: NAME.in is piped to a program, whose output must match NAME.out."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from grader.checks.student.programs import run_in_session
from grader.checks.student.session import CheckAborted
from grader.console.cases import find_cases, run_case
from grader.model.check import Check
from grader.model.submission import Files
from grader.rubric import Criterion, Problem

from .protocol import Finished, Group


class Cases:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, criterion: Criterion, files: Files) -> Iterator[Check | Problem]:
        if criterion.cases:
            cases, problems = find_cases(self._folder, criterion.cases, criterion.program)
            yield from cases
            yield from (Problem(criterion.line, text) for text in problems)

    def run(self, group: Group) -> Finished:
        session = group.session
        with session.for_file():
            for case in group.checks:
                with (
                    session.for_check(case, group.limits_for(case)) as recording,
                    contextlib.suppress(CheckAborted),  # The recording has the reason.
                ):
                    run = partial(run_in_session, session)
                    recording.failure = run_case(self._folder, case, run)
                yield case, recording.finish()
