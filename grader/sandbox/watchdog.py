"""Keep a check's processes within its limits, by watching them from outside."""

import contextlib
import os
import sys
import time

import psutil

from grader.model.limits import MAX_PROCESSES, MAX_THREADS, MEGABYTE, Limits, Usage

from .errors import ProcessStopped
from .launch.interpreter import Started
from .output_file import OutputFile
from .workdir import Workdir

POLL_SECONDS = 0.05
_FIRST_SAMPLE_SECONDS = 0.12
_SPARE_BYTES = 16 * MEGABYTE  # The process also needs some memory for talking to the grader.


class Watchdog:
    def __init__(
        self, started: Started, workdir: Workdir, can_fork: bool, overhead_mb: int
    ) -> None:
        self._pid = started.pid
        self._outputs = started.streams[1:]
        self._free_bytes = started.baseline_bytes + _SPARE_BYTES + overhead_mb * MEGABYTE
        self._workdir = workdir
        self._can_fork = can_fork
        self._process: psutil.Process | None = None
        self._cpu_seen: float | None = None  # It is None until the process is ready.
        self.output_seen = 0
        self._born = self._last_poll = self._waiting_since = time.monotonic()
        # Memory and output at each poll of the current request.
        self._history: list[tuple[int, int]] = []

    def begin_request(self) -> None:
        self._history.clear()
        self._waiting_since = time.monotonic()

    def on_message(self, usage: Usage, cpu_seconds: float) -> None:
        """Charge the CPU time that a message reports. Polling corrects a figure that is too low."""
        now = time.monotonic()
        usage.real_seconds += now - self._waiting_since
        self._waiting_since = now
        if self._cpu_seen is None:  # It has just become ready, and has run no student code.
            self._cpu_seen = cpu_seconds
        else:
            self._charge_cpu(usage, cpu_seconds)
            self._enforce(usage)

    def poll(self, usage: Usage) -> None:
        now = time.monotonic()
        if now - self._last_poll < POLL_SECONDS:
            return
        waited = now - self._waiting_since
        self._last_poll = self._waiting_since = now
        usage.real_seconds += waited
        if self._cpu_seen is not None and now - self._born > _FIRST_SAMPLE_SECONDS:
            processes = self._processes()
            if (
                len(processes) - 1 > MAX_PROCESSES
                and sum(map(_is_alive, processes[1:])) > MAX_PROCESSES
            ):
                raise ProcessStopped("threads", "processes")
            cpu, memory, threads, is_queueing = _sample(processes)
            if not self._charge_cpu(usage, cpu) and not is_queueing:
                # The cap keeps a suspended laptop from counting as the student's sleep.
                usage.asleep_seconds += min(waited, 4 * POLL_SECONDS)
            self._history.append((memory, self._output_size()))
            if memory > usage.limits.memory_mb * MEGABYTE + self._free_bytes:
                raise ProcessStopped("memory")
            if threads > MAX_THREADS:
                raise ProcessStopped("threads")
            written = self._workdir.growth() + self._unlinked_bytes(processes)
            if written > usage.limits.disk_mb * MEGABYTE:
                raise ProcessStopped("disk")
        self._enforce(usage)

    def _charge_cpu(self, usage: Usage, total: float) -> bool:
        assert self._cpu_seen is not None
        if not total > self._cpu_seen:
            return False
        usage.cpu_seconds += min(total - self._cpu_seen, usage.limits.backstop_seconds)
        self._cpu_seen = total
        return True

    def charge_output(self, usage: Usage) -> None:
        written = max(self.output_seen, self._output_size())
        usage.output_bytes += written - self.output_seen
        self.output_seen = written
        if usage.output_bytes > usage.limits.output_kb * 1024:
            raise ProcessStopped("output")

    def _output_size(self) -> int:
        return sum(map(OutputFile.size, self._outputs))

    def _enforce(self, usage: Usage) -> None:
        limits = usage.limits
        self.charge_output(usage)
        if usage.cpu_seconds > limits.cpu_seconds:
            raise self._runaway(limits)
        if usage.wall_seconds > max(limits.wall_seconds, limits.cpu_seconds):
            raise ProcessStopped("wall")
        if usage.real_seconds > limits.backstop_seconds:
            raise ProcessStopped(
                "fault", "the machine was too busy to give this check its CPU time"
            )

    def _runaway(self, limits: Limits) -> ProcessStopped:
        """If a loop ran out of time while output or memory kept growing, blame that growth."""
        if len(self._history) >= 2:
            (memory, output), (last_memory, last_output) = (
                self._history[len(self._history) // 2 - 1],
                self._history[-1],
            )
            if last_output - output > limits.output_kb * 1024 / 32:
                return ProcessStopped("output", "growing")
            if last_memory - memory > limits.memory_mb * MEGABYTE / 32:
                return ProcessStopped("memory", "growing")
        return ProcessStopped("cpu")

    def _processes(self) -> list[psutil.Process]:
        """The process itself, and then its descendants."""
        try:
            self._process = self._process or psutil.Process(self._pid)
            if self._process.status() == psutil.STATUS_ZOMBIE and self._process.num_threads() <= 1:
                raise EOFError  # It is dead, but a process that it started holds the socket open.
            descendants = self._process.children(recursive=True) if self._can_fork else []
        except psutil.Error:
            return []
        return [self._process, *descendants]

    def _unlinked_bytes(self, processes: list[psutil.Process]) -> int:
        """Open files that have no name, such as temporary ones. Only Linux shows them."""
        sizes = {}
        for process in processes:
            with contextlib.suppress(OSError):
                for entry in list(os.scandir(f"/proc/{process.pid}/fd")):
                    if os.readlink(entry.path).startswith(str(self._workdir.path)):
                        status = entry.stat()
                        sizes[status.st_ino] = 0 if status.st_nlink else status.st_size
        return sum(sizes.values())


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def _sample(processes: list[psutil.Process]) -> tuple[float, int, int, bool]:
    """Their CPU time, memory and extra threads, and whether any is waiting for the machine."""
    cpu, memory, threads, is_queueing = 0.0, 0, 0, False
    for process in processes:
        with contextlib.suppress(psutil.Error), process.oneshot():
            cpu += sum(process.cpu_times()[:4])
            threads += process.num_threads() - 1
            # Other systems call a sleeping process "running".
            is_queueing |= sys.platform == "linux" and process.status() in (
                psutil.STATUS_RUNNING,
                psutil.STATUS_DISK_SLEEP,
            )
            if sys.platform == "linux" and process is not processes[0]:
                memory += process.memory_full_info().pss  # A fork shares most of its pages.
            else:
                memory += process.memory_info().rss
    return cpu, memory, threads, is_queueing
