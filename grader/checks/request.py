"""What a worker is asked to run. It is plain data, so it can go to a new process."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.model.check import Check
from grader.model.limits import Limits
from grader.model.submission import Files


class Given(NamedTuple):
    """What goes into the sandbox with a check that runs together."""

    files: Files  # By their path from the folder of checks.
    names_the_work: bool = False  # Whether it may look for the student's files near its own.
    has_secret_setup: bool = False  # Whether its file also holds checks that it may not show.
    may_lack_a_step: bool = False  # No reference shows that what was cut out is not needed.
    problem: str = ""  # Why it cannot go in.


class ReadLimits(NamedTuple):
    """What a check that runs apart may read. See `student.reads`."""

    # The reads on the reference, if there is one, by whether the check was hidden.
    on_reference: Mapping[bool, Collection[str]] | None
    public: list[Path]
    closed: list[Path]


class Request(NamedTuple):
    files: Files
    checks: list[Check]
    together: Mapping[Check, Given]
    limits: Limits
    read_limits: ReadLimits | None  # The reference has none.
    # These run apart with tables copied. One that is also in `together` runs in both ways.
    confirming: Collection[Check] = ()
    watched: Collection[Check] = ()  # These run together, and are watched for tampering.
    until_failure: bool = False
    shares_process: bool = False
    is_traced: bool = False
