"""Grade the students for whom something has changed since the last run."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from grader.classroom.grades.adjustments import Change, start_adjustments
from grader.classroom.grades.by_hand import HandMarking
from grader.classroom.grades.final import Decisions, Terms, in_common, kept_baselines, settle
from grader.classroom.grades.lateness import Clock, Spent
from grader.classroom.grades.overview import Overview
from grader.classroom.grades.store import LastRun, Record, Store, key_of
from grader.classroom.platforms.rows import by_name, staff_page
from grader.classroom.platforms.students import Student
from grader.grading.fingerprint import Fingerprint
from grader.intake import read_template
from grader.model.result import redacted
from grader.reports.html import ForStaff, Link, render_report
from grader.rubric import Rubric
from grader.text import count

from .other_files import other_files
from .task import Attempt, Task, not_graded
from .workers import Workers


class Regrade:
    def __init__(
        self,
        rubric: Rubric,
        store: Store,
        workers: Workers,
        students: list[Student],
        changes: dict[str, list[Change]],
        clock: Clock,
    ) -> None:
        self._rubric, self._store, self._workers = rubric, store, workers
        self._students = {student.folder: student for student in sorted(students, key=by_name)}
        self._changes, self._clock = changes, clock
        self._last_run = store.load_last_run()
        # These hold each score as the instructor reads it, by the student's folder.
        self._old_scores = dict(self._last_run.scores)
        self._new_scores: dict[str, str] = {}
        self._spent: dict[str, Spent] = {}
        self._of_partners: dict[str, Decisions] = {}  # For a report that a whole group reads.
        # One member of each group is graded first, and the others take that result.
        self._leaders = {each.group: each.folder for each in students if each.group}
        self.by_hand = HandMarking(rubric, store.root)
        self.overview = Overview()
        self.graded = 0
        self.without_report: dict[str, str] = {}  # The reason for each, by the student's folder.

    def run(self, on_done: Callable[[], None]) -> None:
        """Bring every student's reports up to date, and call `on_done` once for each."""
        start_adjustments(self._store.root)
        self._store.remove_partial_files()

        def finish(task: Task, record: Record) -> None:
            self._count(task, record)
            on_done()

        fingerprint = Fingerprint(self._rubric, self._workers.job.secrets)
        setting = fingerprint.of_setting(*self._workers.machine())
        for of_partners in (False, True):
            tasks = self._tasks(fingerprint, setting, of_partners, on_unchanged=finish)
            for task, graded in self._workers.grade(tasks):
                graded = graded or not_graded(task, self._rubric, self._workers.protection())
                if problem := self._store.save(task.folder, graded):
                    self.without_report[task.folder] = problem
                self.graded += task.runs_checks
                finish(task, graded.record)
        self.by_hand.save()
        self._clock.save(self._store.root, (self._spent[folder] for folder in self._students))

    def _count(self, task: Task, record: Record) -> None:
        student = self._students[task.folder]
        final = settle(record.attempts, task.decisions, record.baselines)
        self._new_scores[task.folder] = _score_text(record)
        self._spent[task.folder] = Spent(student.id, student.name, final.free_days)
        if student.group:
            self._of_partners[task.folder] = task.decisions
        terms, attempt = task.decisions.attempts[final.chosen], task.attempts[final.chosen]
        self.overview.add(student, final, terms, attempt.submission.files)
        for at in final.to_mark:
            self.by_hand.offer(student, task.attempts[at].work, record.attempts[at].result)

    def _tasks(
        self,
        fingerprint: Fingerprint,
        setting: str,
        of_partners: bool,
        on_unchanged: Callable[[Task, Record], None],
    ) -> Iterator[Task]:
        """Submissions are read only as workers need them, so a class is never all in memory."""
        template = read_template(self._rubric.template_folder, self._rubric.files)
        students, policy = list(self._students.values()), self._rubric.late
        links = [None, *(Link(each.name, staff_page(each)) for each in students), None]
        for at, student in enumerate(students):
            folder, leader = student.folder, self._leaders.get(student.group, student.folder)
            if (leader != folder) != of_partners:
                continue
            record = self._store.load(folder)
            source = self._store.load(leader) if of_partners else record
            stored = {each.key: each for each in source.attempts} if source else {}
            attempts, terms = [], []
            counted = student.attempts() if policy else [student]
            for each in counted:
                submission, entries = each.read_all(template, newest_counts=policy is None)
                staff = ForStaff(links[at], links[at + 2], other_files(entries, submission))
                key, work = (
                    key_of(submission, setting),
                    self.by_hand.keep(each, submission, entries),
                )
                is_current = key in stored and fingerprint.are_unchanged(stored[key].inputs)
                attempts.append(
                    Attempt(key, submission, stored[key] if is_current else None, staff, work)
                )
                marks = self.by_hand.standings(each, work)
                terms.append(Terms(self._clock.submitted(each), marks, self._clock.lateness(each)))
            changes = self._changes.get(student.id, [])
            task = Task(
                folder, attempts, Decisions(terms, changes, policy), kept_baselines(changes, record)
            )
            if record and self._is_unchanged(task, record):
                on_unchanged(task, record)
                continue
            if record:
                self._old_scores.setdefault(folder, _score_text(record))
            yield task

    def _is_unchanged(self, task: Task, record: Record) -> bool:
        reused = [each.reusable and each.reusable.result for each in task.attempts]
        is_same = reused == [each.result for each in record.attempts]
        return is_same and self._store.has_reports(task.folder, record, task.digests)

    def report_for(self, readers: list[Student]) -> bytes:
        """The one report that these students get. Nothing in it is about only one of them."""
        reports = {self._store.report_path(each.folder).read_bytes() for each in readers}
        if len(reports) == 1:
            return reports.pop()
        record = self._store.load(readers[0].folder)
        assert record is not None
        decisions = in_common([self._of_partners[each.folder] for each in readers])
        final = settle(record.attempts, decisions, record.baselines)
        note = "This report is for the whole group. Your own grade may differ from it."
        result = replace(final.result, notes=[note, *final.result.notes])
        template = read_template(self._rubric.template_folder, self._rubric.files)
        files = readers[0].attempts()[final.chosen].read(template).files
        return render_report(redacted(result), files).encode()

    def moved_scores(self) -> list[str]:
        return sorted(
            f"{self._students[folder].label}: {self._old_scores[folder]} -> {new}"
            for folder, new in self._new_scores.items()
            if self._old_scores.get(folder, new) != new
        )

    def adjustment_warnings(self) -> list[str]:
        last_title = self._last_run.title
        if not self._changes or last_title in ("", self._rubric.title):
            return []
        return [
            f'This folder last held "{last_title}", and its adjustments.csv was applied to '
            f"{count(len(self._changes), 'student')}. If that was another assignment, use "
            "another --out."
        ]

    def mark_reported(self) -> None:
        """Until this is called, the next run will list the same scores as having moved."""
        self._store.save_last_run(LastRun(self._rubric.title, self._new_scores))


def _score_text(record: Record) -> str:
    """The checks' own score is included, since a score set by hand would hide a change in it."""
    text = f"{record.score} (review)" if record.status == "review" else f"{record.score}"
    if record.score != record.result.score:
        text += f" (the checks give {record.result.score})"
    return text
