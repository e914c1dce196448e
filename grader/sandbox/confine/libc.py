"""The few Linux calls that Python does not wrap."""

import ctypes
import os
from collections.abc import Callable
from functools import partial
from typing import Any

# Raises, or gives -1, if it fails. Mostly a bare C function, which costs a new process the least.
Step = Callable[[], object]
_libc = ctypes.PyDLL(None, use_errno=True)
_GIVE_AN_ADDRESS = ("mmap", "mremap")
_SET_NO_NEW_PRIVS = 38


def prepared(function: str, *args: Any) -> Callable[[], int]:
    """The call, with its arguments converted ahead of a fork."""
    words = (ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args)
    found = getattr(_libc, function)  # not on import: macOS lacks some
    found.restype = ctypes.c_long if function in _GIVE_AN_ADDRESS else ctypes.c_int
    return partial(found, *words)


def _refusal(what: str) -> OSError:
    number = ctypes.get_errno()
    return OSError(number, f"{what}: {os.strerror(number)}")


def take(steps: list[Step]) -> None:
    for step in steps:
        if step() == -1:
            raise _refusal("a step of confinement")


def call(function: str, *args: Any) -> int:
    result = prepared(function, *args)()
    if result == -1:
        raise _refusal(function)
    return result


def forbid_new_privileges() -> None:
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
