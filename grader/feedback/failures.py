"""Explain one check that did not pass."""

import re
from typing import NamedTuple

from grader.languages.protocol import Cause, Diagnosis
from grader.model.evidence import AbortReason, CheckEvidence, Dialogue, Failure, Sides
from grader.model.limits import Place
from grader.model.result import CheckResult, Replay
from grader.model.values import describe
from grader.text import count, shorten, split_lines

from . import diagnosis, transcripts
from .aborts import describe_abort, misnamed_file
from .comparisons import both_sides, cells_of, comparison_of
from .explanation import Explanation
from .sentences import mismatch, shorten_code
from .sources import Sources
from .tables import describe_tables

MAX_PRINTED = 2000
_MOST_LINES = 3
_AT = "At"
_UNWRITTEN = ("NotImplementedError", "UnsupportedOperationException")
_NOT_RAISED = r"DID NOT RAISE (?:<class ')?(?:\w+\.)*(\w+)|(\w+) not raised"


class FailedCheck(NamedTuple):
    explanation: Explanation  # `explain` fills this in.
    evidence: CheckEvidence
    sources: Sources

    @property
    def result(self) -> CheckResult:
        return self.explanation.result

    def explain(self) -> None:
        result, evidence, sources = self.result, self.evidence, self.sources
        calls = evidence.calls[-1:] if _are_independent(evidence) else evidence.calls
        for call in calls:
            result.calls.append(f"{call.variable} = {call.text}" if call.variable else call.text)
        if (earlier := evidence.call_count - len(calls)) > 0:
            result.calls.insert(0, f"# after {count(earlier, 'earlier call')}")
        abort, failure = evidence.abort, evidence.failure
        if not (abort and abort.cause == "compile" and not abort.is_in_test):
            result.definition = sources.first_line(evidence)
        if abort:
            self._explain_abort(abort)
        elif failure:
            self._explain_failure(failure)
            self._add_line()
            self._put_earlier_error_first()
        if not (abort and abort.cause == "compile"):
            self._add_unset_memory()
        may_be_stub = not abort or abort.exception in _UNWRITTEN
        is_about_last_call = not (failure and failure.sides and failure.sides.is_from_earlier_call)
        if may_be_stub and is_about_last_call and (stub := diagnosis.find_stub(evidence, sources)):
            self.explanation.replace_with(stub)
            if evidence.calls and result.definition:
                result.trace = result.trace or [result.definition]

    def _add_unset_memory(self) -> None:
        if self.evidence.printed_unset_memory and _differs(self.result):
            self.explanation.remarks.append(
                "`\\xfe` is what memory holds here before it is given a value. Does a string lack "
                "its `'\\0'`, or an item of an array its value?"
            )
        elif self.evidence.unset:
            name, file, line = self.evidence.unset[0]
            self.explanation.remarks.append(
                f"The compiler warns that `{name}` may be used at {file}, line {line}, before it "
                "has been given a value."
            )

    def _point_at(self, place: Place | None) -> None:
        if place and (line := self.sources.line(*place)):
            self.result.trace = [line]

    def _add_line(self) -> None:
        """For a wrong answer to which no trace will lead."""
        result, evidence, sources = self.result, self.evidence, self.sources
        programs = sorted(evidence.reached.programs)
        if evidence.set_at and (line := sources.line(*evidence.set_at)):
            result.trace, result.replay = (
                [line],
                Replay("Last set at", leading=sources.leading_to(line)),
            )
            self.explanation.cause = Cause("set", f"{line.file}, line {line.number}")
        elif len(evidence.reached.seeds) > 1 and not _differs(result):
            # The check compares runs with different seeds, so it is about the program's chance.
            lines = [
                sources.line(it, at)
                for it in programs
                for at in sources.explainer.uses_of_chance(it)
            ]
            if 0 < len(lines) <= _MOST_LINES:
                result.trace, result.replay = list(filter(None, lines)), Replay("Uses chance at")
        if start := result.definition:
            slip = sources.explainer.find_slip(start.file, start.function)
            if slip and not self.explanation.diagnosis:
                self.explanation.remarks.append(slip.sentence)
                result.mistake = slip.mistake

    def _put_earlier_error_first(self) -> None:
        """A cell that raised may have left a variable half made."""
        explanation, error = self.explanation, self.evidence.earlier_error
        if error is None:
            return
        consequence = explanation.symptom
        self._explain_abort(error)
        explanation.remarks.append(f"After that: {consequence}")

    def _explain_abort(self, abort: AbortReason) -> None:
        result, evidence, sources = self.result, self.evidence, self.sources
        result.trace = sources.trace(abort.places)
        last_call = evidence.calls[-1] if evidence.calls and not abort.dialogue else None
        general = describe_abort(abort, result.trace, sources)
        found = sources.explainer.explain_abort(abort, general, result.trace, last_call)
        result.blocks_file, result.label = found.blocks_file, found.label or general.label
        has_other_limits = abort.limits not in (None, sources.limits)
        result.cut_short = abort.cause in ("cpu", "wall") and has_other_limits
        result.blocks_file |= abort.ended_a_cell
        self._point_at(found.place)
        is_at_run_time = abort.cause != "compile" and not found.place and not found.column
        if result.trace and is_at_run_time and (leading := sources.leading_to(result.trace[-1])):
            result.replay = Replay(_AT, leading=leading)
        if found.column:
            result.trace[-1].column = found.column
        if misnamed := misnamed_file(abort, sources):
            sentence = f"{general.sentence} {misnamed.sentence}"
            found = found._replace(sentence=sentence, mistake=misnamed.mistake)
        self.explanation.symptom = abort.preface
        self.explanation.diagnose(found._replace(mistake=found.mistake or general.mistake))
        result.compiler_output = abort.output
        if abort.dialogue and abort.cause != "compile":
            result.transcript = transcripts.last_rows(abort.dialogue)
            self._add_program_run(abort.dialogue)
            self._add_unread_input(abort.dialogue)

    def _add_unread_input(self, dialogue: Dialogue) -> None:
        """A program that should have asked again may only crash much later."""
        reading = self.sources.trace(dialogue.last_read)[-1:]
        if dialogue.unread and reading and reading[0] not in self.result.trace:
            read = len(dialogue.typed)
            self.explanation.remarks.append(
                f"By then it had read only {read} of the {read + dialogue.unread} lines that this "
                f"check types, the last at {reading[0].place}."
            )
            self.result.replay = Replay(_AT, leading=self.sources.leading_to(reading[0]) or reading)

    def _explain_failure(self, failure: Failure) -> None:
        result, evidence = self.result, self.evidence
        if failure.transcript:
            actual, expected, first_line, dialogue = failure.transcript
            file = self._file_holding(actual, failure)
            result.transcript, self.explanation.symptom = transcripts.side_by_side(
                expected, actual, dialogue, first_line, file
            )
            self.explanation.cause = transcripts.cause_of(result.transcript)
            result.mistake = transcripts.mistake_of(result.transcript)
            if dialogue:
                self._add_program_run(dialogue)
            return
        authors_message = shorten(failure.text.strip(), 600)
        if not failure.is_assertion:
            self._explain_error(failure)
        elif failure.sides:
            self._explain_comparison(failure.sides, failure, authors_message)
        elif match := re.match(_NOT_RAISED, failure.text):
            call = (
                f"`{shorten_code(evidence.calls[-1].text, 100)}`" if evidence.calls else "Your code"
            )
            self.explanation.symptom = (
                f"{call} should raise {match[1] or match[2]}, but it did not."
            )
            result.mistake = f"Does not raise {match[1] or match[2]}"
        else:
            # In a doctest, the last call is the example.
            source = failure.source or "".join(call.text for call in evidence.calls[-1:])
            condition = f": `{source.removeprefix('assert ')}`" if source else ""
            self.explanation.symptom = authors_message or f"This did not hold{condition}."
        if evidence.dialogue and not evidence.calls:
            result.transcript = result.transcript or transcripts.last_rows(evidence.dialogue)
            self._add_program_run(evidence.dialogue)

    def _explain_comparison(self, sides: Sides, failure: Failure, authors_message: str) -> None:
        result, sources = self.result, self.sources
        if failure.tables:
            result.expected_table, result.actual_table = (
                failure.tables.expected,
                failure.tables.actual,
            )
            sentence, result.mistake = describe_tables(failure.tables, sides)
            self.explanation.symptom = f"{authors_message} {sentence}".strip()
            result.calls = [] if self.evidence.set_at else result.calls
            return
        is_text = type(sides.actual) is str and type(sides.expected) is str
        if sides.operator == "==" and is_text and "\n" in sides.expected:
            expected, actual = split_lines(sides.expected), split_lines(sides.actual)
            if expected != actual:
                file = "" if sides.returned_by else self._file_holding(actual, failure)
                result.transcript, summary = transcripts.side_by_side(expected, actual, file=file)
                self.explanation.symptom = f"{authors_message} {summary}".strip()
                return
        if authors_message and not sides.returned_by and sides.operator in ("true", "false"):
            self.explanation.symptom = authors_message
            return
        before = None
        if sides.passed_to and not sides.returned_by:
            before = sides.passed_to.args_before[sides.position]
            name = diagnosis.parameter_name(sides.position, sources.definition_of(sides.passed_to))
            sides = sides._replace(subject=name or sides.subject)
        result.comparison = comparison_of(sides)
        if sides.operator == "==":
            before = None if before is sides.actual else before
            result.comparison.cells = cells_of(before, sides.expected, sides.actual)
        wanted, got = both_sides(sides, 60)
        self.explanation.symptom = authors_message or mismatch(sides, wanted, got)
        self._add_diagnosis(diagnosis.diagnose(sides, sources))
        self.explanation.cause = diagnosis.off_by_one_cause(sides) or self.explanation.cause

    def _explain_error(self, failure: Failure) -> None:
        """The check's own code raised an exception, often because of the value that it got."""
        result, evidence, sources = self.result, self.evidence, self.sources
        if failure.absent_file and result.outcome == "failed":
            self.explanation.cause = Cause("never wrote", failure.absent_file)
            result.mistake = f"Does not write {failure.absent_file}"
            self.explanation.symptom = (
                f"After your code had run, there was no file {failure.absent_file}. Should it have "
                "written one, under exactly that name?"
            )
            return
        error = f"{failure.exception}: {shorten(failure.text, 300)}"
        blamed = evidence.calls[-1] if evidence.calls else None
        if "NoneType" in failure.text:
            # Many methods rightly return None, so blame a call only if no other call gave None.
            empty = [call for call in evidence.calls if call.has_returned and call.result is None]
            blamed = empty[0] if len(empty) == 1 else None
        if blamed and blamed.has_returned and result.outcome == "failed":
            gave = f"`{shorten_code(blamed.text, 100)}` gave {describe(blamed.result, 100)}"
            self.explanation.symptom = f"{gave}, and the check could not go on with that ({error})."
            if "NoneType" in failure.text:
                sides = Sides("uses", actual=None, expected=..., subject="", returned_by=blamed)
                self._add_diagnosis(diagnosis.diagnose(sides, sources))
        else:
            where = failure.where or "its start"
            self.explanation.symptom = f"The check could not go on at {where} ({error})."

    def _add_diagnosis(self, found: Diagnosis | None) -> None:
        if found:
            self.explanation.diagnose(found)

    def _add_program_run(self, dialogue: Dialogue) -> None:
        result = self.result
        result.calls = [dialogue.command] + [
            f"# {name.rpartition('.')[2]}() returns {shorten(', then '.join(values), 300)}"
            for name, values in dialogue.replaced.items()
        ]
        result.typed = shorten(dialogue.piped or "\n".join(dialogue.typed), 600).removesuffix("\n")
        result.printed = shorten(dialogue.errors, MAX_PRINTED)
        if found := diagnosis.diagnose_program(dialogue, self.sources):
            self.explanation.replace_with(found)
            self._point_at(found.place)

    def _file_holding(self, lines: list[str], failure: Failure) -> str:
        """The file that the student's code wrote these lines to, unless it printed them too."""
        text = "\n".join(line.removesuffix("\n") for line in lines).rstrip()
        printed = self.evidence.dialogue.output if self.evidence.dialogue else self.evidence.printed
        return failure.files_by_text.get(text, "") if text != printed.rstrip() else ""


def _differs(result: CheckResult) -> bool:
    return any(row.kind == "different" for row in result.transcript)


def _are_independent(evidence: CheckEvidence) -> bool:
    """Whether one function was tried on several inputs, as in subtests, and the last failed."""
    calls, sides = evidence.calls, evidence.failure and evidence.failure.sides
    if not (evidence.abort or (sides and sides.returned_by and not sides.passed_to)):
        return False
    is_one_function = len({call.origin for call in calls}) == 1 and calls[0].origin
    are_plain = not any(call.variable or "." in call.text.partition("(")[0] for call in calls)
    return bool(is_one_function) and are_plain and len({it.text for it in calls}) == len(calls)
