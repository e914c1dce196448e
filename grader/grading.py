"""From a rubric and a submission to a Result."""

import contextlib
from collections.abc import Collection, Generator, Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from . import scoring
from .checks.forbid import Offence, find_offences
from .checks.plan import make_plan
from .checks.record import Check, Record
from .checks.runner import Files, Runner
from .checks.syntax import is_same_code
from .errors import UsageError
from .feedback.explain import explain
from .feedback.patterns import settle_off_by_one
from .feedback.sources import Sources
from .intake import Submission, Template, read_submission, read_template
from .protection import describe_protection
from .reference import ReferenceRuns
from .results import NOT_THE_STUDENTS, CheckResult, CriterionResult, Result, made_printable
from .rubric import Criterion, Rubric
from .sandbox.box import Sandbox
from .sandbox.limits import Limits
from .text import count, listing
from .verdicts import Verdict, judge


class Grader:
    """Grades any number of submissions, one at a time. The sandbox stays the caller's to close."""

    def __init__(self, rubric: Rubric, box: Sandbox) -> None:
        """Raises UsageError if the assignment is broken."""
        self.rubric = rubric
        self.template = read_template(rubric.template_folder, rubric.files)
        self.reference = _read_reference(rubric, self.template)
        self._runner = Runner(
            rubric.checks_folder,
            box,
            [*rubric.files, *self.template.provided],
            self._files(self.reference) if self.reference else None,
        )
        with contextlib.ExitStack() as on_error:
            on_error.callback(self.close)
            self.protection = describe_protection(box.protections())
            self.plan = make_plan(rubric, self._runner, self._files(self.reference))
            on_error.pop_all()
        self.checks: dict[Check, list[str]] = {}
        for name, checks in self.plan.items():
            for check in checks:
                self.checks.setdefault(check, []).append(name)
        self._runner.secret_files = {check.source for check in self.checks if check.hidden}
        self._reference_runs = ReferenceRuns(
            rubric, self._runner, self._files(self.reference), self.checks, self.protection
        )

    def close(self) -> None:
        self._runner.close()

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()

    def _files(self, submission: Submission | None) -> dict[str, bytes]:
        return {**(submission.files if submission else {}), **self.template.provided}

    def checks_in(self, file: str) -> list[Check]:
        return self._runner.list_file(file, self._files(self.reference))

    def run(
        self, files: Files, only: Iterable[Check] | None = None, limits: Limits | None = None
    ) -> Generator[tuple[Check, Record], None, None]:
        """What happens in each check, unjudged. Use it up, or close it, before anything else."""
        chosen = self.checks if only is None else {check: self.checks[check] for check in only}
        return self._runner.run({**files, **self.template.provided}, chosen, limits)

    def grade(
        self, submission: Submission, on_merits: bool = False, only: Collection[Check] | None = None
    ) -> Result:
        """The whole result, hidden checks included: redact it before a student sees it.

        `on_merits` is for the instructor's own files: no allowance is made for a faulty
        check, and the template keeps what it passes.
        """
        files = self._files(submission)
        records = dict(self.run(submission.files, only))
        sources = Sources(
            submission.files,
            self.template,
            self.rubric.limits,
            self.reference.files if self.reference else {},
        )
        is_untouched = (
            not on_merits
            and self._is_template(submission)
            and not self._is_template(self.reference)
        )
        explained = {}
        for check, record in records.items():
            verdict = judge(
                record,
                (lambda: None) if on_merits else partial(self._on_reference, check),
                submission.undecided,
            )
            if on_merits and record.passed:
                verdict = Verdict("passed")
            if is_untouched and verdict.outcome == "passed":
                verdict = Verdict("failed", "This is still the template, which earns no points.")
            explained[check] = explain(check, record, verdict, sources)
        for is_hidden in (False, True):  # apart, or a visible message would tell of hidden checks
            settle_off_by_one(
                [each for check, each in explained.items() if check.hidden == is_hidden]
            )
        notes = list(submission.notes)
        doubts: list[str] = []
        criteria, total = [], Fraction(0)
        for criterion in self.rubric.criteria:
            checks = [explained[check] for check in self.plan[criterion.name] if check in records]
            if only is not None and not checks:
                continue
            offences = self._offences(criterion, records, files)
            checks = _with_offences(checks, offences, sources)
            doubts += _doubts(criterion, checks, offences, submission)
            points = scoring.earned(criterion, checks)
            total += points
            criteria.append(
                CriterionResult(
                    criterion.name,
                    scoring.rounded(points),
                    scoring.rounded(criterion.points),
                    checks,
                    criterion.hidden,
                    criterion.all_or_nothing,
                    criterion.hint,
                    criterion.graded_later,
                )
            )
        is_open = any(
            check.outcome in NOT_THE_STUDENTS for each in criteria for check in each.checks
        )
        return made_printable(
            Result(
                status="review" if submission.needs_review or doubts or is_open else "graded",
                score=scoring.rounded(total),
                max_score=scoring.rounded(self.rubric.points),
                title=self.rubric.title,
                submission=submission.name,
                notes=notes + doubts,
                criteria=criteria,
                protection=self.protection,
                partial=only is not None,
            )
        )

    def _is_template(self, submission: Submission | None) -> bool:
        """Checks such as "the deck is unchanged" pass on a stub, but nothing done earns nothing."""
        if submission is None:
            return False
        stubs = self.template.stubs
        return all(
            name in stubs and is_same_code(submission.files[name], stubs[name])
            for name in self.rubric.files
            if name in submission.files
        )

    def _on_reference(self, check: Check) -> Record | None:
        return self._reference_runs.record_of(check) if self.reference else None

    def _offences(
        self, criterion: Criterion, records: dict[Check, Record], files: dict[str, bytes]
    ) -> list[Offence]:
        if not criterion.forbid:
            return []
        ran = [records[check] for check in self.plan[criterion.name] if check in records]
        used = {origin for record in ran for origin in record.used}
        programs = {program for record in ran for program in record.programs}
        found = find_offences(files, criterion.forbid, used, programs)
        return [offence for offence in found if offence.file not in self.template.provided]


def _read_reference(rubric: Rubric, template: Template) -> Submission | None:
    if not rubric.reference_folder.is_dir() or not rubric.files:
        return None
    reference = read_submission(rubric.reference_folder, template)
    if reference.undecided:
        raise UsageError(f"Cannot use {rubric.reference_folder}: {' '.join(reference.notes)}")
    return reference if reference.files else None


def _with_offences(
    checks: list[CheckResult], offences: Sequence[Offence], sources: Sources
) -> list[CheckResult]:
    certain = [offence for offence in offences if offence.is_certain]
    if not certain:
        return checks
    names = listing(dict.fromkeys(f"`{offence.name}`" for offence in certain))
    first = certain[0]
    message = f"This criterion must be met without {names}: see {first.file}, line {first.line}."
    lines = dict.fromkeys((offence.file, offence.line) for offence in certain[:10])
    trace = [line for file, number in lines if (line := sources.line(file, number))]
    return [
        CheckResult(check.id, "forbidden", message, check.title, cause=message, trace=trace)
        for check in checks
    ]


def _doubts(
    criterion: Criterion, checks: list[CheckResult], offences: list[Offence], submission: Submission
) -> list[str]:
    """Why a person must look at this criterion. Of a hidden one, only that they must."""
    unjudged = sum(check.outcome in NOT_THE_STUDENTS for check in checks)
    is_unsure = offences and not any(offence.is_certain for offence in offences)
    reasons = []
    if unjudged and not submission.undecided:
        reasons.append(f"{count(unjudged, 'check')} could not be judged, and earned no points yet")
    if is_unsure:
        first = offences[0]
        reasons.append(
            f"{first.file}, line {first.line}, may use the forbidden `{first.name}`, "
            "or your own method of that name"
        )
    if reasons and criterion.hidden:
        reasons = ["an instructor must look at it"]
    return [f"{criterion.name}: {reason}." for reason in reasons]
