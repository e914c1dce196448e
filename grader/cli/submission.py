"""The command `grade [SUBMISSION]`."""

import os
from pathlib import Path
from typing import NamedTuple

import click

from grader import __version__
from grader.errors import UsageError
from grader.files import write_whole
from grader.grading.grader import Grader
from grader.intake import read_submission
from grader.model.check import Check
from grader.model.result import Result, redacted
from grader.model.submission import Submission
from grader.reports.files import report_files
from grader.reports.terminal import say, summary
from grader.text import listing

from . import shared
from .dispatch import COMMANDS, is_available
from .watch import each_save


def _checks_matching(grader: Grader, keyword: str, with_hidden: bool) -> list[Check]:
    from grader.checks.pytest_files.session import keyword_matcher

    try:
        matches = keyword_matcher(keyword)
    except SyntaxError as error:
        raise UsageError(
            f'Cannot read -k "{keyword}": {error.msg}. Join words with and, or, not.'
        ) from None
    offered = [check for check in grader.checks if with_hidden or not check.hidden]
    chosen = [
        check
        for check in offered
        if matches(" ".join([check.id, check.title, *grader.checks[check]]))
    ]
    if not chosen:
        raise UsageError(
            f'No check matches -k "{keyword}". There is {listing(each.id for each in offered)}.'
        )
    return chosen


class _Grading(NamedTuple):
    grader: Grader
    submission: Path
    out: Path  # As the user wrote it.
    target: Path  # The same folder, resolved before any code ran.
    ours: list[Path]  # These may lie inside the submission, and are no part of it.
    only: list[Check] | None
    show_hidden: bool

    @property
    def page(self) -> str:
        """A partial run must not replace, or be taken for, the report of a whole one."""
        return "report.html" if self.only is None else "partial.html"

    def run(self) -> tuple[Submission, Result]:
        """Grade, and write the reports."""
        work = read_submission(self.submission, self.grader.template, skip=self.ours)
        result = self.grader.grade(work, only=self.only)
        result = result if self.show_hidden else redacted(result)
        files = report_files(result, work.files)
        if self.only is not None:
            files = {self.page: files["report.html"]}
        for name, content in files.items():
            write_whole(self.target / name, content)
        return work, result

    def summary_of(self, result: Result) -> str:
        return f"{summary(result)}\nReport: {shared.shown_path(self.out / self.page)}"


def _grade_each_save(grading: _Grading) -> None:
    for _save in each_save(grading.submission, grading.ours):
        _, result = grading.run()
        click.clear()
        say(f"{grading.summary_of(result)}\nWatching for changes. Ctrl-C stops.")


class _WithCommands(click.Command):
    """`grade` takes either a submission or a command, which a click group cannot express."""

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_usage(ctx, formatter)
        if any(map(is_available, COMMANDS)):
            formatter.write_usage(ctx.command_path, "COMMAND [ARGS]...", prefix="   or: ")

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if rows := [(name, COMMANDS[name].summary) for name in COMMANDS if is_available(name)]:
            with formatter.section("Commands"):
                formatter.write_dl(rows)
            formatter.write_paragraph()
            formatter.write_text("Run `grade COMMAND --help` for a command's options.")


@click.command(cls=_WithCommands)
@click.argument(
    "submission", required=False, type=click.Path(exists=True, readable=False, path_type=Path)
)
@shared.rubric_option
@shared.out_option
@click.option("--show-hidden", is_flag=True, help="Show the checks of hidden criteria too.")
@click.option(
    "--fail-under",
    type=float,
    metavar="POINTS",
    help="Exit with 1 if the score is lower, or needs review.",
)
@click.option(
    "--junit",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write JUnit XML, as GitLab reads it.",
)
@click.option(
    "-k",
    "keyword",
    metavar="WORDS",
    help="Run only the checks that match, as in pytest. Gives no score.",
)
@click.option("--watch", is_flag=True, help="Grade again on each save, until Ctrl-C.")
@shared.require_sandbox_option
@shared.allow_unconfined_option
@click.version_option(__version__, message="Fairdeal %(version)s")
def command(
    submission: Path | None,
    rubric_path: Path | None,
    out: Path,
    show_hidden: bool,
    fail_under: float | None,
    junit: Path | None,
    keyword: str | None,
    watch: bool,
    require_sandbox: bool,
    allow_unconfined: bool,
) -> int:
    """Grade SUBMISSION: a folder, a file, a zip or a tar. Without one, grade this folder."""
    if (keyword is not None or watch) and (junit or fail_under is not None):
        raise UsageError(
            "--fail-under and --junit are for one whole run. Leave out -k and --watch."
        )
    rubric = shared.choose_rubric(rubric_path, submission, or_bundled=True)
    path = (submission or Path.cwd()).resolve()
    if out.absolute().parent.resolve().is_relative_to(path) and out.is_symlink():
        raise UsageError(f"{out} is a link inside the submission. Choose a folder with --out.")
    target = out.resolve()
    with Grader(rubric, [path, target]) as grader:
        may_be_unconfined = allow_unconfined or shared.is_own_work(rubric, path)
        shared.check_protection(grader.protection, require_sandbox, may_be_unconfined)
        ours = [target, *(folder.resolve() for folder in (rubric.root, *rubric.folders))]
        only = None if keyword is None else _checks_matching(grader, keyword, show_hidden)
        grading = _Grading(grader, path, out, target, ours, only, show_hidden)
        if watch:
            _grade_each_save(grading)
            return 0
        work, result = grading.run()
        say(grading.summary_of(result))

    if only is not None:
        return 0
    if junit:
        from grader.reports.junit import to_junit

        write_whole(junit, to_junit(result))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from grader.reports.github import tell_github

        tell_github(result, {name: path / where for name, where in work.paths.items()})
    is_enough = fail_under is None or (result.status == "graded" and result.score >= fail_under)
    return 0 if is_enough else 1
