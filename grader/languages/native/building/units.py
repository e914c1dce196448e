"""Compile one source file with its adapters. What does not compile costs as little as it can."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.languages.compiled import syntax
from grader.languages.compiled.tools import Run
from grader.languages.native.calling.adapters import MARK, Adapter, source_of
from grader.languages.native.source.compile_errors import in_plain_words
from grader.model.evidence import AbortReason, Unset
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped
from grader.text import shorten

from .diagnostics import Diagnostic, read_diagnostics
from .toolchain import Toolchain

_MAX_OUTPUT = 4000
_UNSET = r"(\w+)(?:\[\w*\])?' (?:is|may be) (?:used )?uninitialized"
_OUT_OF_MEMORY = r"out of memory|memory exhausted|Cannot allocate memory"


@dataclass
class Unit:
    file: str
    adapters: list[Adapter]  # Those that do not compile are taken out.
    object: str = ""  # It is empty if there is none.
    # If there is an object too, the functions that hold this error have been left out of it.
    error: AbortReason | None = None
    warnings: list[str] = field(default_factory=list)
    unset: list[Unset] = field(default_factory=list)


class Compiler:
    def __init__(self, toolchain: Toolchain, run: Run, files: Files, own: set[str]) -> None:
        """`own` names the student's files."""
        self._toolchain = toolchain
        self.run = run
        self._files = files
        self._own = own

    def compile(
        self, unit: Unit, target: str, may_lose_functions: bool, flags: Sequence[str] = ()
    ) -> None:
        """Fills in the unit. Raises ProcessStopped."""
        toolchain, source = self._toolchain, self._files[unit.file]
        if toolchain.has_strict_flags:
            errors = self.errors_of(*self.run(toolchain.judge(unit.file)))
            if own := [each for each in errors if each.file in self._own]:
                unit.error = self.reason_for(own)
                return
        while True:
            adapters = source_of(unit.adapters, toolchain.is_cpp_file(unit.file))
            toolchain.tools.write(unit.file, source + adapters)
            status, output = self.run([*toolchain.compile(unit.file, target), *flags])
            toolchain.tools.write(unit.file, self._files[unit.file])
            errors = self.errors_of(status, output)
            if not errors:
                unit.object, unit.warnings = target, self.warnings_in(output)
                unit.unset = self.unset_in(output)
                return
            files = {place.file for each in errors for place in each.places}
            if blamed := {file.removeprefix(MARK) for file in files if file.startswith(MARK)}:
                kept = [it for it in unit.adapters if not blamed & {str(it.number), "all"}]
                if len(kept) < len(unit.adapters):
                    unit.adapters = kept
                    continue
            unit.error = unit.error or self.reason_for(errors)
            smaller = _without_bodies(unit.file, source, errors) if may_lose_functions else source
            if smaller == source:
                return
            source = smaller

    def errors_of(self, status: int, output: str) -> list[Diagnostic]:
        if status == 0:
            return []
        errors = [each for each in read_diagnostics(output) if each.is_error]
        if not any(each.places for each in errors) and re.search(_OUT_OF_MEMORY, output):
            raise ProcessStopped("memory")
        is_broken = re.search("internal compiler error|Killed signal|No space left", output)
        if is_broken or not errors:
            raise ProcessStopped("fault", f"the compiler failed ({shorten(output.strip(), 200)})")
        return errors

    def reason_for(self, errors: list[Diagnostic]) -> AbortReason:
        first = errors[0]
        places = [place for place in first.places if place.file in self._own][:1]
        lines = (line for each in errors for line in each.lines)
        shown = [
            it.removeprefix("./") for it in lines if "fairdeal" not in it and "collect2" not in it
        ]
        output = shorten("\n".join(shown), _MAX_OUTPUT)
        file = places[0].file if places else first.file
        return AbortReason("compile", first.message, places, importing=file or "?", output=output)

    def unset_in(self, output: str) -> list[Unset]:
        return [
            Unset(found[1], each.file, each.places[0].line)
            for each in read_diagnostics(output)
            if each.file in self._own and (found := re.search(_UNSET, each.message))
        ]

    def warnings_in(self, output: str) -> list[str]:
        own = (each for each in read_diagnostics(output) if each.file in self._own)
        return [
            f"Warning for {each.file}, line {each.places[0].line}: "
            + (_plain_warning(each.message) or f"{shorten(each.message, 200)}.")
            for each in own
        ]


def _plain_warning(message: str) -> str:
    return in_plain_words(message, "").replace(", which this course does not allow", "")


def _without_bodies(file: str, source: bytes, errors: list[Diagnostic]) -> bytes:
    """Turn the functions that hold these errors into declarations. No line changes its number."""
    lines = [each.places[0].line for each in errors if each.file == file]
    for _, function in syntax.functions_in(file, source):
        body = function.child_by_field_name("body")
        if body and any(syntax.holds_line(body, line) for line in lines):
            blank = re.sub(rb"[^\n]", b" ", source[body.start_byte + 1 : body.end_byte])
            source = source[: body.start_byte] + b";" + blank + source[body.end_byte :]
    return source
