"""Python's runtime, in which a check's process begins with the notebook's state."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from grader.checks.student.session import StudentSession
from grader.errors import UsageError
from grader.languages.protocol import Setup
from grader.languages.python.proxy.process import StudentProcess
from grader.languages.python.runtime import PythonRuntime
from grader.model.check import Check, Viewpoint
from grader.model.evidence import AbortReason, CheckEvidence, Origin
from grader.model.limits import Limits
from grader.model.limits import Place as LineOfFile
from grader.model.notebook import SUFFIX
from grader.model.submission import Files
from grader.sandbox.host_problems import find_host_problem
from grader.sandbox.sandbox import Sandbox
from grader.text import listing

from . import doubts, failures
from .kernel import CHILD, Kernel
from .names import cells_behind, last_change, makers_of
from .places import Originals, Place, find_place, marked_cells


class NotebookRuntime(PythonRuntime):
    _kernels: dict[str, Kernel]  # By the notebook's name, while checks are listed or run.

    def __init__(self, setup: Setup) -> None:
        self._notebooks = [file for file in setup.wanted if file.endswith(SUFFIX)]
        for name in self._notebooks:
            if not all(map(str.isidentifier, _module_of(name).split("."))):
                raise UsageError(f"Checks cannot import {name}. Name it like lab_1{SUFFIX}.")
        self._originals = {
            name: Originals.of(setup.template.get(name), (setup.reference or {}).get(name))
            for name in self._notebooks
        }
        self._notebook_by_source: dict[str, str] = {}
        super().__init__(setup)

    def _start_first_sandbox(self) -> None:
        """One sandbox serves both kinds of check, so that a notebook runs only once."""
        preload = self._program.options["preload"]
        preload.append(CHILD)
        cells = (cell for each in self._originals.values() for it in each.versions for cell in it)
        if any("IPython" in cell.python for cell in cells):
            preload.append("IPython.display")
        if self.setup.seed and not self.setup.seed.variable:
            preload.append("numpy.random")
        self.together.start()

    def viewpoint_of(self, check: Check) -> Viewpoint:
        if len(self._notebooks) == 1 or check.kind == "case":
            return Viewpoint(self._notebooks[0], check.until)
        if check.kind == "doctest":
            return Viewpoint(self._notebook_among({check.module}), check.until)
        if check.source not in self._notebook_by_source:
            modules = self.analysis.modules_imported_by(check.source)
            self._notebook_by_source[check.source] = self._notebook_among(modules)
        return Viewpoint(self._notebook_by_source[check.source], check.until)

    def _notebook_among(self, modules: set[str]) -> str:
        found = [name for name in self._notebooks if _module_of(name) in modules]
        if len(found) > 1:
            raise ValueError(f"it uses {listing(found)}. Give each notebook its own file of checks")
        return found[0] if found else self._notebooks[0]

    def has_place(self, check: Check, marker: str) -> bool:
        versions = self._originals[self.viewpoint_of(check).notebook].versions
        return all(marked_cells(cells, marker) for cells in versions)

    def _place_of(self, viewpoint: Viewpoint) -> Place:
        name = viewpoint.notebook
        return find_place(self._kernels[name].cells, viewpoint.until, self._originals[name])

    def _new_kernel(self, sandbox: Sandbox, files: Files, name: str, limits: Limits) -> Kernel:
        return Kernel(sandbox, files, name, limits, self.setup.seed)

    @contextlib.contextmanager
    def running(self, files: Files, checks: list[Check], limits: Limits) -> Iterator[None]:
        """Each notebook starts with the files as they were handed in."""
        self.sandboxes[0].wait_until_ready()
        self.together.take_back()
        viewpoints = set(map(self.viewpoint_of, checks))
        self._kernels = {}
        with contextlib.ExitStack() as stack:
            for name in sorted({each.notebook for each in viewpoints}):
                kernel = self._new_kernel(self.sandboxes[0], files, name, limits)
                self._kernels[name] = stack.enter_context(contextlib.closing(kernel))
                places = (self._place_of(each) for each in viewpoints if each.notebook == name)
                kernel.run({len(kernel.cells), *(place.position for place in places)})
            yield

    def files_for(self, files: Files, viewpoint: Viewpoint) -> Files:
        return self._kernels[viewpoint.notebook].files_at(self._place_of(viewpoint).position)

    def prepared_process(self, session: StudentSession) -> StudentProcess:
        viewpoint = session.viewpoint
        return self._kernels[viewpoint.notebook].process_at(self._place_of(viewpoint).position)

    def prepared_reference(self, sandbox: Sandbox, module: str) -> StudentProcess:
        name, files = self._notebook_among({module}), self.setup.reference or {}
        kernel = self._new_kernel(sandbox, files, name, self.setup.limits)
        return kernel.process_at(len(kernel.cells))

    def finish(self, check: Check, evidence: CheckEvidence) -> None:
        viewpoint = self.viewpoint_of(check)
        name = viewpoint.notebook
        kernel, module = self._kernels[name], _module_of(name)
        _name_the_module(evidence, module)
        # A variable crosses as a plain value, so only the check's source shows its use.
        dotted = (each.removeprefix(f"{module}.") for each in check.needs.required)
        names = {each for each in dotted if each.isidentifier()}
        evidence.reached.definitions |= {(module, each) for each in names}
        evidence.cpu_seconds = max(evidence.cpu_seconds, kernel.slowest)
        evidence.plots = {(name, cell): plots for cell, plots in kernel.plots.items() if plots}
        notes = failures.notes_on(kernel)
        if check.kind != "case":
            notes += self._judge_by_cells(check, evidence, viewpoint, names)
        prefix = f"{name}: " if len(self._notebooks) > 1 else ""
        evidence.warnings += [prefix + note for note in notes]

    def _judge_by_cells(
        self, check: Check, evidence: CheckEvidence, viewpoint: Viewpoint, names: set[str]
    ) -> list[str]:
        """Add to the evidence what the cells show about these names. Gives notes about them."""
        name, place = viewpoint.notebook, self._place_of(viewpoint)
        kernel = self._kernels[name]
        cells, later = kernel.cells[: place.position], kernel.cells[place.position :]
        makers = [makers_of(each, cells) for each in sorted(names)]
        if evidence.passed:
            evidence.doubt = evidence.doubt or doubts.about_a_pass(kernel, makers, place)
            return []
        if name not in kernel.files:
            evidence.abort = AbortReason("no file", file=name)
            return []
        used = names | {each for _, each in evidence.reached.definitions}
        evidence.may_be_answered_later = any(makers_of(each, later) for each in used)
        failed, abort = None, evidence.abort
        if abort:
            abort = replace(abort, file=name) if abort.file == f"{_module_of(name)}.py" else abort
            evidence.abort, failed = failures.trace_to_cell(abort, kernel, cells)
        doubt = doubts.about_a_failure(kernel, makers, place, evidence.abort, failed)
        evidence.doubt = evidence.doubt or doubt
        if problem := self._host_problem_in(kernel):
            evidence.abort = AbortReason("fault", problem)
        if abort or not evidence.failure:
            return []
        judged = _judged_names(evidence, names - {_module_of(name)})
        behind = cells_behind(judged, cells)
        if error := failures.first_error_in(behind, kernel):
            evidence.earlier_error = failures.trace_to_cell(error, kernel, cells)[0]
        lines = [line for each in judged if (line := last_change(each, cells))]
        if len(lines) == len(judged) == 1:
            evidence.set_at = LineOfFile(name, lines[0], "")
        return [] if check.hidden else failures.notes_on_order(list(behind))

    def _host_problem_in(self, kernel: Kernel) -> str | None:
        limits, folder = self.setup.limits, self.setup.scratch
        errors = kernel.errors.values()
        problems = (find_host_problem(it.cause, it.detail, limits, folder, True) for it in errors)
        return next(filter(None, problems), None)


def _judged_names(evidence: CheckEvidence, names: set[str]) -> set[str]:
    """Those of the notebook's names that the failed assertion has, or else all that it used."""
    failure = evidence.failure
    assert failure is not None
    code = failure.sides.subject if failure.sides else failure.source
    code = code or "".join(call.text for call in evidence.calls[-1:])
    return names.intersection(re.findall(r"\w+", code)) or names


def _module_of(notebook: str) -> str:
    return notebook.removesuffix(SUFFIX).replace("/", ".")


def _name_the_module(evidence: CheckEvidence, module: str) -> None:
    """What a notebook defines says that it is from `__main__`, whichever notebook that is."""

    def named(origin: Origin) -> Origin:
        return (module, origin[1]) if origin[0] == "__main__" else origin

    sides = evidence.failure.sides if evidence.failure else None
    calls = [*evidence.calls, sides and sides.returned_by, sides and sides.passed_to]
    for call in calls:
        if call and call.origin:
            call.origin = named(call.origin)
    evidence.reached.definitions = set(map(named, evidence.reached.definitions))
