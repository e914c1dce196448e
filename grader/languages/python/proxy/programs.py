"""Run a student's file as the main program."""

from typing import TYPE_CHECKING, Any

from grader.checks.source.parsing import imported_names
from grader.checks.student.session import CheckAborted
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.python.traces import read_trace
from grader.model.evidence import AbortReason

from .describe import describe

if TYPE_CHECKING:
    from .code import PythonCode

_SHOWN_VALUES = 60


def run_program(code: "PythonCode", run: ProgramRun, terminal: Terminal) -> int | AbortReason:
    require_runnable(code, run.file)
    dialogue = terminal.dialogue
    dialogue.command = " ".join(["python", run.file, *run.args])
    code.session.workdir.hand_over_all()
    with code.processes.for_program(terminal, terminal.input.encode(errors="replace")) as process:
        try:
            # If a generator makes objects of the student's, it makes them in this very process.
            scripts = tuple((name, tuple(values)) for name, values in (run.replace or {}).items())
            dialogue.replaced = {name: _described(values) for name, values in scripts}
            dialogue.never_called = [name for name, values in scripts if values]
            is_typed = not terminal.is_piped
            if code.session.is_traced:
                process.request("start_trace")
            status = process.request("program", run.file, run.args, run.seed, scripts, is_typed)
            if code.session.is_traced:
                dialogue.trace = read_trace(process.request("end_trace"))
        except CheckAborted as aborted:
            return aborted.reason
        except BaseException as error:
            if reason := code.reason_for(error, terminal.has_run_out):
                return reason
            raise
    return status if type(status) is int else 1


def _described(values: tuple[Any, ...]) -> list[str]:
    """The first values, and the last."""
    return [describe(each, 80) for each in (*values[:-1][: _SHOWN_VALUES - 1], *values[-1:])]


def require_runnable(code: "PythonCode", file: str) -> None:
    session, runaways = code.session, code.imports.runaways
    if file not in session.files:
        if file not in code.runtime.setup.expected_files:
            raise ValueError(f'run_program: {file} is not in the rubric\'s "files" or the template')
        session.abort(AbortReason("no file", file=file))
    for module in imported_names(session.files[file], top_level_only=True) if runaways else ():
        if module in runaways:  # It has cost one timeout already.
            session.abort(runaways[module])
