"""Stop a check that runs apart before it runs the student's code with the grader's rights.

Reading the check's source finds the usual ways. This catches the rest, such as a library that
starts a process for the check, or a check that opens whatever path the student's code gives it.
`checks.student.reads` says which files it may read.
"""

import os
import re
import sys
from functools import cache
from traceback import walk_stack
from types import FrameType
from typing import Any

from grader.checks import CHECK_MARK
from grader.checks.student.session import StudentSession
from grader.model.evidence import AbortReason
from grader.sandbox.launch.interpreter import BOOT, search_path
from grader.sandbox.readable import SYSTEM_FILES
from grader.sandbox.workdir import Workdir

from .current import find_session

_STARTS = (
    "os.system",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
)
_REASONS = {
    **dict.fromkeys((*_STARTS, "subprocess.Popen"), "it starts a process"),
    "pickle.find_class": "it unpickles",
    "exec": "it runs a file of the student's itself",
}
_LIBRARIES = tuple(search_path())  # A traceback may name these, and anyone may read them.
_USES_OF_PATHS = (
    "open", "os.chmod", "os.listdir", "os.mkdir", "os.remove", "os.rename", "os.rmdir",
    "os.scandir", "os.truncate", "shutil.rmtree", "sqlite3.connect",
)  # fmt: skip
_READ_FOR_THEMSELVES = (
    "grader.",
    "importlib._bootstrap",
    "_frozen_importlib",
    "_pytest.",
    "pytest_timeout",
    "hypothesis.",
)
# Libraries such as psutil read these, under a name that differs on each run.
_STATISTICS = re.compile(r"/proc/(\d+/(task/\d+/)?)?(stat|statm|status|io|meminfo|cpuinfo|loadavg)")
_READ_FOR_CHECKS = ("read_transcript", "_readable")  # These open the path that a check gives.


@cache
def install() -> None:
    """Python cannot remove an audit hook, so this one acts only while a check file is open."""
    sys.addaudithook(_hook)


def _hook(event: str, details: tuple[Any, ...]) -> None:
    if event in _USES_OF_PATHS and (session := find_session()):
        is_read = event == "sqlite3.connect" or (event == "open" and not details[2] & os.O_WRONLY)
        for path in details[: 2 if event == "os.rename" else 1]:
            if isinstance(path, str | bytes | os.PathLike):
                _judge_path(session, os.fsdecode(path), is_read)
    if event not in _REASONS or (session := find_session()) is None:
        return
    if event == "exec":
        file = os.path.abspath(getattr(details[0], "co_filename", "<string>"))
        is_safe = not (file.startswith(f"{session.workdir.path}{os.sep}") and os.path.isfile(file))
    else:
        is_our_sandbox = event == "subprocess.Popen" and BOOT[-40:] in str(details[1])
        is_safe = is_our_sandbox or _is_importing_a_library()
    if not is_safe:
        session.abort(AbortReason("uncrossable", _REASONS[event]))


def _judge_path(session: StudentSession, path: str, is_read: bool) -> None:
    workdir = session.workdir
    if _is_under(os.path.abspath(path), str(workdir.path), *_LIBRARIES):
        return
    if not (place := _place_in_checks()):
        return
    if _is_students_way_out(path, workdir):
        detail = "it uses a path that the student's code chose, outside the working directory"
        session.abort(AbortReason("uncrossable", detail))
    real = os.path.realpath(path)
    is_private = is_read and os.path.isfile(real) and not _is_for_anyone(real)
    if is_private and not session.may_read(path, place):
        detail = "it reads a file outside the working directory that is not meant for it"
        session.abort(AbortReason("uncrossable", detail))


def _is_under(path: str, *folders: str) -> bool:
    return f"{path}{os.sep}".startswith(tuple(f"{folder}{os.sep}" for folder in folders))


@cache
def _public_paths() -> list[str]:
    return [os.path.realpath(path) for path in (*SYSTEM_FILES, *_LIBRARIES)]


def _is_for_anyone(path: str) -> bool:
    return _is_under(path, *_public_paths()) or _STATISTICS.fullmatch(path) is not None


def _is_students_way_out(path: str, workdir: Workdir) -> bool:
    """For a check such as `open(export())`, or one that joins a folder and the student's name."""
    chosen = path[max(0, path.find("..")) :]
    has_folder = "/" in chosen or os.sep in chosen
    return has_folder and (workdir.has_sent(chosen) or workdir.has_written(chosen))


def _place_in_checks() -> str:
    """The line of the checks that led here. It is empty for the grader's or Python's own doing."""
    place = ""
    for frame, line in walk_stack(sys._getframe()):
        if CHECK_MARK not in frame.f_globals:
            if not place and _reads_for_itself(frame):
                return ""
            continue
        place = place or f"{os.path.basename(frame.f_code.co_filename)}:{line}"
        if frame.f_code.co_name == "<module>":  # An import also reads the hidden checks' files.
            return f"{place} on import"
    return place


def _reads_for_itself(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    is_for_a_check = module == __name__ or frame.f_code.co_name in _READ_FOR_CHECKS
    return not is_for_a_check and module.startswith(_READ_FOR_THEMSELVES)


def _is_importing_a_library() -> bool:
    """matplotlib, for one, runs a program that lists fonts when it is first imported."""
    for frame, _ in walk_stack(sys._getframe()):
        if CHECK_MARK in frame.f_globals or frame.f_code.co_name == "<module>":
            return CHECK_MARK not in frame.f_globals and frame.f_globals["__name__"] != "__main__"
    return False
