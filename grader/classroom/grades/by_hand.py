"""Gather the work that a person has to mark, and look up the marks that it has."""

import contextlib
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.platforms.students import Student
from grader.errors import UsageError
from grader.intake.entries import Entry, is_clutter
from grader.marking.log import append, log_path, read_logs
from grader.marking.marks import Marks, Standing
from grader.marking.notebooks import extras_of_cells, was_shown_in_part
from grader.marking.sheet import (
    Answer,
    Question,
    Work,
    load_sheet,
    released_key,
    save_plots,
    save_sheet,
    save_work,
)
from grader.model.notebook import SUFFIX
from grader.model.result import Result
from grader.model.submission import Submission
from grader.reports import words
from grader.reports.problems import problems_of
from grader.rubric import Rubric
from grader.text import count, printable

_MAX_OTHER_BYTES = 20 * 1024**2


class HandMarking:
    def __init__(self, rubric: Rubric, folder: Path) -> None:
        self._title, self._folder = rubric.title, folder
        self._questions = [Question.of(each) for each in rubric.criteria if each.by_hand]
        self._marks = Marks(read_logs(folder) if self._questions else ())
        self._answers: dict[str, Answer] = {}
        self._students_before: dict[str, Collection[str]] = {}  # By the key of their work.
        with contextlib.suppress(UsageError):
            self._students_before = {it.key: it.students for it in load_sheet(folder).answers}
        self.marked_in_part: list[str] = []  # Their marker was not shown all of the notebook.

    def keep(self, student: Student, submission: Submission, entries: list[Entry]) -> str:
        """Store the work for the marking page, and give its key."""
        if not self._questions:
            return ""
        work, room = Work(submission.files), _MAX_OTHER_BYTES
        graded = set(submission.paths.values())
        for name, path in submission.paths.items():
            if name.endswith(SUFFIX):
                work.cells[name] = extras_of_cells(
                    next(it for it in entries if it.path == path).read()
                )
        for entry in entries:
            if entry.path not in graded and not is_clutter(entry.parts, ()):
                content = _content(entry) if entry.size <= room else None
                if content is None:
                    work.left_out.append(f"{printable(entry.path)} ({entry.size} bytes)")
                else:
                    work.others[printable(entry.path)] = content
                    room -= entry.size
        if not entries:
            work.left_out.append("anything, because no file could be read")
        key = work.key(student.group or student.id)
        save_work(self._folder, key, work)
        if self._carry_over(student, key) and any(map(was_shown_in_part, work.cells.values())):
            self.marked_in_part.append(student.label)
        return key

    def _carry_over(self, student: Student, key: str) -> bool:
        """Copy the student's marks from the key that format 1 had for this work, if there are any.

        Each is copied once, so that it does not also go to a later version of the notebook.
        Gives whether such a copy still counts.
        """
        old = released_key(key)
        copies = [
            replace(
                mark, id=f"{mark.id}/{student.id}", work=key, replaces=[], students=[student.id]
            )
            for question in self._questions
            if old != key
            for mark in self._marks.of(question, old)
            if student.id in (*mark.students, *self._students_before.get(old, ()))
        ]
        copies = [copy for copy in copies if copy.id not in self._marks.ids]
        for copy in copies:
            append(log_path(self._folder, "carried-over"), copy)
        if copies:
            self._marks = Marks(read_logs(self._folder))
        now = (mark for question in self._questions for mark in self._marks.of(question, key))
        return any(mark.done and mark.id.endswith(f"/{student.id}") for mark in now)

    def standings(self, student: Student, key: str) -> dict[str, Standing]:
        return {it.name: self._marks.standing(it, key, [student.id]) for it in self._questions}

    def offer(self, student: Student, key: str, result: Result) -> None:
        """Put the work on the marking page."""
        if key:
            save_plots(self._folder, key, result.plots)
            checks = sum(len(criterion.checks) for criterion in result.criteria)
            leads = []
            with contextlib.suppress(Exception):  # It spoils their report too, which is listed.
                leads = [problem.lead for problem in problems_of(result)]
            answer = Answer(key, {}, leads, checks, checks - len(words.failed_checks(result)))
            answer = self._answers.setdefault(key, answer)
            answer.students = dict(sorted({**answer.students, student.id: student.label}.items()))

    def save(self) -> None:
        save_sheet(self._folder, self._title, self._questions, self._answers.values())

    def waiting(self) -> list[str]:
        left = Counter(
            question.name
            for question in self._questions
            for key in self._answers
            if self._marks.standing(question, key, ()).score is None
        )
        total = count(len(self._answers), "answer")
        return [f"{name}: {number} of {total}" for name, number in left.items()]


def _content(entry: Entry) -> bytes | None:
    try:
        return entry.read()
    except Exception:  # A file that was not graded must not stop the class.
        return None
