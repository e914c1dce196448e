"""Say what the inputs of the failing calls have in common, and those that pass lack."""

import ast
from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

from grader.model.evidence import CheckEvidence, Origin
from grader.model.result import NOT_THE_STUDENTS

from .diagnosis import parameter_name
from .explanation import Explanation
from .sources import Sources

_SEQUENCES = (list, tuple, str, dict, set)
_NUMBERS = (int, float)
_MIN_PASSING = 2


class Trait(NamedTuple):
    wording: str  # It has a {} for each of the arguments at `positions`.
    positions: tuple[int, ...]
    min_failing: int  # With fewer failing calls than this, it may well be chance.


Tried = tuple[Explanation, list[Trait] | None]  # None stands for arguments that cannot be read.


def add_patterns(checks: list[tuple[Explanation, CheckEvidence]], sources: Sources) -> None:
    if all(check.result.outcome == "passed" for check, _ in checks):
        return
    for origin, tried in _by_function(checks).items():
        if trait := _trait_of_failures(tried):
            failing = [check for check, _ in tried if check.result.outcome != "passed"]
            _tell(failing, origin, trait, sources)


def _by_function(checks: list[tuple[Explanation, CheckEvidence]]) -> dict[Origin, list[Tried]]:
    """Only checks that make exactly one call are compared."""
    found: dict[Origin, list[Tried]] = {}
    for check, evidence in checks:
        is_one_call = evidence.call_count == len(evidence.calls) == 1
        is_judged = check.result.outcome not in NOT_THE_STUDENTS
        if is_one_call and is_judged and (origin := evidence.calls[0].origin):
            found.setdefault(origin, []).append((check, _traits_of(evidence.calls[0].text)))
    return found


def _trait_of_failures(tried: list[Tried]) -> Trait | None:
    passing: list[list[Trait]] = []
    failing: list[list[Trait]] = []
    for check, traits in tried:
        if traits is None:  # That call might contradict any pattern.
            return None
        (passing if check.result.outcome == "passed" else failing).append(traits)
    if len(passing) < _MIN_PASSING or not failing:
        return None
    for trait in failing[0]:
        is_shared = len(failing) >= trait.min_failing and all(trait in it for it in failing)
        if is_shared and not any(trait in traits for traits in passing):
            return trait
    return None


def _tell(failing: list[Explanation], origin: Origin, trait: Trait, sources: Sources) -> None:
    function = sources.explainer.definition(origin)
    names = [parameter_name(at, function) for at in trait.positions]
    if all(names):
        when = trait.wording.format(*(f"`{name}`" for name in names))
        in_general = trait.wording.format(*(f"argument {at + 1}" for at in trait.positions))
        for check in failing:
            check.remarks.append(f"In these checks, `{origin[1]}` fails only when {when}.")
            check.result.mistake = check.result.mistake or f"Wrong only when {in_general}"


def _traits_of(call: str) -> list[Trait] | None:
    """The most telling come first. It is None if the arguments are not plain values."""
    try:
        node = ast.parse(call, mode="eval").body
        if not isinstance(node, ast.Call) or node.keywords:
            return None
        arguments = [ast.literal_eval(each) for each in node.args]
    except (SyntaxError, ValueError, TypeError):
        return None
    traits = []
    for at, value in enumerate(arguments):
        traits += [Trait(wording, (at,), least) for wording, least in _traits_of_one(value)]
    for (at, value), (other, items) in permutations(enumerate(arguments), 2):
        traits += [Trait(it, (at, other), least) for it, least in _traits_of_pair(value, items)]
    return sorted(traits, key=lambda trait: trait.min_failing)


def _traits_of_one(value: Any) -> Iterator[tuple[str, int]]:
    if type(value) in _SEQUENCES and len(value) < 2:
        yield ("{} has one item", 2) if value else ("{} is empty", 1)
    if type(value) in (list, tuple) and len(set(map(repr, value))) < len(value):
        yield "{} has an item more than once", 3
    if type(value) in _NUMBERS and value <= 0:
        yield ("{} is negative", 3) if value else ("{} is 0", 1)


def _traits_of_pair(value: Any, items: Any) -> Iterator[tuple[str, int]]:
    if type(items) not in (list, tuple) or not items or type(value) not in (*_NUMBERS, str):
        return
    rows = [item if type(item) in (list, tuple) else [item] for item in items]
    parts = [part for row in rows for part in row]
    if not any(type(part) is type(value) for part in parts):
        return
    if type(value) in _NUMBERS and all(type(item) in _NUMBERS for item in items):
        if value > max(items):
            yield "{} is greater than every item of {}", 2
        if value < min(items):
            yield "{} is less than every item of {}", 2
    yield ("{} occurs in {}", 2) if value in parts else ("{} does not occur in {}", 1)
