"""Notice which files and folders the checks' own code reads, since a score may depend on them."""

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from grader.sandbox.launch.interpreter import PACKAGE, search_path


def _is_a_read(event: str, details: tuple[Any, ...]) -> bool:
    """Whether this audit event reads the path that is its first detail."""
    if event == "open":
        return not details[2] & os.O_WRONLY
    if event == "os.listdir":  # An import lists each folder on the path, whatever it looks for.
        return details[0] not in sys.path
    return event in ("os.scandir", "sqlite3.connect")


@cache
def _listeners() -> list[set[str]]:
    """Python cannot remove an audit hook, so the process gets one, which serves every listener."""
    listeners: list[set[str]] = []

    def hook(event: str, details: tuple[Any, ...]) -> None:
        if listeners and _is_a_read(event, details):
            with contextlib.suppress(TypeError, OSError):  # It may be a file descriptor.
                path = os.path.abspath(os.fsdecode(details[0]))
                for paths in listeners:
                    paths.add(path)

    sys.addaudithook(hook)
    return listeners


class OpenedFiles:
    def __init__(self, checks: Path, scratch: Path) -> None:
        self._paths: set[str] = set()
        self._checks = f"{checks}{os.sep}"
        # Python, its packages and the grader are fingerprinted in other ways.
        ignored = (*search_path(), PACKAGE, scratch, "/proc", "/sys", "/dev")
        self._ignored = tuple(f"{folder}{os.sep}" for folder in ignored)

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        _listeners().append(self._paths)
        try:
            yield
        finally:
            _listeners().pop()

    def take(self) -> set[str]:
        """The paths that were read or listed since the last call, whether they exist or not."""
        paths = {
            _source_of(path)
            for path in list(self._paths)
            if path.startswith(self._checks) or not (path + os.sep).startswith(self._ignored)
        }
        self._paths.clear()
        return paths


def _source_of(path: str) -> str:
    with contextlib.suppress(ValueError):
        return source_from_cache(path) if path.endswith(".pyc") else path
    return path
