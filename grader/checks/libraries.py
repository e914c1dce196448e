"""What libraries keep for the whole process, and a check may forget to put back.

It can be compared, but not restored: a library may have made it itself, as it was imported.
"""

import locale
import logging
import re
import socket
import sys
from types import ModuleType

from .contents import contents, is_small

_IMPORTS = re.compile(
    r"""\bfrom ([\w.]+) import|\bimport ([\w., ]+)|(?:importorskip|import_module)\(["']([\w.]+)"""
)


class Libraries:
    """Those that the checks' source imports. Make this once the check files have been listed."""

    def __init__(self, source: bytes) -> None:
        imports = " ".join(map("".join, _IMPORTS.findall(source.decode(errors="replace"))))
        named = {name for name in re.findall(r"[\w.]+", imports) if name.split(".")[0] != "grader"}
        packages = {name.partition(".")[0] for name in named}
        self._packages = sorted(packages)
        self._bindings = [
            (vars(module), name, value)
            for path, module in list(sys.modules.items())
            if path in packages or {path, path.rpartition(".")[0]} & named
            if isinstance(module, ModuleType) and "._" not in path and not is_small(path)
            for name, value in list(vars(module).items())
            if not name.startswith("_")
        ]
        self._kept: dict[int, object] = {}  # alive, so that no other object takes their ids
        self._before = self._state(self._kept)

    def have_changed(self) -> bool:
        is_rebound = any(names.get(name) is not value for names, name, value in self._bindings)
        return is_rebound or self._state({}) != self._before

    def _state(self, seen: dict[int, object]) -> list[object]:
        loaded = [sys.modules[name] for name in self._packages if name in sys.modules]
        try:
            return [*_known_settings(), *contents(loaded, seen)]
        except Exception:  # what cannot be compared counts as changed
            return [object()]


def _known_settings() -> list[object]:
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
