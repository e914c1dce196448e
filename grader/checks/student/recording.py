"""The evidence of a check that is still running."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from grader.model.evidence import AbortReason, Call, CheckEvidence
from grader.model.values import copy_of_argument

_KEPT_CALLS = 12
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass
class Recording(CheckEvidence):
    # These hold live values. When the check fails, `calls` gets snapshots of them.
    live_calls: deque[Call] = field(default_factory=lambda: deque(maxlen=_KEPT_CALLS))
    live_call_count: int = 0
    # A name that the student's file lacks. That is no failure yet, as `hasattr` may have asked.
    missing_name: AbortReason | None = None

    def inherit(self, setup: "Recording") -> None:
        """Count what was done for this check while its file or a wide fixture was set up."""
        self.reached.update(setup.reached)
        self.bytes_received = max(self.bytes_received, setup.bytes_received)
        self.used_proxies |= setup.used_proxies
        self.faked_comparison |= setup.faked_comparison
        self.used_a_class |= setup.used_a_class
        self.ran_student_code |= setup.ran_student_code
        self.used_student_comparison |= setup.used_student_comparison

    def add_call(self, call: Call) -> None:
        """Call this first, since the call may change its arguments."""
        call.args_before = tuple(map(copy_of_argument, call.args))
        self.live_calls.append(call)
        self.live_call_count += 1

    def record(self, call: Call, perform: Callable[[], Any]) -> Any:
        """Make a call in another process, and keep its result and what it printed."""
        self.add_call(call)
        printed_before = len(self.printed)
        try:
            call.result = perform()
        finally:
            call.printed = self.printed[printed_before:]
        call.has_returned = True
        return call.result

    def name_result(self, call: Call) -> str:
        """Choose the variable by which later calls in the report refer to a new object."""
        name = _WORD_BOUNDARY.sub("_", type(call.result).__name__[:40]).lower()
        taken = {earlier.variable for earlier in self.live_calls}
        choices = (name, *(f"{name}{number}" for number in range(2, len(taken) + 3)))
        call.variable = next(each for each in choices if each not in taken)
        return call.variable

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
