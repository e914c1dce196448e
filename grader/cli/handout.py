"""The command `grade handout`."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import click

from grader.authoring.handout import Handout, make_handout
from grader.authoring.trees import Tree, create, require_unused, write_tree
from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.model.submission import Submission
from grader.reports.terminal import say
from grader.rubric import read_rubric
from grader.sandbox.scratch import Scratch
from grader.text import count, listing, one_line

from .shared import choose_rubric, open_grader, rubric_option, shown_path


def _try_out(tree: Tree, reference: Submission) -> None:
    """Grade the reference in the handout, since a visible check may need a file left out of it."""
    with contextlib.closing(Scratch()) as scratch:
        folder = scratch.path / "handout"
        write_tree(folder, {name: tree[name] for name in tree if not name.startswith(".")})
        with open_grader(read_rubric(folder / "rubric.yaml"), [], warn=False) as grader:
            graded, evidence = grader.gather(reference, is_instructors=True)
            result = grader.result_of(graded, evidence, is_instructors=True)
    measures = {check.id for check, found in evidence.checks.items() if found.is_measured}
    for check in (check for criterion in result.criteria for check in criterion.checks):
        if check.outcome != "passed" and check.id not in measures:
            raise UsageError(
                f"No handout was written: in it, the reference would not pass {check.id}. "
                f"{check.message}\nRun `grade verify`. If that passes, the check uses a file "
                "outside assignment/, or one that only hidden checks should. If the check runs "
                'together, name each of its files in full: Path(__file__).parent / "small.csv".'
            )


def write_for_students(
    folder: Path, rubric_path: Path | None, make: Callable[[Grader], Handout]
) -> Handout:
    """Write a handout, or what `make` cuts from one, if the reference passes in it."""
    require_unused(folder)
    with open_grader(choose_rubric(rubric_path), []) as grader:
        handout = make(grader)
    if grader.reference:
        _try_out(handout.tree, grader.reference)
    create(folder, handout.tree)
    searched = count(len(handout.tree), "file")
    say(f"Searched {searched}: none holds the reference, a sample or a hidden check.")
    if grader.reference:
        say("The reference passes every check in it.")
    else:
        say("There is no reference, so its checks have not been tried.")
    data = [name.removeprefix("assignment/") for name in handout.data]
    say(one_line(f"Data files: {listing(data, most=len(data)) or 'none'}."))
    if handout.shared:
        places = listing(handout.shared, most=len(handout.shared))
        say(one_line(f"Set-up and helpers that hidden tests use too, and students get: {places}."))
    return handout


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@rubric_option
def command(folder: Path, rubric_path: Path | None) -> None:
    """Write the students' starter repository, without the answers or the hidden checks."""
    documents = write_for_students(folder, rubric_path, make_handout).documents
    say(one_line(f"Documents: {listing(documents, most=50) or 'none'}."))
    say(f"Wrote {shown_path(folder)}. Students check their work there with `python .fairdeal`.")
