"""Say why a check failed, in the report's words."""

import traceback

from grader.checks import CHECK_MARK
from grader.checks.pytest_files.asserts import PartialCredit, comparison_behind
from grader.checks.pytest_files.sides import by_literals
from grader.feedback.sentences import expectation, mismatch, raised
from grader.model.evidence import Sides
from grader.model.values import describe
from grader.text import shorten

_WIDTH = 200


def about_sides(sides: Sides) -> str:
    return mismatch(sides, expectation(sides, _WIDTH), describe(sides.actual, _WIDTH))


def about_error(error: BaseException, names: dict[str, object], example: str = "") -> str:
    """`names` are the notebook's. `example` is the part of a doctest that was running."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [pair for pair in frames if pair[0].f_globals is names]
    if own:
        summary = traceback.StackSummary.extract(iter(own[-1:]))[0]
        sentence = raised(type(error).__name__, f" in `{summary.name}`", str(error))
        return f"{sentence}\nAt line {summary.lineno} of its cell: {summary.line}"
    if name := _missing_name(error):
        return f"Your notebook does not define `{name}`. Have you run the cell that makes it?"
    if isinstance(error, PartialCredit):
        return f"{error} It earns {100 * error.share:.3g}% of this check's points."
    if compared := comparison_behind(error):
        message = str(error) if compared.message is None else compared.message
        return message or about_sides(by_literals(compared))
    in_checks = traceback.StackSummary.extract(it for it in frames if CHECK_MARK in it[0].f_globals)
    line = shorten(example or (in_checks[-1].line if in_checks else "") or "the check", _WIDTH)
    if isinstance(error, AssertionError) or not isinstance(error, Exception):
        return shorten(str(error).strip(), 600) or f"This did not hold: `{line}`."
    return f"The check stopped at `{line}`, with {type(error).__name__}: {shorten(str(error), 300)}"


def _missing_name(error: BaseException) -> str:
    text = str(error)
    is_lookup = text.startswith(("cannot import name '", "name '")) or "'__main__' has no" in text
    if not is_lookup or not isinstance(error, ImportError | NameError | AttributeError):
        return ""
    return getattr(error, "name", "") if not isinstance(error, ImportError) else text.split("'")[1]
