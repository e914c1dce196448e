"""Timing that the benchmarks share."""

import contextlib
import os
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
GRADE = [sys.executable, "-m", "grader"]
# Without other plugins: those that happen to be installed would only slow the baseline.
PYTEST = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-p", "pytest_timeout"]
# Both sides get cached bytecode, as they would on a user's machine.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}

Command = Sequence[str | Path]


def machine() -> str:
    return (
        f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python "
        f"{platform.python_version()}"
    )


def seconds(command: Command, cwd: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=cwd, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_megabytes(command: Command, cwd: Path) -> tuple[float, float]:
    """The most memory seen in the command's processes together, and in any one.

    Forked processes share most of their pages, so the sum counts each page once (PSS).
    """
    together = alone = 0
    with subprocess.Popen(command, cwd=cwd, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as run:
        top = psutil.Process(run.pid)
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [each.memory_full_info() for each in (top, *top.children(recursive=True))]
                together = max(together, sum(getattr(size, "pss", size.rss) for size in sizes))
                alone = max(alone, *(size.rss for size in sizes))
            time.sleep(0.01)
    return together / 1e6, alone / 1e6
