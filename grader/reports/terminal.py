"""The short summary in the terminal."""

import sys

import click

from ..results import Protection, Result
from ..text import count, one_line, shorten
from . import words

_MARKS = {
    "full": ("ok  ", "green"),
    "part": ("part", "yellow"),
    "none": ("no  ", "red"),
    "later": ("    ", None),
}
_MAX_SHOWN_FAILURES = 2


def say(text: str, *, err: bool = False) -> None:
    """Print, even where the terminal's encoding lacks a character."""
    encoding = getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"
    # GitHub's runner obeys "##[" anywhere in a line, and "::" at its start.
    lines = (line.replace("##[", "## [") for line in text.split("\n"))
    inert = "\n".join(
        line.replace("::", ": :", 1) if click.unstyle(line).lstrip().startswith("::") else line
        for line in lines
    )
    click.echo(inert.encode(encoding, "backslashreplace").decode(encoding), err=err)


def summary(result: Result) -> str:
    lines = [click.style(one_line(f"{result.title}: {result.submission}"), bold=True), ""]
    names = [one_line(each.name) + " (hidden)" * each.hidden for each in result.criteria]
    width = max(map(len, names))
    told: set[str] = set()
    for name, criterion in zip(names, result.criteria, strict=True):
        mark, colour = _MARKS[words.standing(criterion)]
        points = "{:>5} {}".format(*words.points(criterion).split(" ", 1))
        lines.append(f"  {click.style(mark, fg=colour, bold=True)}  {name:<{width}}  {points}")
        unmet = [check for check in criterion.checks if check.outcome != "passed"]
        fresh = list(
            {check.message: check for check in unmet if check.message not in told}.values()
        )
        for check in fresh[:_MAX_SHOWN_FAILURES]:
            told.add(check.message)
            label = words.OUTCOME_LABELS[check.outcome]
            lines.append(f"          {label}: {shorten(one_line(check.message), 300)}")
        if len(fresh) > _MAX_SHOWN_FAILURES:
            more = count(len(fresh) - _MAX_SHOWN_FAILURES, "more problem")
            lines.append(click.style(f"          and {more} in the report", dim=True))
    lines += ["", *(f"Note: {one_line(note)}" for note in result.notes)]
    score = f"{result.score} / {result.max_score}"
    if result.status == "review":
        score = click.style(f"Provisional score: {score} (needs review)", fg="yellow", bold=True)
    else:
        score = click.style(f"Score: {score}", bold=True)
    return "\n".join([*lines, f"{score}   {words.headline(result)}"])


def weakness(protection: Protection) -> str:
    return f"On this system, student code can {'. It can also '.join(protection.gaps)}."
