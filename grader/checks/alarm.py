"""Interrupt a check whose own code runs for too long. The student's has the sandbox's limits."""

import _signal  # type: ignore[import-not-found]  # `signal` builds the repr of each old handler
import contextlib
import ctypes
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn

import pytest


class CheckTimedOut(pytest.fail.Exception):  # type: ignore[misc, name-defined]
    def __init__(self) -> None:
        super().__init__("Timeout: the check's own code ran for too long")


def _ring(*_: object) -> NoReturn:
    raise CheckTimedOut


@contextlib.contextmanager
def alarm_after(seconds: float, may_signal: bool) -> Iterator[None]:
    if may_signal and sys.platform != "win32":
        _signal.signal(_signal.SIGALRM, _ring)
        _signal.setitimer(_signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            _signal.setitimer(_signal.ITIMER_REAL, 0)
            _signal.signal(_signal.SIGALRM, _signal.SIG_DFL)
        return
    target = (ctypes.c_ulong(threading.get_ident()), ctypes.py_object(CheckTimedOut))
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, target)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
