"""The sandboxes that run an assignment's Python, and what all its submissions have in common."""

import ast
from typing import Any

from grader.checks.source.analysis import Analysis
from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.scopes import last_name, scope_of
from grader.checks.source.statements import CheckFiles
from grader.checks.student.protocol import StudentCode
from grader.checks.student.runtime import Runtime
from grader.checks.student.session import StudentSession
from grader.languages.protocol import Setup
from grader.languages.python.source.syntax import is_python, module_files
from grader.model.check import Check
from grader.model.notebook import Cell, as_python_file
from grader.model.submission import Files
from grader.sandbox.launch.interpreter import ChildProgram
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.workdir import Workdir, new_workdir

from .preload import libraries_to_preload
from .proxy.code import PythonCode
from .proxy.methods import join_method_calls
from .proxy.process import StudentProcess
from .together.runner import TogetherRunner

_PLACEHOLDER = b"""
class Anything:
    def __call__(self, *args, **keywords): return self
    def __getattr__(self, name): return __getattr__(name)
def __getattr__(name):
    if name.startswith("__"): raise AttributeError(name)
    return Anything()
"""
_VARIABLES = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "Agg",
    # Numeric libraries would start a thread, and reserve memory, for each core.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


class PythonRuntime(Runtime):
    """It is also the `Shared` of `proxy` and `together`."""

    can_trace = True
    together: TogetherRunner

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.modules = module_files(setup.expected_files)
        self.check_files = CheckFiles(setup.checks, self.modules)
        self.analysis = Analysis(self.check_files, setup.template, setup.reference)
        self.star_names: dict[str, list[str]] = {}
        self.names_in_checks: set[str] = set()
        sources = [*setup.template.items(), *(setup.reference or {}).items()]
        self._program = ChildProgram(
            "grader.languages.python.child.main",
            {"preload": libraries_to_preload(setup.requirements, sources)},
            _VARIABLES,
            crash_pattern="(Fatal Python error|Windows fatal exception): ",
        )
        self.sandboxes: list[Sandbox] = []
        self._reference_sandbox: Sandbox | None = None
        self._workdir = new_workdir(setup.scratch)
        self.together = TogetherRunner(self, self._program, self._workdir)
        self._start_first_sandbox()

    def _start_first_sandbox(self) -> None:
        self.start_sandbox(self._program, self._workdir)

    def prepared_process(self, session: StudentSession) -> StudentProcess | None:
        return None

    def prepared_reference(self, sandbox: Sandbox, module: str) -> StudentProcess | None:
        return None

    def start_sandbox(self, program: ChildProgram, workdir: Workdir) -> Sandbox:
        setup = self.setup
        self.sandboxes.append(
            Sandbox(program, setup.limits, workdir, [*setup.secrets, setup.scratch], setup.seatbelt)
        )
        return self.sandboxes[-1]

    def reference_sandbox(self) -> Sandbox:
        """The reference needs one of its own, or the student's code could read it."""
        if self._reference_sandbox is None:
            workdir = new_workdir(self.setup.scratch)
            self._reference_sandbox = self.start_sandbox(self._program, workdir)
        return self._reference_sandbox

    # The rest implements `Runtime`.

    @property
    def placeholders(self) -> Files:
        trees = map(parse_or_empty, self.check_files.sources.values())
        names = {it.id for tree in trees for it in ast.walk(tree) if isinstance(it, ast.Name)}
        source = _PLACEHOLDER + f"__all__ = {sorted(names)}".encode()
        notebook = as_python_file([Cell("code", source.decode(), source.decode())])
        files = filter(is_python, self.modules.values())
        return {file: source if file.endswith(".py") else notebook for file in files}

    def prepare_check_file(self, tree: ast.Module) -> dict[str, Any]:
        self.names_in_checks.update(scope_of(tree, ""))
        if "assert_like_reference" in map(last_name, ast.walk(tree)) and self.setup.reference:
            self.reference_sandbox()
        return join_method_calls(tree)

    def code_for(self, session: StudentSession) -> StudentCode:
        return PythonCode(self, session, self.sandboxes[0])

    def with_needs(self, checks: list[Check]) -> list[Check]:
        return self.analysis.with_needs(checks)
