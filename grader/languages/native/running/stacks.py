"""Lead from the addresses that a binary reports to the lines of the student's code."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.languages.native.building.cache import Builds
from grader.model.evidence import AbortReason
from grader.model.limits import Limits, Place
from grader.sandbox.errors import ProcessStopped

from .findings import read_finding
from .process import NativeProcess


class Stacks(NamedTuple):
    builds: Builds
    binary: Path
    files: Collection[str]  # Only places in these are given.

    def places_at(self, addresses: list[str]) -> list[Place]:
        return [it for it in self.builds.places_at(self.binary, addresses) if it.file in self.files]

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
