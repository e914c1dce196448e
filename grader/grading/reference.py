"""How the reference does in the checks. A student is not blamed for a check that it fails too."""

import contextlib

import msgspec

from grader.errors import UsageError
from grader.files import write_whole
from grader.model.check import Check
from grader.model.evidence import CheckEvidence, Reached, Sign

from .fingerprint import Fingerprint, digest
from .isolation import Trial, reasons_in_source, try_on_reference
from .worker import Worker


class _Facts(msgspec.Struct):
    """All that grading a student needs to know of a check that the reference passed."""

    used_student_comparison: bool
    library_object: str
    reached: Reached
    signs: set[Sign]
    reads: set[str]
    confirmation: "_Facts | None"


class _Passes(msgspec.Struct):
    """On disk: a run in which the reference passed every check."""

    key: str
    inputs: dict[str, str]
    reasons: list[str]  # These three have an item for each check.
    opened: list[set[str] | None]
    facts: list[_Facts]


class ReferenceRuns:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._rubric = worker.assignment.rubric
        self._path = self._rubric.checks_folder / "__pycache__" / "reference-passes.json"
        self._known: dict[tuple[Check, ...], Trial] = {}

    def trial_of(self, checks: list[Check]) -> Trial:
        """It runs the very checks that the student's code will, since one may affect the next."""
        if self._worker.assignment.reference is None:
            return Trial(reasons_in_source(checks), {})
        if known := self._known.get(tuple(checks)):
            return known
        fingerprint = Fingerprint(self._rubric, self._worker.secrets)
        setting = fingerprint.of_setting(self._worker.protection, self._worker.runtime.tools)
        key = digest([setting.encode(), ascii(checks).encode()])
        trial = self._recall(key, checks, fingerprint) or self._run(key, checks, fingerprint)
        # A fault may be the machine's, so then the next student gets a new run.
        if not any(each.abort and each.abort.cause == "fault" for each in trial.evidence.values()):
            self._known[tuple(checks)] = trial
        return trial

    def _run(self, key: str, checks: list[Check], fingerprint: Fingerprint) -> Trial:
        reasons, found = trial = try_on_reference(self._worker, checks)
        if all(each.is_good_enough_for_reference for each in found.values()):
            read = self._worker.files_read.union(*(each.files_read for each in found.values()))
            with contextlib.suppress(UsageError):  # A read-only assignment is only slower.
                passes = _Passes(
                    key,
                    fingerprint.of_inputs(read),
                    [reasons.get(check, "") for check in checks],
                    [self._worker.supplies.opened.get(check) for check in checks],
                    [msgspec.convert(found[it], _Facts, from_attributes=True) for it in checks],
                )
                write_whole(self._path, msgspec.json.encode(passes))
        return trial

    def _recall(self, key: str, checks: list[Check], fingerprint: Fingerprint) -> Trial | None:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            passes = msgspec.json.decode(self._path.read_bytes(), type=_Passes)
            if passes.key == key and fingerprint.are_unchanged(passes.inputs):
                return self._restore(checks, passes)
        return None

    def _restore(self, checks: list[Check], passes: _Passes) -> Trial:
        trial, supplies = Trial({}, {}), self._worker.supplies
        rows = zip(checks, passes.reasons, passes.opened, passes.facts, strict=True)
        for check, reason, opened, facts in rows:
            trial.evidence[check] = msgspec.convert(msgspec.to_builtins(facts), CheckEvidence)
            if reason:
                trial.reasons[check] = reason
            if opened is not None:
                supplies.opened[check] = opened
        supplies.note_reads(trial.evidence)
        return trial
