"""What the markers' files say when they are read together."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from grader.model.result import Line, Remark
from grader.scoring.points import exact, rounded
from grader.text import listing, printable

from .log import Comment, Entry, Item, Mark, Rename, Undo
from .sheet import Question


class Standing(NamedTuple):
    """Where one piece of work stands, under one criterion."""

    score: Fraction | None  # It is None until a person has settled it.
    remarks: list[Remark] = []
    problem: str = ""  # Why there is no score, unless nobody has marked it yet.


class Marks:
    def __init__(self, entries: Iterable[Entry]) -> None:
        written = {entry.id: entry for entry in entries}  # A second copy changes nothing.
        self.ids = written.keys()
        self._marks: dict[tuple[str, str], list[Mark]] = {}
        self._by_student: dict[tuple[str, str], list[Mark]] = {}
        self._items: dict[str, list[Item]] = {}
        self._renames: dict[str, dict[str, list[Rename]]] = {}
        in_force = _in_force(written)
        for entry in [*in_force, *_undone_but_used(written, in_force)]:
            if isinstance(entry, Item):
                self._items.setdefault(entry.criterion, []).append(entry)
            elif isinstance(entry, Rename) and not _deletes_unseen(entry, in_force):
                renames = self._renames.setdefault(entry.criterion, {})
                renames.setdefault(entry.text, []).append(entry)
            elif isinstance(entry, Mark):
                self._marks.setdefault((entry.criterion, entry.work), []).append(entry)
                if entry.done:
                    for student in entry.students:
                        self._by_student.setdefault((entry.criterion, student), []).append(entry)

    def renames(self, question: Question) -> dict[str, list[Rename]]:
        return self._renames.get(question.name, {})

    def text_now(self, question: Question, text: str) -> str:
        """An item's present words, or none if it was deleted.

        The rubric's own items keep their words, and so does one that markers renamed differently.
        """
        seen = set()
        while text not in question.items and text not in seen:
            seen.add(text)
            targets = {rename.to for rename in self.renames(question).get(text, ())}
            text = targets.pop() if len(targets) == 1 else text
        return text

    def _as_now(self, question: Question, mark: Mark) -> Mark:
        if not self.renames(question):
            return mark
        now = {text: self.text_now(question, text) for text in mark.items}
        comments = (replace(it, text=now.get(it.text, it.text)) for it in mark.comments)
        items = list(dict.fromkeys(filter(None, now.values())))
        return replace(mark, items=items, comments=[each for each in comments if each.text])

    def of(self, question: Question, work: str) -> list[Mark]:
        """There are several if people marked it without seeing each other's marks."""
        return [self._as_now(question, it) for it in self._marks.get((question.name, work), ())]

    def of_other_work(self, question: Question, work: str, students: Iterable[str]) -> list[Mark]:
        found = (mark for id in students for mark in self._by_student.get((question.name, id), ()))
        others = {mark.id: mark for mark in found if mark.work != work}
        return [self._as_now(question, mark) for mark in others.values()]

    def added_items(self, question: Question) -> dict[str, list[Item]]:
        """The items that were made on the page. One in the rubric with the same text wins."""
        added: dict[str, list[Item]] = {}
        for item in self._items.get(question.name, ()):
            text = self.text_now(question, item.text)
            if text and text not in question.items:
                added.setdefault(text, []).append(item)
        return added

    def points_of(self, question: Question, text: str) -> set[float]:
        """One number, unless the item is unknown or two markers gave it different points."""
        if text in question.items:
            return {question.items[text]}
        return {item.points for item in self.added_items(question).get(text, ())}

    def standing(self, question: Question, work: str, students: Collection[str]) -> Standing:
        marks = self.of(question, work)
        done = [mark for mark in marks if mark.done]
        if not done:
            has_changed = self.of_other_work(question, work, students)
            problem = "The work has changed since it was marked." if has_changed else ""
            return Standing(None, problem=problem)
        if problem := self._problem(question, done):
            return Standing(None, problem=printable(problem))
        points = {text: exact(*self.points_of(question, text)) for text in done[0].items}
        most = exact(question.points)
        score = sum(points.values(), Fraction(0) if question.from_zero else most)
        return Standing(min(max(score, Fraction(0)), most), _remarks(points, comments_of(marks)))

    def _problem(self, question: Question, done: list[Mark]) -> str:
        if len({frozenset(mark.items) for mark in done}) > 1:
            return f"The marks of {listing(sorted({mark.marker for mark in done}))} disagree."
        if any(mark.from_zero != question.from_zero for mark in done):
            start = "full marks" if question.from_zero else "0"
            return f"It was marked when the items counted from {start}, and they no longer do."
        for text in done[0].items:
            if not (points := self.points_of(question, text)):
                return f'It was marked with the item "{text}", which is no longer there.'
            if len(points) > 1:
                return f'The markers disagree on the points of the item "{text}".'
        return ""


def _in_force(by_id: dict[str, Entry]) -> list[Entry]:
    """The entries that were neither undone nor replaced."""
    undone = {id for entry in by_id.values() if isinstance(entry, Undo) for id in entry.replaces}
    live = [it for it in by_id.values() if it.id not in undone and not isinstance(it, Undo)]
    replaced: set[str] = set()
    waiting = [id for entry in live for id in entry.replaces]
    while waiting:  # What an undone entry replaced stays replaced, if someone has built on it.
        id = waiting.pop()
        if id not in replaced and id in by_id:
            replaced.add(id)
            waiting += by_id[id].replaces
    return [entry for entry in live if entry.id not in replaced]


def _undone_but_used(by_id: dict[str, Entry], in_force: list[Entry]) -> list[Item]:
    """An item stays, though its maker undid it, while a colleague's mark uses it."""
    used = {(it.criterion, text) for it in in_force if isinstance(it, Mark) for text in it.items}
    used -= {(it.criterion, it.text) for it in in_force if isinstance(it, Item)}
    undone = {id for entry in by_id.values() if isinstance(entry, Undo) for id in entry.replaces}
    made = (it for it in by_id.values() if isinstance(it, Item) and not it.replaces)
    return [item for item in made if item.id in undone and (item.criterion, item.text) in used]


def _deletes_unseen(rename: Rename, in_force: list[Entry]) -> bool:
    """Whether a colleague has made, or changed, an item that this would delete too."""
    if rename.to:
        return False
    own = [it for it in in_force if not isinstance(it, Undo) and it.criterion == rename.criterion]
    texts, renames = {rename.text}, [it for it in own if isinstance(it, Rename)]
    while earlier := {it.text for it in renames if it.to in texts} - texts:
        texts |= earlier
    return any(isinstance(it, Item) and it.text in texts and it.id not in rename.seen for it in own)


def comments_of(marks: Iterable[Mark]) -> list[Comment]:
    comments = {comment for mark in marks for comment in mark.comments}
    return sorted(comments, key=lambda it: (it.file, it.line, it.text))


def _remarks(points: dict[str, Fraction], comments: list[Comment]) -> list[Remark]:
    """An item that was made from a comment is shown once, at that comment's line."""
    commented = {comment.text for comment in comments}
    comments = [*(Comment(text) for text in points if text not in commented), *comments]
    unshown, remarks = dict(points), []
    for each in comments:
        line = Line(printable(each.file), each.line, printable(each.quote), cell=each.cell)
        worth = rounded(unshown.pop(each.text, Fraction(0)))
        remarks.append(Remark(printable(each.text), worth, line if each.file else None))
    return remarks
