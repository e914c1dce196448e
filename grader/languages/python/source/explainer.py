"""Python's implementation of `Explainer`."""

import ast

from grader.checks.source.parsing import parse_or_empty
from grader.languages.protocol import Cause, Definition, Diagnosis, Loop, Reading, Slice
from grader.languages.slicing import slice_of
from grader.model.evidence import AbortReason, Call, Origin, Trace
from grader.model.result import Line
from grader.model.source_file import SourceFile
from grader.model.submission import Files
from grader.text import shorten

from . import crashes, diagnoses, flow, runs, slips, syntax_errors
from .exceptions import SYNTAX_ERRORS, explain_exception, name_mistake, values_on
from .syntax import code_of, defining_modules, definition_in

_GUARD = 'Put the code that runs your program under `if __name__ == "__main__":`.'
_MAX_CALLS_READ = 6


class PythonExplainer:
    def __init__(self, files: Files, stubs: Files, reference: Files) -> None:
        self._files = files
        self._stubs = stubs
        self._reference = reference  # It is only used to recognise stubs, and is never shown.

    def _file(self, name: str) -> SourceFile:
        return SourceFile(name, self._files.get(name, b""))

    def definition(self, origin: Origin) -> Definition | None:
        file = defining_modules(self._files).get(origin[0], "")
        node = definition_in(self._files.get(file, b""), origin[1])
        if not isinstance(node, ast.FunctionDef):
            return Definition(file, node.lineno) if node else None
        parameters = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        assignments = [
            (target.id, statement.lineno)
            for statement in node.body
            if isinstance(statement, ast.Assign)
            for targets in statement.targets
            for target in getattr(targets, "elts", [targets])
            if isinstance(target, ast.Name)
        ]
        return Definition(
            file,
            node.lineno,
            parameters[1:] if parameters[:1] == ["self"] else parameters,
            self._is_stub(node, file, origin[1]),
            diagnoses.why_no_result(node, self._file(file)),
            assignments,
        )

    def _is_stub(self, node: ast.FunctionDef, file: str, name: str) -> bool:
        """Whether it is empty or still the template's, although the reference's does more."""
        given = definition_in(self._stubs.get(file, b""), name)
        solved = definition_in(self._reference.get(file, b""), name)
        if all(map(diagnoses.is_placeholder, node.body)):
            return not (solved and all(map(diagnoses.is_placeholder, solved.body)))
        if not given or not solved or len(node.body) > 2:
            return False
        return code_of(node) == code_of(given) != code_of(solved)

    def loops_around(self, line: Line) -> list[Loop]:
        return [
            Loop(node.lineno, flow.is_stuck(node))
            for node in ast.walk(parse_or_empty(self._files[line.file]))
            if isinstance(node, ast.While) and node.lineno <= line.number <= (node.end_lineno or 0)
        ]

    def slice_for(self, line: Line) -> Slice:
        return slice_of(flow.statements_in(self._files[line.file]), line.number)

    def find_slip(self, file: str, function: str) -> None:
        """Python's slips are found in a trace, which shows that their lines ran."""

    def uses_of_chance(self, file: str) -> list[int]:
        nodes = ast.walk(parse_or_empty(self._files.get(file, b"")))
        calls = (it for it in nodes if isinstance(it, ast.Call))
        return sorted({it.lineno for it in calls if "random." in ast.unparse(it.func)})

    def why_silent(self, file: str) -> Diagnosis | None:
        return diagnoses.why_silent(self._file(file))

    def read_step(self, trace: Trace, index: int) -> Reading | None:
        step, moments = trace.steps[index], runs.moments_of(trace, index, self._files)
        if not moments:
            return None
        is_end = step.frame == 0 and all(each.frame for each in trace.steps[index + 1 :])
        if is_end and not step.printed:
            moments = runs.until_return(moments, trace.gave_value)
        statement, before, _ = moments[-1]
        values = runs.values_in(runs.header_of(statement), before)
        reading = Reading(statement.lineno, values, "", isinstance(statement, ast.Return), None)
        if not trace.is_whole and not step.printed:
            return reading
        # A slip may come after the step, or in a function that the call used.
        ends = {each.frame: at for at, each in enumerate(trace.steps)}
        found = (self._slip_before(trace, end) for end in list(ends.values())[:_MAX_CALLS_READ])
        slip = next(filter(None, found), None)
        return reading._replace(
            reason=runs.reason_for_last(moments, self._file(step.file)), diagnosis=slip
        )

    def _slip_before(self, trace: Trace, index: int) -> Diagnosis | None:
        step, moments = trace.steps[index], runs.moments_of(trace, index, self._files)
        function = crashes.function_around(self._files.get(step.file, b""), step.line)
        return (
            slips.find_slip(function, moments, self._file(step.file))
            if function and moments
            else None
        )

    def explain_abort(
        self, abort: AbortReason, general: Diagnosis, trace: list[Line], last_call: Call | None
    ) -> Diagnosis:
        # The variables belong to the innermost frame, so use them only if it is the student's.
        is_own = trace and (trace[-1].file, trace[-1].number) == abort.places[-1][:2]
        line = trace[-1] if is_own else None
        opening = _what_happened(abort, trace) or general.sentence
        if abort.exception in SYNTAX_ERRORS:
            return self._explain_syntax_error(abort, general._replace(sentence=opening), line)
        found = self._mistake_behind(abort, line) or Diagnosis(None, "")
        sentences = [] if found.label else [opening]  # Its own label replaces the whole story.
        if abort.cause == "no name":
            source, stub = self._file(abort.file), self._stubs.get(abort.file, b"")
            found = diagnoses.why_undefined(abort.detail, source, stub) or found
        if abort.importing and not (found.cause and found.cause.kind == "hides"):
            sentences.append(_about_the_import(abort, trace, self._file(abort.importing)))
        sentences.append(found.sentence)
        cause = found.cause or general.cause
        if abort.cause == "exception":
            sentences.append("" if found.sentence else explain_exception(abort, last_call, line))
            found = found._replace(mistake=found.mistake or name_mistake(abort, last_call))
            if abort.exception == "NameError":  # All uses of one unknown name are one mistake.
                cause = Cause("exception", f"NameError {abort.detail}")
            elif line:
                sentences.append(values_on(line, abort.variables))
        message = " ".join(filter(None, sentences))
        return Diagnosis(
            cause, message, general.blocks_file, found.mistake, found.label, place=found.place
        )

    def _mistake_behind(self, abort: AbortReason, line: Line | None) -> Diagnosis | None:
        helpers = self._files.keys() - self._stubs.keys() - self._reference.keys()
        if hidden := crashes.hidden_library(abort, helpers):
            return hidden
        if line is None:
            return None
        source = self._file(line.file)
        if abort.cause == "exception":
            return crashes.behind_exception(abort, source, line)
        if abort.cause in ("input", "output", "cpu") and (
            found := crashes.endless_asking(source, line)
        ):
            return found
        return crashes.growing_loop(source, line) if abort.cause in ("cpu", "memory") else None

    def _explain_syntax_error(
        self, abort: AbortReason, general: Diagnosis, line: Line | None
    ) -> Diagnosis:
        general = general._replace(blocks_file=True, mistake="Syntax error", label="Syntax error")
        if line and (found := syntax_errors.misleading(line, self._files[line.file])):
            sentence = f"Python cannot read your file at {line.place}. {found.sentence}"
            return general._replace(sentence=sentence, mistake=found.mistake, column=found.column)
        column = syntax_errors.column_of(self._files[line.file], line) if line else 0
        sentence = f"{general.sentence} {explain_exception(abort, None, line)}".strip()
        return general._replace(sentence=sentence, column=column)


def _what_happened(abort: AbortReason, trace: list[Line]) -> str:
    at = f" at {trace[-1].place}" if trace else ""
    if abort.cause == "signal":
        return f"Python itself crashed or was killed ({abort.detail}) while running your code{at}."
    if abort.exception == "SystemExit":
        return f"Your code called `exit`{at}, which ends the program before it can give an answer."
    is_ours = abort.cause == "exception" and not (abort.places or abort.importing)
    if is_ours and abort.exception not in ("TypeError", "RecursionError", *SYNTAX_ERRORS):
        # No line of the student's was running: the check used a value that they gave it.
        error = f"{abort.exception}: {shorten(abort.detail, 300)}"
        return f"The check could not use your answer ({error})."
    if abort.exception in SYNTAX_ERRORS:
        detail = f": {shorten(abort.detail, 300)}" if abort.detail else ""
        return f"Python cannot read your file{at} ({abort.exception}{detail})."
    return ""


def _about_the_import(abort: AbortReason, trace: list[Line], file: SourceFile) -> str:
    top = next((line for line in trace if line.file == abort.importing), None)
    ran_the_program = (
        abort.cause in ("input", "exit", "cpu", "wall", "output")
        or abort.exception == "SystemExit"
        or len(trace) > 1
    )
    if top and ran_the_program:
        return (
            f"That happened as the checks imported {top.file}: {file.line(top.number)} runs as "
            f"soon as the file is imported. {_GUARD}"
        )
    return f"That happened as the checks imported {abort.importing}."
