"""The markers' files: marks/NAME.jsonl, with one line for each key that was pressed.

Lines are only ever added. Each names the lines that it replaces, so the files can be merged in
any order, and without a clock. Two lines of which neither replaces the other were written by
people who had not seen each other's.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from grader.errors import UsageError
from grader.files import files_under, write_whole
from grader.text import decode

_GIT_CONFLICT = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")  # Both sides of one are wanted.


class Comment(Struct, frozen=True, omit_defaults=True):
    text: str
    file: str = ""
    line: int = 0
    quote: str = ""  # The text of that line.
    cell: tuple[int, int] | None = None  # In a notebook: the cell's number, and the line's in it.


class _Line(Struct, kw_only=True, omit_defaults=True, tag_field="kind", tag=str.lower):
    id: str
    marker: str = ""
    replaces: list[str] = []


class Mark(_Line):
    """All that one marker says about one piece of work, under one criterion."""

    criterion: str
    work: str
    items: list[str] = []
    comments: list[Comment] = []
    done: bool = False  # Comments alone give no score.
    from_zero: bool = False
    students: list[str] = []  # With these, the mark is still found if their work changes.


class Item(_Line):
    """An item that was made on the page, or new points for one."""

    criterion: str
    text: Annotated[str, Meta(min_length=1)]
    points: Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]


class Rename(_Line):
    """An item has new words, and so have the marks that use it. With none, it is deleted."""

    criterion: str
    text: str
    to: str = ""
    seen: list[str] = []  # The lines of all the items that its marker had at the time.


class Undo(_Line):
    """The lines that it replaces count as never written."""


Entry = Mark | Item | Rename | Undo
_DECODER: msgspec.json.Decoder[Entry] = msgspec.json.Decoder(Entry)


def read_entry(text: str | bytes) -> Entry:
    return _DECODER.decode(text)


def log_path(folder: Path, marker: str) -> Path:
    return folder / "marks" / (re.sub(r"[^\w-]+", "_", marker)[:60] + ".jsonl")


def log_files(folder: Path) -> list[Path]:
    """A copy that mail or a shared folder has renamed counts too."""
    return [path for path in files_under(folder / "marks") if ".jsonl" in path.name.lower()]


def prepare(path: Path) -> None:
    """An editor may have saved the file in another encoding, or without its last line end."""
    saved = path.read_bytes() if path.is_file() else b""
    clean = decode(saved).rstrip("\n").encode() + b"\n" if saved else b""
    if clean != saved:
        write_whole(path, clean)


def append(path: Path, entry: Entry) -> None:
    """Returns once the line is on the disk. If it cannot be written whole, none of it stays."""
    line = msgspec.json.format(msgspec.json.encode(entry), indent=0) + b"\n"
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("ab", buffering=0) as file:
            size = file.tell()
            try:
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def read_logs(folder: Path) -> list[Entry]:
    return [entry for path in log_files(folder) for entry in _read_log(path)]


def _read_log(path: Path) -> Iterator[Entry]:
    try:
        lines = decode(path.read_bytes()).split("\n")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith(_GIT_CONFLICT):
            try:
                yield read_entry(line)
            except msgspec.DecodeError as error:
                raise UsageError(
                    f"{path}, line {number}, is damaged ({error}). Copy the file again from its "
                    "marker, or delete that line."
                ) from None
