"""What a framework said of one test, as the evidence of a check."""

from typing import Literal, NamedTuple

from grader.model.evidence import AbortReason, Failure, Sides
from grader.model.limits import Place
from grader.model.values import Opaque


class Ending(NamedTuple):
    status: Literal["passed", "failed", "skipped", "aborted"]
    message: str = ""
    place: Place | None = None  # The line of the tests that failed.
    values: tuple[str, str] | None = None  # What was expected and what came, as text.
    subject: str = ""
    exception: str = ""  # Set if the test's own code threw it.
    abort: AbortReason | None = None


def aborted(reason: AbortReason, place: Place | None = None) -> Ending:
    return Ending("aborted", place=place, abort=reason)


def failure_of(ending: Ending, source: str) -> Failure:
    """`source` is the line that failed."""
    where = f"{ending.place.file}, line {ending.place.line}" if ending.place else ""
    failure = Failure(ending.exception or "AssertionError", ending.message, not ending.exception)
    failure.where, failure.source = where, source.strip().removesuffix(";")
    if ending.values:
        expected, actual = ending.values
        # Only texts of several lines are shown side by side. Any other keeps its own spelling.
        pair = [it if "\n" in expected else Opaque(it) for it in (actual, expected)]
        failure.sides = Sides("==", pair[0], pair[1], ending.subject)
    return failure
