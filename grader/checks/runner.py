"""Run checks of every kind against a set of files, in this process."""

import sys
from collections.abc import Generator, Iterator
from enum import IntEnum
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from grader.model.check import Check, KindName, Plan, Viewpoint, criteria_by_check
from grader.model.evidence import CheckEvidence, Run
from grader.model.limits import Limits

from .budgets import Budgets
from .kinds.cases import Cases
from .kinds.doctests import Doctests
from .kinds.framework_files import FrameworkFiles
from .kinds.protocol import CheckKind, Finished, Group
from .kinds.pytest_files import PytestFiles
from .request import Request
from .student.reads import Reads
from .student.runtime import Runtime, new_session
from .student.session import StudentSession


class _Way(IntEnum):
    """In this order, a notebook's process cannot bring what it read together to a run apart."""

    APART = 0
    CONFIRMING = 1
    TOGETHER = 2


class _GroupKey(NamedTuple):
    """Checks with one key run in a row. Hidden ones come last, so nothing of them is seen."""

    is_hidden: bool
    way: _Way
    source: str
    module: str
    viewpoint: Viewpoint
    criteria: list[str]
    own_id: str  # It is set if the check has to run alone.


class Runner:
    def __init__(self, checks: Path, runtime: Runtime, has_files: bool) -> None:
        folder = checks.resolve()
        self.runtime = runtime
        self.pytest_files = PytestFiles(folder, runtime, has_files)
        self.kinds: dict[KindName, CheckKind] = {
            "case": Cases(folder),
            "pytest": self.pytest_files,
            "doctest": Doctests(folder, runtime, self.pytest_files),
        }
        if runtime.frameworks:
            self.kinds["framework"] = FrameworkFiles(folder, runtime.frameworks)

    def close(self) -> None:
        self.pytest_files.close()

    def run(
        self, request: Request, plan: Plan
    ) -> Generator[tuple[Check, CheckEvidence], None, None]:
        """Run the chosen checks of the plan. They may change this process, so use a new one."""
        with self.runtime.running(request.files, request.checks, request.limits):
            for check, evidence in _Run(self, request, plan).all_checks():
                self.runtime.finish(check, evidence)
                yield check, evidence


class _Run:
    """One request, as its checks run group by group."""

    def __init__(self, runner: Runner, request: Request, plan: Plan) -> None:
        self._runner = runner
        self._request = request
        self._criteria = criteria_by_check(plan)
        self._reads = Reads(runner.runtime.check_files, plan, request.read_limits)
        self._session_for = cache(self._new_session)
        # A confirmation has a budget of its own, so that it takes no time from the verdict.
        self._budgets = dict.fromkeys(_Way, Budgets(request.limits, plan))
        self._budgets[_Way.CONFIRMING] = Budgets(request.limits, plan)

    def all_checks(self) -> Finished:
        confirmations: Run = {}
        for key, checks in self._groups():
            for check, evidence in self._run_group(key, checks):
                self._budgets[key.way].spend(check, evidence)
                if key.way is not self._way_of(check):
                    confirmations[check] = evidence
                    continue
                evidence.confirmation = confirmations.get(check)
                evidence.reads = self._reads.take_noted()
                yield check, evidence

    def _groups(self) -> Iterator[tuple[_GroupKey, list[Check]]]:
        request = self._request
        steps = [(self._key_of(check, self._way_of(check)), check) for check in request.checks]
        for check in request.checks:
            if check in request.together and check in request.confirming:
                steps.append((self._key_of(check, _Way.CONFIRMING), check))
        for key, members in groupby(sorted(steps, key=itemgetter(0)), itemgetter(0)):
            yield key, [check for _, check in members]

    def _way_of(self, check: Check) -> _Way:
        if check in self._request.together:
            return _Way.TOGETHER
        return _Way.CONFIRMING if check in self._request.confirming else _Way.APART

    def _key_of(self, check: Check, way: _Way) -> _GroupKey:
        # In the sandbox a check can be read, so hidden criteria stay out of each other's way.
        names = self._criteria[check] if check.hidden and way is not _Way.APART else []
        viewpoint = self._runner.runtime.viewpoint_of(check)
        if self._request.at_end:
            viewpoint = viewpoint._replace(until=())
        own_id = check.id if self._request.order == "alone" else ""
        return _GroupKey(check.hidden, way, check.source, check.module, viewpoint, names, own_id)

    def _new_session(self, way: _Way, viewpoint: Viewpoint) -> StudentSession:
        request, runtime = self._request, self._runner.runtime
        together = None if way is _Way.APART else runtime.together
        session = new_session(runtime, request.files, request.limits, viewpoint, together)
        session.is_confirming = way is _Way.CONFIRMING
        session.is_traced = request.is_traced
        return session

    def _full_limits(self, check: Check) -> Limits:
        return self._request.limits

    def _run_group(self, key: _GroupKey, checks: list[Check]) -> Finished:
        request = self._request
        session = self._session_for(key.way, key.viewpoint)
        needs = checks[0].needs
        # Apart, the checks' own data outlives the student's process.
        keeps_data_apart = needs.shares_only_data and key.way is not _Way.TOGETHER
        is_shared = needs.shares_state and not keeps_data_apart
        session.shares_process = request.order == "in a row" or is_shared
        self._reads.give_to(session, checks)
        session.hides_data = key.way is not _Way.TOGETHER and sys.platform != "win32"
        group = Group(
            checks,
            session,
            request,
            self._full_limits if request.never_cut_short else self._budgets[key.way].limits_for,
            is_together=key.way is _Way.TOGETHER,
            secrets=[] if key.is_hidden else [it for it in self._criteria if it.hidden],
        )
        return self._runner.kinds[checks[0].kind].run(group)
