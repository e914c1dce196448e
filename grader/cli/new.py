"""The command `grade new`."""

from pathlib import Path

import click

from grader.authoring.new import converted, new_assignment
from grader.authoring.trees import create, require_unused
from grader.authoring.verify import shortfall
from grader.errors import UsageError
from grader.reports import words
from grader.reports.terminal import say
from grader.rubric import read_rubric
from grader.rubric.locate import RUBRIC_NAME
from grader.text import listing, one_line, printable

from .shared import open_grader, shown_path


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--example", metavar="NAME", help="Copy an example, such as card-games or war-cpp.")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, path_type=Path),
    metavar="SOURCE",
    help="Convert an assignment of Gradescope, Otter, nbgrader or ok.",
)
@click.option(
    "--reference",
    type=click.Path(exists=True, path_type=Path),
    metavar="PATH",
    help="The solution, where SOURCE has none.",
)
def command(folder: Path, example: str | None, source: Path | None, reference: Path | None) -> None:
    """Write a small, complete assignment to start from, or convert another grader's."""
    if example and source:
        raise UsageError("Give --example or --from, but not both.")
    if reference and not source:
        raise UsageError("--reference goes with --from. Add that, or leave it out.")
    require_unused(folder)
    tree, left_out = converted(source, reference) if source else (new_assignment(example), [])
    create(folder, tree)
    if left_out:
        say("\n".join(["Not carried over:", *(f"  {one_line(each)}" for each in left_out)]))
    if source:
        say(printable(_verdict_on_reference(folder)))
    say(f"Wrote {shown_path(folder)}. Go there, change what you like, and run `grade verify`.")


def _verdict_on_reference(folder: Path) -> str:
    try:
        with open_grader(read_rubric(folder / RUBRIC_NAME), []) as grader:
            if not grader.checks:
                return "Every criterion is marked by hand, so there is no check to try."
            if grader.reference is None:
                return (
                    "There is no solution, so no check was tried. Convert again with --reference, "
                    f"or put {listing(grader.rubric.files)} in reference/."
                )
            result = grader.grade(grader.reference, is_instructors=True)
    except UsageError as error:
        return f"The reference could not be graded.\n{error}"
    if result.status == "graded" and result.score >= result.max_score:
        return f"The reference earns full marks: {words.score(result)}."
    return shortfall(result)
