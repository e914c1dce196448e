"""A sentence for each way in which a check can end early."""

import re

from grader.languages.protocol import Cause, Diagnosis
from grader.model.evidence import AbortReason
from grader.model.limits import LIMIT_CAUSES, MAX_FILES, MAX_PROCESSES, MAX_THREADS, Limits
from grader.model.result import Line
from grader.text import caseless, count, listing, shorten

from .sentences import raised
from .sources import Sources

_SOME_LOOP = "Is there a loop that never ends, or far more work than is needed?"
_NOT_YOUR_FAULT = "This is not your fault."
_CUT_SHORT = (
    "The time was cut short because two checks of this criterion had already run out of it."
)
_SENTENCES = {
    "no file": "{file} was not handed in.",
    "no name": "{file} does not define `{detail}`.",
    "exit": "Your code ended the whole process (exit status {detail}) before it gave an answer.",
    "signal": "Your code crashed or was killed ({detail}){at}.",
    "compile": "Your code does not compile{at}: {detail}.",
    "finding": "Your code {detail}{at}.",
    "garbled": "Your code broke the connection to the grader, so no answer came back.",
    "oversized": "The value that your code gave back cannot be compared: it is {detail}.",
    "uncrossable": "This check could not be finished, because {detail}. " + _NOT_YOUR_FAULT,
    "withheld": "This check needs {detail}, which the sandbox lacks. " + _NOT_YOUR_FAULT,
    "fault": "This check could not be finished: {detail}. " + _NOT_YOUR_FAULT,
}
_LABELS = {"compile": "Does not compile"}
_MISTAKES = {
    "exception": "Raises {0.exception}",
    "no file": "{0.file} was not handed in",
    "no name": "{0.file} does not define `{0.detail}`",
    "cpu": "Runs out of time",
    "wall": "Runs out of time",
    "memory": "Runs out of memory",
    "output": "Prints too much",
    "compile": "Does not compile",
    "input": "Asks for more input than there is",
    "script": "Calls a replaced function too often",
}


def describe_abort(abort: AbortReason, trace: list[Line], sources: Sources) -> Diagnosis:
    line = trace[-1] if trace else None
    if abort.file:
        place = f"{abort.file}:{abort.detail}"
    elif line and abort.cause in ("cpu", "wall", "memory", "output"):
        # A loop may be stopped on any of its lines, so the cause names the loop, not the line.
        place = f"{line.file}:{_loop_question(trace, sources) or line.function}"
    else:
        place = f"{line.file}:{line.number}" if line else abort.detail
    cause = Cause(abort.cause, f"{abort.exception} {place}")
    sentence, label = _sentence(abort, trace, sources), _LABELS.get(abort.cause, "")
    mistake = _MISTAKES.get(abort.cause, "").format(abort)
    if abort.is_in_test:
        label = mistake = "Does not fit the test"
    elif abort.exception == "leak":
        label = mistake = "Leaks memory"
    return Diagnosis(cause, sentence, bool(abort.importing), mistake, label)


def misnamed_file(abort: AbortReason, sources: Sources) -> Diagnosis | None:
    """The code opens a data file by a name that works only on the student's own computer."""
    quoted = re.search(r"""(['"])(.+)\1$""", abort.detail)
    if not quoted or abort.exception not in ("FileNotFoundError", "PermissionError"):
        return None
    written = quoted[2].replace("\\\\", "\\")
    path = caseless(written.replace("\\", "/").removeprefix("./"))
    for name in (*sources.template.provided, *sources.files):
        if path == caseless(name) and written.removeprefix("./") != name:
            rules = ["folders are separated by `/`"] if "\\" in written else []
            if written.replace("\\", "/").removeprefix("./") != name:
                rules.append("capital letters count")
            why = f"Where your work is graded, {listing(rules)}."
        elif re.match(r"/|[a-z]:/", path) and path.endswith(f"/{caseless(name)}"):
            why = "The folders of your own computer are not there when your work is graded."
        else:
            continue
        mistake = "Opens a file by a name that works only on some computers"
        return Diagnosis(None, f"The file is called `{name}`. {why}", mistake=mistake)
    return None


def _sentence(abort: AbortReason, trace: list[Line], sources: Sources) -> str:
    at = f" at {trace[-1].place}" if trace else ""
    if abort.cause in LIMIT_CAUSES:
        return _about_a_limit(abort, at, _loop_question(trace, sources), sources.limits)
    if abort.cause == "exception":
        return raised(abort.exception, at, abort.detail)
    if abort.cause in ("input", "script"):
        return _about_input(abort, at)
    detail = shorten(abort.detail, 300) if abort.cause == "compile" else abort.detail
    if abort.is_in_test:
        return f"This test does not compile with your code: {detail}."
    sentence = _SENTENCES[abort.cause].format(detail=detail, file=abort.file, at=at)
    if place := abort.allocated_at:
        return f"{sentence} It was allocated at {place.file}, line {place.line}."
    return sentence


def _about_a_limit(abort: AbortReason, at: str, loop: str, usual: Limits) -> str:
    """`loop` asks about the loop in which the code was stopped, if there was one."""
    limits = abort.limits or usual
    cut = "" if limits == usual else f" {_CUT_SHORT}"
    match abort.cause:
        case "cpu":
            spent = count(limits.cpu_seconds, "second")
            return f"Your code was still running{at} after {spent}. {loop or _SOME_LOOP}{cut}"
        case "wall":
            spent = count(limits.wall_seconds, "second")
            question = "Does it sleep, or wait for something?"
            return f"Your code was still waiting{at} after {spent}. {question}{cut}"
        case "memory":
            over = f"needed more than {limits.memory_mb} MB of"
            how = "kept taking more" if abort.detail else over
            # Memory runs out at whichever line asks next, so that line may be innocent.
            stop = f" It was stopped{at}, which need not be the line that took it." if at else ""
            question = loop or "Does something grow without end?"
            return f"Your code {how} memory.{stop} {question}"
        case "output":
            how = "did not stop printing" if abort.detail else f"printed over {limits.output_kb} kB"
            question = loop or "Does it print in a loop that never ends?"
            return f"Your code {how}, and was stopped{at}. {question}"
        case "disk":
            return f"Your code wrote more than {limits.disk_mb} MB, or {MAX_FILES} files."
        case "threads" if abort.detail == "processes":
            return f"Your code had more than {MAX_PROCESSES} processes at once."
    return f"Your code started more than {MAX_THREADS} threads."


def _about_input(abort: AbortReason, at: str) -> str:
    dialogue = abort.dialogue
    if abort.cause == "script":
        name = abort.detail.rpartition(".")[2]
        values = dialogue.replaced.get(abort.detail) if dialogue else None
        advice = f" It should have stopped after getting `{values[-1]}`." if values else ""
        return f"Your program called `{name}()`{at} more often than this run needs.{advice}"
    if dialogue is None:
        return f"Your code asked for input{at}, but this check types nothing."
    given = "all that this check gives it"
    if dialogue.typed:
        given = f"the {count(len(dialogue.typed), 'line')} that this check types"
    return f"Your program asked for more input{at} after reading {given}."


def _loop_question(trace: list[Line], sources: Sources) -> str:
    """An endless loop is mostly stopped inside another, so one is named only on evidence."""
    loops = [(line.file, it) for line in trace for it in sources.explainer.loops_around(line)]
    stuck = [(file, loop) for file, loop in loops if loop.is_stuck][-1:]
    places = dict.fromkeys(
        sources.file(file).line(loop.line) + ("" if file == trace[-1].file else f" of {file}")
        for file, loop in stuck or loops
    )
    if len(places) > 1:
        return f"Does each of the loops on {listing(places)} end?"
    return f"Does the loop on {listing(places)} ever end?" if places else ""
