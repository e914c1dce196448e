"""Run a class's tasks through an Executor, and carry on if that loses a process."""

import contextlib
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from itertools import islice

from grader.classroom.grades.store import Graded
from grader.errors import UsageError
from grader.grading.worker import exit_with_parent
from grader.model.result import Protection
from grader.sandbox.launch.spawner import kill_tree
from grader.sandbox.scratch import remove_abandoned

from .task import Job, Machine, Task, grade_student, warm_up

StartExecutor = Callable[[int], contextlib.AbstractContextManager[Executor]]
_TASKS_PER_WORKER = 3  # This keeps every worker busy, with few submissions in memory.


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 60)  # Windows cannot wait on more processes.


def process_pool(count: int) -> Executor:
    # With one seed, a set of strings in a check has the same order in every worker.
    os.environ.setdefault("PYTHONHASHSEED", "0")
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(count, context, initializer=exit_with_parent)


@contextlib.contextmanager
def local_processes(count: int) -> Iterator[Executor]:
    executor = process_pool(count)
    try:
        yield executor
    finally:
        # All results are in, or the run was interrupted. Either way the workers can be killed.
        for process in multiprocessing.active_children():
            kill_tree(process.pid or 0)
        executor.shutdown(cancel_futures=True)
        remove_abandoned()


class Workers:
    def __init__(self, job: Job, count: int, start: StartExecutor = local_processes) -> None:
        """Returns at once, while the workers warm up."""
        self.job, self._count, self._start = job, count, start
        self._stack = contextlib.ExitStack()
        self._restart()
        self._first = self._warming[0]

    def _restart(self) -> None:
        self._stack.close()
        self._executor = self._stack.enter_context(self._start(self._count))
        self._warming = [self._executor.submit(warm_up, self.job) for _ in range(self._count)]

    def close(self) -> None:
        self._stack.close()

    def machine(self) -> Machine:
        """Waits for a worker. Raises UsageError if the assignment is broken."""
        return self._first.result()

    def protection(self) -> Protection:
        return self.machine().protection

    def grade(self, tasks: Iterator[Task]) -> Iterator[tuple[Task, Graded | None]]:
        """Yields the tasks as they finish, each with its result, or None if it failed twice."""
        running: dict[Future[Graded], Task] = {}
        while True:
            for task in islice(tasks, self._count * _TASKS_PER_WORKER - len(running)):
                running[self._submit(task)] = task
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            if any(future.exception() for future in done):
                done = wait(running).done  # A lost process fails every task that is under way.
            finished = [(running.pop(future), future) for future in done]
            for task, future in finished:
                yield task, self._try_alone(task) if future.exception() else future.result()

    def _submit(self, task: Task) -> Future[Graded]:
        try:
            return self._executor.submit(grade_student, self.job, task, self.protection())
        except BrokenExecutor:
            self._restart()
            return self._executor.submit(grade_student, self.job, task, self.protection())

    def _try_alone(self, task: Task) -> Graded | None:
        """Nothing else runs now, so a second failure is this task's own."""
        try:
            return self._submit(task).result()
        except UsageError:
            raise
        except Exception:
            return None
