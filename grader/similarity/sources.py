"""Choose the code to compare among a submission's files."""

from grader.model.notebook import SUFFIX, cells_of
from grader.model.submission import Files
from grader.model.suffixes import syntax_of
from grader.reports.highlight import MAX_LINES
from grader.text import printable

from .tokens import Source

_MAX_CHARACTERS = 300_000


def sources_of(files: Files) -> tuple[tuple[Source, ...], bool]:
    """The code, and whether it is whole. What a page could not show is not compared either."""
    sources, room, is_whole = [], _MAX_CHARACTERS, True
    for name, data in files.items():
        if language := syntax_of(name):
            text = _code_in(name, data).rstrip()
            kept = "\n".join(text[:room].split("\n")[:MAX_LINES])
            room, is_whole = room - len(kept), is_whole and kept == text
            if kept.strip():
                sources.append(Source(printable(name), language, kept))
    return tuple(sources), is_whole


def _code_in(name: str, data: bytes) -> str:
    if name.endswith(SUFFIX):
        return "\n\n".join(cell.source for cell in cells_of(data) if cell.kind == "code")
    return data.decode(errors="replace")  # Intake has made it UTF-8.
