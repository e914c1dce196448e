"""Settings that libraries keep for the whole process, and that a check may forget to put back."""

import contextlib
import decimal
import locale
import logging
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def settings_restored() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.enter_context(decimal.localcontext())
        stack.enter_context(_logging_restored())
        stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        stack.callback(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(1)  # as with `random`, each student is to get the same inputs
            stack.enter_context(numpy.printoptions())
            stack.callback(numpy.seterr, **numpy.geterr())
        yield


def _loggers() -> list[logging.Logger]:
    named = logging.root.manager.loggerDict.values()
    return [logging.root, *(each for each in named if isinstance(each, logging.Logger))]


@contextlib.contextmanager
def _logging_restored() -> Iterator[None]:
    threshold = logging.root.manager.disable
    before = {
        each: (each.level, each.handlers[:], each.filters[:], each.propagate, each.disabled)
        for each in _loggers()
    }
    try:
        yield
    finally:
        for each in _loggers():
            settings = before.get(each, (logging.NOTSET, [], [], True, False))
            each.level, each.handlers, each.filters, each.propagate, each.disabled = settings
        logging.disable(threshold)  # this also clears what the loggers have cached
