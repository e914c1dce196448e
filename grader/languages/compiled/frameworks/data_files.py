"""Which data files some tests open, as far as their strings show."""

import posixpath
import re
from collections.abc import Iterable
from enum import IntEnum
from pathlib import PurePosixPath

from grader.errors import UsageError
from grader.model.submission import Files
from grader.text import decode


class _Mention(IntEnum):
    """The higher, the surer it is that the code opens the file."""

    NONE = 0
    FOLDER = 1
    STEM = 2  # As in `load("cards")`, where `load` adds the folder and the suffix.
    NAME = 3


def data_for(files: Iterable[str], own: Files, secret: Files, every: Files) -> list[str]:
    """Those of `files` that `own` code may open. `secret` code must keep its data from it.

    `every` is the code of all tests. Raises UsageError if a file could belong to either.
    """
    strings, given = [_strings_in(code) for code in (own, secret, every)], []
    for file in files:
        by_own, by_secret, by_any = (_mention(file, it) for it in strings)
        if by_own is by_secret is by_any is _Mention.FOLDER:
            raise UsageError(
                f"Visible and hidden tests both open files in {posixpath.dirname(file)}/, and it "
                f"is not known whose {file} is. Give the hidden tests' data a folder of its own."
            )
        if by_own and by_own >= by_secret:
            given.append(file)
    return given


def _strings_in(code: Files) -> set[str]:
    """A resource of Java's begins with a slash."""
    found = re.findall(r'"((?:\\.|[^"\\\n])*)"', decode(b"\n".join(code.values())))
    return {posixpath.normpath(text).lstrip("/") for text in found}


def _mention(file: str, strings: set[str]) -> _Mention:
    path = PurePosixPath(file)
    if file in strings:
        return _Mention.NAME
    folders = [it for it in path.parents[:-1] if str(it) in strings]
    # A path may be made from a beginning such as "data/case" or "data/%d.txt".
    beginnings = (it.partition("%")[0] for it in strings)
    if not folders and not any("/" in it and file.startswith(it) for it in beginnings):
        return _Mention.NONE
    if strings & {path.name, *(str(path.relative_to(it)) for it in folders)}:
        return _Mention.NAME
    return _Mention.STEM if path.stem in strings else _Mention.FOLDER
