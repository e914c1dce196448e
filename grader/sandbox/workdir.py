"""The student's working directory: a copy of their files, put back as new for each check."""

import itertools
import os
import stat
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.model.limits import MAX_FILES, NOBODY

# Our files are dated long ago, so that any write shows in their status.
_LONG_AGO = (1_000_000_000, 1_000_000_000)


class Workdir:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.owner: int | None = None
        self.sent: list[bytes] = []  # What its processes have sent or printed.
        self._files: Mapping[str, bytes] = {}
        self._state_when_new: object = None
        path.mkdir(mode=0o700, exist_ok=True)

    def reset(self, files: Mapping[str, bytes], links: Mapping[str, Path] | None = None) -> None:
        """Leave exactly `files`. Each of them that is in `links` becomes a link to that path."""
        self.path.mkdir(mode=0o700, exist_ok=True)  # Unconfined code can remove it.
        empty_folder(self.path)
        for name, content in files.items():
            target = self.path / name
            for folder in reversed(Path(name).parents[:-1]):
                (self.path / folder).mkdir(exist_ok=True)
                self.hand_over(self.path / folder)
            if links and name in links:
                target.symlink_to(links[name])
                continue
            target.write_bytes(content)
            self.hand_over(target)
            os.utime(target, _LONG_AGO)
        self._files, self._state_when_new = files, self.state()

    def replace_link(self, name: str, source: Path) -> None:
        if (target := self.path / name).is_symlink():
            target.unlink()
            target.write_bytes(source.read_bytes())
            self.hand_over(target)

    def contents(self) -> Mapping[str, bytes]:
        """The files as they are now. Unconfined code could have made links, which are left out."""
        if self.is_unchanged():
            return self._files
        paths = (it for it in self.path.rglob("*") if it.is_file() and not it.is_symlink())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}

    def has_sent(self, text: str) -> bool:
        """Whether a process has sent or printed this path or name."""
        wanted = os.fsencode(text).replace(b"\\", b"/")
        # Compiled code pads each character with zeros, and JSON doubles a backslash.
        return any(wanted in it.replace(b"\0", b"").replace(b"\\\\", b"/") for it in self.sent)

    def has_written(self, text: str) -> bool:
        """Whether a new or changed file holds this path or name."""
        changed = (it for name, it in self.contents().items() if self._files.get(name) != it)
        return any(os.fsencode(text) in content for content in changed)

    def state(self) -> set[tuple[str, tuple[int, ...]]]:
        """A value that changes whenever a file here, or a subfolder's list of files, does."""
        try:
            return {(entry.name, _signature(entry.path)) for entry in os.scandir(self.path)}
        except OSError:
            return set()

    def is_unchanged(self) -> bool:
        """A quick test that nothing has changed since `reset`. It fails if there are subfolders."""
        is_flat = bool(self._files) and not any("/" in name for name in self._files)
        return is_flat and self.state() == self._state_when_new

    def give_to_nobody(self) -> None:
        """For a sandbox whose processes run as that user."""
        self.owner = NOBODY
        self.path.parent.chmod(0o711)
        self.hand_over(self.path)

    def hand_over_all(self) -> None:
        """Give the sandbox's user the files that a check has written here."""
        if self.owner is None:
            return
        for path in self.path.rglob("*"):
            if path.lstat().st_uid != self.owner:
                self.hand_over(path)

    def hand_over(self, path: Path) -> None:
        if self.owner is not None and sys.platform != "win32":
            os.chown(path, self.owner, self.owner, follow_symlinks=False)

    def growth(self) -> float:
        """Bytes beyond the files that we put there; infinite if there are too many to count."""
        own = self._files.values()
        try:
            sizes = list(itertools.islice(self._sizes(), len(own) * 2 + MAX_FILES + 1))
        except FileNotFoundError:  # A file was removed while we looked.
            return 0
        except OSError:  # The folders are nested past the longest path that the system takes.
            return float("inf")
        if len(sizes) > len(own) * 2 + MAX_FILES:
            return float("inf")
        return sum(sizes) - sum(map(len, own))

    def _sizes(self) -> Iterator[int]:
        folders = [str(self.path)]
        while folders:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(status.st_mode):
                        if status.st_mode & 0o700 != 0o700:
                            os.chmod(entry.path, 0o700)
                        folders.append(entry.path)
                    yield 0 if stat.S_ISDIR(status.st_mode) else status.st_size


def new_workdir(scratch: Path) -> Workdir:
    """It gets a parent folder of its own, for files that the student's code must not see."""
    return Workdir(Path(tempfile.mkdtemp(prefix="fairdeal-", dir=scratch), "work"))


def empty_folder(folder: Path) -> None:
    """Subfolders are moved up before they are emptied, so that no nesting is too deep."""
    spare_names = (os.path.join(folder, f".removing-{number}") for number in itertools.count())
    pending = [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in os.scandir(folder)]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            _unlink(path)
            continue
        os.chmod(path, 0o700)
        for entry in list(os.scandir(path)):
            if entry.is_dir(follow_symlinks=False):
                moved = next(name for name in spare_names if not os.path.lexists(name))
                os.chmod(entry.path, 0o700)
                os.rename(entry.path, moved)
                pending.append((moved, True))
            else:
                _unlink(entry.path)
        os.rmdir(path)


def _unlink(path: str) -> None:
    try:
        os.unlink(path)
    except PermissionError:  # Windows refuses to remove a read-only file.
        os.chmod(path, 0o600)
        os.unlink(path)


def _signature(path: str | Path) -> tuple[int, ...]:
    status = os.lstat(path)
    return (status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
