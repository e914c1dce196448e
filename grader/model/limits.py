"""What one check may use, and the ways in which a student's process can be stopped."""

from typing import Literal, NamedTuple

MEGABYTE = 1024 * 1024
MAX_THREADS = 128
MAX_PROCESSES = 200  # How many a check may have at once, where it may start any.
MAX_FILES = 2000
MAX_OPEN_FILES = 128
OPEN_FILES_FOR_FAMILIES = 1024  # Each process that a check starts may take a few.
NOBODY = 65534  # The user that root becomes where the kernel cannot confine it.
# At most this many CPU limits are excused, or an endless generator would never time out.
_EXCUSED_LIMITS = 4

StopCause = Literal[
    "cpu", "wall", "memory", "output", "disk", "threads",  # It exceeded a limit.
    "exit", "signal",  # It ended by itself.
    "compile", "finding",  # It did not compile, or did something that its language forbids.
    "garbled", "oversized",  # It sent a message that was refused.
    "input", "script",  # It asked for more typed lines, or replaced values, than there were.
    "uncrossable",  # The check did something that does not work across the sandbox.
    "withheld",  # The check ran inside the sandbox, and wanted something from outside it.
    "fault",  # The grader or the machine failed.
]  # fmt: skip
LIMIT_CAUSES = ("cpu", "wall", "memory", "output", "disk", "threads")


class Limits(NamedTuple):
    cpu_seconds: float = 2
    wall_seconds: float = 10
    memory_mb: int = 512
    output_kb: int = 1024
    disk_mb: int = 32

    @property
    def backstop_seconds(self) -> float:
        """Real time after which we give up even if the machine, not the code, was slow."""
        return 20 + 6 * max(self.wall_seconds, self.cpu_seconds)

    @property
    def notebook_seconds(self) -> float:
        """For all of a notebook's cells together, running or asleep."""
        return 6 * max(self.wall_seconds, 5 * self.cpu_seconds)

    @property
    def largest_file_bytes(self) -> int:
        """Printed output goes to files too, so both limits count here."""
        return max(self.disk_mb * MEGABYTE, self.output_kb * 1024)


class Usage:
    """What one check has used, over all of its processes."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.cpu_seconds = 0.0
        self.asleep_seconds = 0.0
        self.real_seconds = 0.0
        self.output_bytes = 0
        self.copying_seconds = 0.0

    def excuse(self, seconds: float) -> None:
        """Do not charge for copying values, which takes the process about as long as it took us."""
        if self.copying_seconds < _EXCUSED_LIMITS * self.limits.cpu_seconds:
            self.cpu_seconds -= seconds
        self.copying_seconds += seconds

    @property
    def wall_seconds(self) -> float:
        """Time spent queueing for a core is left out, so a busy machine changes no score."""
        return self.cpu_seconds + self.asleep_seconds


class Place(NamedTuple):
    """A line of a file in the working directory."""

    file: str
    line: int
    function: str
