"""Find the session of the check that is running."""

import sys
from typing import cast

from .session import StudentSession


class SessionFinder:
    """The base of the importer that is on `sys.meta_path` while a file of checks is open."""

    session: StudentSession | None


def find_session() -> StudentSession | None:
    """The session of the running check, for functions that checks call without one.

    A check reaches the student's code by importing it, so the installed importer knows.
    """
    for finder in sys.meta_path:
        if issubclass(type(finder), SessionFinder):
            return cast(SessionFinder, finder).session
    return None


def require_session() -> StudentSession:
    session = find_session()
    if session is None:
        import pytest

        pytest.skip("this check needs the sandbox: run it with `grade`")
    return session
