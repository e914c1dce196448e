"""Partners, who hand in one piece of work and get one score."""

import html
import re
from itertools import zip_longest
from pathlib import Path

from grader.errors import UsageError
from grader.text import printable

from .roster import id_key, participant
from .students import Student, find_student, from_uploads, students_with_id, without_work
from .tables import Table, read_table, simplified

Groups = dict[str, dict[str, str]]  # For each group, the name of each member by their id.
_GROUP_HEADERS = ("group", "group_name", "group name", "team")
_ID_HEADERS = ("id", "canvas_user_id")


def read_groups(path: Path) -> Groups:
    table = read_table(path)
    start = table.header_index(re.compile("group|team", re.I))
    header = [simplified(cell) for cell in table.rows[start]] if table.rows else []
    group_column, id_column = (
        next((name for name in names if name in header), None)
        for names in (_GROUP_HEADERS, _ID_HEADERS)
    )
    if group_column is None or id_column is None:
        raise UsageError(f"{path} must have the columns group and id. Begin it with that line.")
    groups: Groups = {}
    spellings: dict[str, str] = {}
    for line, row in enumerate(table.rows[start + 1 :], start + 2):
        cells = {name: printable(cell.strip()) for name, cell in zip(header, row, strict=False)}
        group, id = cells.get(group_column, ""), cells.get(id_column, "")
        id = re.sub(r"^(\d+)\.0$", r"\1", id)  # A spreadsheet may have added this.
        if (group and not id) or any(cell.strip() for cell in row[len(header) :]):
            raise UsageError(f"{path}, line {line}: write one group and one id on each line.")
        # A student with no group works alone. Files that were joined have the header again.
        if group and (simplified(group), simplified(id)) != (group_column, id_column):
            group = spellings.setdefault(simplified(group), " ".join(group.split()))
            groups.setdefault(group, {})[id] = cells.get("name") or id
    if not groups:
        raise UsageError(f"{path} names no group. Write a group and an id on each line.")
    return groups


def plain_name(name: str) -> str:
    """The name as Moodle writes it in a download: `R&D_1: Ada's` is `Ramp;D 1 Adas`."""
    escaped = html.escape(name, quote=False)
    return simplified(re.sub(r"""[&"`|':/\\]""", "", escaped).replace("_", " "))


def _enrolled_ids(known: list[str], gradebook: Table) -> set[str]:
    """The ids in the gradebook's column that holds the most `known` ones."""
    columns = [
        {id_key(id) for cell in column for id in (cell, cell.partition("@")[0], participant(cell))}
        for column in zip_longest(*gradebook.rows, fillvalue="")
    ]
    shared = [len(column.intersection(map(id_key, known))) for column in columns]
    best = (column for column, size in zip(columns, shared, strict=True) if size == max(shared))
    return set().union(*best)


def without_strangers(
    groups: Groups, students: list[Student], gradebook: Table | None
) -> tuple[Groups, list[str]]:
    """Leave out the ids that cannot be a student's, and list them.

    A partner who handed in nothing is not in the download, so an unknown id is not wrong as such.
    """
    names = set(map(plain_name, groups))
    ids = [student.id for student in students if plain_name(student.name) not in names]
    enrolled = _enrolled_ids(ids, gradebook) if gradebook else set()

    def why_not(id: str) -> str:
        if found := students_with_id(id, students):
            return "fits several students" if len(found) > 1 else ""
        if gradebook:
            return "" if id_key(id) in enrolled else "is not an id of the download or the gradebook"
        separators = set(re.findall(r"[ ,;&/@]", id)) - set("".join(ids) or "@")
        is_unlike = separators or (ids and all(map(str.isdigit, ids)) and not id.isdigit())
        return "is not like the ids in the download" if is_unlike else ""

    kept: Groups = {group: {} for group in groups}
    problems = []
    for group, members in groups.items():
        for id, name in members.items():
            if why := why_not(id):
                problems.append(f'{group}: "{id}" {why}, so it gets no score.')
            else:
                kept[group][id] = name
    return {group: members for group, members in kept.items() if members}, problems


def with_groups(students: list[Student], groups: Groups) -> tuple[list[Student], list[str]]:
    """Every member gets the group's work. Also gives the groups that handed in nothing."""
    names: dict[str, list[str]] = {}
    for name in groups:
        names.setdefault(plain_name(name), []).append(name)
    ids = {id for members in groups.values() for id in members}
    # Work may come under the group's name. Moodle then adds a number that is no student's id.
    under_name: dict[str, list[Student]] = {}
    people = []
    for student in students:
        is_one_of_them = student.id == student.name and (student.id in ids or student.id.isdigit())
        if plain_name(student.name) in names and not is_one_of_them:
            group, *alike = names[plain_name(student.name)]
            if alike:
                raise UsageError(
                    f'The work under "{student.name}" may be that of "{group}" or of "{alike[0]}". '
                    "Rename one of these groups, and download the work again."
                )
            under_name.setdefault(group, []).append(student)
        else:
            people.append(student)
    joined: dict[str, Student] = {}
    group_of: dict[str, str] = {}
    idle = []
    for group, listed in groups.items():
        found = [find_student(id, people) or without_work(id, name) for id, name in listed.items()]
        members = list({member.id: member for member in found}.values())
        for member in members:
            if group_of.setdefault(member.id, group) != group:
                raise UsageError(
                    f'{member.label} is in the groups "{group_of[member.id]}" and "{group}". '
                    "Leave them in one."
                )
        authors = [*under_name.get(group, ()), *(each for each in members if not each.is_absent)]
        if authors:
            joined |= {member.id: _member(member, group, members, authors) for member in members}
        else:
            idle.append(group)
    return [*(each for each in people if each.id not in joined), *joined.values()], idle


def _member(person: Student, group: str, members: list[Student], authors: list[Student]) -> Student:
    """With times, all that the partners handed in are attempts. Without, they must agree."""
    authors = sorted(authors, key=lambda author: author.late == "yes")
    uploads = {each.item.name: each for author in authors for each in author.all_uploads}
    is_timed = all(upload.time for upload in uploads.values())
    member = from_uploads(list(uploads.values()) if is_timed else authors[0].all_uploads)
    member.rivals = [] if is_timed else [author.uploads for author in authors[1:]]
    member.id, member.name, member.aliases = person.id, person.name, person.aliases
    member.section = person.section or authors[0].section
    member.doubts = list(dict.fromkeys(doubt for author in authors for doubt in author.doubts))
    member.group = group
    member.partners = tuple(other.id for other in members if other is not person)
    return member
