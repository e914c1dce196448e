"""Give a class and its earlier terms to `grader.similarity`, and make its two files."""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, product
from pathlib import Path

from grader.classroom.grades.outputs import Notices
from grader.classroom.platforms.download import read_download
from grader.classroom.platforms.items import Item
from grader.classroom.platforms.naming import Hints
from grader.classroom.platforms.roster import joined_name
from grader.classroom.platforms.students import Student
from grader.classroom.platforms.tables import Table, escape_formula
from grader.errors import UsageError
from grader.intake import read_template
from grader.rubric import Rubric
from grader.similarity.findings import findings_of
from grader.similarity.masking import Names
from grader.similarity.page import similar_html
from grader.similarity.ranking import Person, Work, connected, rank
from grader.similarity.sources import sources_of
from grader.similarity.tokens import Provided
from grader.text import caseless, listing, printable

PAGE, RANKING = "staff/similar.html", "staff/similar.csv"
_Key = tuple[str, str]


def _identity(student: Student) -> _Key:
    """An id alone will not do, because Moodle's can be another person's in another term."""
    id = re.sub(r"~\d+$", "", student.id)  # This was added to a second submission with one id.
    return caseless(id), joined_name(student.name)


def _teams(terms: dict[str, list[Student]], partners: Iterable[Collection[str]]) -> dict[_Key, int]:
    """A number for each person, which their partners have too."""
    by_id = {student.id: _identity(student) for student in terms[""]}
    groups = [[by_id[id] for id in ids if id in by_id] for ids in partners]
    by_upload: dict[Item, list[_Key]] = {}  # The members of a Gradescope group have one upload.
    for student in chain(*terms.values()):
        by_upload.setdefault(student.uploads[0].item, []).append(_identity(student))
    teams = connected([*groups, *by_upload.values()])
    return {member: number for number, team in enumerate(teams) for member in team}


class Comparison:
    def __init__(self, rubric: Rubric, students: list[Student]) -> None:
        self._title = rubric.title
        self._template = read_template(rubric.template_folder, rubric.files)
        self._terms = {"": students}  # This term has no name.

    def add_past(
        self, paths: Sequence[Path], skip: Sequence[Path], stack: contextlib.ExitStack
    ) -> None:
        """Raises UsageError if a path holds no work, or is one of `skip`."""
        for path in paths:
            if path in skip:
                raise UsageError(f"--past {path} is part of this run. Name an earlier download.")
            students = read_download(
                path, Hints(self._template.wanted), [*skip, *paths], stack
            ).students
            if not any(sources_of(each.read(self._template).files)[0] for each in students):
                wanted = listing(self._template.wanted, "or")
                raise UsageError(
                    f"--past {path} holds no submission with {wanted}. "
                    "Name that term's download, or its folder of submissions."
                )
            term = path.relative_to(os.path.commonpath([each.parent for each in paths]))
            self._terms[printable(term.as_posix())] = students

    def files(self, partners: Iterable[Collection[str]] = ()) -> dict[str, bytes]:
        """`partners` has the ids in each group. Those who share one upload need not be listed."""
        works, notices = self._works(_teams(self._terms, partners))
        given = self._template.stubs | self._template.provided
        provided = Provided([it for name in given for it in sources_of({name: given[name]})[0]])
        ranking = rank(works, provided)
        notices["Not compared, having no code of their own that could be read"] = [
            person.name
            for at, work in enumerate(works)
            if not work.term and at not in ranking.weights
            for person in work.people
        ]
        rows = [
            [escape_formula(one.id), escape_formula(other.id), f"{pair.score:.3f}"]
            for pair in ranking.pairs
            for one, other in product(works[pair.first].people, works[pair.second].people)
        ]
        names = Names(
            name
            for each in chain(*self._terms.values())
            for name in (each.id, each.name, *each.aliases, each.group)
        )
        page = similar_html(self._title, works, provided, findings_of(ranking), notices, names)
        return {PAGE: page, RANKING: Table([["first", "second", "score"], *rows]).to_bytes()}

    def _works(self, teams: dict[_Key, int]) -> tuple[list[Work], Notices]:
        people: dict[Work, list[Person]] = {}  # What partners handed in together is one work.
        present = {_identity(student) for student in self._terms[""]}
        partial, sections, returning = [], [], []
        for term, students in self._terms.items():
            prefix = f"{term}/" if term else ""
            for student in students:
                sources, is_whole = sources_of(student.read(self._template).files)
                work = Work((), sources, teams[_identity(student)], student.submitted, term)
                people.setdefault(work, []).append(Person(prefix + student.id, student.name))
                if not is_whole:
                    partial.append(prefix + student.label)
                if term and student.folders_of_work:
                    sections.append(prefix + student.label)
                if term and _identity(student) in present:
                    returning.append(prefix + student.label)
        return [work._replace(people=tuple(each)) for work, each in people.items()], {
            "So long that only the start was compared": partial,
            "These may be whole terms. If so, give each its own --past": sections,
            "Taken for a present student's own earlier work, by the id and name": returning,
        }
