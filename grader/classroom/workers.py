"""Processes that each hold a warm grader. One that dies, or is spent, is replaced."""

import contextlib
import gc
import io
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UsageError
from ..intake import Submission
from ..results import CriterionResult, Protection, Result, made_printable
from ..rubric import Rubric
from ..sandbox.box import Sandbox
from ..scoring.points import rounded
from .adjustments import Change
from .store import Store, Stored

_TRIES = 2
_AHEAD, _AHEAD_BYTES = 32, 1_000_000


class Task(NamedTuple):
    folder: str
    key: str
    submission: Submission
    changes: list[Change]
    known: Result | None  # set if only the reports need writing again
    tries: int = 1


class _Done(NamedTuple):
    stored: Stored
    is_spent: bool  # the worker is no longer as it began, so the next student needs a new one


def _settle() -> None:
    """Each student process evicts what the CPU has cached of this one, so keep that small."""
    gc.freeze()
    gc.set_threshold(1000)  # so that new objects reuse the memory of recent ones
    if sys.platform == "linux":
        from ..sandbox.compacting import use_huge_pages

        use_huge_pages()


def _leave(*_: object) -> None:
    sys.stderr = io.StringIO()  # in the midst of an import, this may surface as another error
    raise KeyboardInterrupt


def _serve(pipe: Any, rubric: Rubric, store: Store, secrets: list[Path], core: int | None) -> None:
    signal.signal(signal.SIGTERM, _leave)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets Ctrl-C too, and then ends us
    gc.set_threshold(100_000)  # start-up makes much that lasts, and little garbage
    if core is not None and sys.platform == "linux":
        os.sched_setaffinity(0, {core})
    with contextlib.suppress(KeyboardInterrupt, EOFError, ConnectionError):
        try:
            with contextlib.closing(Sandbox(rubric.limits, [rubric.root, *secrets])) as box:
                from ..checks.libraries import library_settings
                from ..grading import Grader

                with Grader(rubric, box) as grader:
                    pipe.send(grader.protection)
                    _settle()
                    settings = library_settings()
                    while True:
                        task = pipe.recv()
                        stored = _publish(store, task, task.known or grader.grade(task.submission))
                        pipe.send(_Done(stored, library_settings() != settings))
        except UsageError as error:
            pipe.send(UsageError(str(error)))


def _publish(store: Store, task: Task, result: Result) -> Stored:
    # A fault may have been the machine's, so the next run tries again.
    is_sound = all(check.outcome != "error" for each in result.criteria for check in each.checks)
    return store.publish(task.folder, task.key * is_sound, result, task.submission, task.changes)


class _Worker:
    def __init__(self, core: int | None, *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")
        self.core = core
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, *arguments, core), daemon=True)
        self.process.start()
        theirs.close()
        self.protection: Protection | None = None
        self.task: Task | None = None

    def receive(self) -> Any:
        """None if the worker has died."""
        try:
            message = self.pipe.recv()
        except (EOFError, OSError):
            return None
        if isinstance(message, UsageError):
            raise message
        return message

    def await_end(self) -> None:
        """Once its pipe is closed. It gets time to clear up its sandbox."""
        self.process.join(10)
        self.process.kill()


def _read_ahead(tasks: Iterator[Task]) -> list[Task]:
    """Several in a row cost far less than one at a time. The next to grade is last."""
    ahead: list[Task] = []
    size = 0
    while len(ahead) < _AHEAD and size < _AHEAD_BYTES and (task := next(tasks, None)):
        ahead.insert(0, task)
        size += sum(map(len, task.submission.files.values()))
    return ahead


def usable_cores() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(min(os.cpu_count() or 1, 60)))  # Windows can wait on no more


class Pool(contextlib.AbstractContextManager["Pool"]):
    def __init__(self, jobs: int, rubric: Rubric, store: Store, secrets: list[Path]) -> None:
        self._rubric, self._store = rubric, store
        self._arguments = (rubric, store, secrets)
        cores = usable_cores()
        # A worker and its sandbox take turns, which is fastest on one core. With fewer workers
        # than cores, the system places them better than we could.
        self._workers = [
            _Worker(cores[at] if jobs == len(cores) else None, *self._arguments)
            for at in range(jobs)
        ]
        self._failed_starts = 0

    def __exit__(self, *error: Any) -> None:
        for worker in self._workers:
            worker.pipe.close()
            if worker.task or not worker.protection:
                worker.process.terminate()
        for worker in self._workers:
            worker.await_end()

    def protection(self) -> Protection:
        """Waits for a worker. Raises UsageError if the assignment is broken."""
        while not any(worker.protection for worker in self._workers):
            list(self._listen([]))
        return next(worker.protection for worker in self._workers if worker.protection)

    def run(self, tasks: Iterator[Task]) -> Iterator[tuple[Task, Stored]]:
        waiting: list[Task] = []
        while True:
            for worker in (each for each in self._workers if each.protection and not each.task):
                worker.task = waiting.pop() if waiting else next(tasks, None)
                if worker.task:
                    with contextlib.suppress(OSError):  # its death is noticed below
                        worker.pipe.send(worker.task)
            waiting = waiting or _read_ahead(tasks)
            if not waiting and not any(worker.task for worker in self._workers):
                return
            yield from self._listen(waiting)

    def _listen(self, waiting: list[Task]) -> Iterator[tuple[Task, Stored]]:
        ready = wait([worker.pipe for worker in self._workers])
        for at, worker in enumerate(self._workers):
            if worker.pipe not in ready:
                continue
            message, task = worker.receive(), worker.task
            worker.task = None
            if isinstance(message, Protection):
                worker.protection, self._failed_starts = message, 0
            elif message and task:
                if message.is_spent:
                    worker.pipe.close()
                    worker.await_end()
                    self._workers[at] = _Worker(worker.core, *self._arguments)
                yield task, message.stored
            else:
                self._failed_starts += worker.protection is None
                if self._failed_starts > _TRIES * len(self._workers):
                    raise RuntimeError("no worker process would start")
                worker.process.kill()
                self._workers[at] = _Worker(worker.core, *self._arguments)
                if task and task.tries < _TRIES:
                    waiting.append(task._replace(tries=task.tries + 1))
                elif task:
                    result = _ungraded(self._rubric, task.submission, worker.protection)
                    yield (
                        task,
                        self._store.publish(task.folder, "", result, task.submission, task.changes),
                    )


def _ungraded(rubric: Rubric, submission: Submission, protection: Protection | None) -> Result:
    criteria = [
        CriterionResult(each.name, 0, rounded(each.points), [], each.hidden)
        for each in rubric.criteria
    ]
    return made_printable(
        Result(
            status="review",
            score=0,
            max_score=rounded(rubric.points),
            title=rubric.title,
            submission=submission.name,
            notes=["The grader failed twice on this submission, so it has no score yet."],
            criteria=criteria,
            protection=protection,
        )
    )
