"""The exception for a process that cannot go on, and the test for a refusal."""

from collections.abc import Callable, Iterable

from grader.model.limits import Place, StopCause


class ProcessStopped(Exception):
    def __init__(self, cause: StopCause, detail: str = "", places: Iterable[Place] = ()) -> None:
        super().__init__(cause, detail)
        self.cause: StopCause = cause
        self.detail = detail
        self.stack_dump = ""  # What the process wrote about where it was.
        self.places = list(places)


def is_refused(attempt: Callable[[], object]) -> bool:
    """For a trial process: whether its confinement stops this."""
    try:
        attempt()
    except PermissionError:
        return True
    return False
