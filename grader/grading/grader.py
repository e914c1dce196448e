"""Grade a submission: gather the evidence, score it, and explain it."""

import contextlib
from collections.abc import Collection
from functools import partial
from pathlib import Path

from grader.feedback.cells import in_terms_of_cells
from grader.feedback.criteria import explain_criteria
from grader.feedback.sources import Sources
from grader.intake.leftovers import leftovers_in, without
from grader.model.check import Check, criteria_by_check
from grader.model.evidence import CheckEvidence, Evidence, Offence
from grader.model.limits import Limits
from grader.model.result import Result, made_printable
from grader.model.submission import Files, Submission
from grader.rubric import Rubric
from grader.scoring.points import rounded
from grader.scoring.score import score

from .assignment import read_assignment
from .doubts import Run
from .isolation import Reasons, Trial, run_student
from .reference import ReferenceRuns
from .replays import replay
from .worker import Worker


class Grader(contextlib.AbstractContextManager["Grader"]):
    """Grades any number of submissions, one at a time."""

    def __init__(self, rubric: Rubric, secrets: Collection[Path] = ()) -> None:
        """Raises UsageError if the assignment is broken. No student's code can read `secrets`."""
        self.assignment = read_assignment(rubric)
        self.rubric, self.template, self.reference = self.assignment
        self.worker = Worker(self.assignment, list(secrets))
        self.protection = self.worker.protection
        self.plan = self.worker.plan
        self.checks = criteria_by_check(self.plan)
        self._reference_runs = ReferenceRuns(self.worker)

    def __exit__(self, *error: object) -> None:
        self.worker.close()

    def grade(
        self, submission: Submission, on_merits: bool = False, only: Collection[Check] | None = None
    ) -> Result:
        """The whole result, hidden checks included: redact it before a student sees it.

        `on_merits` is for the instructor's own files. A faulty check is then not excused, and
        the template keeps the points of the checks that it passes.
        """
        return self.result_of(*self.gather(submission, on_merits, only), on_merits, only)

    def gather(
        self, submission: Submission, on_merits: bool = False, only: Collection[Check] | None = None
    ) -> tuple[Submission, Evidence]:
        """Run the checks. Gives the submission as it was graded, and the evidence about it."""
        chosen = [check for check in self.checks if only is None or check in only]
        read_checks = self.assignment.read_checks
        leftovers = leftovers_in(submission, self.template, self.reference, read_checks)
        graded = without(leftovers, submission)
        trial = self._reference_runs.trial_of(chosen)
        evidence = Evidence(run_student(self.worker, graded.files, chosen, trial))
        evidence.offences = self._find_offences(graded.files, evidence.checks)
        if leftovers and self._passes_more(submission.files, evidence.checks):
            evidence.helpful_leftovers = leftovers
        if not on_merits:
            evidence.is_untouched = self.assignment.is_untouched(graded)
            evidence.reference = trial.evidence
        return graded, evidence

    @property
    def reasons(self) -> Reasons:
        """The checks that run together with the student's code, and why."""
        return self.trial.reasons

    @property
    def trial(self) -> Trial:
        return self._reference_runs.trial_of(list(self.checks))

    def run(
        self,
        files: Files,
        checks: Collection[Check] | None = None,
        limits: Limits | None = None,
        until_failure: bool = False,
    ) -> Run:
        """Run checks on files of the instructor's, each in the way that a student's would be."""
        chosen = self.checks if checks is None else checks
        return self.worker.run(files, chosen, self.reasons, limits, until_failure=until_failure)

    def result_of(
        self,
        submission: Submission,
        evidence: Evidence,
        on_merits: bool = False,
        only: Collection[Check] | None = None,
    ) -> Result:
        scored = score(self.rubric, self.plan, submission, evidence, on_merits)
        reference = self.assignment.reference_files
        sources = Sources(submission.files, self.template, reference, self.rubric.limits)
        run_again = partial(replay, self.worker, submission.files, evidence.checks)
        criteria = explain_criteria(scored, evidence, sources, None if on_merits else run_again)
        visible = (found for check, found in evidence.checks.items() if not check.hidden)
        warnings = [warning for found in visible for warning in found.warnings]
        result = Result(
            status="review" if scored.needs_review else "graded",
            score=rounded(scored.points),
            max_score=rounded(self.rubric.points),
            title=self.rubric.title,
            submission=submission.name,
            notes=[*submission.notes, *scored.doubts, *dict.fromkeys(warnings)],
            criteria=[each for each in criteria if each.checks or only is None],
            protection=self.protection,
            partial=only is not None,
        )
        return made_printable(in_terms_of_cells(result, submission.files, evidence))

    def _find_offences(
        self, files: Files, checks: dict[Check, CheckEvidence]
    ) -> dict[str, list[Offence]]:
        offences = {}
        files, language = self.assignment.with_provided(files), self.template.language
        for criterion in self.rubric.criteria:
            ran = [checks[check] for check in self.plan[criterion.name] if check in checks]
            found = (
                language.find_forbidden(files, criterion.forbid, ran) if criterion.forbid else []
            )
            offences[criterion.name] = [
                offence for offence in found if offence.file not in self.template.provided
            ]
        return offences

    def _passes_more(self, files: Files, before: dict[Check, CheckEvidence]) -> bool:
        failed = [check for check, evidence in before.items() if not evidence.passed]
        together = [check for check in before if before[check].isolation == "together"]
        again = self.worker.run(files, before, together) if failed else {}
        return any(again[check].passed for check in failed)
