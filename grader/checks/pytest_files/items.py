"""Turn pytest's items into checks, and find each check's item again for a student."""

import math
import unittest
from collections.abc import Callable
from typing import Any, Literal

import pytest

from grader.model.check import Check

from . import gradescope


def describe_items(
    items: dict[str, pytest.Item], file: str, is_students: Callable[[Any], bool]
) -> list[Check]:
    """Raises ValueError for a weight that is no number."""
    # In a suite that uses gradescope-utils' weights, a test without one is worth nothing.
    is_gradescope = any(
        gradescope.weight_of(_function(each)) is not None for each in items.values()
    )
    checks = []
    for id, item in items.items():
        values = item.callspec.params.values() if hasattr(item, "callspec") else ()
        checks.append(
            Check(
                id,
                _title(item),
                file,
                hidden=gradescope.is_hidden(_function(item)),
                hint=" ".join(
                    str(text) for mark in item.iter_markers("hint") for text in mark.args
                ),
                weight=_weight(item, default=0 if is_gradescope else 1),
                weight_from=_weight_from(item),
                visibility=gradescope.visibility_of(_function(item)),
                position=_cases(id, items).index(item) if any(map(is_students, values)) else None,
            )
        )
    return checks


def find_item(check: Check, items: dict[str, pytest.Item]) -> pytest.Item | None:
    """pytest writes a parameter such as the student's enum member into the id, so that varies."""
    if check.position is None:
        return items.get(check.id)
    cases = _cases(check.id, items)
    return cases[check.position] if check.position < len(cases) else None


def _cases(id: str, items: dict[str, pytest.Item]) -> list[pytest.Item]:
    function = id.partition("[")[0]
    return [item for each, item in items.items() if each.partition("[")[0] == function]


def _function(item: pytest.Item) -> Any:
    return getattr(item, "function", None)


def _weight(item: pytest.Item, default: float) -> float:
    mark, decorated = item.get_closest_marker("weight"), gradescope.weight_of(_function(item))
    if mark:
        weight = mark.args[0] if len(mark.args) == 1 else mark.args
    else:
        weight = default if decorated is None else decorated
    if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
        raise ValueError(f"the weight of {item.name} is {weight!r}, and must be a number from 0 up")
    return weight


def _weight_from(item: pytest.Item) -> Literal["", "nowhere", "gradescope"]:
    if gradescope.weight_of(_function(item)) is not None:
        return "gradescope"
    is_unittest = issubclass(getattr(item, "cls", None) or object, unittest.TestCase)
    return "nowhere" if is_unittest and not item.get_closest_marker("weight") else ""


def _title(item: pytest.Item) -> str:
    function = _function(item)
    summary = (getattr(function, "__doc__", None) or "").strip().partition("\n")[0]
    name, bracket, case = item.name.partition("[")
    words = name.removeprefix("test").replace("_", " ").strip() or name
    title = f"{summary.rstrip('.') or words[0].upper() + words[1:]} {bracket}{case}"
    return f"{gradescope.number_of(function)} {title}".strip()
