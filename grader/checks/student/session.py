"""One submission while its checks run: the recording, the limits and the working directory."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar

from grader.model.check import Check, Viewpoint
from grader.model.evidence import AbortReason
from grader.model.limits import MEGABYTE, Limits, Usage
from grader.model.submission import Files
from grader.sandbox.host_problems import find_host_problem
from grader.sandbox.workdir import Workdir

from .protocol import StudentCode, Watch
from .recording import Recording
from .sharing import Sharing

T = TypeVar("T")
Phase = Literal[
    "importing",  # A check file is being imported.
    "collecting",  # pytest is searching that file's names for checks and fixtures.
    "running",
    "closed",  # No file is open, so the student's code cannot be called.
]


class CheckAborted(BaseException):
    """Ends a check. `except Exception` does not catch it, and catching it changes no verdict."""

    def __init__(self, reason: AbortReason) -> None:
        super().__init__(reason.cause)
        self.reason = reason


class StudentSession:
    def __init__(
        self,
        workdir: Workdir,
        files: Files,
        limits: Limits,
        make_code: Callable[["StudentSession"], StudentCode],
        viewpoint: Viewpoint = Viewpoint(),  # noqa: B008
        may_start_processes: bool = False,
    ) -> None:
        self._may_start_processes = may_start_processes
        self.files = files
        self.limits = limits
        self.viewpoint = viewpoint
        self.is_listing = False  # Whether check files are only imported, to learn their checks.
        self.shares_process = False  # Whether a file's checks have one process and one folder.
        self.is_confirming = False  # Whether checks that ran together now run apart, with tables.
        self.is_traced = False  # Whether calls and programs are to get a `Trace`.
        self.watch: Watch | None = None
        # It gets a path outside the working directory, and where in the checks it is opened.
        self.may_read: Callable[[str, str], bool] = lambda path, place: True
        # The checks' own data, by its path in the working directory. See `relative_data`.
        self.data: dict[str, Path] = {}
        self.hides_data = False  # Whether each is a link, which the student's code cannot follow.
        self.workdir = workdir
        self.phase: Phase = "closed"
        self.check: Check | None = None
        self.recording = Recording()
        self.usage = Usage(limits)
        self.sharing = Sharing(self.workdir)
        self._setup = Recording()  # What was done in the wide scope, on behalf of every check.
        self._has_secret_setup = False
        self._abort_type = CheckAborted
        self.code = make_code(self)

    @property
    def is_loading_checks(self) -> bool:
        return self.phase in ("importing", "collecting")

    @property
    def is_secret(self) -> bool:
        """Whether what happens now also serves hidden checks, and so must not be shown."""
        return self.sharing.is_wide and self._has_secret_setup

    @contextlib.contextmanager
    def for_file(
        self, has_secret_setup: bool = False, abort_type: type[CheckAborted] = CheckAborted
    ) -> Iterator[None]:
        """Around the checks of one file, or the cases of one folder."""
        self._has_secret_setup, self._abort_type = has_secret_setup, abort_type
        self._setup, self.recording = Recording(), Recording()
        self.usage, self.sharing = Usage(self.limits), Sharing(self.workdir, self.shares_process)
        self.reset_folder()
        try:
            with self.in_phase("running"):
                yield
        finally:
            self.code.end_process()

    @contextlib.contextmanager
    def in_phase(self, phase: Phase) -> Iterator[None]:
        outer, self.phase = self.phase, phase
        try:
            yield
        finally:
            self.phase = outer

    @contextlib.contextmanager
    def wide_scope(self) -> Iterator[None]:
        """Around a check file's import, or the set-up of a fixture wider than one check."""
        try:
            with self.sharing.wide_scope():
                yield
        finally:
            self._setup.inherit(self.recording)

    @contextlib.contextmanager
    def for_check(self, check: Check, limits: Limits) -> Iterator[Recording]:
        earlier, recording = self.recording, Recording()
        if self.sharing.is_on:  # Earlier calls changed the shared objects, so they are shown too.
            recording.live_calls.extend(earlier.live_calls)
            recording.live_call_count = earlier.live_call_count
        self.check, self.recording, self.usage = check, recording, Usage(limits)
        try:
            yield recording
        finally:
            self.code.end_check()
            recording.shared_a_process = self.sharing.is_on and not self.sharing.is_intended
            self.check = None
            recording.inherit(self._setup)
            recording.cpu_seconds = max(recording.cpu_seconds, self.usage.cpu_seconds)
            if not self.sharing.is_on:
                self.code.end_process()
            self.clean_up(limits)

    def reset_folder(self) -> None:
        # Reading the data also records that the checks use it.
        data = {name: path.read_bytes() for name, path in self.data.items()}
        links = self.data if self.hides_data else {}
        self.workdir.reset({**data, **self.files} if data else self.files, links)

    def hand_over(self, values: Iterable[Any]) -> None:
        """A check gives the student's code these values, which may be paths of its data."""
        if not self.data:
            return
        rows = [each if type(each) in (list, tuple) else [each] for each in values]
        for value in (each for row in rows for each in row):
            if type(value) is str or issubclass(type(value), Path):
                given = os.path.normpath(os.path.join(self.workdir.path, value))
                for name, path in self.data.items():
                    if (self.workdir.path / name).is_relative_to(given) and str(value).strip("./"):
                        self.workdir.replace_link(name, path)

    def clean_up(self, limits: Limits) -> None:
        has_changed = not self.workdir.is_unchanged()
        if has_changed:
            self.enforce_disk_limit(limits)
        self.excuse_host_problem()  # This must come first: a full disk may be empty afterwards.
        if not self.sharing.is_on:
            self.workdir.sent.clear()
            if has_changed:
                self.reset_folder()
            os.chdir(self.workdir.path)

    def enforce_disk_limit(self, limits: Limits) -> None:
        recording = self.recording
        if recording.ran_student_code and self.workdir.growth() > limits.disk_mb * MEGABYTE:
            recording.abort = recording.abort or AbortReason("disk", limits=limits)

    def excuse_host_problem(self) -> None:
        """If the machine may have caused a failure, record it as our fault."""
        abort, failure = self.recording.abort, self.recording.failure
        if abort:
            cause, message = str(abort.cause), abort.detail
        elif failure:
            cause, message = "", failure.text
        else:
            return
        folder = self.workdir.path.parent
        if problem := find_host_problem(
            cause, message, self.limits, folder, self._may_start_processes
        ):
            self.recording.abort = AbortReason("fault", problem)

    def abort(self, reason: AbortReason) -> NoReturn:
        """End the running check. The reason is recorded even if the check catches the exception."""
        if self.phase == "running":
            self.recording.abort = self.recording.abort or reason
        raise self._abort_type(reason)

    def require_open(self) -> None:
        if self.phase == "closed":
            self.abort(AbortReason("uncrossable", "an object was kept after its check had ended"))

    def quietly(self, ask: Callable[[], T]) -> T | None:
        """Get something for the report. If that goes wrong, it counts against nobody."""
        recording, self.recording = self.recording, Recording()
        try:
            return ask()
        except KeyboardInterrupt:
            raise
        except BaseException:
            return None
        finally:
            self.recording = recording
