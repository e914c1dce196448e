"""The short summary in the terminal."""

import os
import sys
import unicodedata

import click

from grader.model.result import Protection, Result
from grader.text import count, one_line, printable, shorten

from . import words
from .plain import whereabouts
from .problems import problems_of

_MARKS = {
    "full": ("ok  ", "green"),
    "part": ("part", "yellow"),
    "none": ("no  ", "red"),
    "later": ("    ", None),
}
_MAX_SHOWN_PROBLEMS = 3
_MAX_MESSAGE_LINES = 12


def say(text: str, *, err: bool = False, newline: bool = True) -> None:
    """Print, even where the terminal's encoding lacks a character."""
    encoding = getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"
    # GitHub's runner takes "##[" anywhere in a line, or "::" at its start, as a command.
    lines = (line.replace("##[", "## [") for line in text.split("\n"))
    safe = "\n".join(
        line.replace("::", ": :", 1) if click.unstyle(line).lstrip().startswith("::") else line
        for line in lines
    )
    try:
        click.echo(safe.encode(encoding, "backslashreplace").decode(encoding), nl=newline, err=err)
    except OSError as error:  # The run goes on, because the reports must still be written.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2 if err else 1)
        if not err and not isinstance(error, BrokenPipeError):  # Piping into `head` is normal.
            warning = f"Cannot write to standard output: {error.strerror}. Going on without it."
            say(warning, err=True)


def _columns(text: str) -> int:
    """In a terminal, an East Asian character takes two columns, and a combining mark none."""
    spacing = (it for it in text if unicodedata.category(it) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(it) in ("W", "F") else 1 for it in spacing)


def _table(result: Result) -> list[str]:
    names = [one_line(f"{it.name} (hidden)" if it.hidden else it.name) for it in result.criteria]
    width = max(map(_columns, names))
    lines = []
    for name, criterion in zip(names, result.criteria, strict=True):
        mark, colour = _MARKS[words.standing(criterion)]
        points = "{:>5} {}".format(*words.points(criterion).split(" ", 1))
        padded = name + " " * (width - _columns(name))
        lines.append(f"  {click.style(mark, fg=colour, bold=True)}  {padded}  {points}")
    return [*lines, ""]


def _indented(text: str) -> list[str]:
    """No line starts at the margin, so a student's text cannot pass for a line of ours."""
    lines = printable(shorten(text, 800)).split("\n")
    if len(lines) > _MAX_MESSAGE_LINES:
        lines[_MAX_MESSAGE_LINES - 2 : -1] = ["…"]
    return [f"  {line}" for line in lines]


def _problems(result: Result) -> list[str]:
    problems, lines = problems_of(result), []
    for number, problem in enumerate(problems[:_MAX_SHOWN_PROBLEMS]):
        lead = problem.lead
        more = f", and {count(len(problem.others), 'more check')}" if problem.others else ""
        stake = f" ({count(problem.points, 'point')})" if problem.points else ""
        heading = f"{words.label(lead)}: {one_line(lead.title)}{more}{stake}"
        if number == 0 and len(problems) > 1:
            heading = f"Fix first. {heading}"
        lines.append(click.style(heading, bold=True))
        texts = [] if lead.transcript else [it for it in lead.calls[-3:] if it not in lead.message]
        texts.append(lead.message)
        if lead.replay and lead.outcome == "failed":
            texts += whereabouts(lead)
        elif lead.line and lead.line.column:
            texts += [f"  {lead.line.text}", f"  {words.caret(lead.line)}"]
        for text in (*texts, *(f"Hint: {hint}" for hint in problem.hints)):
            lines += _indented(text)
    if rest := problems[_MAX_SHOWN_PROBLEMS:]:
        lines.append(f"The report has {count(len(rest), 'more problem')}.")
    return [*lines, ""] if lines else []


def summary(result: Result) -> str:
    lines = [click.style(one_line(f"{result.title}: {result.submission}"), bold=True), ""]
    if not result.partial:
        lines += _table(result)
    lines += _problems(result)
    lines += [f"Note: {one_line(note)}" for note in result.notes]
    score = f"{result.score} / {result.max_score}"
    if result.partial:
        score = click.style("Partial run.", bold=True)
    elif result.status == "review":
        score = click.style(f"Provisional score: {score} (needs review)", fg="yellow", bold=True)
    else:
        score = click.style(f"Score: {score}", bold=True)
    return "\n".join([*lines, f"{score}   {words.headline(result)}"])


def weakness(protection: Protection) -> str:
    return f"On this system, student code can {'. It can also '.join(protection.gaps)}."
