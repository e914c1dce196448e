"""Run a student's console program for a check or a case."""

from dataclasses import replace

from grader.console.terminal import ProgramRun, Terminal
from grader.model.evidence import AbortReason, Dialogue

from .session import StudentSession


def run_in_session(session: StudentSession, run: ProgramRun) -> Dialogue:
    """Aborts the check if the program is missing, is stopped, or crashes without `may_crash`."""
    terminal = Terminal(run)
    dialogue = terminal.dialogue
    session.hand_over([*run.args, *run.typed] if isinstance(run.typed, list) else run.args)
    ending = session.code.run_program(run, terminal)
    recording = session.recording
    recording.ran_student_code, recording.dialogue = True, dialogue
    recording.reached.programs.add(run.file)
    if run.seed is not None:
        recording.reached.seeds.add(run.seed)
    if not isinstance(ending, AbortReason):
        dialogue.exit_status = ending
    elif ending.cause == "exit":  # Ending the process abruptly is still a way to finish.
        dialogue.exit_status = int(ending.detail)
    elif run.may_crash and ending.cause in ("exception", "finding", "input"):
        dialogue.exit_status, dialogue.crash = 1, replace(ending, dialogue=dialogue)
    else:
        session.abort(replace(ending, dialogue=dialogue))
    return dialogue
