"""Digests of all that a result depends on, so that a stored one is reused only while it holds."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from grader.files import files_under
from grader.model.result import Protection
from grader.rubric import Rubric
from grader.sandbox.launch.interpreter import PACKAGE, search_path


def digest(parts: Iterable[bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(b"%d:%s" % (len(part), part))
    return total.hexdigest()


def own_source() -> Iterator[bytes]:
    """The content of each of Fairdeal's files that can affect a result."""
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__", "bundled", "authoring"})
        yield from (Path(folder, name).read_bytes() for name in sorted(names))


class Fingerprint:
    def __init__(self, rubric: Rubric, skip: Collection[Path] = ()) -> None:
        """`skip` has the submissions and the output folder, which may lie in the assignment."""
        self._root = rubric.root.resolve()
        folders = [folder.resolve() for folder in rubric.folders]
        self._assignment_folder = folders[0]

        def is_beside_checks(path: Path) -> bool:
            return folders[0] in path.parents and not path.is_relative_to(folders[0] / "checks")

        # No sample is read to grade a student. If a check does read one, `of_inputs` has it.
        skipped = [folders[0] / "samples", *filter(is_beside_checks, skip)]
        self._files = {str(rubric.path.resolve()), str(rubric.requirements_file.resolve())} | {
            str(path)
            for folder in folders
            for path in files_under(folder)
            if not any(path.is_relative_to(each) for each in skipped)
        }

    def of_setting(self, protection: Protection, tools: str) -> str:
        """All but the submission: the assignment, the grader, and the Python and compiler."""
        parts = [sys.version.encode(), ascii((protection, tools)).encode()]
        for folder in filter(os.path.isdir, search_path()):  # These name each package's version.
            names = os.listdir(folder)
            parts += sorted(os.fsencode(name) for name in names if name.endswith("-info"))
        return digest([*parts, *own_source(), ascii(self._digests(self._files)).encode()])

    def of_inputs(self, files_read: Iterable[str]) -> dict[str, str]:
        """The digest of each path that a check read and that `of_setting` does not cover."""
        return self._digests(path for path in files_read if not self._is_in_setting(path))

    def _is_in_setting(self, path: str) -> bool:
        if os.path.isdir(path):  # A file that is added under assignment/ changes the setting.
            return Path(path).resolve().is_relative_to(self._assignment_folder)
        return path in self._files

    def are_unchanged(self, inputs: Mapping[str, str]) -> bool:
        return all(_of_path(self._root / name) == known for name, known in inputs.items())

    def _digests(self, paths: Iterable[str]) -> dict[str, str]:
        return {self._name_of(Path(path)): _of_path(Path(path)) for path in sorted(paths)}

    def _name_of(self, path: Path) -> str:
        """It is relative if the file lies with the assignment, which can then be moved."""
        shared = (it for it in (self._root, *self._root.parents) if path.is_relative_to(it))
        folder, temporary = next(shared, None), Path(tempfile.gettempdir()).resolve()
        is_near = folder == self._root or (folder and not temporary.is_relative_to(folder))
        return os.path.relpath(path, self._root) if is_near else str(path)


def _of_path(path: Path) -> str:
    """The digest of a file's content, or of the names in a folder."""
    try:
        if path.is_dir():
            return digest(map(os.fsencode, sorted(set(os.listdir(path)) - {"__pycache__"})))
        status = path.stat()
        return _of_content(path, status.st_ctime_ns, status.st_mtime_ns) if path.is_file() else ""
    except (OSError, ValueError):
        return ""


@lru_cache(maxsize=4096)
def _of_content(path: Path, *times: int) -> str:
    total = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            total.update(chunk)
    return total.hexdigest()
