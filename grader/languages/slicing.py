"""Find the statements that can affect a line. This goes by names, in any language."""

from collections.abc import Sequence
from typing import NamedTuple

from .protocol import Slice


class Statement(NamedTuple):
    """For a loop, an `if` or a function, it is only the head."""

    lines: range
    function: str  # It is empty at the top level.
    sets: frozenset[str]  # For a function's head, these are its parameters.
    reads: frozenset[str]
    inside: tuple[int, ...] = ()  # The indexes of the loops and conditions around it.
    is_head_of_function: bool = False
    is_jump: bool = False  # It is a `return`, a `break` or a `continue`.


def slice_of(statements: Sequence[Statement], line: int) -> Slice:
    found = [at for at, it in enumerate(statements) if line in it.lines][-1:]
    shared = {name for it in statements if not it.function for name in it.sets}
    for at in found:
        causes = (
            other
            for other in reversed(range(len(statements)))
            if _affects(statements, other, at, shared)
        )
        found += [other for other in (*statements[at].inside, *causes) if other not in found]
    chosen = [statements[at] for at in dict.fromkeys(found)]
    lines = [it.lines.start for it in chosen if not it.is_head_of_function]
    return Slice(list(dict.fromkeys(lines)), {name for it in chosen for name in it.reads | it.sets})


def _affects(statements: Sequence[Statement], cause: int, effect: int, shared: set[str]) -> bool:
    one, other = statements[cause], statements[effect]
    if other.is_head_of_function:  # Its parameters come from its calls.
        return other.function in one.reads
    if one.function != other.function:
        parameters = (
            it.sets for it in statements if it.is_head_of_function and it.function == one.function
        )
        gives = one.is_jump or not one.sets.isdisjoint(next(parameters, ()))
        is_called = one.function in other.reads and not one.is_head_of_function
        return (is_called and gives) or bool(one.sets & other.reads & shared)
    # A later statement can matter only in the next round of a loop.
    comes_first = cause < effect or bool(set(one.inside) & {effect, *other.inside})
    return comes_first and (bool(one.sets & other.reads) or (one.is_jump and bool(one.inside)))
