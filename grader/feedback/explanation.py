"""What is known of one check while its feedback is gathered. It is put into words last."""

from dataclasses import dataclass, field

from grader.languages.protocol import Cause, Diagnosis
from grader.model.result import CheckResult


@dataclass
class Explanation:
    result: CheckResult  # It has all but the message and the cause.
    cause: Cause | None = None
    # The message is made of these, in this order.
    doubts: list[str] = field(default_factory=list)
    symptom: str = ""
    diagnosis: str = ""
    remarks: list[str] = field(default_factory=list)

    def has_cause(self, *kinds: str) -> bool:
        return self.cause is not None and self.cause.kind in kinds

    def diagnose(self, found: Diagnosis | None) -> None:
        """Say this after the symptom. None takes back an earlier diagnosis."""
        self.cause, self.diagnosis = (found.cause, found.sentence) if found else (None, "")
        self.result.mistake = found.mistake if found else ""

    def replace_with(self, found: Diagnosis) -> None:
        """For a diagnosis that says more than the symptom does."""
        self.symptom = ""
        self.diagnose(found)

    def finish(self) -> CheckResult:
        sentences = [*self.doubts, self.symptom, self.diagnosis, *self.remarks]
        self.result.message = " ".join(filter(None, sentences))
        self.result.cause = self.cause.key if self.cause else ""
        self.result.is_wrong_output = self.has_cause("slip", "printed") and bool(
            self.result.transcript
        )
        return self.result
