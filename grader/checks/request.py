"""What a worker is asked to run. It is plain data, so it can go to a new process."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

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
    limits: Limits
    together: Collection[Check] = ()
    # These run apart with tables copied. One that is also in `together` runs in both ways.
    confirming: Collection[Check] = ()
    watched: Collection[Check] = ()  # These run together, and are watched for tampering.
    # "In a row", a file's checks have one process. "Alone", each has its own import of the file.
    order: Literal["as usual", "in a row", "alone"] = "as usual"
    at_end: bool = False  # Whether every check sees a notebook's last state.
    never_cut_short: bool = False  # See `budgets`.
    until_failure: bool = False
    is_traced: bool = False
    # The worker fills in these two.
    given: Mapping[Check, Given] = {}
    read_limits: ReadLimits | None = None  # The reference has none.

    def only(self, checks: Iterable[Check]) -> "Request":
        """Those of its checks, in their order and each in the same way, but with no safeguard."""
        chosen = set(checks)
        kept = [check for check in self.checks if check in chosen]
        return self._replace(checks=kept, confirming=(), watched=())

    def all_together(self, is_watched: bool = False) -> "Request":
        checks = set(self.checks)
        return self._replace(together=checks, watched=checks if is_watched else ())

    def all_apart(self, is_confirming: bool = False) -> "Request":
        return self._replace(together=(), confirming=set(self.checks) if is_confirming else ())
