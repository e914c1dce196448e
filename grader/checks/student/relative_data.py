"""Find the data that a suite names by a path from its own folder, where pytest would run it.

A suite that uses `__file__` says where its data is, so a bare name there is the student's file.
"""

import posixpath
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks.source.statements import CheckFiles
from grader.model.check import Check

if TYPE_CHECKING:
    from grader.checks.source.material import Audience

_START = re.compile(r"^(\./|/autograder/source/)")


def may_use_relative_data(files: CheckFiles, check: Check) -> bool:
    """A quick test, which saves reading the checks closely."""
    if check.kind in ("case", "framework") or not _data_in(files):
        return False
    return not any(
        b"__file__" in files.source_of(it) for it in files.loaded_by_pytest(check.source)
    )


def relative_data(files: CheckFiles, check: Check, audience: "Audience") -> dict[str, Path]:
    """Each file, by the path that the checks give it. `audience` has those of one file."""
    texts = {_START.sub("", text).rstrip("/") for text in audience.texts}
    patterns = [text for text in texts if re.search(r"\w", text)]
    found = {}
    for name in _data_in(files):
        for path in {name, name.removeprefix(f"{posixpath.dirname(check.source)}/")}:
            is_meant = any(fnmatchcase(path, it) or fnmatchcase(path, f"{it}/*") for it in patterns)
            if path in texts or (is_meant and not audience.secrets_could_mean(name)):
                found[path] = files.paths[name]
    return found


def _data_in(files: CheckFiles) -> list[str]:
    return [name for name in files.paths if not name.startswith("../") and not name.endswith(".py")]
