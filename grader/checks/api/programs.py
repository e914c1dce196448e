"""Run a student's console program from a check, and compare what it showed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from grader.checks.pytest_files.asserts import TranscriptMismatch
from grader.checks.student.current import find_session, require_session
from grader.checks.student.programs import run_in_session
from grader.console.terminal import ProgramRun
from grader.console.transcripts import find_difference
from grader.model.evidence import Dialogue
from grader.text import split_lines


def run_program(
    file: str,
    typed: str | Iterable[object] = (),
    *,
    args: Sequence[str] = (),
    seed: int | None = None,
    replace: Mapping[str, Iterable[Any]] | None = None,
    may_crash: bool = False,
) -> Dialogue:
    """Run `file` in a new process, typing a line whenever it reads one.

    `seed` fixes `random`. `replace` maps "module.function" to the values that its calls
    return in turn. An exception in the program ends the check, unless `may_crash` says to
    judge what was printed before it.
    """
    __tracebackhide__ = True
    lines = split_lines(typed) if isinstance(typed, str) else [str(line) for line in typed]
    if any("\n" in line for line in lines):
        raise ValueError("run_program: give each typed line on its own, without a line end")
    run = ProgramRun(file, lines, tuple(args), seed, replace, may_crash)
    return run_in_session(require_session(), run)


def assert_transcript(
    actual: Dialogue | str,
    expected: str,
    *,
    part: slice = slice(None),  # noqa: B008
    exact: bool | None = None,
) -> None:
    """Fail unless `actual`, or the `part` of its lines, reads as `expected`.

    Line ends and trailing white space are forgiven, unless `exact` or the rubric says not.
    """
    __tracebackhide__ = True
    if not isinstance(actual, Dialogue | str):
        raise TypeError(f"expected text, but got {type(actual).__name__}")
    if isinstance(actual, str):
        actual = str.__str__(actual)  # A student's subclass of str must not do the comparing.
    session = find_session()
    check = session.check if session else None
    if exact is None:
        exact = bool(check and check.exact)
    if difference := find_difference(
        actual, expected, exact, part, check.tolerance if check else 0
    ):
        raise TranscriptMismatch(difference)
