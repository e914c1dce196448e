"""List and read a zip or tar in memory, with limits that stop a decompression bomb."""

import bz2
import contextlib
import gzip
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from . import entries
from .entries import Entry, Refusal

MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_FILE_BYTES = 256 * 1024**2
MAX_INDEX_BYTES = 32 * 1024**2  # This limits the archive's table of contents.
_MAX_PADDING_BYTES = 1024**2
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": partial(lzma.open, format=lzma.FORMAT_XZ),  # Otherwise padding is an error.
}
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError,
    EOFError, OSError, ValueError, NotImplementedError, OverflowError, RecursionError,
)  # fmt: skip


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    link: Callable[[], str] | None = None  # It gives a link's target, from the archive's root.
    is_special: bool = False


class Budget:
    """How many more files and bytes an archive may hold, counting the archives inside it."""

    files = entries.MAX_ENTRIES
    size = MAX_UNPACKED_BYTES

    def spend(self, size: int) -> None:
        self.files -= 1
        self.size -= abs(size)
        if self.files < 0:
            raise entries.too_many()
        if self.size < 0:
            raise Refusal(f"it unpacks to more than {MAX_UNPACKED_BYTES // 1024**3} GB")


class _LimitedStream:
    """A stream that limits how much is read while the contents are being listed."""

    def __init__(self, stream: Any, allowed: float) -> None:
        self._stream = stream
        self.allowed = allowed
        self.last_read = b""

    def read(self, size: int = -1) -> bytes:
        self.allowed -= max(size, 0)
        if self.allowed < 0:
            raise entries.too_many()
        data: bytes = self._stream.read(size)
        self.last_read = data
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def open_file(
    path: Path, stack: contextlib.ExitStack, index_bytes: int = MAX_INDEX_BYTES
) -> Iterator[Member] | None:
    """The members, which can be read while `stack` is open, or None if this is no archive."""
    stream = stack.enter_context(path.open("rb"))
    start = stream.read(512)
    stream.seek(0)
    is_tar = start[257:262] == b"ustar" or start.startswith(tuple(_COMPRESSIONS))
    is_zip = start.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    return members_of(stream, index_bytes) if is_tar or is_zip else None


def written_at(path: Path) -> datetime | None:
    """The time of a zip's newest member, which has no zone. None for any other file."""
    with contextlib.suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        return datetime(*max(member.date_time for member in archive.infolist()))
    return None


def members_of(stream: IO[bytes], index_bytes: int = MAX_INDEX_BYTES) -> Iterator[Member]:
    start = stream.read(8)
    stream.seek(0)
    if start[:2] == b"PK":
        return _zip_members(_LimitedStream(stream, index_bytes))
    opener = next((each for mark, each in _COMPRESSIONS.items() if start.startswith(mark)), None)
    return _tar_members(_LimitedStream(opener(stream) if opener else stream, index_bytes))


def entries_of(
    listed: Iterable[Member], prefix: tuple[str, ...] = (), budget: Budget | None = None
) -> list[Entry]:
    """The files among the members, without clutter. A link stands for the file that it names."""
    budget = budget or Budget()
    members, found = [], []
    with refusing_damage():
        for member in listed:
            budget.spend(member.size)
            members.append((_parts(member.name), member))
        roots = entries.environment_roots([parts for parts, _ in members])
        kept = [pair for pair in members if pair[0] and not entries.is_clutter(pair[0], roots)]
        files = {parts: member for parts, member in kept if not member.link}
        for parts, member in kept:
            if member.is_special:
                raise entries.special_file(member.name)
            real = files.get(_parts(member.link(), member.name)) if member.link else member
            if real and not real.name.endswith("/"):
                found.append(Entry((*prefix, *parts), real.size, partial(_read, real)))
    return found


@contextlib.contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Refusal("the archive is damaged, or was not completely uploaded") from error


def _read(member: Member) -> bytes:
    if member.size > MAX_FILE_BYTES:
        raise Refusal(f"{member.name} is larger than {MAX_FILE_BYTES // 1024**2} MB")
    with refusing_damage():
        return member.read()


def _parts(name: str, link: str = "") -> tuple[str, ...]:
    path = posixpath.normpath(name.replace("\\", "/"))
    is_root_folder = not link and not path.strip("/")  # Dropbox writes an entry named "/".
    if not is_root_folder and re.match(r"/|[A-Za-z]:/|\.\.(/|$)", path):
        raise entries.leads_outside(f"the link {link}" if link else f"the path {name}")
    return tuple(part for part in path.split("/") if part not in ("", "."))


def _beside(name: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(name), target)


def _zip_members(stream: _LimitedStream) -> Iterator[Member]:
    archive = zipfile.ZipFile(stream)
    stream.allowed = float("inf")

    def read(info: zipfile.ZipInfo, most: int) -> bytes:
        if info.flag_bits & 1:
            raise Refusal("the zip is protected by a password")
        # Python cannot bound how far the other methods expand.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal("the zip uses an unusual compression method")
        with archive.open(info) as file:
            return file.read(most)

    def target(name: str, info: zipfile.ZipInfo) -> str:
        return _beside(name, read(info, 4096).decode(errors="replace"))

    for info in archive.infolist():
        name = _zip_name(info).replace("\\", "/")
        kind = stat.S_IFMT(info.external_attr >> 16)
        yield Member(
            name,
            info.file_size,
            partial(read, info, info.file_size + 1),
            partial(target, name, info) if kind == stat.S_IFLNK else None,
            kind in (stat.S_IFCHR, stat.S_IFBLK, stat.S_IFIFO, stat.S_IFSOCK),
        )


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    if not info.flag_bits & 0x800:
        with contextlib.suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _tar_members(stream: _LimitedStream) -> Iterator[Member]:
    archive = tarfile.TarFile(fileobj=stream)

    def read(info: tarfile.TarInfo) -> bytes:
        file = archive.extractfile(info)
        return file.read() if file else b""

    for info in archive:
        stream.allowed += 2048  # Each member has a header, and may have an extended one.
        link = _beside(info.name, info.linkname) if info.issym() else info.linkname
        yield Member(
            f"{info.name}/" if info.isdir() else info.name,
            info.size,
            partial(read, info),
            partial(str, link) if info.issym() or info.islnk() else None,
            info.isdev(),
        )
    stream.allowed = float("inf")
    # tarfile mistakes a damaged header for the end, and does not read as far as the checksum.
    has_end_mark = stream.last_read == bytes(tarfile.BLOCKSIZE)
    if not has_end_mark or stream.read(_MAX_PADDING_BYTES).strip(b"\0"):
        raise tarfile.ReadError
