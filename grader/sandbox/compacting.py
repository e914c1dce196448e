"""Make the fork server cheap to fork, and its children cheap to tear down.

The kernel does work for each mapping and each page, twice for every check.
"""

import contextlib
import ctypes
import gc
import mmap
import os
import sys
from collections import deque
from itertools import groupby
from typing import NamedTuple

from .confine import holds
from .confine.libc import call, prepared

assert sys.platform != "win32"

_HUGE_PAGE = 2 << 20
_LARGE = _HUGE_PAGE // 2
_MADV_HUGEPAGE, _MADV_COLLAPSE = 14, 25
_MOVE_TO_ADDRESS = 3
_RUN_BY_EVERY_CHILD = ("libffi", "_ctypes", "_json", "_socket", "_struct")
_ANONYMOUS = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
_CODE, _DATA = mmap.PROT_READ | mmap.PROT_EXEC, mmap.PROT_READ | mmap.PROT_WRITE
# Python's allocator of small objects. If these come to be wrong, only speed is lost.
_POOL, _POOL_HEADER, _BLOCK_STEP, _LARGEST_BLOCK = 16384, 48, 16, 512
_MAX_PLUGGED = 256 * 1024  # for each size of block


class _Mapping(NamedTuple):
    start: int
    end: int
    rights: str
    file: str


def compact() -> None:
    # A policy or an emulator may refuse, so a trial process goes first. All works without.
    if sys.platform == "linux" and os.uname().machine == "x86_64" and holds([_remap_libraries]):
        _remap_libraries()
    gc.collect()
    if sys.abiflags == "" and sys.maxsize > 2**32:  # other builds lay out their memory otherwise
        _plug_heap()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    if sys.platform == "linux":
        use_huge_pages()
    gc.freeze()  # keeps the collector from touching every page in each child


def use_huge_pages() -> None:
    """For the heap. Only a wish, which Linux 6.1 can grant.

    A fork then shares it in a third of the time, even where a write has split a page again.
    """
    with contextlib.suppress(OSError):
        for start, end, rights, file in _mappings():
            if rights == "rw-p" and file.strip() in ("", "[heap]") and end - start > _LARGE:
                _collapse(start, end)


def _collapse(start: int, end: int) -> None:
    """A huge page must lie within one mapping, so free addresses at both ends are lent to it."""
    low, high = start - start % _HUGE_PAGE, end + -end % _HUGE_PAGE
    with contextlib.ExitStack() as lent:
        for wish, size in ((low, start - low), (end, high - end)):
            if size:
                lent.callback(
                    call, "munmap", call("mmap", wish, size, _DATA, _ANONYMOUS, -1, 0), size
                )
        for page in range(low, high, _HUGE_PAGE):
            prepared("madvise", page, _HUGE_PAGE, _MADV_COLLAPSE)()


def _plug_heap() -> None:
    """Use up the scattered free blocks, so that a child's new objects lie on few pages."""
    allocate = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(
        ("PyObject_Malloc", ctypes.pythonapi)
    )
    for size in range(_LARGEST_BLOCK, 0, -_BLOCK_STEP):
        unused_pool = [_POOL_HEADER + size * at for at in range(4)]
        last: deque[int] = deque(maxlen=len(unused_pool))
        for _ in range(_MAX_PLUGGED // size):
            last.append(allocate(size) % _POOL)
            if list(last) == unused_pool:
                break


def _mappings() -> list[_Mapping]:
    found = []
    with open("/proc/self/maps", errors="surrogateescape") as lines:
        for span, rights, _, _, _, *file in (line.split(None, 5) for line in lines):
            start, end = (int(address, 16) for address in span.split("-"))
            found.append(_Mapping(start, end, rights, "".join(file)))
    return found


def _remap_libraries() -> None:
    """Merge each library's five mappings into two, one for code and one for data.

    Their rights guard a process from its input. Ours is only the grader's orders, and a child
    runs the student's code anyway.
    """
    for file, group in groupby(_mappings(), lambda mapping: mapping.file):
        parts = list(group)
        if file.startswith("/") and any(part.rights == "r-xp" for part in parts):
            for part, following in zip(parts, parts[1:], strict=False):
                if part.rights == "r--p":
                    rights = _DATA if following.rights == "rw-p" else _CODE
                    call("mprotect", part.start, part.end - part.start, rights)
    for start, end, rights_now, file in _mappings():
        is_used = end - start > _LARGE or os.path.basename(file).startswith(_RUN_BY_EVERY_CHILD)
        if file.startswith("/") and rights_now == "r-xp" and is_used:
            _replace_with_copy(start, end - start)


def _replace_with_copy(start: int, size: int) -> None:
    """Each child would fault a file's code in anew. A copy is inherited, and can be huge pages."""
    room = size + 3 * _HUGE_PAGE
    area = call("mmap", 0, room, _DATA, _ANONYMOUS, -1, 0)
    copy = area + _HUGE_PAGE + (start - area) % _HUGE_PAGE
    if size > _LARGE:
        prepared("madvise", area, room, _MADV_HUGEPAGE)()  # only a wish
    ctypes.memmove(copy, start, size)
    call("mprotect", copy, size, _CODE)
    call("mremap", copy, size, size, _MOVE_TO_ADDRESS, start)
    call("munmap", area, room)
