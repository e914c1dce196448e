"""Landlock: read the interpreter and its packages, write the working directory, nothing else."""

import os
import struct
import sys
from collections.abc import Iterator
from functools import partial

from grader.sandbox.readable import SYSTEM_FILES

from . import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE, _READ, _LIST, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
_FILE_RIGHTS = _EXECUTE | _READ | _WRITE | _TRUNCATE
# No links, pipes or devices: a check reads this folder with the grader's own rights.
_WORK = _FILE_RIGHTS | _LIST | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER
_FILE_BITS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}
_OWN_MAP = "/proc/self/maps"


def version() -> int:
    try:
        return libc.call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def prepare(abi: int, path: list[str], secrets: list[str], reads_own_map: bool) -> list[libc.Step]:
    """The steps that put a process under the rules.

    What can be read can also be executed, wherever the seccomp filter lets a program start.
    """
    roots = {os.path.realpath(root) for root in (*SYSTEM_FILES, f"{sys.base_prefix}/lib", *path)}
    grants = [grant for root in roots for grant in _grants_around(root, secrets)]
    grants += [(os.devnull, _FILE_RIGHTS), (os.getcwd(), _WORK)]
    if not reads_own_map:
        return [partial(_restrict, _ruleset(abi, grants))]

    def restrict_with_own_map() -> None:
        # The file is kept open, or the kernel could forget it, and the rule would match no more.
        os.set_inheritable(os.open(_OWN_MAP, os.O_PATH), True)
        _restrict(_ruleset(abi, [*grants, (_OWN_MAP, _READ)]))

    return [restrict_with_own_map]


def _ruleset(abi: int, grants: list[tuple[str, int]]) -> int:
    handled = (1 << _FILE_BITS_BY_VERSION.get(abi, 16)) - 1
    attributes = struct.pack("QQQ", handled, 3 if abi >= 4 else 0, 3 if abi >= 6 else 0)
    ruleset = libc.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for place, rights in grants:
        try:
            fd = os.open(place, os.O_PATH)
        except OSError:
            continue
        rights &= handled if os.path.isdir(place) else handled & _FILE_RIGHTS
        libc.call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
        os.close(fd)
    return ruleset


def _restrict(ruleset: int) -> None:
    libc.call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _grants_around(place: str, secrets: list[str]) -> Iterator[tuple[str, int]]:
    """Rules can only grant, so a folder that holds a secret is granted entry by entry."""
    if place in secrets:
        return
    inside = [secret for secret in secrets if secret.startswith(place.rstrip("/") + "/")]
    if not inside:
        yield place, _READ | _LIST | _EXECUTE
        return
    if place in map(os.path.realpath, sys.path):
        yield place, _LIST  # `import` has to list the folder.
    for entry in os.scandir(place):
        if not entry.is_symlink():  # Landlock judges a link by where it leads.
            yield from _grants_around(entry.path, inside)
