"""One run over a class: read the download, grade it, and write the class folder."""

import contextlib
import shlex
from collections.abc import Collection
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

from grader.classroom.grades import outputs
from grader.classroom.grades.adjustments import read_adjustments, suggest_id
from grader.classroom.grades.hand_back import GRADEBOOK, hand_back
from grader.classroom.grades.lateness import Clock
from grader.classroom.grades.store import Store
from grader.classroom.platforms import canvas, moodle
from grader.classroom.platforms.download import Download, read_download
from grader.classroom.platforms.feedback_zips import feedback_zip
from grader.classroom.platforms.gradebook import Gradebook
from grader.classroom.platforms.groups import Groups, read_groups, with_groups, without_strangers
from grader.classroom.platforms.naming import Hints
from grader.classroom.platforms.students import give_unique_ids_and_folders
from grader.classroom.platforms.tables import Table, read_table
from grader.classroom.platforms.worksheet_times import has_the_same_deadline
from grader.errors import UsageError
from grader.extras import needing
from grader.files import write_whole
from grader.rubric import Rubric
from grader.scoring.points import rounded
from grader.text import listing

from . import similar
from .regrade import Regrade
from .snapshot import snapshot_of
from .task import Job
from .workers import Workers, usable_cores


class ClassOptions(NamedTuple):
    path: Path
    out: Path
    jobs: int | None
    gradebook: Path | None
    column: str | None
    scale: bool = False
    platform_late_policy: str | None = None
    worksheet_zone: tzinfo | None = None
    groups: Path | None = None
    earlier: tuple[Path, ...] = ()
    platform: str | None = None
    similar: bool = False
    past: tuple[Path, ...] = ()
    cluster: str | None = None


class _Folders(NamedTuple):
    """The paths that the options name, resolved."""

    download: Path
    out: Path
    earlier: list[Path]
    past: list[Path]
    ours: list[Path]  # These may lie inside the download, and are no student's work.


def _folders_of(rubric: Rubric, options: ClassOptions) -> _Folders:
    """Raises UsageError if the options contradict each other."""
    path, out = options.path.resolve(), options.out.resolve()
    book = options.gradebook.resolve() if options.gradebook else None
    if out == path or book in (out / GRADEBOOK, out / canvas.IMPORT_FILE, out / "grades.csv"):
        raise UsageError(
            f"{options.out} would overwrite what you named. Choose another folder with --out."
        )
    earlier = list(dict.fromkeys(folder.resolve() for folder in options.earlier))
    if out in earlier:
        raise UsageError(f"{options.out} is this assignment's folder. Leave it out of --earlier.")
    if options.scale and not book:
        raise UsageError("--scale takes the maximum from a gradebook. Add --gradebook CSV.")
    ours = (out, rubric.root, rubric.path, *rubric.folders, book, options.groups, *earlier)
    past = list(dict.fromkeys(each.resolve() for each in options.past))
    return _Folders(path, out, earlier, past, [each.resolve() for each in ours if each])


def _read_class(
    rubric: Rubric,
    options: ClassOptions,
    folders: _Folders,
    cells: Collection[str],
    stack: contextlib.ExitStack,
) -> Download:
    """`cells` are those of the gradebook."""
    hints = Hints(rubric.files, cells, options.platform or "")
    download = read_download(folders.download, hints, [*folders.ours, *folders.past], stack)
    if not download.students:
        raise UsageError(
            f"There is no submission in {options.path}. Each must be a folder, an archive or "
            "a Python file."
        )
    return download


def _start_workers(
    rubric: Rubric, job: Job, options: ClassOptions, most: int
) -> contextlib.AbstractContextManager[Workers]:
    if options.cluster is None:
        return contextlib.closing(Workers(job, min(options.jobs or usable_cores(), most)))
    if options.jobs:
        raise UsageError("A cluster grades on all the threads of its workers. Leave out --jobs.")
    with needing("cluster", "--cluster"):
        from .cluster import cluster_workers
    return cluster_workers(options.cluster, rubric, job)


class ClassRun:
    def __init__(self, rubric: Rubric, options: ClassOptions, stack: contextlib.ExitStack) -> None:
        """Raises UsageError for bad input. The download and the workers stay open with `stack`."""
        folders = _folders_of(rubric, options)
        table = read_table(options.gradebook) if options.gradebook else None
        cells = {cell for row in table.rows for cell in row} if table else ()
        self.download = _read_class(rubric, options, folders, cells, stack)
        students = self.download.students
        secrets = (folders.download, folders.out, *folders.past, *folders.earlier)
        rubric = stack.enter_context(snapshot_of(rubric, secrets))
        job = Job(rubric.path, secrets, rubric.copied_from)
        self.workers = stack.enter_context(_start_workers(rubric, job, options, len(students)))
        if rubric.problems:  # The worker raises them, together with those of the checks.
            self.workers.protection()

        self._rubric, self._options, self._store = rubric, options, Store(folders.out)
        self._strangers: list[str] = []
        self._idle_groups = self._form_groups(table)
        self._adjustments = read_adjustments(folders.out, rubric, students)
        students += self._adjustments.absent
        give_unique_ids_and_folders(students)
        self.gradebook = self._open_gradebook(table) if table else None
        self._comparison = (
            self._compare(folders, stack) if options.similar or folders.past else None
        )
        self._clock = self._make_clock(folders, cells)
        changes = self._adjustments.changes
        self.regrade = Regrade(rubric, self._store, self.workers, students, changes, self._clock)

    def _open_gradebook(self, table: Table) -> Gradebook:
        students, platform = self.download.students, self.download.platform
        gradebook = Gradebook(table, self._rubric.title, self._options.column, students, platform)
        gradebook.copy_to_students()
        if self._options.scale:
            gradebook.scale_to_column(self._rubric.class_points)
        return gradebook

    def _compare(self, folders: _Folders, stack: contextlib.ExitStack) -> similar.Comparison:
        present = [each for each in self.download.students if not each.is_absent]
        comparison = similar.Comparison(self._rubric, present)
        comparison.add_past(folders.past, [folders.download, *folders.ours], stack)
        return comparison

    def _make_clock(self, folders: _Folders, cells: Collection[str]) -> Clock:
        rubric, zone = self._rubric, self._options.worksheet_zone
        is_same = False
        if rubric.due and self.download.platform == "Moodle":
            is_same = has_the_same_deadline(cells, folders.download, rubric.due)
        return Clock(rubric, self.download, self._adjustments, folders.earlier, zone, is_same)

    def _form_groups(self, gradebook: Table | None) -> list[str]:
        """Gives the groups that handed in nothing."""
        students = self.download.students
        groups: Groups = {}
        if self._options.groups:
            listed = read_groups(self._options.groups)
            groups, self._strangers = without_strangers(listed, students, gradebook)
        elif gradebook and self.download.platform == "Moodle":
            groups = moodle.groups_in(gradebook, students)
        students[:], idle = with_groups(students, groups)
        return idle

    def write_class_files(self) -> tuple[list[str], outputs.Notices]:
        """Returns the names of the files that were written, and what to tell the instructor."""
        overview = self.regrade.overview
        files = {"grades.csv": outputs.grades_csv(overview, self._rubric.late is not None)}
        advice: outputs.Notices = {}
        if self.gradebook:
            policies = self._rubric.late is not None, self._options.platform_late_policy
            filled, advice = hand_back(self.gradebook, overview, *policies)
            files |= filled
        students = [row.student for row in overview.rows]
        reported = [each for each in students if each.folder not in self.regrade.without_report]
        zipped, not_zipped = feedback_zip(self.download.platform, reported, self.regrade.report_for)
        files |= zipped
        if self._comparison:
            files |= self._comparison.files([(each.id, *each.partners) for each in students])
        moved = {"Scores that moved": self.regrade.moved_scores()}
        warnings = self._warnings() | advice | not_zipped
        files["index.html"] = outputs.index_html(
            self._rubric.title, overview, moved | warnings, has_similar=similar.PAGE in files
        )
        for name, content in files.items():
            write_whole(self._store.root / name, content)
        # The page has its own section for these, so only the terminal lists them as a notice.
        to_review = [row for row in overview.rows if row.status == "review"]
        reviews = [
            f"{row.student.label}: {' '.join(row.notes)}"
            for row in to_review
            if not row.only_waits_for_marks
        ]
        return list(files), moved | {"Need review": reviews} | warnings

    def _warnings(self) -> outputs.Notices:
        students, rubric, rows = self.download.students, self._rubric, self.regrade.overview.rows
        tallies = self.regrade.overview.tallies
        command = shlex.join(["grade", "by-hand", str(self._options.out)])
        warnings = {
            f"Still to mark, with {command}": self.regrade.by_hand.waiting(),
            "Marked when the page left out long prose and pasted pictures, so mark again": list(
                dict.fromkeys(self.regrade.by_hand.marked_in_part)
            ),
            "Scored, but the report could not be written, and is in no zip": [
                f"{each.label}: {self.regrade.without_report[each.folder]}"
                for each in students
                if each.folder in self.regrade.without_report
            ],
            "Not placed with any student": self.download.unplaced,
            "These may be sections. If so, use --platform sections": [
                f"{each.label} holds {listing(each.folders_of_work)}"
                for each in students
                if each.folders_of_work
            ],
            "Drafts, which were graded but never submitted": [
                each.label for each in students if each.is_draft
            ],
            "Not understood in the groups file": self._strangers,
            "Groups that handed in nothing": self._idle_groups,
            "Alone in a group": [
                f"{each.label}: {each.group}"
                for each in students
                if each.group and not each.partners
            ],
            "Scored by hand, with no submission": [
                f"{each.label}. {suggest_id(each.id, students)}"
                if each.name == each.id
                else each.label
                for each in self._adjustments.absent
            ],
            "Check the lateness": self._clock.warnings(),
            "Left from an earlier run, and not counted": self._store.folders_other_than(students),
            "Check the adjustments": self.regrade.adjustment_warnings() + self._adjustments.unused,
            "Above the maximum": [
                f"{row.student.label}: {row.score}"
                for row in rows
                if row.score > rounded(rubric.class_points + rubric.extra_points)
            ]
            + [
                f"{row.student.label}: {points} of {tally.max_score} for {name}"
                for row in rows
                for points, (name, tally) in zip(row.criteria, tallies.items(), strict=True)
                if points and points > tally.max_score
            ],
        }
        if self.gradebook:
            warnings["Other scores in the gradebook were replaced"] = self.gradebook.overwritten
            warnings["Handed in nothing"] = self.gradebook.absent()
            warnings["Check the gradebook"] = self.gradebook.warnings(rounded(rubric.class_points))
        else:
            warnings["Check the gradebook"] = [
                f"{name} is from an earlier run. Use --gradebook to fill it in again."
                for name in (GRADEBOOK, canvas.IMPORT_FILE)
                if (self._store.root / name).exists()
            ]
        if not self._comparison and (self._store.root / similar.RANKING).exists():
            warnings["Left from an earlier run with --similar"] = [similar.PAGE, similar.RANKING]
        return warnings
