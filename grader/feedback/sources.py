"""Look up lines and definitions in the student's files. Feedback quotes no other source."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.intake import Template
from grader.languages.protocol import Definition, Explainer
from grader.model.evidence import Call, CheckEvidence
from grader.model.limits import Limits, Place
from grader.model.result import Line
from grader.model.source_file import SourceFile
from grader.model.submission import Files
from grader.text import shorten

_MAX_TRACE = 8
_MAX_LEADING = 12


@dataclass
class Sources:
    files: Files
    template: Template
    reference: Files
    limits: Limits

    @cached_property
    def explainer(self) -> Explainer:
        """It is made on first use, because an exception then is caught and costs no score."""
        return self.template.language.explainer(self.files, self.template.stubs, self.reference)

    def file(self, name: str) -> SourceFile:
        return SourceFile(name, self.files.get(name, b""))

    def line(self, file: str, number: int, function: str = "") -> Line | None:
        lines = self.files[file].split(b"\n", number) if file in self.files else []
        if not 0 < number <= len(lines):
            return None
        name = "" if function.startswith("<") else function
        line = Line(file, number, lines[number - 1].decode(errors="replace"), name)
        if cell := self.file(file).cell_at(number):
            line.cell = cell.number, number - cell.first_line + 1
            line.text = cell.lines[number - cell.first_line]
        line.text = shorten(line.text.strip(), 200)
        return line

    def leading_to(self, line: Line) -> list[Line]:
        """The nearest lines that can affect it, and itself. It is empty if there are none."""
        numbers = sorted(self.explainer.slice_for(line).lines[:_MAX_LEADING])
        lines = [found for number in numbers if (found := self.line(line.file, number))]
        return lines if len(lines) > 1 else []

    def definition_of(self, call: Call | None) -> Definition | None:
        return self.explainer.definition(call.origin) if call and call.origin else None

    def is_unwritten(self, file: str) -> bool:
        """Whether the file is untouched, although the reference shows that it needs work."""
        is_untouched = self.template.is_untouched
        return is_untouched(file, self.files) and not is_untouched(file, self.reference)

    def first_line(self, evidence: CheckEvidence) -> Line | None:
        """Where the code that a check ran begins."""
        last_call = next((call for call in reversed(evidence.calls) if call.origin), None)
        if evidence.failure and evidence.failure.sides:
            last_call = evidence.failure.sides.returned_by or last_call
        if last_call and last_call.origin and (definition := self.definition_of(last_call)):
            return self.line(definition.file, definition.line, last_call.origin[1])
        lines = (self.line(program, 1) for program in sorted(evidence.reached.programs))
        return next(filter(None, lines), None)

    def trace(self, places: Sequence[Place]) -> list[Line]:
        """The outermost line comes first. A line that a recursion repeats is shown once."""
        unique = reversed(dict.fromkeys(reversed(places)))
        return [line for place in unique if (line := self.line(*place))][-_MAX_TRACE:]
