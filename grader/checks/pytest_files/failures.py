"""Record an exception that ended a check: as a skip, an abort, or a failure."""

import contextlib
import linecache
import os
import traceback
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from grader.checks import CHECK_MARK
from grader.checks.student.recording import Recording
from grader.checks.student.session import CheckAborted, StudentSession
from grader.console.transcripts import is_cut_short
from grader.model.evidence import AbortReason, Failure
from grader.model.values import Snapshots, repeatable
from grader.sandbox.errors import ProcessStopped
from grader.text import decode

from .asserts import Compared, PartialCredit, TranscriptMismatch, comparison_behind
from .sides import find_sides
from .tables import find_difference

_MAX_FILES = 20
_MAX_FILE_BYTES = 100_000


def record_exception(
    session: StudentSession,
    checks: Path,
    error: BaseException,
    skip_reason: str | None = None,
    in_fixture: bool = False,
) -> None:
    recording = session.recording
    if recording.passed:  # Later exceptions usually follow from the first.
        _record_first(session, checks, error, skip_reason, in_fixture)
    if recording.abort and not recording.calls:  # Later subtests will make calls of their own.
        session.code.end_check()
        recording.copy_calls_to(recording)


def _record_first(
    session: StudentSession,
    checks: Path,
    error: BaseException,
    skip_reason: str | None,
    in_fixture: bool,
) -> None:
    recording = session.recording
    if skip_reason is not None:
        recording.skipped = skip_reason
    elif reason := _abort_reason(session, error):
        recording.abort = reason
    else:
        is_assertion = isinstance(error, AssertionError | pytest.fail.Exception)
        failure = Failure(type(error).__name__, _text(session, error), is_assertion, in_fixture)
        recording.failure = failure
        if isinstance(error, PartialCredit):
            recording.credit = error.share
        # The verdict is settled by now. The rest is for the report, and must not change it.
        session.code.end_check()
        session.quietly(lambda: _add_details(failure, error, recording, session, checks))


def _text(session: StudentSession, error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture named {error.argname}"
    # The error may hold an object of the student's, which may answer with a subclass of str.
    return repeatable(session.quietly(lambda: str.__str__(str(error))) or "")


def _abort_reason(session: StudentSession, error: BaseException) -> AbortReason | None:
    if isinstance(error, CheckAborted):
        return error.reason
    if isinstance(error, ProcessStopped):
        return AbortReason(error.cause, error.detail)
    if reason := session.code.reason_for(error):
        return reason
    if isinstance(error, TranscriptMismatch) and is_cut_short(error.difference):
        return error.difference.dialogue.crash if error.difference.dialogue else None
    if isinstance(error, pytest.fail.Exception) and str(error).startswith("Timeout"):
        return AbortReason("fault", "the check's own code ran for too long")
    missing = session.recording.missing_name
    if missing and isinstance(error, AttributeError | ImportError):
        return missing if repr(missing.detail) in _text(session, error) else None
    return None


def _add_details(
    failure: Failure,
    error: BaseException,
    recording: Recording,
    session: StudentSession,
    checks: Path,
) -> None:
    compared = comparison_behind(error)
    with session.code.describing([compared.left, compared.right] if compared else []) as describe:
        for frame, line in traceback.walk_tb(error.__traceback__):
            if CHECK_MARK in frame.f_globals:
                file = frame.f_code.co_filename
                failure.where = f"{Path(file).relative_to(checks).as_posix()}, line {line}"
                failure.source = linecache.getline(file, line).strip()
        if isinstance(error, TranscriptMismatch):
            failure.transcript = error.difference
        if type(error) is FileNotFoundError and isinstance(error.filename, str | Path):
            with contextlib.suppress(ValueError):
                path = Path(error.filename).absolute()
                failure.absent_file = path.relative_to(session.workdir.path).as_posix()
        is_text = compared and type(compared.left) is str
        if is_text or (failure.transcript and not failure.transcript.dialogue):
            failure.files_by_text = _written_files(session)
        _take_snapshots(failure, compared, recording, session, Snapshots(describe))


def _take_snapshots(
    failure: Failure,
    compared: Compared | None,
    recording: Recording,
    session: StudentSession,
    snapshots: Snapshots,
) -> None:
    calls = {
        id(call): replace(
            call,
            args=tuple(map(snapshots.take, call.args)),
            args_before=tuple(map(snapshots.take, call.args_before)),
            result=snapshots.take(call.result),
        )
        for call in recording.live_calls
    }
    recording.calls, recording.call_count = list(calls.values()), recording.live_call_count
    if compared:
        uses = session.check.needs.uses if session.check else ()
        sides = find_sides(compared, recording, session.code, uses)
        if sides.operator in ("==", "≈"):
            pair = sides.actual, sides.expected
            failure.tables = session.quietly(lambda: find_difference(*pair, compared.tolerance))
        failure.sides = sides._replace(
            actual=snapshots.take(sides.actual),
            expected=snapshots.take(sides.expected),
            returned_by=calls.get(id(sides.returned_by)),
            passed_to=calls.get(id(sides.passed_to)),
        )
        failure.text = failure.text if compared.message is None else compared.message


def _written_files(session: StudentSession) -> dict[str, str]:
    found = {}
    with contextlib.suppress(OSError), os.scandir(session.workdir.path) as entries:
        new = (entry for entry in entries if entry.name not in session.files)
        for entry in islice(new, _MAX_FILES):
            if entry.is_file(follow_symlinks=False) and entry.stat().st_size < _MAX_FILE_BYTES:
                found[decode(Path(entry.path).read_bytes()).rstrip()] = entry.name
    return found
