"""The command `grade class`."""

import contextlib
from pathlib import Path
from typing import Any

import click

from grader.classroom.platforms.naming import PLATFORM_CHOICES
from grader.classroom.run.class_run import ClassOptions, ClassRun
from grader.reports.terminal import say
from grader.rubric.times import read_zone
from grader.text import count, one_line

from . import shared
from .progress import progress

_MAX_LISTED = 20


def _say_list(heading: str, lines: list[str]) -> None:
    if lines:
        say(click.style(f"{heading} ({len(lines)}):", bold=True))
        for line in lines[:_MAX_LISTED]:
            say(f"  {one_line(line)}")
        if len(lines) > _MAX_LISTED:
            say(f"  and {len(lines) - _MAX_LISTED} more, in index.html")


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@shared.rubric_option
@shared.out_option
@click.option(
    "--jobs",
    type=click.IntRange(1, 60),
    metavar="N",
    help="Workers. By default, one for each core.",
)
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option(
    "--gradebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="CSV",
    help="Your Canvas export, Moodle worksheet or roster, to fill in.",
)
@click.option(
    "--column", metavar="NAME", help="The gradebook's column. By default, the rubric's title."
)
@click.option("--scale", is_flag=True, help="Scale the gradebook's scores to its column's maximum.")
@click.option(
    "--platform-late-policy",
    "--canvas-late-policy",
    type=click.Choice(["on", "off"]),
    help="Whether the platform deducts for lateness itself. By default, only Canvas does.",
)
@click.option(
    "--worksheet-zone",
    type=read_zone,
    metavar="ZONE",
    help="The time zone of a Moodle worksheet, such as Europe/Berlin.",
)
@click.option(
    "--groups",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="CSV",
    help="Partners, who get one score. The columns are group and id.",
)
@click.option(
    "--earlier",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    metavar="DIR",
    help="An earlier class folder of this term, for free days. Repeat it for each.",
)
@click.option(
    "--platform",
    type=click.Choice(PLATFORM_CHOICES, case_sensitive=False),
    help="What PATH is, if the guess is wrong.",
)
@click.option("--similar", is_flag=True, help="Also rank the pairs of submissions that are alike.")
@click.option(
    "--past",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="An earlier term's submissions, for --similar. Repeat it for each term.",
)
@shared.require_sandbox_option
@shared.allow_unconfined_option
def command(
    rubric_path: Path | None, require_sandbox: bool, allow_unconfined: bool, **given: Any
) -> None:
    """Grade a class. PATH is a platform's download, or a folder of submissions."""
    options = ClassOptions(**given)
    rubric = shared.choose_rubric(rubric_path, options.path)
    with contextlib.ExitStack() as stack:
        run = ClassRun(rubric, options, stack)
        total = len(run.download.students)
        say(f"Found {count(total, 'submission')} ({run.download.platform}).")
        shared.check_protection(run.workers.protection(), require_sandbox, allow_unconfined)
        with progress(total, "Grading") as step:
            run.regrade.run(step)
        files, notices = run.write_class_files()
    if run.gradebook:
        say(one_line(run.gradebook.describe_matching()))
    say(f"Graded {run.regrade.graded}; {total - run.regrade.graded} unchanged.")
    for heading, lines in notices.items():
        _say_list(heading, lines)
    say(f"Wrote {', '.join(shared.shown_path(options.out / name) for name in files)}")
    run.regrade.mark_reported()
