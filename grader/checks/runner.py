"""Run checks and cases against a set of files, in this process."""

import contextlib
from collections.abc import Generator, Iterator
from enum import IntEnum
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.checks.student.runtime import LimitsFor, Runtime
from grader.console.cases import run_case
from grader.model.check import Check, Needs, Plan, criteria_by_check
from grader.model.evidence import CheckEvidence
from grader.model.limits import Limits
from grader.model.submission import Files

from .budgets import Budgets
from .request import Request
from .student.programs import run_in_session
from .student.reads import Reads
from .student.session import CheckAborted, StudentSession

if TYPE_CHECKING:
    from .pytest_files.runner import PytestRunner

_ANSWERED_LATER = (
    "This check fails at its question's place in the notebook, but passes at the end. "
    "The answer may only be in the wrong place, so a person must look."
)


class _Way(IntEnum):
    """In this order, a notebook's process cannot bring what it read together to a run apart."""

    APART = 0
    CONFIRMING = 1
    TOGETHER = 2


class _Group(NamedTuple):
    """Checks that run in a row. Hidden ones come last, so nothing of them reaches a visible one."""

    is_hidden: bool
    way: _Way
    source: str
    module: str
    until: tuple[str, ...]
    criteria: list[str]


class Runner:
    def __init__(self, checks: Path, runtime: Runtime) -> None:
        self._checks = checks.resolve()
        self.runtime = runtime
        self._pytest: PytestRunner | None = None

    def close(self) -> None:
        if self._pytest:
            self._pytest.close()

    def pytest_runner(self) -> "PytestRunner":
        """An assignment that has only cases never loads pytest."""
        from .pytest_files.runner import PytestRunner

        if self._pytest is None:
            sandbox, prepare = self.runtime.sandboxes[0], self.runtime.prepare_check_file
            self._pytest = PytestRunner(self._checks, sandbox.workdir.path, sandbox.limits, prepare)
        return self._pytest

    def session(
        self,
        files: Files,
        limits: Limits,
        together: bool,
        until: tuple[str, ...] = (),
        **options: bool,
    ) -> StudentSession:
        sandbox = self.runtime.sandboxes[0]
        sandbox.wait_until_ready()  # Only then is it known which user must own the files.
        make_code = self.runtime.together().code_for if together else self.runtime.code_for
        files = self.runtime.files_for(files, until)
        options["may_start_processes"] = together or sandbox.program.may_start_processes
        return StudentSession(sandbox.workdir, files, limits, make_code, until, **options)

    def list_file(self, file: str, files: Files) -> list[Check]:
        """The checks in a pytest file. Raises whatever importing it raises."""
        with self.runtime.running(files, [], self.runtime.sandboxes[0].limits):
            return self._list_file(file, files)

    def _list_file(self, file: str, files: Files) -> list[Check]:
        limits, runner = self.runtime.sandboxes[0].limits, self.pytest_runner()
        try:
            checks = runner.list_file(self.session(files, limits, False, is_listing=True), file)
        except CheckAborted as aborted:
            if aborted.reason.cause != "uncrossable" or not self.runtime.can_run_together:
                raise
            needs = Needs(f"on import, {aborted.reason.detail}")
        except Exception:
            needs = self.runtime.with_needs([Check(file, "", file)])[0].needs
            if not needs.reason:
                raise
        else:
            return self.runtime.with_needs(checks)
        checks = self.runtime.together().list_file(self.session(files, limits, True), file)
        return [
            check._replace(needs=check.needs._replace(reason=needs.reason, strength="always"))
            for check in self.runtime.with_needs(checks)
        ]

    def list_doctests(self, file: str, module: str) -> list[Check]:
        """Raises ValueError, with what to mend, if the file holds no usable doctests."""
        from .doctests import read_doctests

        self.pytest_runner()  # It is made now, so that each submission's fork has it.
        return self.runtime.with_needs(read_doctests(self._checks, file, module))

    def run(
        self, request: Request, plan: Plan
    ) -> Generator[tuple[Check, CheckEvidence], None, None]:
        """Run the chosen checks of the plan. They may change this process, so use a new one."""
        run = _Run(self, request, plan)
        with self.runtime.running(request.files, request.checks, request.limits):
            too_early: dict[Check, CheckEvidence] = {}
            for check, evidence in run.all_checks():
                self.runtime.finish(check, evidence)
                if not evidence.passed and self.runtime.may_be_answered_later(check, evidence):
                    too_early[check] = evidence
                yield check, evidence
            for check, again in run.at_end(list(too_early)):
                if again.passed:
                    too_early[check].doubt = _ANSWERED_LATER
                    yield check, too_early[check]

    def run_cases(
        self, session: StudentSession, cases: list[Check], limits_for: LimitsFor
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        run = partial(run_in_session, session)
        with session.for_file():
            for case in cases:
                with (
                    session.for_check(case, limits_for(case)) as recording,
                    contextlib.suppress(CheckAborted),  # The recording has the reason.
                ):
                    recording.failure = run_case(self._checks, case, run)
                yield case, recording.finish()


class _Run:
    """One request, as its checks run group by group."""

    def __init__(self, runner: Runner, request: Request, plan: Plan) -> None:
        self._runner = runner
        self._request = request
        self._criteria = criteria_by_check(plan)
        self._reads = Reads(runner.runtime.check_files, plan, request.read_limits)
        self._session = cache(partial(runner.session, request.files, request.limits))
        # A confirmation has a budget of its own, so that it takes no time from the verdict.
        self._budgets = dict.fromkeys(_Way, Budgets(request.limits, plan))
        self._budgets[_Way.CONFIRMING] = Budgets(request.limits, plan)

    def all_checks(self) -> Iterator[tuple[Check, CheckEvidence]]:
        request = self._request
        steps = [(self._group_of(it, self._way_of(it)), it) for it in request.checks]
        confirmed = (
            it for it in request.checks if it in request.together and it in request.confirming
        )
        steps += [(self._group_of(it, _Way.CONFIRMING), it) for it in confirmed]
        confirmations: dict[Check, CheckEvidence] = {}
        for way, check, evidence in self._run(steps):
            self._budgets[way].spend(check, evidence)
            if way is not self._way_of(check):
                confirmations[check] = evidence
                continue
            evidence.confirmation = confirmations.get(check)
            evidence.reads = self._reads.take_noted()
            yield check, evidence

    def at_end(self, checks: list[Check]) -> Iterator[tuple[Check, CheckEvidence]]:
        """Run them on a notebook's last state."""
        steps = [(self._group_of(it, self._way_of(it))._replace(until=()), it) for it in checks]
        return ((check, evidence) for _, check, evidence in self._run(steps))

    def _way_of(self, check: Check) -> _Way:
        if check in self._request.together:
            return _Way.TOGETHER
        return _Way.CONFIRMING if check in self._request.confirming else _Way.APART

    def _group_of(self, check: Check, way: _Way) -> _Group:
        # In the sandbox a check can be read, so hidden criteria stay out of each other's way.
        names = self._criteria[check] if check.hidden and way is not _Way.APART else []
        return _Group(check.hidden, way, check.source, check.module, check.until, names)

    def _run(
        self, steps: list[tuple[_Group, Check]]
    ) -> Iterator[tuple[_Way, Check, CheckEvidence]]:
        for group, members in groupby(sorted(steps, key=itemgetter(0)), itemgetter(0)):
            for check, evidence in self._run_group(group, [check for _, check in members]):
                yield group.way, check, evidence

    def _run_group(
        self, group: _Group, checks: list[Check]
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        request, runner = self._request, self._runner
        limits_for = self._budgets[group.way].limits_for
        session = self._session(
            group.way is not _Way.APART,
            group.until,
            shares_process=request.shares_process,
            is_confirming=group.way is _Way.CONFIRMING,
        )
        session.is_traced = request.is_traced
        if checks[0].program:
            return runner.run_cases(session, checks, limits_for)
        if group.way is _Way.TOGETHER:
            return runner.runtime.together().run(session, checks, request, limits_for)
        session.may_read = self._reads.rule_for(checks, session.workdir)
        shares_its_file = any(it.hidden and it.source == group.source for it in self._criteria)
        has_secret_setup = shares_its_file and not group.is_hidden
        return runner.pytest_runner().run_file(session, checks, limits_for, has_secret_setup)
