"""Read the folder of repositories that Classroom 50's `gh teacher download` clones."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from grader.errors import UsageError
from grader.text import decode, listing, printable

from .items import Item
from .tables import read_table, simplified

SCORES = "scores.csv"
_MARKER = ".classroom50.yaml"
_MAX_BYTES = 1024**2
Row = dict[str, str]


class Repository(NamedTuple):
    item: Item
    owner: str  # This is a GitHub username, or a name such as group-1.
    name: str
    email: str
    time: str  # It is empty unless scores.csv lists the very commit that was cloned.
    late: bool | None


def repositories(items: list[Item]) -> Iterator[Repository]:
    """A student can edit the marker, so only a repository's name says whose it is."""
    claims = {item.name: _claimed_prefix(item) for item in items if item.is_folder}
    if not any(claims.values()):
        return
    prefix, rows = _agreed_prefix(Counter(filter(None, claims.values()))), _score_rows(items)
    for item in items:
        is_ours = claims.get(item.name) in (prefix, "") and item.name.lower().startswith(prefix)
        if is_ours and (owner := item.name[len(prefix) :]):
            yield _repository(item, owner, rows)


def _text_in(repository: Item, name: str) -> str:
    if repository.path:
        path = repository.path / name
        with contextlib.suppress(OSError):
            if path.is_file() and path.stat().st_size <= _MAX_BYTES:
                return decode(path.read_bytes()).strip()
    return ""


def _claimed_prefix(item: Item) -> str:
    """How the marker says that the names begin, if this repository's own name agrees."""
    try:
        about = yaml.load(_text_in(item, _MARKER), yaml.BaseLoader)
        prefix = "-".join([about["classroom"], about["assignment"], ""]).lower()
    except (yaml.YAMLError, RecursionError, KeyError, TypeError):
        return ""
    return prefix if item.name.lower().startswith(prefix) else ""


def _agreed_prefix(votes: Counter[str]) -> str:
    """One repository that disagrees with the rest is left out, and is listed as not placed."""
    (first, most), (second, fewer), *_ = [*votes.most_common(2), ("", 0)]
    if fewer > 1 or fewer == most:
        names = listing(printable(f"{prefix}*") for prefix in sorted([first, second]))
        raise UsageError(
            f"The repositories {names} are of different assignments. Give each its own folder."
        )
    return first


def _score_rows(items: list[Item]) -> list[Row]:
    """There is a row for each submission, and an empty one for a student who has made none."""
    path = next((item.path for item in items if item.name == SCORES), None)
    if path is None:
        return []
    table = read_table(path)
    start = table.header_index(re.compile("username", re.I))
    cells = table.rows[start] if table.rows else []
    header = [simplified(cell).replace(" ", "_") for cell in cells]
    if "username" not in header:
        raise UsageError(f"{path} has no column username. Download it again, or remove it.")
    rows = table.rows[start + 1 :]
    return [dict(zip(header, map(str.strip, row), strict=False)) for row in rows]


def _repository(item: Item, owner: str, rows: list[Row]) -> Repository:
    own = [row for row in rows if row.get("username", "").lower() == owner.lower()]
    person = own[0] if own else {}
    name = f"{person.get('first_name', '')} {person.get('last_name', '')}".strip()
    # A submission's tag ends with the start of its commit. A group's rows are its members'.
    commit = _cloned_commit(item)[:7]
    tagged = (row for row in own or rows if row.get("submission_tag", "").endswith(f"-{commit}"))
    submission = next(tagged, {}) if commit else {}
    late = {"true": True, "false": False}.get(submission.get("late", "").lower())
    time = submission.get("datetime", "")
    return Repository(item, owner, name or owner, person.get("email", ""), time, late)


def _cloned_commit(item: Item) -> str:
    """The files are read directly, so that Git need not be installed or trust the folder."""
    head = _text_in(item, ".git/HEAD")
    if branch := re.fullmatch(r"ref: (refs/heads/\S+)", head):
        line = rf"^(\w+) {re.escape(branch[1])}$"
        packed = re.search(line, _text_in(item, ".git/packed-refs"), re.M)
        return _text_in(item, f".git/{branch[1]}") or (packed[1] if packed else "")
    return head
