"""Grade one student. Arguments and results are plain data, so any Executor can run this."""

from functools import cache
from html import escape
from pathlib import Path
from typing import NamedTuple

from grader.classroom.grades.final import Baselines, Decisions, new_baselines, settle
from grader.classroom.grades.store import Checked, Graded, Record, digest_of
from grader.errors import UsageError
from grader.grading.fingerprint import Fingerprint
from grader.grading.grader import Grader
from grader.model.result import (
    CriterionResult,
    Protection,
    Result,
    made_printable,
    redacted,
    to_json,
)
from grader.model.submission import Submission
from grader.reports.files import report_files
from grader.reports.html import ForStaff, render_report
from grader.rubric import Rubric, read_rubric
from grader.scoring.points import rounded
from grader.scoring.score import score
from grader.text import printable

_NO_REPORT = (
    '<!doctype html><meta charset="utf-8"><title>{0}</title><h1>{0}</h1>'
    "<p>The score so far is {1} of {2}. The rest of this report could not be written.</p>"
)


class Job(NamedTuple):
    """The settings that all tasks share. No student's code can read the `secrets`."""

    rubric_path: Path
    secrets: tuple[Path, ...]
    copied_from: Path | None = None


class Attempt(NamedTuple):
    key: str
    submission: Submission
    reusable: Checked | None  # If this is set, the checks need not run again.
    staff: ForStaff
    work: str  # The key that its marks by hand have.


class Task(NamedTuple):
    folder: str
    attempts: list[Attempt]  # There are several only under a late policy.
    decisions: Decisions
    baselines: Baselines

    @property
    def runs_checks(self) -> bool:
        return any(attempt.reusable is None for attempt in self.attempts)

    @property
    def digests(self) -> tuple[str, str]:
        """Of what the student's report and the staff's show, besides the checks."""
        staff = [attempt.staff for attempt in self.attempts]
        return digest_of((self.decisions, [each.key for each in self.attempts])), digest_of(staff)


@cache
def _grader_for(job: Job) -> tuple[Grader, Fingerprint]:
    """Each worker process makes its grader once, and keeps it until it exits."""
    try:
        rubric = read_rubric(job.rubric_path)._replace(copied_from=job.copied_from)
        return Grader(rubric, job.secrets), Fingerprint(rubric, job.secrets)
    except UsageError as error:
        raise UsageError(str(error)) from None  # Its subclasses cannot be sent between processes.


class Machine(NamedTuple):
    """What a worker found when it started."""

    protection: Protection
    tools: str


def warm_up(job: Job) -> Machine:
    """Raises UsageError if the assignment is broken."""
    grader, _ = _grader_for(job)
    return Machine(grader.protection, grader.worker.runtime.tools)


def grade_student(job: Job, task: Task, accepted: Protection) -> Graded:
    """Each worker probes for itself, and one that confines less than was accepted runs nothing."""
    if task.runs_checks and set((found := warm_up(job).protection).gaps) - set(accepted.gaps):
        raise UsageError(
            f"One worker confines code less than the others ({found.level}, and {accepted.level}). "
            "The results so far are saved. Run this again, with --jobs 1 if it recurs."
        )
    return _with_reports(task, [each.reusable or _check(job, each) for each in task.attempts])


def _check(job: Job, attempt: Attempt) -> Checked:
    grader, fingerprint = _grader_for(job)
    submission, evidence = grader.gather(attempt.submission)
    result = grader.result_of(submission, evidence)
    read = grader.worker.files_read.union(*(each.files_read for each in evidence.checks.values()))
    # An error may have been the machine's, so the next run grades this student again.
    has_error = any(check.outcome == "error" for each in result.criteria for check in each.checks)
    checked = Checked("" if has_error else attempt.key, result, fingerprint.of_inputs(read))
    if result.status == "review" and not submission.needs_review:
        scored = score(grader.rubric, grader.plan, submission, evidence)
        checked.notes_by_criterion = {
            printable(name): list(map(printable, notes))
            for name, notes in grader.notes_on_criteria(submission, scored).items()
        }
    return checked


def not_graded(task: Task, rubric: Rubric, protection: Protection) -> Graded:
    """The result for a student on whom the grader itself failed."""
    criteria = [
        CriterionResult(
            each.name, 0, rounded(each.points), [], each.hidden, extra_credit=each.extra_credit
        )
        for each in rubric.criteria
    ]
    result = Result(
        status="review",
        score=0,
        max_score=rounded(rubric.points),
        title=rubric.title,
        submission=task.attempts[0].submission.name,
        notes=["The grader failed twice on this submission, so it has no score yet."],
        criteria=criteria,
        protection=protection,
    )
    # The student's source is left out, in case showing it is what failed.
    attempts = [each._replace(submission=Submission("")) for each in task.attempts]
    checked = [Checked("", made_printable(result))] * len(attempts)
    return _with_reports(task._replace(attempts=attempts), checked)


def _with_reports(task: Task, checked: list[Checked]) -> Graded:
    final = settle(checked, task.decisions, task.baselines)
    best, attempt, result = checked[final.chosen], task.attempts[final.chosen], final.result
    published, for_staff = task.digests
    record = Record(
        key=best.key,
        result=best.result,
        inputs=best.inputs,
        notes_by_criterion=best.notes_by_criterion,
        published=published,
        for_staff=for_staff,
        score=result.score,
        status=result.status,
        all_attempts=checked if len(checked) > 1 else [],
        baselines=new_baselines(task.decisions.changes, best.result) | task.baselines,
    )
    files, shown = attempt.submission.files, redacted(result)
    try:
        staff_report = render_report(result, files, attempt.staff).encode()
        return Graded(record, report_files(shown, files), staff_report)
    except Exception as error:  # The score is sound, and must not be lost with its page.
        record.published = ""  # So the next run tries again.
        page = _NO_REPORT.format(escape(result.title), result.score, result.max_score).encode()
        student_files = {"report.html": page, "results.json": to_json(shown)}
        return Graded(record, student_files, page, type(error).__name__)
