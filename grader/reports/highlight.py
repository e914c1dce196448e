"""A student's source as highlighted lines."""

import html
import re
from functools import lru_cache
from typing import Any

from markupsafe import Markup, escape
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from grader.model.notebook import as_written
from grader.text import printable, shorten

MAX_LINES = 3000
# Lines and files are limited in length, because the lexer can take quadratic time.
_MAX_LINE_LENGTH = 400
_MAX_HIGHLIGHTED = 100_000
_CSS_CLASSES: dict[Any, str] = {
    Comment: "c", String: "s", Keyword: "k", Operator.Word: "k", Number: "n",
    Name.Function: "f", Name.Class: "f", Name.Builtin: "b",
}  # fmt: skip


@lru_cache(maxsize=16)  # The student's report and the staff's show the same files.
def highlighted_lines(
    source: bytes, language: str | None = "python", is_whole: bool = False
) -> list[Markup]:
    """With `is_whole`, a long line is not shortened, and its file then gets no colours."""
    lines = (
        printable(as_written(source).decode(errors="replace"))
        .removesuffix("\n")
        .split("\n")[:MAX_LINES]
    )
    if is_whole and max(map(len, lines)) > _MAX_LINE_LENGTH:
        return list(map(escape, lines))
    text = "\n".join(shorten(line, _MAX_LINE_LENGTH) for line in lines)
    if len(text) > _MAX_HIGHLIGHTED or re.search(r"\s{2000}", text):
        return [escape(line) for line in text.split("\n")]
    html_lines = [""]
    for _, token, value in get_lexer_by_name(language or "text").get_tokens_unprocessed(
        text + "\n"
    ):
        css = next((name for kind, name in _CSS_CLASSES.items() if token in kind), None)
        for position, piece in enumerate(html.escape(value).split("\n")):
            if position:
                html_lines.append("")
            html_lines[-1] += f'<span class="{css}">{piece}</span>' if css and piece else piece
    return [Markup(line) for line in html_lines[:-1]]
