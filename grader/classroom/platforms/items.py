"""List the top level of a download. What is inside each item is read only when needed."""

import contextlib
import io
import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.intake import archives
from grader.intake.entries import Entry, Refusal, file_entry, folder_entries, leads_outside

_CLUTTER = ("__macosx", "__pycache__", ".ds_store", ".git", ".venv", "thumbs.db")
_MAX_INDEX_BYTES = 512 * 1024**2


class Item(NamedTuple):
    name: str
    is_folder: bool
    entries: Callable[[], list[Entry]]  # It may raise Refusal or OSError.
    children: Callable[[], list["Item"]]
    path: Path | None = None  # An item in an archive has none.


def items_of(path: Path, skip: Collection[Path], stack: contextlib.ExitStack) -> list[Item]:
    try:
        if path.is_dir():
            return _in_folder(path, skip)
        listed = archives.open_file(path, stack, _MAX_INDEX_BYTES)
        if listed is None:
            raise Refusal("it is neither a folder, a zip nor a tar")
        with archives.refusing_damage():
            members = list(listed)
    except (Refusal, OSError) as error:
        raise UsageError(
            f"Cannot read {path}: {error}. Name the download, or a folder of submissions."
        ) from None
    return _in_archive([member._replace(name=member.name.removeprefix("./")) for member in members])


def items_inside(item: Item) -> list[Item]:
    """The top level of a folder or an archive. Any other item has none."""
    with contextlib.suppress(Refusal, OSError), archives.refusing_damage():
        if item.is_folder:
            return item.children()
        if item.name.lower().endswith((".zip", ".tar", ".tgz", ".tar.gz")):
            members = archives.members_of(io.BytesIO(item.entries()[0].read()))
            return _in_archive([it._replace(name=it.name.removeprefix("./")) for it in members])
    return []


def _is_clutter(name: str) -> bool:
    """This is stricter than intake's test, because an item that is dropped may be a student."""
    return name.startswith("._") or name.lower() in _CLUTTER


def _in_folder(folder: Path, skip: Collection[Path]) -> list[Item]:
    def entries(path: Path) -> list[Entry]:
        # It may have come out of an archive, with a link that a student planted.
        if path.is_symlink() and not path.is_dir() and not path.resolve().is_relative_to(folder):
            raise leads_outside(f"the link {path.name}")
        return folder_entries(path) if path.is_dir() else [file_entry(path, (path.name,))]

    return [
        Item(name, path.is_dir(), partial(entries, path), partial(_in_folder, path, skip), path)
        for name in sorted(os.listdir(folder))
        if (path := folder / name) not in skip and not _is_clutter(name)
    ]


def _in_archive(members: list[archives.Member]) -> list[Item]:
    groups: dict[tuple[str, bool], list[archives.Member]] = {}
    for member in members:
        top, slash, rest = member.name.partition("/")
        if top in ("", ".."):  # This belongs to no student, and is listed as not placed.
            top, slash = member.name.strip("/"), ""
        if slash:
            link = member.link and partial(_link_within, top, member.link)
            member = member._replace(name=rest or "./", link=link)
        if top and not _is_clutter(top):
            groups.setdefault((top, bool(slash)), []).append(member)
    return [
        Item(
            name,
            is_folder,
            partial(archives.entries_of, group),
            partial(_in_archive, [each for each in group if each.name != "./"]),
        )
        for (name, is_folder), group in sorted(groups.items())
    ]


def _link_within(top: str, link: Callable[[], str]) -> str:
    """A link's target relative to the folder `top`, so that one to another student is refused."""
    target = link()
    return target.removeprefix(f"{top}/") if target.startswith(f"{top}/") else f"../{target}"
