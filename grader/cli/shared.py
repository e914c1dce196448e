"""What the commands have in common: choosing the rubric, and opening a grader for it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import click

from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.intake import holds_any
from grader.model.result import Protection
from grader.reports.terminal import say, weakness
from grader.rubric import Rubric, find_rubric, read_rubric
from grader.rubric.locate import RUBRIC_NAME, bundled_rubrics
from grader.text import one_line

_GAMES = ("card-games", "war-cpp")

rubric_option = click.option(
    "--rubric",
    "rubric_path",
    type=click.Path(exists=True, path_type=Path),
    metavar="FILE",
    help="The rubric. By default, rubric.yaml in this folder or above.",
)
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="grade-report",
    metavar="DIR",
    help="Where the results go. By default, grade-report.",
)
require_sandbox_option = click.option(
    "--require-sandbox", is_flag=True, help="Refuse to run unless student code is fully confined."
)
allow_unconfined_option = click.option(
    "--allow-unconfined",
    is_flag=True,
    envvar="FAIRDEAL_ALLOW_UNCONFINED",
    help="Run other people's code even where it would have your rights.",
)


def shown_path(path: Path) -> str:
    """The path relative to the working directory, if it lies inside that."""
    with contextlib.suppress(ValueError):
        path = path.absolute().relative_to(Path.cwd())
    return one_line(str(path))


def choose_rubric(
    named: Path | None, untrusted: Path | None = None, or_bundled: bool = False
) -> Rubric:
    """Use the `named` rubric, or else the nearest one outside the `untrusted` submission."""
    if named and named.is_dir():
        named /= RUBRIC_NAME
    if path := named or find_rubric(untrusted):
        rubric = read_rubric(path)
        say(f"Rubric: {shown_path(path)}")
        return rubric
    if or_bundled and untrusted and (bundled := _bundled_for(untrusted)):
        say(f"Rubric: the bundled assignment, {bundled.title}")
        return bundled
    message = f"There is no {RUBRIC_NAME} in this folder or above. Name one with --rubric FILE."
    if untrusted and (find_rubric() or os.path.exists(untrusted / RUBRIC_NAME)):
        message = (
            f"The only {RUBRIC_NAME} here lies inside the submission, and its checks would run "
            "with your rights. Name a rubric that you trust with --rubric FILE."
        )
    raise UsageError(message)


def _bundled_for(submission: Path) -> Rubric | None:
    """The card games' files have names that no other assignment is likely to use."""
    for name, path in bundled_rubrics().items():
        rubric = read_rubric(path) if name in _GAMES else None
        if rubric and holds_any(submission, rubric.files):
            return rubric
    return None


def is_own_work(rubric: Rubric, submission: Path) -> bool:
    """Whether this is a student with a handout or a bundled game, or an instructor's own file."""
    root = rubric.root.resolve()
    is_handout = (root / ".fairdeal" / "__main__.py").is_file()
    games = [path.resolve() for name, path in bundled_rubrics().items() if name in _GAMES]
    return is_handout or rubric.path.resolve() in games or submission.is_relative_to(root)


@contextlib.contextmanager
def open_grader(rubric: Rubric, secrets: list[Path], warn: bool = True) -> Iterator[Grader]:
    """For the instructor's own files."""
    with Grader(rubric, secrets) as grader:
        if warn:
            check_protection(grader.protection, is_required=False, may_be_unconfined=True)
        yield grader


def check_protection(protection: Protection, is_required: bool, may_be_unconfined: bool) -> None:
    if protection.gaps and is_required:
        raise UsageError(
            f"{weakness(protection)} Nothing was graded, because of --require-sandbox. "
            "Use Linux 6.2 or later, with Landlock and seccomp switched on."
        )
    if protection.level == "limits only" and not may_be_unconfined:
        raise UsageError(
            "Nothing was graded, because this system cannot confine other people's code, which "
            f"would run with your rights. {weakness(protection)}\n"
            "Grade in WSL2 on Windows, or in a Linux container, such as Docker Desktop's. If you "
            "trust the work, or this machine is disposable, add --allow-unconfined."
        )
    if protection.gaps:
        say(click.style("Warning: ", fg="yellow", bold=True) + weakness(protection), err=True)
