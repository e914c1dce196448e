"""Digests that change whenever a result could."""

import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

from .rubric import Rubric

_PACKAGE = Path(__file__).parent


def digest(parts: Iterable[bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(b"%d:%s" % (len(part), part))
    return total.hexdigest()


def files_under(folder: Path, pattern: str = "*") -> list[Path]:
    return sorted(
        path
        for path in folder.rglob(pattern)
        if not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def of_assignment(rubric: Rubric) -> str:
    """The rubric, checks, reference and template, and the Python that runs them."""
    parts = [sys.version.encode(), rubric.path.read_bytes()]
    for folder in (rubric.checks_folder, rubric.reference_folder, rubric.template_folder):
        for path in files_under(folder):
            parts += [bytes(path.relative_to(rubric.root)), path.read_bytes()]
    return digest(parts)
