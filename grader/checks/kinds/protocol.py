"""What a kind of check implements."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from grader.checks.request import Request
from grader.checks.student.runtime import LimitsFor
from grader.checks.student.session import StudentSession
from grader.model.check import Check
from grader.model.evidence import CheckEvidence
from grader.model.submission import Files
from grader.rubric import Criterion, Problem

Finished = Iterator[tuple[Check, CheckEvidence]]


class Group(NamedTuple):
    """Checks of one source that run in the same way. All are visible, or all are hidden."""

    checks: list[Check]
    session: StudentSession
    request: Request
    limits_for: LimitsFor
    is_together: bool
    secrets: list[Check]  # All the hidden checks, or none if this group is itself hidden.

    @property
    def has_secret_setup(self) -> bool:
        """Whether their source also holds checks that they may not show."""
        return any(it.source == self.checks[0].source for it in self.secrets)


class CheckKind(Protocol):
    def find(self, criterion: Criterion, files: Files) -> Iterator[Check | Problem]:
        """The checks of this kind that the criterion lists, and what is wrong with its list.

        `files` are the reference's, if there is one.
        """

    def run(self, group: Group) -> Finished: ...
