"""A check, as it is known before any student's code runs."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

KindName = Literal["pytest", "doctest", "case", "framework"]  # See `checks.kinds`.
Isolation = Literal["auto", "apart", "together"]


class Needs(NamedTuple):
    """What reading a check's source shows about how it has to be run."""

    reason: str = ""  # Why it cannot run apart. It completes "The check runs together because".
    # A "guess" is only a precaution. After "always", not even the reference can show otherwise.
    strength: Literal["guess", "usually", "always"] = "usually"
    # Recording its calls in full would disturb a check that measures either of these.
    measures_time: bool = False
    measures_memory: bool = False
    shares_state: bool = False  # The checks of its file may depend on each other.
    shares_only_data: bool = False  # They do so only through a collection that they fill.
    required: tuple[str, ...] = ()  # The student's dotted names that it uses without asking first.
    uses: tuple[str, ...] = ()  # All the student's dotted names that it uses.
    compares_identity: bool = False  # Whether it uses `is` on more than None, True and False.
    is_safe_apart: bool = False  # Whether a pass together may be tried again in the grader.
    # The names in a doctest that are Python's or a library's, each with its dotted name.
    standard_names: tuple[tuple[str, str], ...] = ()


class Viewpoint(NamedTuple):
    """The state of a notebook that a check sees. Any other work has only one state."""

    notebook: str = ""
    until: tuple[str, ...] = ()  # It is the state before the first of these cells.


class Check(NamedTuple):
    id: str
    title: str
    source: str  # The check's file, or the folder of cases.
    kind: KindName = "pytest"
    hidden: bool = False
    exact: bool = False
    tolerance: float = 0
    hint: str = ""
    program: str = ""  # Set only for an .in/.out case.
    examples: str = ""  # Set only for a doctest, which runs among the names of `module`.
    module: str = ""
    # Set only for a case of ok's: its set-up, its own examples and its teardown.
    ok_parts: tuple[str, str, str] | None = None
    until: tuple[str, ...] = ()  # A notebook is seen as it is before the first of these cells.
    weight: float = 1
    # A unittest test without a weight earns nothing beside one that has a weight of Gradescope's.
    weight_from: Literal["", "nowhere", "gradescope"] = ""
    visibility: str = ""  # When Gradescope shows a hidden check, if its decorators say.
    isolation: Isolation = "auto"
    needs: Needs = Needs()
    # If its id depends on the student's values, this is its place among its function's cases.
    position: int | None = None

    @property
    def function(self) -> str:
        """Its id, without the case of a parametrized check."""
        return self.id.partition("[")[0]


Plan = dict[str, list[Check]]  # The checks of each criterion, by its name.


def companions_of(chosen: Iterable[Check], checks: Iterable[Check]) -> list[Check]:
    """The checks that may depend on the chosen ones, and so have to run in the same way."""
    files = {(check.source, check.hidden) for check in chosen if check.needs.shares_state}
    return [it for it in checks if it.isolation == "auto" and (it.source, it.hidden) in files]


def criteria_by_check(plan: Plan) -> dict[Check, list[str]]:
    """The names of the criteria that count each check."""
    criteria: dict[Check, list[str]] = {}
    for name, checks in plan.items():
        for check in checks:
            criteria.setdefault(check, []).append(name)
    return criteria


def secrets_of(check: Check, plan: Plan) -> list[Check]:
    """The hidden checks of which this one may have nothing. Those of its own criteria are not."""
    criteria = criteria_by_check(plan)
    own = criteria[check] if check.hidden else None
    return [other for other in criteria if other.hidden and criteria[other] != own]
