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
        top = scratch.path / "snapshot"
        copy = top / root.relative_to(root.anchor)
        try:
            top.mkdir(mode=0o700)
            copy.mkdir(parents=True, exist_ok=True)
            for path in parts_of(rubric):
                _copy(path, copy / path.name, skipped, [root, *root.parents])
        except OSError as error:
            raise UsageError(
                f"Cannot copy {error.filename or rubric.root} to the temporary folder: "
                f"{error.strerror}. Mend that, or name another in TMPDIR. Nothing was graded."
            ) from None
        # A check may reach other files by a relative path, so all that lies around is linked.
        for original, mirror in zip([root, *root.parents], [copy, *copy.parents], strict=False):
            _link_the_rest(original, mirror, skip, is_deep=original == root)
        try:
            yield read_rubric(copy / rubric.path.name)._replace(copied_from=root)
        except UsageError as error:
            raise UsageError(str(error).replace(str(copy), str(rubric.root))) from None


def parts_of(rubric: Rubric) -> list[Path]:
    return [rubric.path, rubric.requirements_file, *rubric.folders]


def _copy(path: Path, target: Path, skipped: list[Path], outer: list[Path]) -> None:
    """Follow links, except one that leads back to an `outer` folder, and so would never end."""
    real = path.resolve() if path.exists() else path
    if path.name in _NEVER_COPIED or real in skipped:
        return
    if real in outer:
        target.symlink_to(real, target_is_directory=True)
    elif path.is_dir():
        target.mkdir()
        for child in path.iterdir():
            _copy(child, target / child.name, skipped, [*outer, real])
    elif path.is_file():
        shutil.copy(path, target)


def _link_the_rest(original: Path, mirror: Path, skip: Collection[Path], is_deep: bool) -> None:
    """A walk does not enter a linked folder, so with `is_deep` a small one has each file linked."""
    with contextlib.suppress(OSError):  # The folder may be closed to us, or links not allowed.
        # The class folder may not exist yet, and a listing must not change once it does.
        for path in {*original.iterdir(), *(each for each in skip if each.parent == original)}:
            target = mirror / path.name
            if target.exists():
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
