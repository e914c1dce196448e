"""Write a file atomically, and list the files in a folder."""

import os
from collections.abc import Collection
from pathlib import Path

from grader.errors import UsageError


def write_whole(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:  # Mode "x" does not follow a link that a student left.
                file.write(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def files_under(folder: Path, outer: Collection[Path] = ()) -> list[Path]:
    """Links are followed, except one that leads back to an `outer` folder, in a circle."""
    found = []
    outer = {*outer, folder.resolve(), *folder.resolve().parents}
    for path in sorted(folder.glob("*")):
        if path.name.startswith((".", "__pycache__")):
            continue
        if path.is_file():
            found.append(path)
        elif path.is_dir() and path.resolve() not in outer:
            found += files_under(path, outer)
    return found
