"""Show how far a long job has come."""

import contextlib
import sys
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

import click

from grader.reports.terminal import say

T = TypeVar("T")


@contextlib.contextmanager
def progress(total: int, label: str, unit: str = "done") -> Iterator[Callable[[], None]]:
    """Show a bar in a terminal. In a log, print a line for each tenth."""
    if sys.stdout.isatty():
        with click.progressbar(length=total, label=label, show_pos=True) as bar:
            yield lambda: bar.update(1)
        return
    done = 0

    def step() -> None:
        nonlocal done
        done += 1
        if 10 * done // total > 10 * (done - 1) // total:
            say(f"{done} of {total} {unit}")

    yield step


def with_progress(items: Collection[T], noun: str) -> Iterator[T]:
    """For one of several steps. Only a step with many items is worth a line of its own."""
    if len(items) < 10:
        yield from items
        return
    with progress(len(items), f"       Trying {noun}", f"{noun} tried") as step:
        for item in items:
            yield item
            step()
