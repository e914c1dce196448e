"""What all the submissions of a Python assignment have in common."""

from typing import Protocol

from grader.checks.source.analysis import Analysis
from grader.checks.source.statements import CheckFiles
from grader.checks.student.session import StudentSession
from grader.languages.protocol import Setup
from grader.sandbox.launch.interpreter import ChildProgram
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.workdir import Workdir

from .process import StudentProcess


class Shared(Protocol):
    setup: Setup
    check_files: CheckFiles
    analysis: Analysis
    modules: dict[str, str]  # The file of each module that checks may import.
    star_names: dict[str, list[str]]  # What `import *` brings from the reference.
    names_in_checks: set[str]  # Those that the check files define or import.

    def start_sandbox(self, program: ChildProgram, workdir: Workdir) -> Sandbox: ...

    def reference_sandbox(self) -> Sandbox: ...

    def prepared_process(self, session: StudentSession) -> StudentProcess | None:
        """A process in which the student's code has run already. Only a notebook has one."""

    def prepared_reference(self, sandbox: Sandbox, module: str) -> StudentProcess | None: ...
