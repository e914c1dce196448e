"""report.html: one file that needs no network. Only the staff's copy has a script."""

import base64
import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup, escape

from grader.model.notebook import SUFFIX, cells_of
from grader.model.result import Cells, CheckResult, Line, Result, shows_hidden_checks
from grader.model.suffixes import syntax_of
from grader.text import count, printable

from . import words
from .highlight import MAX_LINES, highlighted_lines
from .problems import problems_of
from .template_cache import TemplateCache

_MAX_SOURCE_FILES = 12
_PHONE_CHARACTERS = 27  # The room for a list's cells at a width of 360 px.


class Link(NamedTuple):
    text: str
    address: str


class OtherFile(NamedTuple):
    """A file that was handed in, but not graded."""

    name: str
    size: int
    text: str | None  # It is None for a file that is not text, or is too large to show.


class ForStaff(NamedTuple):
    """What only the staff's copy of a report has."""

    previous: Link | None
    next: Link | None
    other_files: list[OtherFile]


def _cells_on_a_phone(cells: Cells) -> range:
    """The first cell that differs, and as many of its neighbours as fit."""
    rows = cells.expected, cells.actual, cells.before or []
    widths = [
        2 + max(3, len(str(cells.start + at)) + 2, *(len(row[at]) for row in rows if row[at:]))
        for at in range(max(len(cells.expected), len(cells.actual)))
    ]
    start = cells.differing[0]
    end = start + 1
    for _ in widths:
        if start > 0 and sum(widths[start - 1 : end]) <= _PHONE_CHARACTERS:
            start -= 1
        if end < len(widths) and sum(widths[start : end + 1]) <= _PHONE_CHARACTERS:
            end += 1
    return range(start, end)


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def environment() -> jinja2.Environment:
    folder = Path(__file__).with_name("templates")
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        bytecode_cache=TemplateCache(folder / "__pycache__", Path(__file__)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.filters.update(code=_with_code, standing=words.standing, headline=words.headline)
    pages.filters.update(label=words.label, caret=words.caret, values=words.values, counted=count)
    pages.filters.update(printable=printable)
    pages.globals.update(max_lines=MAX_LINES, cells_on_a_phone=_cells_on_a_phone)
    return pages


class _Script(NamedTuple):
    text: Markup
    digest: str  # The page's policy lets only this script run.


@cache
def _pager() -> _Script:
    text = (Path(__file__).with_name("templates") / "pager.js").read_text("utf-8")
    return _Script(Markup(text), base64.b64encode(sha256(text.encode()).digest()).decode())


def render_report(
    result: Result, sources: Mapping[str, bytes], staff: ForStaff | None = None
) -> str:
    names = [name for name in sources if syntax_of(name)]
    names = names if staff else names[:_MAX_SOURCE_FILES]
    problems = problems_of(result)
    marked = {
        (line.file, line.number)
        for check in words.failed_checks(result)
        for line in _blamed_lines(check)
    }
    first_problem: dict[int, int] = {}  # Each criterion's row links to its first problem.
    for number, problem in enumerate(problems):
        for index in problem.criteria:
            first_problem.setdefault(index, number)
    template = environment().get_template("report.html")
    return template.render(
        result=result,
        problems=problems,
        first_problem=first_problem,
        sources={
            printable(name): highlighted_lines(sources[name], syntax_of(name)) for name in names
        },
        notebooks={printable(it): cells_of(sources[it]) for it in names if it.endswith(SUFFIX)},
        numbers={printable(name): number for number, name in enumerate(names)},
        marked=marked,
        staff=staff,
        pager=_pager() if staff else None,
        shows_hidden=shows_hidden_checks(result),
        is_forgiven=words.is_forgiven(result),
    )


def _blamed_lines(check: CheckResult) -> list[Line]:
    if check.replay and check.replay.is_innocent:
        return []
    return check.trace if check.outcome == "forbidden" else check.trace[-1:]
