"""The command `grade export`."""

from pathlib import Path

import click

from grader.authoring.export import classroom50_bundle, gradescope_zip
from grader.authoring.trees import PYTHON_VERSION
from grader.errors import UsageError
from grader.files import write_whole
from grader.grading.grader import Grader
from grader.reports.terminal import say

from .handout import write_for_students
from .shared import choose_rubric, rubric_option, shown_path


def _for_gradescope(out: Path, rubric_path: Path | None) -> None:
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Name the zip to write, such as autograder.zip.")
    with Grader(choose_rubric(rubric_path)) as grader:  # This raises if the assignment is broken.
        write_whole(out, gradescope_zip(grader))
    say(f"It will install Python {PYTHON_VERSION}, which is the version that you are using.")
    say(f"Wrote {shown_path(out)}. It holds the answers: upload it, and give it to no student.")


def _for_classroom50(out: Path, rubric_path: Path | None) -> None:
    write_for_students(out, rubric_path, classroom50_bundle)
    say(
        f"Wrote {shown_path(out)}. Commit it to your classroom50 repository as "
        "CLASSROOM/autograders/ASSIGNMENT, where anyone can read it.\n"
        f"In the assignment's settings, set Python to {PYTHON_VERSION}, and add "
        "grade-report/report.html to the release files.\n"
        "Its scores are in hundredths of a point, and leave out the hidden checks. For the grade, "
        "run `grade class` on what `gh teacher download` clones."
    )


_WRITERS = {"gradescope": _for_gradescope, "classroom50": _for_classroom50}


@click.command()
@click.argument("platform", type=click.Choice(list(_WRITERS)))
@click.argument("out", type=click.Path(path_type=Path))
@rubric_option
def command(platform: str, out: Path, rubric_path: Path | None) -> None:
    """Write an autograder. OUT is a zip for Gradescope, and a new folder for Classroom 50."""
    _WRITERS[platform](out, rubric_path)
