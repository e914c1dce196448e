"""Why a person must look at a check. `feedback.doubts` has the words."""

from typing import Literal, NamedTuple

DoubtKind = Literal[
    # It failed, and passed in a second run.
    "passes together", "passes in a row", "passes alone", "passes at the end",
    "passes with leftovers",
    # The grader may be behind its failure.
    "meets the sandbox", "beyond the proxies", "lacks a file", "lacks a step",
    # The way in which we run a notebook may be behind its verdict.
    "cell left out", "end of question gone", "end of question moved", "notebook out of time",
    "command skipped", "error only here",
    # Scoring finds these.
    "undecided file", "skipped", "own object", "reference fails", "broke early", "check broke",
]  # fmt: skip


class Doubt(NamedTuple):
    kind: DoubtKind
    subjects: tuple[str, ...] = ()  # File names, a cell's number, or the reason for a skip.
