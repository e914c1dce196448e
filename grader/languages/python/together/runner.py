"""The grader's side: keep a sandbox that can run checks, and put their files into it."""

import contextlib
import os
import posixpath
import site
import sys
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from grader.checks.pytest_files.process_state import fresh_state
from grader.checks.request import Given, Request
from grader.checks.student.runtime import LimitsFor
from grader.checks.student.session import CheckAborted, StudentSession
from grader.languages.python.preload import libraries_to_preload
from grader.languages.python.proxy.code import PythonCode
from grader.languages.python.proxy.shared import Shared
from grader.model.check import Check
from grader.model.doubt import Doubt
from grader.model.evidence import AbortReason, CheckEvidence
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.interpreter import ChildProgram
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.workdir import Workdir

from . import messages
from .batch import Batch, code_of
from .messages import Options
from .services import Services

# A pytest plugin is loaded if it is installed and the checks contain its word.
_PLUGINS = {
    b"filterwarnings": "warnings",
    b"mark.asyncio": "pytest_asyncio.plugin",
    b"mark.anyio": "anyio.pytest_plugin",
    b"mocker": "pytest_mock",
}
CHECKS = "assignment/checks"
_PROGRAM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin")


class TogetherRunner:
    def __init__(self, shared: Shared, apart: ChildProgram, workdir: Workdir) -> None:
        self._shared = shared
        self._apart = apart
        self._workdir = workdir
        self._given = Workdir(workdir.path.with_name("given"))

    @cached_property
    def _preload(self) -> list[str]:
        sources = self._shared.check_files.sources
        names = [*self._apart.options["preload"], *libraries_to_preload("", sources.items())]
        if any(b"hypothesis" in source for source in sources.values()):
            names.append("hypothesis.strategies")
        return names

    @cached_property
    def _sandbox(self) -> Sandbox:
        shared, apart = self._shared, self._apart
        sources = shared.check_files.sources
        python = Path(sys.executable)
        options = {
            "preload": self._preload,
            "python": str(python),
            "checks": str(self._given.path / CHECKS),
            "limits": shared.setup.limits,
            "modules": shared.modules,
            "plugins": [
                plugin
                for word, plugin in _PLUGINS.items()
                if any(word in source for source in sources.values())
                and find_spec(plugin.partition(".")[0])
            ],
        }
        programs = [str(python.parent), *_PROGRAM_FOLDERS]
        variables = {
            "PATH": os.pathsep.join(programs),
            "PYTHONUTF8": "1",
            "PYTHONDONTWRITEBYTECODE": "1",  # A check may rewrite a file within one second.
            "PYTHONUSERBASE": site.getuserbase(),
        }
        readable = (self._given.path, python.resolve(), Path(sys.prefix, "pyvenv.cfg"), *programs)
        program = apart._replace(
            module="grader.languages.python.together.child",
            options=options,
            variables={**apart.variables, **variables},
            may_start_processes=True,
            readable=tuple(map(str, readable)),
        )
        return shared.start_sandbox(program, self._workdir)

    def start(self) -> Sandbox:
        return self._sandbox

    def code_for(self, session: StudentSession) -> PythonCode:
        return PythonCode(self._shared, session, self._sandbox)

    def prepare_to_confirm(self) -> None:
        for name in ("numpy", "pandas"):
            if name in {each.partition(".")[0] for each in self._preload}:
                with contextlib.suppress(ImportError):
                    import_module(name)

    def take_back(self) -> None:
        """Leave no check's files for the student's code, even if the last run was killed."""
        self._given.reset({})

    @contextlib.contextmanager
    def _giving(self, session: StudentSession, given: Given) -> Iterator[None]:
        files = {posixpath.normpath(f"{CHECKS}/{name}"): it for name, it in given.files.items()}
        if given.names_the_work:  # A suite for plain pytest looks for them near its own files.
            work = [name for name in session.files if name.endswith(".py")]
            for place, name in product(("", "assignment/", f"{CHECKS}/"), work):
                files.setdefault(place + name, session.files[name])
        self._given.owner = session.workdir.owner
        self._given.hand_over(self._given.path)
        self._given.reset(files)
        try:
            with session.for_file(), fresh_state(session.workdir.path):
                yield
        finally:
            self.take_back()

    def list_file(self, session: StudentSession, file: str) -> list[Check]:
        """Only the instructor's code runs here, so it may have every file."""
        files = self._shared.check_files
        everything = {name: path.read_bytes() for name, path in files.paths.items()}
        with self._giving(session, Given(everything | files.sources, names_the_work=True)):
            process = code_of(session).processes.current()
            process.services = Services(self._shared, session).by_name  # The import may make calls.
            checks, problem = process.request("list", file, (*session.files,))
        if problem:
            raise CheckAborted(AbortReason("fault", str(problem)))
        return list(messages.from_text(checks, list[Check]))

    def run(
        self, session: StudentSession, checks: list[Check], request: Request, limits: LimitsFor
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        pending = []
        for check in checks:
            if problem := request.given[check].problem:
                yield check, CheckEvidence(AbortReason("fault", problem))
            else:
                pending.append(check)
        while pending:
            for check, evidence in self._run_batch(session, pending[:], request, limits):
                pending.remove(check)
                self._shared.analysis.note_what_is_used(check, evidence)
                if request.given[check].may_lack_a_step and not evidence.passed:
                    evidence.doubt = Doubt("lacks a step")
                yield check, self._excused(evidence)

    def _run_batch(
        self, session: StudentSession, checks: list[Check], request: Request, limits: LimitsFor
    ) -> Iterator[tuple[Check, CheckEvidence]]:
        first, given = checks[0], request.given[checks[0]]
        shares_process = session.shares_process
        if not shares_process:
            checks = [it for it in checks if _manner(it, request) == _manner(first, request)]
        is_watched = any(check in request.watched for check in checks)
        seed = self._shared.setup.seed
        start = seed.value if seed and not seed.variable else None
        options = Options(
            given.has_secret_setup, session.is_traced, is_watched, shares_process, start
        )
        has_run_one = False
        try:
            with self._giving(session, given):
                for finished in Batch(self._shared, session, checks, options, limits).run():
                    has_run_one = True
                    yield finished
        except ProcessStopped as stop:
            if not has_run_one:
                yield first, CheckEvidence(AbortReason("fault", stop.detail))

    def _excused(self, evidence: CheckEvidence) -> CheckEvidence:
        protections = self._sandbox.wait_until_ready()
        error = evidence.abort or evidence.failure
        if evidence.abort and evidence.abort.absent_file in self._shared.check_files.paths:
            evidence.abort = AbortReason("withheld", posixpath.basename(evidence.abort.absent_file))
        # With no listener, the checks of all workers share one allowance of processes.
        is_shared = protections.get("seccomp") and not protections["listener"]
        if is_shared and error and error.exception == "BlockingIOError":
            evidence.abort = AbortReason("fault", "this machine could start no more processes")
        return evidence


def _manner(check: Check, request: Request) -> tuple[bool, ...]:
    """How closely a process watches a check is settled before the file is imported."""
    return check in request.watched, check.needs.measures_time, check.needs.measures_memory
