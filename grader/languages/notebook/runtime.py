"""Python's runtime, in which a check's process begins with the notebook's state."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from grader.checks.student.session import StudentSession
from grader.errors import UsageError
from grader.languages.protocol import Setup
from grader.languages.python.proxy.process import StudentProcess
from grader.languages.python.runtime import PythonRuntime
from grader.model.check import Check
from grader.model.evidence import AbortReason, CheckEvidence
from grader.model.limits import Limits
from grader.model.notebook import SUFFIX, cells_of
from grader.model.submission import Files
from grader.sandbox.host_problems import find_host_problem
from grader.sandbox.sandbox import Sandbox
from grader.text import listing

from . import doubts, failures
from .kernel import CHILD, Kernel
from .names import makers_of
from .places import find_place, marked_cells


class NotebookRuntime(PythonRuntime):
    _kernel: Kernel  # It is there while checks are listed or run.

    def __init__(self, setup: Setup) -> None:
        self._file, *others = (file for file in setup.wanted if file.endswith(SUFFIX))
        if others:
            names = listing([self._file, *others])
            raise UsageError(f'"files" has {names}. Make an assignment for each notebook.')
        if not all(map(str.isidentifier, self._file.removesuffix(SUFFIX).split("/"))):
            raise UsageError(f"Checks cannot import {self._file}. Name it like lab_1{SUFFIX}.")
        self._module = self._file.removesuffix(SUFFIX).replace("/", ".")
        sources = (files.get(self._file) for files in (setup.template, setup.reference or {}))
        self._originals = [cells_of(source) for source in sources if source] or [[]]
        super().__init__(setup)

    def _start_first_sandbox(self) -> None:
        """One sandbox serves both kinds of check, so that the notebook runs only once."""
        preload = self._program.options["preload"]
        preload.append(CHILD)
        if any("IPython" in cell.python for cells in self._originals for cell in cells):
            preload.append("IPython.display")
        self.together.start()

    def has_place(self, marker: str) -> bool:
        originals = filter(None, self._originals)
        return all(marked_cells(cells, marker) for cells in originals)

    def _position(self, markers: tuple[str, ...]) -> int:
        return find_place(self._kernel.cells, markers, self._originals[0]).position

    @contextlib.contextmanager
    def running(self, files: Files, checks: list[Check], limits: Limits) -> Iterator[None]:
        self.sandboxes[0].wait_until_ready()
        self.together.take_back()
        with contextlib.closing(Kernel(self.sandboxes[0], files, self._file, limits)) as kernel:
            self._kernel = kernel
            places = {check.until for check in checks if not check.program}
            kernel.run({len(kernel.cells), *map(self._position, places)})
            yield

    def files_for(self, files: Files, until: tuple[str, ...]) -> Files:
        return self._kernel.files_at(self._position(until))

    def prepared_process(self, session: StudentSession) -> StudentProcess:
        return self._kernel.process_at(self._position(session.until))

    def prepared_reference(self, sandbox: Sandbox) -> StudentProcess:
        kernel = Kernel(sandbox, self.setup.reference or {}, self._file, self.setup.limits)
        return kernel.process_at(len(kernel.cells))

    def _names_used_by(self, check: Check) -> set[str]:
        """A variable crosses as a plain value, so only the check's source shows its use."""
        dotted = (name.removeprefix(f"{self._module}.") for name in check.needs.required)
        return {name for name in dotted if name.isidentifier()}

    def _may_be_answered_later(self, check: Check, evidence: CheckEvidence) -> bool:
        later = self._kernel.cells[self._position(check.until) :]
        names = self._names_used_by(check) | {name for _, name in evidence.reached.definitions}
        return any(makers_of(name, later) for name in names)

    def finish(self, check: Check, evidence: CheckEvidence) -> None:
        kernel, names = self._kernel, self._names_used_by(check)
        evidence.reached.definitions |= {(self._module, name) for name in names}
        evidence.cpu_seconds = max(evidence.cpu_seconds, kernel.slowest)
        evidence.warnings += failures.notes_on(kernel)
        evidence.plots = {number: plots for number, plots in kernel.plots.items() if plots}
        if check.program:
            return
        place = find_place(kernel.cells, check.until, self._originals[0])
        cells = kernel.cells[: place.position]
        makers = [makers_of(name, cells) for name in sorted(names)]
        if evidence.passed:
            evidence.doubt = evidence.doubt or doubts.about_a_pass(kernel, makers, place)
            return
        if self._file not in kernel.files:
            evidence.abort = AbortReason("no file", file=self._file)
            return
        evidence.may_be_answered_later = self._may_be_answered_later(check, evidence)
        failed = None
        if abort := evidence.abort:
            abort = replace(abort, file=self._file) if abort.file == f"{self._module}.py" else abort
            evidence.abort, failed = failures.trace_to_cell(abort, kernel, cells)
        elif not check.hidden:
            evidence.warnings += failures.notes_on_order(names, cells)
        doubt = doubts.about_a_failure(kernel, makers, place, evidence.abort, failed)
        evidence.doubt = evidence.doubt or doubt
        for error in kernel.errors.values():
            folder = self.setup.scratch
            if problem := find_host_problem(
                error.cause, error.detail, self.setup.limits, folder, True
            ):
                evidence.abort = AbortReason("fault", problem)
