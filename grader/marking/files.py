"""A student's files, made ready for the marking page. Nothing of theirs is passed on as HTML."""

import base64
from typing import NamedTuple

from markupsafe import Markup

from grader.model.notebook import SUFFIX, Cell, cells_of
from grader.model.suffixes import syntax_of
from grader.reports.highlight import MAX_LINES, highlighted_lines
from grader.text import decode, printable

from .sheet import CellExtras, Work

_PICTURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}
_MAX_TEXT_BYTES = 1024**2
_PROSE = (".md", ".txt")


class ShownFile(NamedTuple):
    name: str
    size: int
    is_open: bool  # Data and the like are folded away.
    lines: list[Markup] = []
    cells: list[Cell] = []
    picture: str = ""  # As a data: address.
    is_cut: bool = False
    unrun: list[CellExtras] = []  # One for each of `cells`.

    @property
    def is_prose(self) -> bool:
        return self.name.lower().endswith(_PROSE)


def contents(work: Work) -> list[tuple[str, bytes]]:
    return [*work.files.items(), *work.others.items()]


def shown_files(work: Work) -> list[ShownFile]:
    return [
        _shown(name, data, name in work.files)._replace(unrun=work.cells.get(name, []))
        for name, data in contents(work)
    ]


def _shown(name: str, data: bytes, was_graded: bool) -> ShownFile:
    is_notebook = name.endswith(SUFFIX)  # One that was not graded is still Jupyter's JSON.
    language = syntax_of(name) if was_graded or not is_notebook else None
    is_open = bool(language) or name.lower().endswith(_PROSE)
    file = ShownFile(printable(name), len(data), is_open)
    if language:
        source = data if was_graded else decode(data[:_MAX_TEXT_BYTES]).encode()
        cells = cells_of(data) if is_notebook else []
        lines = highlighted_lines(source, language, is_whole=True)
        is_cut = len(lines) == MAX_LINES or (not was_graded and len(data) > _MAX_TEXT_BYTES)
        return file._replace(lines=lines, cells=cells, is_cut=is_cut)
    for start, kind in _PICTURES.items():
        if data.startswith(start):
            address = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
            return file._replace(picture=address, is_open=True)
    if len(data) > _MAX_TEXT_BYTES or data.startswith(b"%PDF") or "\0" in (text := decode(data)):
        return file._replace(is_open=True)
    # A written answer has a whole paragraph on one line, so no line is shortened.
    lines = list(map(Markup.escape, printable(text).removesuffix("\n").split("\n")))
    return file._replace(lines=lines[:MAX_LINES], is_cut=len(lines) > MAX_LINES)
