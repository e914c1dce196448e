"""Match a gradebook's rows to students. A score in the wrong row is worse than one left out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from grader.errors import UsageError

from .students import Student
from .tables import simplified

NAME_HEADER = re.compile(r"name|^student$|nom|naam", re.I)
KEY_HEADER = re.compile(
    rf"{NAME_HEADER.pattern}|\b(id|nr|sid)\b|id$|ident|number|nummer|login|user|mail|matrik", re.I
)
_ANONYMOUS = re.compile(r"anon|participant", re.I)


class Matching(NamedTuple):
    columns: tuple[int, ...]
    owners: dict[int, Student]  # The key is the row's index.
    is_by_name: bool = False


def is_canvas_export(header: list[str]) -> bool:
    return canvas_id_column(header) is not None


def canvas_id_column(header: list[str]) -> int | None:
    """The columns before it hold the name."""
    cells = [simplified(cell).replace(" ", "") for cell in header]
    starts = (["student", "id"], ["lastname", "firstname", "id"])
    return next((len(start) - 1 for start in starts if cells[: len(start)] == start), None)


def has_canvas_ids(header: list[str], platform: str) -> bool:
    """Whether the download and the gradebook both come from Canvas."""
    return platform == "Canvas" and is_canvas_export(header)


def id_key(text: str) -> str:
    """An id without what spreadsheets add or drop, so that #031 and 31.0 are equal."""
    return re.sub(r"(?<=\d)[.,]0+$", "", text.strip()).lstrip("#'").lstrip("0").casefold()


def _words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFD", text)
    letters = "".join(each for each in decomposed if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", letters.casefold())


def participant(cell: str) -> str:
    """The number in Moodle's "Participant 3107", in any language."""
    found = re.fullmatch(r"[^\d@]{5,}?(\d+)", cell.strip())
    return found[1] if found else ""


def _email_user(cell: str) -> str:
    return id_key(cell.partition("@")[0]) if "@" in cell else ""


def _sorted_name(text: str) -> str:
    return " ".join(sorted(_words(text)))


def joined_name(text: str) -> str:
    return "".join(_words(text))


# A rule turns a cell into a key, which names a student if it is among their `_keys_of`.
_Rule = Callable[[str], str]
_NAME_RULES = (_sorted_name, joined_name)


def _keys_of(student: Student, rule: _Rule) -> set[str]:
    if rule in _NAME_RULES:
        return {rule(student.name)}
    if rule is participant:
        return {student.id}
    return {id_key(each) for each in (student.id, *student.aliases)}


def _match(
    rule: _Rule, columns: tuple[int, ...], rows: list[list[str]], students: list[Student]
) -> dict[int, Student]:
    """The owner of each row. A key that two students or two rows share matches nobody."""
    pairs = [(key, student) for student in students for key in _keys_of(student, rule)]
    keys = [rule(" ".join(row[at] for at in columns)) for row in rows]
    claimed, written = Counter(key for key, _ in pairs), Counter(keys)
    owners = {key: student for key, student in pairs if key and claimed[key] == written[key] == 1}
    return {row: owners[key] for row, key in enumerate(keys) if key in owners}


def name_fits(student: Student, names: str) -> bool:
    """Ids of different systems coincide by chance, so a row's name must not contradict."""
    if student.name == student.id or _ANONYMOUS.fullmatch(student.name) or not _words(names):
        return True
    theirs = joined_name(student.name)
    is_placeholder = _words(student.name)[:1] == _words(names)[:1]
    parts = [word for word in (*_words(names), joined_name(names)) if len(word) > 1]
    return is_placeholder or any(part in theirs for part in parts)


def name_columns(header: list[str]) -> list[int]:
    named = [at for at, cell in enumerate(header) if NAME_HEADER.search(cell)]
    return [at for at in named if "user" not in header[at].lower()]


def _rules_to_try(
    header: list[str], columns: list[int], platform: str
) -> Iterator[tuple[_Rule, tuple[int, ...]]]:
    """Each rule with the columns that it reads. A first and a last name are also read together."""
    named = name_columns(header)
    for rule in (id_key, _email_user, participant, *_NAME_RULES):
        if rule is not participant or platform == "Moodle":
            yield from ((rule, (at,)) for at in columns)
        if rule is _sorted_name and len(named) > 1:
            yield rule, tuple(named[:2])


def _without_namesakes(best: Matching, found: list[Matching], rows: list[list[str]]) -> Matching:
    """If a column has most students' ids, drop name matches whose row has another id there."""
    for ids in (each for each in found if best.is_by_name and not each.is_by_name):
        agreeing = sum(best.owners.get(row) is student for row, student in ids.owners.items())
        if 2 * agreeing >= len(best.owners):
            owners = {
                row: student
                for row, student in best.owners.items()
                if row in ids.owners
                or not student.id.isdigit()
                or not rows[row][ids.columns[0]].strip()
            }
            return best._replace(owners=owners)
    return best


def possible_rows(
    header: list[str], rows: dict[int, list[str]], students: list[Student], platform: str
) -> dict[str, set[int]]:
    """For each student id, the rows that have the student's id or name in any column."""
    columns = [at for at, cell in enumerate(header) if KEY_HEADER.search(cell)] or [0]
    if has_canvas_ids(header, platform):
        columns = [0]  # Canvas's ids were tried, and the other ids belong to other systems.
    possible: dict[str, set[int]] = {student.id: set() for student in students}
    for rule, span in _rules_to_try(header, columns, platform):
        by_key: dict[str, set[int]] = {}
        for number, row in rows.items():
            by_key.setdefault(rule(" ".join(row[at] for at in span)), set()).add(number)
        for student in students:
            for key in _keys_of(student, rule) - {""}:
                possible[student.id].update(by_key.get(key, ()))
    return possible


def match_rows(
    header: list[str], rows: list[list[str]], students: list[Student], platform: str, skip: int
) -> Matching:
    """Use the column that matches the most students. `skip` is the column of scores."""
    if platform == "Canvas" and (column := canvas_id_column(header)):
        # Names are not compared, because a group's upload has the group's name and a member's id.
        return Matching((column,), _match(id_key, (column,), rows, students))
    named = name_columns(header)
    names = [" ".join(row[at] for at in named) for row in rows]
    columns = [at for at in range(len(header)) if at != skip]
    # Marks or partners may look like ids, so other columns count only if no likely one does.
    for tried in ([at for at in columns if KEY_HEADER.search(header[at])], columns):
        found = []
        for rule, span in _rules_to_try(header, tried, platform):
            owners = _match(rule, span, rows, students)
            owners = {row: each for row, each in owners.items() if name_fits(each, names[row])}
            found.append(Matching(span, owners, rule in _NAME_RULES))
        found.sort(key=lambda each: -len(each.owners))
        if found and found[0].owners:
            _refuse_conflicts(header, found)
            return _without_namesakes(found[0], found, rows)
    return Matching((0,), {})


def _refuse_conflicts(header: list[str], found: list[Matching]) -> None:
    best = found[0]
    for rival in (each for each in found[1:] if 2 * len(each.owners) > len(best.owners)):
        for row, student in rival.owners.items():
            if best.owners.get(row, student) is not student:
                one, other = (header[each.columns[0]] for each in (best, rival))
                raise UsageError(
                    f'The gradebook\'s columns "{one}" and "{other}" put {student.name} in '
                    "different rows. Remove the column that does not identify these submissions."
                )
