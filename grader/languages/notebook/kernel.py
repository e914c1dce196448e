"""Run a notebook once, and give each check a process with its state at some cell.

That is a fork, where one would be exact. Otherwise the cells run again for each check.
"""

import contextlib
import time
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any, NamedTuple, NoReturn

import msgspec

from grader.languages.python.child import precompiled
from grader.languages.python.proxy.process import StudentProcess
from grader.languages.python.wire.decode import SharedProxies
from grader.model.evidence import AbortReason
from grader.model.limits import Limits, Place, Usage
from grader.model.notebook import Cell, Seed, cells_of
from grader.model.submission import Files
from grader.model.values import repeatable
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.sandbox import Sandbox

CHILD = "grader.languages.notebook.child"
_BUSY_FACTOR = 4  # Real time may be this many times the limit, since the machine may be busy.
_MAX_PLOTS = 8
_MAX_PLOT_BYTES = 300_000
_Error = tuple[str, str, list[Place], list[tuple[str, str]]]


class State(NamedTuple):
    position: int  # How many cells have been run.
    process: StudentProcess
    files: Files


class Kernel:
    def __init__(
        self, sandbox: Sandbox, files: Files, name: str, limits: Limits, seed: Seed | None
    ) -> None:
        self._seed = seed
        self.files = files
        self.cells = cells_of(files.get(name, b""))
        self.errors: dict[int, AbortReason] = {}  # By the number of the cell.
        self.skipped: set[int] = set()  # The cells with a shell command.
        self.plots: dict[int, list[bytes]] = {}
        self.slowest = 0.0
        self._sandbox = sandbox
        self._name = name
        self._path = str(sandbox.workdir.path / name)
        self._limits = limits
        self._states: dict[int, State] = {}
        self.stopped_cells: set[int] = set()  # They ended their process, and are left out.
        self.unrun_cells: set[int] = set()  # The notebook as a whole had no time left for them.
        self._seconds: dict[int, float] = {}  # What each cell took when it first ran.
        self._real_seconds: dict[int, float] = {}  # With its plots, and with all waiting.
        self._seconds_lost = 0.0  # What it took to run cells again, after a later one was stopped.
        self.usage = Usage(limits)
        self.shared_proxies = SharedProxies(self.operate)

    def run(self, positions: Iterable[int]) -> None:
        """Keep the state at each of these positions. Raises ProcessStopped for a fault of ours."""
        for position in sorted(set(positions) - self._states.keys()):
            self._states[position] = self._state_at(position)
            if not self._states[position].process.can_be_copied():
                self._states[position].process.end()

    def files_at(self, position: int) -> Files:
        """The working directory as the cells left it."""
        return self._states[position].files

    def process_at(self, position: int) -> StudentProcess:
        """A new process, which the caller must end. Raises ProcessStopped."""
        return self._copy_of(self._states.get(position)) or self._state_at(position).process

    def close(self) -> None:
        while self._states:
            self._states.popitem()[1].process.end()

    def _copy_of(self, state: State | None) -> StudentProcess | None:
        with contextlib.suppress(ProcessStopped):  # The notebook may have used up its processes.
            if state and state.process.is_alive:
                return state.process.fork()
        return None

    def _state_at(self, position: int) -> State:
        """If a cell has to be stopped, the others are run again without it."""
        while True:
            start = self._latest_before(position)
            if self._run_cells(start, position):
                return State(position, start.process, self._sandbox.workdir.contents())

    def _latest_before(self, position: int) -> State:
        workdir = self._sandbox.workdir
        latest = self._states.get(max((it for it in self._states if it < position), default=-1))
        if latest and (copy := self._copy_of(latest)):
            workdir.reset(latest.files)
            return latest._replace(process=copy)
        workdir.reset(self.files)
        self.usage = Usage(self._limits)
        compiled = precompiled.pack(self.files, str(workdir.path))
        process = StudentProcess(self._sandbox, compiled, self, self)
        module = PurePosixPath(self._name).with_suffix("").as_posix().replace("/", ".")
        process.request("invoke", CHILD, "begin", (module, self._path))
        self._set_seed(process)
        return State(0, process, self.files)

    def _run_cells(self, start: State, position: int) -> bool:
        """False if the process can go no further, and another has to go on."""
        process = start.process
        for cell in self.cells[start.position : position]:
            if cell.number in self.stopped_cells:
                if cell.number < position and self._keep(process, cell.number):
                    return False
                continue
            if cell.kind != "code" or not self._has_time_for(cell):
                continue
            started = time.monotonic()
            goes_on = self._try_cell(process, cell) and self._take_plots(process, cell)
            self._real_seconds.setdefault(cell.number, time.monotonic() - started)
            if not goes_on:
                lost = range(start.position + 1, cell.number)
                self._seconds_lost += sum(self._seconds.get(number, 0) for number in lost)
                return False
        return True

    def _keep(self, process: StudentProcess, position: int) -> bool:
        """Keep the state after a stopped cell, so that the next one costs no run from the top."""
        if position != max(self.stopped_cells) or position in self._states:
            return False
        if process.can_be_copied():
            self._states[position] = State(position, process, self._sandbox.workdir.contents())
        return position in self._states

    def _has_time_for(self, cell: Cell) -> bool:
        spent = sum(self._seconds.values()) + self._seconds_lost
        # A sleep can be too short to be measured, and plots are not charged.
        spent = max(spent, sum(self._real_seconds.values()) / _BUSY_FACTOR)
        if cell.number not in self._seconds and spent > self._limits.notebook_seconds:
            self.unrun_cells.add(cell.number)
        return cell.number not in self.unrun_cells

    def _try_cell(self, process: StudentProcess, cell: Cell) -> bool:
        try:
            self._run_cell(process, cell)
        except ProcessStopped as stop:
            process.end()
            if stop.cause == "fault":
                raise
            self.stopped_cells.add(cell.number)
            reason = AbortReason(stop.cause, stop.detail, stop.places, limits=self._limits)
            self.errors[cell.number] = reason
            return False
        finally:
            self._seconds.setdefault(cell.number, self.usage.wall_seconds)
        return True

    def _run_cell(self, process: StudentProcess, cell: Cell) -> None:
        self.usage = Usage(self._limits)
        try:
            arguments = (self._path, cell.python, cell.first_line)
            skipped, *parts = process.request("invoke", CHILD, "run_cell", arguments)
            self._set_seed(process)  # For the next cell, or for a check.
            error = msgspec.convert(parts, _Error) if parts else None
        except ProcessStopped:
            raise
        except Exception:  # The cell has broken our side of the process.
            raise ProcessStopped("garbled") from None
        self.slowest = max(self.slowest, self.usage.cpu_seconds)
        if skipped is True:
            self.skipped.add(cell.number)
        if error:
            name, text, places, variables = error
            reason = AbortReason(
                "exception",
                repeatable(text),
                places,
                name,
                variables=dict(variables),
                ended_a_cell=True,
            )
            if text == "EOF when reading a line":
                reason.cause = "input"
            self.errors[cell.number] = reason

    def _set_seed(self, process: StudentProcess) -> None:
        if self._seed:
            process.request("invoke", CHILD, "set_seed", tuple(self._seed))

    def _take_plots(self, process: StudentProcess, cell: Cell) -> bool:
        """Drawing has limits of its own, so that it changes no score. False if it met them."""
        room = 0 if cell.number in self.plots else _MAX_PLOTS - sum(map(len, self.plots.values()))
        self.usage = Usage(self._limits)
        plots = self.plots.setdefault(cell.number, [])
        try:
            drawn = process.request("invoke", CHILD, "take_plots", (room,))
            plots += [it for it in drawn[:room] if type(it) is bytes and len(it) < _MAX_PLOT_BYTES]
        except Exception:
            # If nothing was to be drawn, it is the cell itself that left the process broken.
            if not room:
                self.stopped_cells.add(cell.number)
                self.errors[cell.number] = AbortReason("garbled")
            process.end()
            return False
        return True

    # These implement the process's `Owner` and `Console`.

    def operate(self, *_: Any, **__: Any) -> NoReturn:
        raise ProcessStopped("garbled")

    def stopped(self, stop: ProcessStopped) -> NoReturn:
        raise stop

    def write(self, text: str, is_error: bool) -> None:
        pass

    def read_line(self, places: list[Place]) -> str:
        return ""

    def on_replaced_call(self, name: str, ran_out: bool, places: list[Place]) -> None:
        raise ProcessStopped("garbled")
