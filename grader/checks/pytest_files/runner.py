"""List and run the checks of one pytest file."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.checks.student.runtime import LimitsFor, PrepareCheckFile
from grader.checks.student.session import CheckAborted, StudentSession
from grader.model.check import Check
from grader.model.evidence import CheckEvidence
from grader.model.limits import Limits

from . import gradescope
from .asserts import AssertWatcher
from .examples import run_examples
from .failures import record_exception
from .imports import CheckImporter, CompiledChecks
from .items import describe_items, find_item
from .lasting_data import LastingData, named_in_functions
from .process_state import fresh_state
from .session import PytestSession


class _PytestAbort(CheckAborted, pytest.fail.Exception):  # type: ignore[misc, name-defined]
    """pytest goes on tearing down fixtures only after the exceptions that it knows."""


class LoadedFile:
    """One import of a file, with pytest's item for each of the checks that are to run."""

    def __init__(
        self,
        session: StudentSession,
        checks: list[Check],
        items: dict[str, pytest.Item] | None,
        modules: list[ModuleType],
    ) -> None:
        """`items` is None if the import failed."""
        self.session = session
        self.modules = modules
        self.is_imported = items is not None
        items = items or {}
        self.items = {check: find_item(check, items) for check in checks}
        order: dict[Any, int] = {item: position for position, item in enumerate(items.values())}
        self.checks = sorted(checks, key=lambda check: order.get(self.items[check], -1))
        # pytest keeps the fixtures that the next item needs too.
        following = [self.items[check] for check in self.checks[1:]]
        self.next_items = dict(zip(self.checks, [*following, None], strict=True))

    def shared_parameters(self) -> list[Any]:
        """The objects that `parametrize` gives to more than one check."""
        cases = (getattr(item, "callspec", None) for item in self.items.values())
        values = [value for case in cases if case for value in case.params.values()]
        uses = Counter(map(id, values))
        return [value for value in values if uses[id(value)] > 1]


class PytestRunner:
    def __init__(
        self,
        checks: Path,
        workdir: Path,
        limits: Limits,
        prepare: PrepareCheckFile,
        together: bool = False,
        plugins: Sequence[str] = (),
    ) -> None:
        """`together` says that this very process is in the sandbox."""
        self._checks = checks
        self._together = together
        self._compiled = CompiledChecks(workdir, prepare)
        # The sandbox stops the student's code first, so this only ever stops a check's own.
        self._pytest = PytestSession(checks, workdir, 1.25 * limits.backstop_seconds, plugins)

    def close(self) -> None:
        self._pytest.close()

    def list_file(self, session: StudentSession, file: str) -> list[Check]:
        """Raises whatever importing the file raises."""
        with self._opened(session, has_secret_setup=False) as importer:
            items = self._collect(session, importer, file)
            return describe_items(items, file, session.code.owns)

    def run_file(
        self,
        session: StudentSession,
        checks: list[Check],
        limits_for: LimitsFor,
        has_secret_setup: bool,
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        """Apart. The file is imported again wherever the next check could not start afresh."""
        pending = checks[:]
        while pending:
            with self.loaded(session, pending, has_secret_setup) as file:
                lasting = self._watch_lasting_data(file)
                for check in file.checks:
                    pending.remove(check)
                    yield check, self.run_check(file, check, limits_for(check))
                    is_shared = session.sharing.is_on
                    is_changed = not check.needs.shares_only_data and lasting.has_changed()
                    is_spoilt = session.code.has_crashed if is_shared else is_changed
                    if file.is_imported and is_spoilt:
                        break

    def _watch_lasting_data(self, file: LoadedFile) -> LastingData:
        lasting = LastingData(file.session.code.owns)

        def watch(*values: Any) -> None:
            """A wide fixture may also have made a global, or an attribute of its class."""
            named = (it for module in file.modules for it in named_in_functions(vars(module)))
            if not file.session.sharing.is_on:
                for value in (*values, *named):
                    lasting.watch(value)

        watch(*file.shared_parameters())
        self._pytest.on_wide_fixture = watch
        return lasting

    @contextlib.contextmanager
    def loaded(
        self, session: StudentSession, checks: list[Check], has_secret_setup: bool
    ) -> Iterator[LoadedFile]:
        """Import the file of these checks. If that fails, the session's recording says why."""
        with self._opened(session, has_secret_setup) as importer:
            try:
                items = self._collect(session, importer, checks[0].source, checks[0].module)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                record_exception(session, self._checks, error)
                session.excuse_host_problem()
                items = None
            yield LoadedFile(session, checks, items, importer.modules())

    def run_check(self, file: LoadedFile, check: Check, limits: Limits) -> CheckEvidence:
        session = file.session
        if not file.is_imported:
            return session.recording.finish()
        with session.for_check(check, limits) as recording:
            if check.kind == "doctest":
                self._run_doctest(session, check)
            elif item := file.items[check]:
                self._run_item(session, item, file.next_items[check])
            else:
                recording.skipped = (
                    "its file listed other checks this time, by chance or from the submission"
                )
        return recording.finish()

    def can_still_fail(self) -> bool:
        """Whether a check that must fail does. The student's code may have changed pytest."""

        def must_fail() -> None:
            if not AssertWatcher().compare(("==", "", "", 0, 0), 1, 2):
                raise AssertionError

        return self._pytest.reports_a_failure(must_fail)

    @contextlib.contextmanager
    def _opened(self, session: StudentSession, has_secret_setup: bool) -> Iterator[CheckImporter]:
        importer = CheckImporter(self._checks, self._compiled, session)
        with (
            session.for_file(has_secret_setup, _PytestAbort),
            fresh_state(session.workdir.path, self._together),
            importer.installed(self._together),
            session.code.importable(),
            self._pytest.for_file(session.wide_scope),
        ):
            yield importer

    def _collect(
        self, session: StudentSession, importer: CheckImporter, file: str, doctests_module: str = ""
    ) -> dict[str, pytest.Item]:
        with session.wide_scope(), self._pytest.timed(), session.in_phase("importing"):
            if doctests_module:
                import_module(doctests_module)
                return {}
            for folder in reversed(Path(file).parents):
                if (conftest := self._checks / folder / "conftest.py").is_file():
                    self._pytest.add_conftest(importer.load_conftest(conftest))
            module = self._pytest.import_file(file)
            with session.in_phase("collecting"):
                return self._pytest.collect(module)

    def _run_item(self, session: StudentSession, item: Any, next_item: pytest.Item | None) -> None:
        record = partial(record_exception, session, self._checks)
        function = item.function
        session.code.begin_check(function)
        gradescope.forget_score(function)
        try:
            self._pytest.run(item, next_item, record)
        except pytest.exit.Exception as error:
            record(error, "it called pytest.exit")
        except pytest.fail.Exception as error:  # The timeout came between two of pytest's steps.
            record(error)
        gradescope.record_score(function, session.recording)

    def _run_doctest(self, session: StudentSession, check: Check) -> None:
        session.code.begin_check(None)
        try:
            with self._pytest.timed():
                run_examples(session, check)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            record_exception(session, self._checks, error)
