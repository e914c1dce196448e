"""One marker's view of a class folder. It is read anew each time, as others write there too."""

import threading
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import UsageError

from . import log
from .marks import Marks
from .sheet import Answer, Question, Sheet, load_sheet, sheet_path


class Part(NamedTuple):
    number: int = 1
    of: int = 1


class Desk:
    def __init__(self, folder: Path, marker: str, part: Part) -> None:
        """Raises UsageError if there is nothing to mark, or a marker's file is damaged."""
        self.folder, self.marker, self._part = folder, marker, part
        self.log = log.log_path(folder, marker)
        self._lock = threading.Lock()
        self._answers: dict[str, Answer] = {}
        if not self.state()["answers"]:
            raise UsageError(
                f"There is no work to mark in {'this part of ' * (part.of > 1)}{folder}."
            )
        log.prepare(self.log)

    def version(self) -> str:
        """It changes whenever `state` may have."""
        paths = [sheet_path(self.folder), *log.log_files(self.folder)]
        found = [path.stat() for path in paths if path.exists()]
        return str(hash(tuple((each.st_mtime_ns, each.st_size) for each in found)))

    def state(self) -> dict[str, Any]:
        with self._lock:
            version, sheet = self.version(), load_sheet(self.folder)
            marks = Marks(log.read_logs(self.folder))
            self._answers |= {answer.key: answer for answer in sheet.answers}
        answers = self._share_of(sheet)
        return {
            "version": version,
            "title": sheet.title,
            "marker": self.marker,
            "part": f"part {self._part.number} of {self._part.of}" if self._part.of > 1 else "",
            "answers": [{"key": it.key, "names": list(it.students.values())} for it in answers],
            "questions": [_question_state(each, answers, marks) for each in sheet.questions],
        }

    def _share_of(self, sheet: Sheet) -> list[Answer]:
        places = {key: place for place, key in enumerate(sheet.arrivals)}
        part = self._part
        return [it for it in sheet.answers if places[it.key] % part.of == part.number - 1]

    def answer(self, key: str) -> Answer | None:
        return self._answers.get(key)

    def record(self, entries: list[log.Entry]) -> None:
        with self._lock:
            for entry in entries:
                entry.marker = self.marker
                if isinstance(entry, log.Mark) and (answer := self.answer(entry.work)):
                    entry.students = list(answer.students)
                if isinstance(entry, log.Rename):
                    entry.seen = [
                        it.id for it in log.read_logs(self.folder) if isinstance(it, log.Item)
                    ]
                log.append(self.log, entry)


def _question_state(question: Question, answers: list[Answer], marks: Marks) -> dict[str, Any]:
    items: list[dict[str, Any]] = [
        {"text": text, "points": points, "ids": []} for text, points in question.items.items()
    ]
    for text, entries in marks.added_items(question).items():
        points = marks.points_of(question, text)
        agreed = points.pop() if len(points) == 1 else None
        items.append({"text": text, "points": agreed, "ids": [entry.id for entry in entries]})
    views = {}
    for answer in answers:
        own = marks.of(question, answer.key)
        problem = marks.standing(question, answer.key, answer.students).problem
        offers = [mark for mark in own if mark.done]
        offers = offers or marks.of_other_work(question, answer.key, answer.students)
        views[answer.key] = {"marks": own, "problem": problem, "offers": offers if problem else []}
    return {
        "name": question.name,
        "points": question.points,
        "fromZero": question.from_zero,
        "items": items,
        "renamed": [
            {"text": text, "now": marks.text_now(question, text), "ids": [it.id for it in renames]}
            for text, renames in marks.renames(question).items()
        ],
        "views": views,
    }
