"""Settings that libraries keep for the whole process, and that a check may forget to put back.

They can be compared, but not restored: a library may have made them itself, as it was imported.
"""

import locale
import logging
import socket
import sys


def library_settings() -> list[object]:
    loggers = (logging.root, *logging.root.manager.loggerDict.values())
    found: list[object] = [locale.setlocale(locale.LC_ALL), logging.root.manager.disable]
    found += [socket.getdefaulttimeout(), getattr(sys, "get_int_max_str_digits", int)()]
    for each in loggers:
        if isinstance(each, logging.Logger):
            handlers = [one for one in each.handlers if type(one) is not logging.NullHandler]
            if each.level or handlers or each.filters or each.disabled or not each.propagate:
                found.append((each, each.level, handlers, each.filters[:], each.propagate))
    if numpy := sys.modules.get("numpy"):
        found += [numpy.get_printoptions(), numpy.geterr()]
    return found
