"""An Executor that grades on a Dask cluster. Dask does the scheduling, and reruns lost tasks.

Each Dask worker gets a copy of the assignment, and passes its tasks to a pool of processes like
that of a local run. It cannot grade in its own process, which has threads and so must not fork.
"""

import asyncio
import contextlib
import logging
import multiprocessing
import os
import re
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import distributed

from grader.errors import UsageError
from grader.files import write_whole
from grader.grading.fingerprint import digest, own_source
from grader.model.result import Protection
from grader.rubric import Rubric
from grader.sandbox.launch.interpreter import search_path
from grader.sandbox.scratch import Scratch
from grader.text import listing

from .snapshot import parts_of
from .task import Job, warm_up
from .workers import Workers, process_pool

_WAIT_SECONDS = 30
_NOT_COMPARED = ("pip", "setuptools", "wheel", "distribute")  # `pip freeze` leaves these out too.


def installed_versions() -> dict[str, str]:
    packages = {
        re.sub(r"[-_.]+", "-", each.name or "").lower(): each.version
        for each in metadata.distributions(path=search_path()[::-1])
    }
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "Fairdeal's code": digest(own_source())[:8],
        **{name: version for name, version in packages.items() if name not in _NOT_COMPARED},
    }


def _files_in(path: Path, outer: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Hidden files too, and those behind a link."""
    if path.is_file():
        yield path
    elif path.resolve() in (*outer, *path.parent.resolve().parents):
        raise UsageError(
            f"{path} is a link to a folder that holds it, so it cannot be sent to a cluster. "
            "Link only the data that the checks need."
        )
    elif path.is_dir():
        for child in path.iterdir():
            yield from _files_in(child, (*outer, path.resolve()))


class _Assignment(distributed.WorkerPlugin):
    """Dask sets this up on every worker, and on each one that joins during the run."""

    def __init__(self, rubric: Rubric, job: Job) -> None:
        self.name = f"fairdeal-{uuid.uuid4()}"
        self._files = {
            path.relative_to(rubric.root).as_posix(): path.read_bytes()
            for part in parts_of(rubric)
            for path in _files_in(part)
        }
        self._rubric_name = rubric.path.name
        # A worker may share this machine's disk, so these stay closed there too.
        self._secrets = [str(path) for path in (*job.secrets, job.copied_from) if path]
        self._versions = installed_versions()
        self._seed = os.environ.get("PYTHONHASHSEED", "0")

    def setup(self, worker: Any) -> None:
        self._stack = contextlib.ExitStack()
        self._refusal = self._why_refused(worker.address)
        if self._refusal:
            raise UsageError(self._refusal)
        folder = self._stack.enter_context(contextlib.closing(Scratch())).path / "assignment"
        folder.mkdir(mode=0o700)
        for name, content in self._files.items():
            write_whole(folder / name, content)
        secrets = map(Path, [*self._secrets, worker.local_directory])
        self._job = Job(folder / self._rubric_name, tuple(secrets))
        # Dask chooses another seed, which would put a set of strings in another order.
        os.environ["PYTHONHASHSEED"] = self._seed
        # Dask starts a worker as a daemon, and Python lets no daemon start a process.
        multiprocessing.current_process().daemon = False
        self._count, self._lock = worker.state.nthreads, threading.Lock()
        self._pool = process_pool(self._count)
        self._stack.callback(lambda: self._pool.shutdown(cancel_futures=True))

    async def teardown(self, worker: Any) -> None:
        await asyncio.to_thread(self._stack.close)

    def _why_refused(self, address: str) -> str:
        ours, theirs = self._versions, installed_versions()
        differences = [
            f"{name} ({theirs.get(name, 'none')} there, {ours.get(name, 'none')} here)"
            for name in {**ours, **theirs}
            if ours.get(name) != theirs.get(name)
        ]
        if not differences:
            return ""
        return (
            f"The worker {address} differs from this machine in {listing(differences)}. "
            "Install the same on both, and start the worker again."
        )

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._refusal:  # Dask keeps a worker that joins later, even if its setup has failed.
            raise UsageError(self._refusal)
        with self._lock:
            try:
                future = self._pool.submit(function, self._job, *arguments)
            except BrokenExecutor:
                self._pool = process_pool(self._count)
                future = self._pool.submit(function, self._job, *arguments)
        return future.result()


def _on_worker(
    name: str, expected: Protection | None, function: Callable[..., Any], *arguments: Any
) -> Any:
    worker = distributed.get_worker()
    assignment = worker.plugins[name]
    assert isinstance(assignment, _Assignment)
    # What --require-sandbox accepts, and what the instructor is warned of, must hold everywhere.
    if expected and (found := assignment.call(warm_up).protection).gaps != expected.gaps:
        raise UsageError(
            f"The worker {worker.address} confines code differently from another "
            f"({found.level}, and {expected.level}). Use machines with the same kernel and user."
        )
    return assignment.call(function, *arguments)


class _Cluster(Executor):
    """It runs functions whose first argument is a Job. Each worker puts its own in that place."""

    def __init__(self, client: Any, name: str, addresses: list[str]) -> None:
        self._client, self._name = client, name
        self._executor: Executor = client.get_executor(pure=False)
        self._protection: Protection | None = None
        self._protection = self.submit(warm_up, None).result().protection
        # All are tried now, so that one that differs is refused before anyone is graded.
        trial = partial(client.submit, _on_worker, name, self._protection, warm_up, pure=False)
        client.gather([trial(workers=[each], allow_other_workers=True) for each in addresses])

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        _require_connection(self._client)
        rest = arguments[1:]
        return self._executor.submit(_on_worker, self._name, self._protection, function, *rest)


def _require_connection(client: Any) -> None:
    if client.status != "running":
        raise UsageError(
            "The connection to the cluster was lost. The results so far are saved, so run this "
            "again to continue."
        )


def _connect(address: str) -> Any:
    # Otherwise a lost connection prints Dask's own tracebacks before our message.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise UsageError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Give the address that "
            "`dask scheduler` printed."
        ) from None


@contextlib.contextmanager
def cluster_workers(address: str, rubric: Rubric, job: Job) -> Iterator[Workers]:
    """Raises UsageError if the cluster cannot be used, or is lost."""
    assignment = _Assignment(rubric, job)
    with _connect(address) as client:
        try:
            threads = _send(client, assignment)
            cluster = _Cluster(client, assignment.name, list(threads))
            yield Workers(job, sum(threads.values()), lambda _: contextlib.nullcontext(cluster))
        except Exception:
            _require_connection(client)
            raise
        finally:
            with contextlib.suppress(Exception):  # This must not hide an earlier error.
                _require_connection(client)
                client.unregister_worker_plugin(assignment.name)


def _send(client: Any, assignment: _Assignment) -> dict[str, int]:
    """Gives the number of threads of each worker, by its address."""
    try:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    except (TimeoutError, asyncio.TimeoutError):
        raise UsageError("The cluster has no worker. Start some with `dask worker`.") from None
    try:
        client.register_plugin(assignment)
    except UsageError:
        raise
    except Exception as error:  # Dask reports a failed import as a plain Exception.
        raise UsageError(
            f"A worker could not take the assignment: {error}. Check that every machine has this "
            "version of Fairdeal."
        ) from None
    return dict(client.nthreads())
