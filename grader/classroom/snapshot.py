"""A copy of the assignment as it is when a run starts, so that no later edit reaches a score."""

import contextlib
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.errors import UsageError
from grader.rubric import Rubric, read_rubric
from grader.sandbox.scratch import Scratch

_NEVER_COPIED = ("__pycache__", ".git", ".venv")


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
            _link_the_rest(original, mirror)
        try:
            yield read_rubric(copy / rubric.path.name)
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


def _link_the_rest(original: Path, mirror: Path) -> None:
    with contextlib.suppress(OSError):  # The folder may be closed to us, or links not allowed.
        for path in original.iterdir():
            if not (mirror / path.name).exists():
                (mirror / path.name).symlink_to(path)
