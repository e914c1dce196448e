"""Grade a submission: gather the evidence, score it, and explain it."""

import base64
import contextlib
from collections.abc import Collection
from functools import partial
from itertools import chain
from pathlib import Path

from grader.checks.request import Request
from grader.feedback.criteria import explain_criteria
from grader.feedback.doubts import notes_on, notes_on_leftovers
from grader.feedback.sources import Sources
from grader.intake.leftovers import leftovers_in, without
from grader.model.check import Check, criteria_by_check
from grader.model.evidence import CheckEvidence, Evidence, Offence, Run
from grader.model.limits import Limits
from grader.model.result import Plot, Result, made_printable
from grader.model.submission import Files, Submission
from grader.rubric import Rubric
from grader.scoring.points import rounded
from grader.scoring.score import Score, score

from .assignment import read_assignment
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
        self,
        submission: Submission,
        is_instructors: bool = False,
        only: Collection[Check] | None = None,
    ) -> Result:
        """The whole result, hidden checks included: redact it before a student sees it.

        `is_instructors` is for the instructor's own files. A faulty check is then not excused, and
        the template keeps the points of the checks that it passes.
        """
        return self.result_of(*self.gather(submission, is_instructors, only), is_instructors, only)

    def gather(
        self,
        submission: Submission,
        is_instructors: bool = False,
        only: Collection[Check] | None = None,
    ) -> tuple[Submission, Evidence]:
        """Run the checks. Gives the submission as it was graded, and the evidence about it."""
        chosen = [check for check in self.checks if only is None or check in only]
        read_checks = self.assignment.read_checks
        leftovers = leftovers_in(submission, self.template, self.reference, read_checks)
        graded = without(leftovers, submission)
        trial = self._reference_runs.trial_of(chosen)
        request = self.worker.request(graded.files, chosen)
        left_out = {name: submission.files[name] for name in leftovers}
        evidence = Evidence(run_student(self.worker, request, trial, left_out))
        evidence.offences = self._find_offences(graded.files, evidence.checks)
        if not is_instructors:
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
        request = Request(files, list(chosen), limits or self.rubric.limits, set(self.reasons))
        return self.worker.run(request._replace(until_failure=until_failure))

    def result_of(
        self,
        submission: Submission,
        evidence: Evidence,
        is_instructors: bool = False,
        only: Collection[Check] | None = None,
    ) -> Result:
        scored = score(self.rubric, self.plan, submission, evidence, is_instructors)
        sources = self._sources_of(submission)
        doubts = self.notes_on_criteria(submission, scored).values()
        run_again = partial(replay, self.worker, submission.files, evidence.checks)
        criteria = explain_criteria(
            scored, evidence, sources, None if is_instructors else run_again
        )
        visible = (found for check, found in evidence.checks.items() if not check.hidden)
        warnings = [warning for found in visible for warning in found.warnings]
        result = Result(
            status="review" if scored.needs_review else "graded",
            score=rounded(scored.points),
            max_score=rounded(self.rubric.points),
            title=self.rubric.title,
            submission=submission.name,
            notes=[
                *submission.notes,
                *notes_on_leftovers(scored),
                *chain(*doubts),
                *dict.fromkeys(warnings),
            ],
            criteria=[each for each in criteria if each.checks or only is None],
            protection=self.protection,
            plots=_plots_in(evidence),
            partial=only is not None,
        )
        return made_printable(result)

    def notes_on_criteria(self, submission: Submission, scored: Score) -> dict[str, list[str]]:
        """The notes about each criterion that a person must look at, by its name."""
        sources, is_undecided = self._sources_of(submission), bool(submission.undecided)
        in_doubt = (each for each in scored.criteria if each.in_doubt)
        return {each.criterion.name: notes_on(each, is_undecided, sources) for each in in_doubt}

    def _sources_of(self, submission: Submission) -> Sources:
        reference = self.assignment.reference_files
        return Sources(submission.files, self.template, reference, self.rubric.limits)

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


def _plots_in(evidence: Evidence) -> list[Plot]:
    """Every check of a notebook has all of its plots."""
    drawn = {place: pngs for it in evidence.checks.values() for place, pngs in it.plots.items()}
    return [
        Plot(cell, base64.b64encode(png).decode(), file)
        for (file, cell), pngs in drawn.items()
        for png in pngs
    ]
