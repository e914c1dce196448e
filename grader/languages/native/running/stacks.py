"""Lead from the addresses that a binary reports to the lines of the student's code."""

import codecs
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.languages.native.building.cache import Builds
from grader.model.evidence import AbortReason, Step, Trace
from grader.model.limits import Limits, Place
from grader.sandbox.errors import ProcessStopped

from .findings import read_finding
from .process import NativeProcess


class Stacks(NamedTuple):
    builds: Builds
    binary: Path
    files: Collection[str]  # Only places in these are given.

    def places_at(self, addresses: list[str]) -> list[Place]:
        """The outermost call is first."""
        return self._own(addresses, self.builds.places_by_address(self.binary, set(addresses)))[
            ::-1
        ]

    def _own(self, addresses: list[str], places: Mapping[str, list[Place]]) -> list[Place]:
        return [it for each in addresses for it in places.get(each, ()) if it.file in self.files]

    def trace_of(self, process: NativeProcess, output: str) -> Trace:
        """A step for each stretch of the output that one line printed."""
        addresses = {each for stack in process.printers.values() for each in stack}
        places = self.builds.places_by_address(self.binary, addresses)
        printed, offsets, steps = output.encode(errors="replace"), sorted(process.printers), []
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        for start, end in zip(offsets, [*offsets[1:], len(printed)], strict=False):
            place = next(iter(self._own(process.printers[start], places)), Place("", 0, ""))
            steps.append(Step(*place, 0, {}, [], decoder.decode(printed[start:end])))
        return Trace(steps, is_whole=True, returned=True, gave_value=False)

    def warnings_of(self, process: NativeProcess) -> list[str]:
        """What the sanitizers found since the last call, where they only warn."""
        warnings = []
        for text in dict.fromkeys(process.warnings):
            finding = read_finding(text, "")
            if finding and (places := self.places_at(finding.addresses)):
                file, line, _ = places[-1]
                warnings.append(f"Warning for {file}, line {line}: your code {finding.deed}.")
        process.warnings.clear()
        return warnings

    def reason_for(
        self, stop: ProcessStopped, process: NativeProcess | None, limits: Limits
    ) -> AbortReason:
        reason = AbortReason(stop.cause, stop.detail, limits=limits)
        finding = read_finding(stop.stack_dump, process.errors) if process else None
        if finding is None or process is None:
            return reason
        reason.places = self.places_at(finding.addresses)
        if stop.cause != "signal":  # It met a limit, and was asked where it was.
            return reason
        if finding.kind == "memory":
            return replace(reason, cause="memory", detail="")
        if allocated := self.places_at(process.notes.get("allocated", [[]])[0]):
            reason.allocated_at = allocated[-1]
        return replace(reason, cause="finding", detail=finding.deed, exception=finding.kind)
