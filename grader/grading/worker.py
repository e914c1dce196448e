"""Run each submission's checks in a process of its own.

A worker loads pytest, the checks and their libraries once, and then forks for each submission.
It never runs a check itself. So whatever a check changes dies with the fork, and no student
can affect the next.
"""

import contextlib
import gc
import multiprocessing
import os
import re
import signal
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import psutil

from grader.checks.plan import make_plan
from grader.checks.request import Given, ReadLimits, Request
from grader.checks.runner import Runner
from grader.errors import UsageError
from grader.languages.protocol import Setup
from grader.model.check import Check, Plan
from grader.model.evidence import AbortReason, CheckEvidence, Run
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.spawner import kill_tree
from grader.sandbox.process import require_start
from grader.sandbox.sandbox import can_fork, seatbelt_library
from grader.sandbox.scratch import Scratch
from grader.warming import without_collecting

from .assignment import Assignment
from .opened_files import OpenedFiles
from .protection import describe_protection
from .supplies import Supplies

_TRIES = 2
# A fork has only one thread, so libraries that a check loads are asked to start no others.
_NO_THREADS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}


class Worker:
    def __init__(
        self, assignment: Assignment, secrets: list[Path], seatbelt: str | None = None
    ) -> None:
        """Raises UsageError if the assignment is broken, and ProcessStopped if the sandbox is.

        `seatbelt` is what another worker's trial found, which must then hold here too.
        """
        self.assignment = assignment
        self.secrets = secrets
        for name, value in _NO_THREADS.items():
            os.environ.setdefault(name, value)
        with without_collecting(), contextlib.ExitStack() as stack:
            self._scratch = stack.enter_context(contextlib.closing(Scratch())).path
            setup = assignment.setup(self._scratch, secrets)
            self._seatbelt = _find_seatbelt(setup) if seatbelt is None else seatbelt
            setup = setup._replace(seatbelt=self._seatbelt)
            self.runtime = assignment.template.language.start(setup)
            stack.callback(self._close_sandboxes)
            self._runner = stack.enter_context(
                contextlib.closing(
                    Runner(setup.checks, self.runtime, bool(assignment.rubric.files))
                )
            )
            self._opened = OpenedFiles(setup.checks, self._scratch)
            held_before = _held_resources()
            with self._opened.watching():
                files = assignment.with_provided(assignment.reference_files)
                self.plan = self._make_plan(files)
                self.files_read = self._opened.take()
            has_reference = assignment.reference is not None
            self.supplies = Supplies(self.runtime.check_files, self.plan, has_reference)
            # A fork would lack any thread that loading the checks has started, and all forks would
            # share the position in any file that it has left open.
            self.forks = can_fork() and _held_resources() <= held_before
            self.protection = describe_protection(self.runtime.sandboxes[0].wait_until_ready())
            self._resources = stack.pop_all()

    def _make_plan(self, files: Files) -> Plan:
        """A sandbox that cannot start must not look like a fault of the checks."""
        try:
            plan = make_plan(self.assignment.rubric, self._runner, files)
        except UsageError:
            require_start(self.runtime.sandboxes[0])
            raise
        if can_fork():  # Elsewhere this costs an interpreter, and the first check shows as much.
            require_start(self.runtime.sandboxes[0])
        return plan

    def close(self) -> None:
        self._resources.close()

    def _close_sandboxes(self) -> None:
        for sandbox in self.runtime.sandboxes:
            sandbox.close()

    def list_file(self, file: str) -> list[Check]:
        """The checks in a pytest file. Raises whatever importing it raises."""
        files = self.assignment.with_provided(self.assignment.reference_files)
        return self._runner.pytest_files.list_file(file, files)

    def request(self, files: Files, checks: Iterable[Check]) -> Request:
        """A request to run these checks apart, within the rubric's limits."""
        return Request(files, list(checks), self.assignment.rubric.limits)

    def run(self, request: Request) -> Run:
        """What happens in each check."""
        if not request.checks:
            return {}
        in_sandbox = [check for check in request.checks if check in request.together]
        if unseen := self.supplies.to_observe(in_sandbox):
            observing = self.request(self.assignment.reference_files, unseen)
            self.supplies.note_opened(self._run(observing.all_together(is_watched=True), unseen))
        found = self._run(request, self.supplies.given_to(in_sandbox))
        for check in found.keys() & in_sandbox:
            found[check].files_read |= self.supplies.paths_opened_by(check)
        return found

    def _run(self, request: Request, given: Mapping[Check, Given]) -> Run:
        """If the process is lost twice, the checks that are left count as our fault."""
        request = request._replace(
            files=self.assignment.with_provided(request.files),
            given=given,
            read_limits=self._read_limits(request.files),
        )
        together = self.runtime.together
        if not self.forks:  # The new process has its own, so ours would only hold spare processes.
            self._close_sandboxes()
        elif together and (given or request.confirming):
            together.start()  # Its sandbox must start here, to outlive the fork.
            if request.confirming:
                together.prepare_to_confirm()
        for _ in range(_TRIES):
            found: Run = {}
            problem = self._run_in_new_process(request, found)
            if not problem:
                return found
            self._close_sandboxes()  # This waits until no process of the lost run is left.
        lost = AbortReason("fault", problem)
        return {check: found.get(check) or CheckEvidence(lost) for check in request.checks}

    def _read_limits(self, files: Files) -> ReadLimits | None:
        assignment = self.assignment
        if assignment.reference and files == assignment.reference.files:
            return None
        rubric = assignment.rubric
        solutions = [rubric.reference_folder, rubric.checks_folder.with_name("samples")]
        closed = [*solutions, self._scratch, *self.secrets]
        if original := rubric.copied_from:
            closed += [original / each.relative_to(rubric.root) for each in solutions]
        return ReadLimits(
            self.supplies.reads if assignment.reference else None,
            [rubric.template_folder.resolve()],
            [path.resolve() for path in closed],
        )

    def _run_in_new_process(self, request: Request, found: Run) -> str:
        """Fills `found`. Gives what went wrong, or nothing."""
        context: Any = multiprocessing.get_context("fork" if self.forks else "spawn")
        ours, theirs = context.Pipe(duplex=False)
        if self.forks:
            for sandbox in self.runtime.sandboxes:
                sandbox.wait_until_ready()
            job: tuple[Any, ...] = (self._send_evidence, request)
        else:
            job = (
                _start_over_and_send_evidence,
                self.assignment,
                self.secrets,
                self._scratch,
                self._seatbelt,
                request,
            )
        process = context.Process(target=_serve, args=(theirs, *job))
        with ours:
            with theirs:
                process.start()
            try:
                with contextlib.suppress(EOFError):
                    while ours in wait([ours, process.sentinel]):
                        if isinstance(message := ours.recv(), str):
                            return message
                        found.update([message])
                return "the process that ran the checks was lost"
            except BaseException:
                kill_tree(process.pid)
                raise
            finally:
                process.kill()  # A check may have left a thread that would keep it alive.
                process.join()

    def _send_evidence(self, request: Request, pipe: Any) -> None:
        finished = self._runner.run(request, self.plan)
        with contextlib.closing(finished), self._opened.watching():
            for check, evidence in finished:
                evidence.files_read |= self._opened.take()
                pipe.send((check, evidence))
                if request.until_failure and not evidence.is_good_enough_for_reference:
                    break


def _find_seatbelt(setup: Setup) -> str:
    """The library that confines on macOS, if a trial with the assignment's packages succeeds."""
    if not (library := seatbelt_library()):
        return ""
    from grader.sandbox.launch.seatbelt_trial import passes_trial

    checks = [path.read_bytes() for path in setup.checks.rglob("*.py")]
    sources = [*setup.template.values(), *(setup.reference or {}).values(), *checks]
    imported = re.findall(rb"(?m)^\s*(?:from|import) +(\w+)", b"\n".join(sources))
    packages = {*map(bytes.decode, imported), *re.findall(r"(?m)^\w+", setup.requirements)}
    return library if passes_trial(library, packages, setup.secrets, setup.scratch) else ""


def _start_over_and_send_evidence(
    assignment: Assignment,
    secrets: list[Path],
    scratch: Path,
    seatbelt: str,
    request: Request,
    pipe: Any,
) -> None:
    """Without a fork, the new process has to warm a worker of its own."""
    tempfile.tempdir = str(scratch)  # The parent then removes whatever this process leaves.
    with contextlib.closing(Worker(assignment, [*secrets, scratch], seatbelt)) as worker:
        worker._send_evidence(request, pipe)


def _serve(pipe: Any, job: Callable[..., None], *arguments: Any) -> None:
    """The last message is a string, which says what went wrong or is empty."""
    gc.freeze()  # Otherwise a collection would copy every page that was inherited.
    exit_with_parent()
    try:
        job(*arguments, pipe)
    except OSError as error:
        pipe.send(f"this machine failed ({error.strerror})")
    except ProcessStopped as stop:
        pipe.send(stop.detail or "a process was lost")
    except Exception as error:
        traceback.print_exc()
        pipe.send(f"Fairdeal itself failed ({type(error).__name__})")
    else:
        pipe.send("")


def exit_with_parent() -> None:
    """In a `multiprocessing` child: leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _held_resources() -> set[object]:
    if not can_fork():
        return set()
    this = psutil.Process()
    return {*(thread.id for thread in this.threads()), *(file.fd for file in this.open_files())}
