"""A copy of the assignment as it is when a run starts, so that no later edit reaches a score."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from grader.errors import UsageError
from grader.rubric import Rubric, read_rubric
from grader.sandbox.scratch import Scratch

_NEVER_COPIED = ("__pycache__", ".git", ".venv")
_MOST_LINKS = 2000


@contextlib.contextmanager
def snapshot_of(rubric: Rubric, skip: Collection[Path]) -> Iterator[Rubric]:
    """Gives the copy's rubric. `skip` has submissions and results, which may lie in the assignment.

    An error that names a file of the copy is raised again with the name of the original.
    """
    root, checks = rubric.root.resolve(), rubric.checks_folder.resolve()
    material = rubric.checks_folder.parent.resolve()
    skipped = [it for it in skip if material in it.parents and not it.is_relative_to(checks)]
    with contextlib.closing(Scratch()) as scratch:
        mirror = _Mirror(scratch.path / "snapshot", skipped)
        copy = mirror.place_of(root)
        try:
            mirror.top.mkdir(mode=0o700)
            for path in parts_of(rubric):
                mirror.copy(root / path.name)
        except OSError as error:
            raise UsageError(
                f"Cannot copy {error.filename or rubric.root} to the temporary folder: "
                f"{error.strerror}. Mend that, or name another in TMPDIR. Nothing was graded."
            ) from None
        # A check may reach other files by a relative path, so all that lies around is linked.
        for folder in {it for path in mirror.copied for it in path.parents} - mirror.copied:
            _link_the_rest(folder, mirror.place_of(folder), skip, is_deep=folder == root)
        try:
            yield read_rubric(copy / rubric.path.name)._replace(copied_from=root)
        except UsageError as error:
            raise UsageError(str(error).replace(str(copy), str(rubric.root))) from None


def parts_of(rubric: Rubric) -> list[Path]:
    return [rubric.path, rubric.requirements_file, *rubric.folders]


class _Mirror:
    """Each file is copied to its own whole path under `top`, so relative paths mean the same."""

    def __init__(self, top: Path, skipped: list[Path]) -> None:
        self.top, self._skipped = top, skipped
        self.copied: set[Path] = set()

    def place_of(self, path: Path) -> Path:
        return self.top / path.relative_to(path.anchor)

    def copy(self, path: Path) -> None:
        """A link stays a link, and leads to a copy of its target."""
        is_left_out = path.name in _NEVER_COPIED or path in self._skipped
        if is_left_out or path in self.copied or not path.exists():
            return
        self.copied.add(path)
        target = self.place_of(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            real = path.resolve()
            target.symlink_to(self.place_of(real), target_is_directory=real.is_dir())
            if real not in path.parents:
                self.copy(real)
        elif path.is_dir():
            target.mkdir(exist_ok=True)
            for child in path.iterdir():
                self.copy(child)
        elif path.is_file():
            shutil.copy(path, target)


def _link_the_rest(original: Path, mirror: Path, skip: Collection[Path], is_deep: bool) -> None:
    """A walk does not enter a linked folder, so with `is_deep` a small one has each file linked."""
    with contextlib.suppress(OSError):  # The folder may be closed to us, or links not allowed.
        # The class folder may not exist yet, and a listing must not change once it does.
        for path in {*original.iterdir(), *(each for each in skip if each.parent == original)}:
            target = mirror / path.name
            if os.path.lexists(target):
                continue
            if is_deep and path not in skip and _is_a_small_folder(path):
                with contextlib.suppress(OSError):
                    shutil.copytree(path, target, symlinks=True, copy_function=os.symlink)
            else:
                target.symlink_to(path)


def _is_a_small_folder(path: Path) -> bool:
    if path.name.startswith(".") or path.is_symlink() or not path.is_dir():
        return False
    if Path(tempfile.gettempdir()).resolve().is_relative_to(path):
        return False
    return next(islice(path.rglob("*"), _MOST_LINKS, None), None) is None
