"""Give every check file the same start, and undo the common changes that it leaves behind.

Each submission has a process of its own. This only keeps one file from affecting the next.
"""

import contextlib
import decimal
import io
import os
import random
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path


class Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def fresh_state(workdir: Path, together: bool = False) -> Iterator[None]:
    # Seed `random`, so that every student gets the same inputs. The seed is not the sandbox's,
    # or a check would draw the very numbers that the student's code does.
    random.seed("checks")
    if "numpy" in sys.modules:
        _seed_numpy()
    with contextlib.ExitStack() as undo:
        undo.enter_context(decimal.localcontext())
        undo.enter_context(warnings.catch_warnings())
        undo.callback(_restore_variables, dict(os.environ))
        undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        undo.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        undo.callback(os.chdir, os.getcwd())
        undo.callback(setattr, sys, "stdin", sys.stdin)
        sys.stdin = io.StringIO()
        if not together:  # In the sandbox, the streams and the folder are the student's too.
            undo.enter_context(_silenced())
            os.chdir(workdir)
        warnings.simplefilter("ignore")
        tempfile.tempdir = str(workdir)
        yield


def _restore_variables(before: dict[str, str]) -> None:
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    for name, value in before.items() - os.environ.items():
        os.environ[name] = value


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """A check's own output may hold hidden answers, so it goes nowhere."""
    streams = sys.stdout, sys.stderr
    descriptors = {fd: os.dup(fd) for fd in (1, 2)}
    with open(os.devnull, "wb", buffering=0) as nowhere:
        for fd in descriptors:
            os.dup2(nowhere.fileno(), fd)
    sys.stdout, sys.stderr = Discard(), Discard()
    try:
        yield
    finally:
        sys.stdout, sys.stderr = streams
        for fd, original in descriptors.items():
            os.dup2(original, fd)
            os.close(original)


def make_repeatable(source: bytes, workdir: Path) -> None:
    """Seed the libraries of chance that a check file is about to import for the first time."""
    if re.search(rb"(import|from) hypothesis", source):
        with contextlib.suppress(ImportError):  # The check's own import will report it.
            configure_hypothesis(workdir)
    if "numpy" not in sys.modules and re.search(rb"(import|from) .*\bnumpy\b", source):
        _seed_numpy()


def set_seed(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        _seed_numpy(seed)


def _seed_numpy(seed: int = 1) -> None:
    with contextlib.suppress(ImportError):  # The check's own import will report it.
        import_module("numpy.random").seed(seed)


@cache
def configure_hypothesis(workdir: Path) -> None:
    from hypothesis import HealthCheck, configuration, settings
    from hypothesis.internal.conjecture import providers

    configuration.set_hypothesis_home_dir(workdir.with_name("hypothesis"))
    # Hypothesis mixes in constants from whatever modules are loaded, and that differs between runs.
    providers._get_local_constants = lambda: providers._local_constants
    settings.register_profile(
        "fairdeal",
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        print_blob=False,
    )
    settings.load_profile("fairdeal")
