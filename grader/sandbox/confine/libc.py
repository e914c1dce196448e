"""The few Linux calls that Python does not wrap."""

import ctypes
import os
from collections.abc import Callable
from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_FUNCTIONS = {name: getattr(_libc, name) for name in ("syscall", "prctl", "capset")}
_SET_NO_NEW_PRIVS = 38


def prepared(function: str, *args: Any) -> Callable[[], int]:
    """The call, with its arguments converted ahead of a fork."""
    target = _FUNCTIONS[function]
    words = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]

    def make() -> int:
        result: int = target(*words)
        if result < 0:
            number = ctypes.get_errno()
            raise OSError(number, f"{function}: {os.strerror(number)}")
        return result

    return make


def call(function: str, *args: Any) -> int:
    return prepared(function, *args)()


def forbid_new_privileges() -> None:
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
