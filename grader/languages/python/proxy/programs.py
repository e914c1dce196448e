"""Run a student's file as the main program."""

from typing import Any

from grader.checks.source.parsing import imported_names
from grader.checks.student.session import CheckAborted, StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.protocol import Setup
from grader.languages.python.traces import read_trace
from grader.model.evidence import AbortReason
from grader.model.suffixes import why_not_runnable

from .describe import describe
from .imports import Imports
from .processes import Processes

_SHOWN_VALUES = 60


def run_program(
    session: StudentSession,
    processes: Processes,
    imports: Imports,
    run: ProgramRun,
    terminal: Terminal,
) -> int | AbortReason:
    if imports.runaways:  # Each of these has cost one timeout already.
        for module in imported_names(session.files[run.file], top_level_only=True):
            if module in imports.runaways:
                session.abort(imports.runaways[module])
    dialogue = terminal.dialogue
    dialogue.command = " ".join(["python", run.file, *run.args])
    session.workdir.hand_over_all()
    with processes.for_program(terminal, terminal.input.encode(errors="replace")) as process:
        try:
            # If a generator makes objects of the student's, it makes them in this very process.
            scripts = tuple((name, tuple(values)) for name, values in (run.replace or {}).items())
            dialogue.replaced = {name: _described(values) for name, values in scripts}
            dialogue.never_called = [name for name, values in scripts if values]
            is_typed = not terminal.is_piped
            if session.is_traced:
                process.request("start_trace")
            status = process.request("program", run.file, run.args, run.seed, scripts, is_typed)
            if session.is_traced:
                dialogue.trace = read_trace(process.request("end_trace"))
        except CheckAborted as aborted:
            return aborted.reason
        except BaseException as error:
            if reason := imports.reason_for(error, terminal.has_run_out):
                return reason
            raise
    return status if type(status) is int else 1


def _described(values: tuple[Any, ...]) -> list[str]:
    """The first values, and the last."""
    return [describe(each, 80) for each in (*values[:-1][: _SHOWN_VALUES - 1], *values[-1:])]


def require_runnable(session: StudentSession, setup: Setup, file: str) -> None:
    if file not in session.files and file not in setup.expected_files:
        raise ValueError(f'run_program: {file} is not in the rubric\'s "files" or the template')
    if reason := why_not_runnable(file, setup.wanted):
        session.abort(AbortReason("fault", reason))
    if file not in session.files:
        session.abort(AbortReason("no file", file=file))
