"""The evidence of a check that is still running."""

from collections import deque
from dataclasses import dataclass, field, fields, replace

from grader.model.evidence import AbortReason, Call, CheckEvidence

_KEPT_CALLS = 12


@dataclass
class Recording(CheckEvidence):
    # These hold live values. When the check fails, `calls` gets snapshots of them.
    live_calls: deque[Call] = field(default_factory=lambda: deque(maxlen=_KEPT_CALLS))
    live_call_count: int = 0
    # A name that the student's file lacks. That is no failure yet, as `hasattr` may have asked.
    missing_name: AbortReason | None = None

    def inherit(self, setup: "Recording") -> None:
        """Count what was done for this check while its file or a wide fixture was set up."""
        self.used |= setup.used
        self.members |= setup.members
        self.programs |= setup.programs
        self.bytes_received = max(self.bytes_received, setup.bytes_received)
        self.used_proxies |= setup.used_proxies
        self.caught_lying |= setup.caught_lying
        self.used_a_class |= setup.used_a_class
        self.ran_student_code |= setup.ran_student_code
        self.used_student_comparison |= setup.used_student_comparison

    def finish(self) -> CheckEvidence:
        """The evidence as plain data."""
        plain = {each.name: getattr(self, each.name) for each in fields(CheckEvidence)}
        evidence = CheckEvidence(**plain)
        if not self.calls or (self.abort and self.failure):
            self.copy_calls_to(evidence)
        return evidence

    def copy_calls_to(self, evidence: CheckEvidence) -> None:
        """The calls so far, without their values."""
        evidence.call_count = self.live_call_count
        evidence.calls = [
            replace(call, args=(), args_before=(), result=None) for call in self.live_calls
        ]
