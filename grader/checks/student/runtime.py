"""What running checks needs from the student's language. See also `languages.protocol`."""

import ast
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

from grader.checks.request import Request
from grader.checks.source.statements import CheckFiles
from grader.model.check import Check, Viewpoint
from grader.model.evidence import CheckEvidence
from grader.model.limits import Limits
from grader.model.submission import Files
from grader.sandbox.sandbox import Sandbox

from .protocol import StudentCode
from .session import StudentSession

# It is called once for each file of checks, whose tree it may change. It gives names to add to it.
PrepareCheckFile = Callable[[ast.Module], dict[str, Any]]
LimitsFor = Callable[[Check], Limits]


class Together(Protocol):
    """Runs checks inside the sandbox, beside the student's code."""

    def start(self) -> Sandbox:
        """Start its sandbox, which most assignments never need. A second call does nothing."""

    def code_for(self, session: StudentSession) -> StudentCode:
        """Code that runs in this sandbox, where it may start processes."""

    def list_file(self, session: StudentSession, file: str) -> list[Check]:
        """Raises CheckAborted if the file cannot be imported."""

    def prepare_to_confirm(self) -> None:
        """Load, before the worker forks, the libraries whose values a confirmation copies."""

    def run(
        self, session: StudentSession, checks: list[Check], request: Request, limits: LimitsFor
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        """The checks are of one file, and are all visible or all of the same hidden criteria."""


class Frameworks(Protocol):
    """The test files that are written in the work's own language, as for JUnit."""

    files: list[str]  # By their path from the folder of checks.

    def list_file(self, file: str) -> list[Check]:
        """Raises ValueError if the file cannot be used, and UsageError if a tool is missing."""

    def material_for(self, checks: list[Check], secrets: list[Check]) -> tuple[Files, list[str]]:
        """The code and the data files that these checks use, without any other test."""

    def shared_with(self, checks: list[Check], secrets: list[Check]) -> list[tuple[str, int]]:
        """The files and lines of the set-up and helpers that both use. Raises UsageError."""

    def run(
        self, session: StudentSession, checks: list[Check], secrets: list[Check], limits: LimitsFor
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        """The checks are of one file. They get no data that only the `secrets` use."""


class Runtime(Protocol):
    """A language's sandboxes, which serve all the submissions of one assignment."""

    sandboxes: list[Sandbox]  # Those that have been started. The first is the student's.
    check_files: CheckFiles
    can_trace: bool
    together: Together | None  # None if checks cannot run in one process with this language.
    frameworks: Frameworks | None = None

    @property
    def placeholders(self) -> Files:
        """Files that accept any use, to see what a check does where there is no reference."""

    @property
    def tools(self) -> str:
        """Names any program besides Python that a result depends on, such as the compiler."""
        return ""

    @property
    def system_packages(self) -> list[str]:
        """Debian's packages with the compiler and the frameworks, for a workflow to install."""
        return []

    def prepare_check_file(self, tree: ast.Module) -> dict[str, Any]:
        """See `PrepareCheckFile`."""

    def code_for(self, session: StudentSession) -> StudentCode: ...

    def with_needs(self, checks: list[Check]) -> list[Check]:
        """The checks of one file, each with its `needs` filled in."""

    # Only notebooks need to override the rest.

    def viewpoint_of(self, check: Check) -> Viewpoint:
        """Raises ValueError, with what to mend."""
        return Viewpoint()

    def has_place(self, check: Check, marker: str) -> bool:
        """Whether the instructor's notebook for this check has a cell that begins so."""
        return False

    def running(
        self, files: Files, checks: list[Check], limits: Limits
    ) -> AbstractContextManager[None]:
        """Around all the sessions for these files."""
        return nullcontext()

    def files_for(self, files: Files, viewpoint: Viewpoint) -> Files:
        """What a check's working directory starts with."""
        return files

    def finish(self, check: Check, evidence: CheckEvidence) -> None:
        """Add to the evidence what is known of the run as a whole."""
        return


def new_session(
    runtime: Runtime,
    files: Files,
    limits: Limits,
    viewpoint: Viewpoint,
    together: Together | None = None,
) -> StudentSession:
    """With `together`, the code runs in its sandbox."""
    sandbox = runtime.sandboxes[0]
    sandbox.wait_until_ready()  # Only then is it known which user must own the files.
    make_code = together.code_for if together else runtime.code_for
    may_start_processes = together is not None or sandbox.program.may_start_processes
    files = runtime.files_for(files, viewpoint)
    return StudentSession(sandbox.workdir, files, limits, make_code, viewpoint, may_start_processes)
