"""pytest and unittest files as a kind of check."""

import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks.student.reads import Reads
from grader.checks.student.runtime import Runtime, new_session
from grader.checks.student.session import CheckAborted
from grader.model.check import Check
from grader.model.submission import Files
from grader.rubric import Criterion, Problem
from grader.text import shorten

from .patterns import check_files, find_listed
from .protocol import Finished, Group

if TYPE_CHECKING:
    from grader.checks.pytest_files.runner import PytestRunner


class PytestFiles:
    def __init__(self, folder: Path, runtime: Runtime, can_import: bool) -> None:
        """`can_import` is false if the rubric names no files, so that every import would fail."""
        self._folder = folder
        self._runtime = runtime
        self._can_import = can_import
        self._runner: PytestRunner | None = None
        self._listed: dict[str, list[Check] | str] = {}

    def close(self) -> None:
        if self._runner:
            self._runner.close()

    def load_pytest(self) -> "PytestRunner":
        """An assignment that has only cases never does this."""
        from grader.checks.pytest_files.runner import PytestRunner

        if self._runner is None:
            sandbox, prepare = self._runtime.sandboxes[0], self._runtime.prepare_check_file
            self._runner = PytestRunner(self._folder, sandbox.workdir.path, sandbox.limits, prepare)
        return self._runner

    def find(self, criterion: Criterion, files: Files) -> Iterator[Check | Problem]:
        others = self._runtime.frameworks.files if self._runtime.frameworks else []
        list_file = partial(self._list_once, files=files)
        return find_listed(criterion, check_files(self._folder), others, list_file)

    def _list_once(self, source: str, files: Files) -> list[Check] | str:
        """See `ListFile`."""
        if source not in self._listed:
            self._listed[source] = ""
            try:
                if self._can_import:
                    self._listed[source] = self.list_file(source, files)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                return _import_problem(source, error)
        return self._listed[source]

    def list_file(self, file: str, files: Files) -> list[Check]:
        """Raises whatever importing the file raises."""
        runtime = self._runtime
        limits, runner = runtime.sandboxes[0].limits, self.load_pytest()
        whole = Check(file, "", file)
        viewpoint, reads = runtime.viewpoint_of(whole), Reads(runtime.check_files, {}, None)
        with runtime.running(files, [whole], limits):
            try:
                session = new_session(runtime, files, limits, viewpoint)
                session.is_listing = True
                reads.give_to(session, [whole])
                checks = runner.list_file(session, file)
            except (CheckAborted, Exception) as error:
                reason = self._why_list_together(file, error)
                if not reason or runtime.together is None:
                    raise
            else:
                return runtime.with_needs(checks)
            session = new_session(runtime, files, limits, viewpoint, runtime.together)
            reads.give_to(session, [whole])
            checks = runtime.with_needs(runtime.together.list_file(session, file))
        return [
            check._replace(needs=check.needs._replace(reason=reason, strength="always"))
            for check in checks
        ]

    def _why_list_together(self, file: str, error: BaseException) -> str:
        if not isinstance(error, CheckAborted):
            return self._runtime.with_needs([Check(file, "", file)])[0].needs.reason
        return f"on import, {error.reason.detail}" if error.reason.cause == "uncrossable" else ""

    def run(self, group: Group) -> Finished:
        checks, session, limits_for = group.checks, group.session, group.limits_for
        if group.is_together and self._runtime.together:
            return self._runtime.together.run(session, checks, group.request, limits_for)
        return self.load_pytest().run_file(session, checks, limits_for, group.has_secret_setup)


def _import_problem(source: str, error: BaseException) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename.endswith(Path(source).name)]
    line = error.lineno if isinstance(error, SyntaxError) else next(reversed(lines), None)
    where = f"{source}, line {line}," if line else source
    if isinstance(error, CheckAborted):
        if error.reason.cause in ("fault", "uncrossable"):
            return f"{where} cannot be loaded: {error.reason.detail}."
        return (
            f"{where} uses the student's code as it is imported, so it needs a working "
            "solution in reference/. Add or mend that, or move the use into a fixture."
        )
    fix = "Mend the file."
    if isinstance(error, ModuleNotFoundError):
        fix = 'If that is the student\'s module, add its file to "files"; if not, install it.'
    reason = error.msg if isinstance(error, SyntaxError) else shorten(str(error), 300)
    return f"{where} cannot be imported ({type(error).__name__}: {reason}). {fix}"
