"""Cut test files down to some of their tests, so that no other test's text goes along."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple


class Part(NamedTuple):
    """A test, or a declaration that tests may use."""

    file: str
    start: int  # These two count bytes.
    end: int
    names: frozenset[str]  # A part that has one of these words needs it.
    words: frozenset[str]  # See `mentions`.
    variables: frozenset[str] = frozenset()  # Those that it declares.


class Test(NamedTuple):
    name: str
    title: str
    selector: str  # What its framework needs to run only this test.
    parts: tuple[Part, ...]  # The first has its body.
    is_disabled: bool = False


def needed_by(first: Iterable[Part], parts: Iterable[Part]) -> set[Part]:
    """The first ones, and those of `parts` that they use, directly or not."""
    by_name: dict[str, list[Part]] = {}
    for part in parts:
        for name in part.names:
            by_name.setdefault(name, []).append(part)
    pending = list(first)
    for part in pending:
        for word in part.words:
            pending += by_name.pop(word, ())
    return set(pending)


def left_out(
    files: Collection[str], chosen: Collection[Test], tests: Iterable[Test], parts: list[Part]
) -> set[Part]:
    """Of these files: the other tests, and whatever only those use. `parts` are no tests."""
    own = {part for test in chosen for part in test.parts}
    others = {part for test in tests for part in test.parts} - own
    for_others = needed_by(others, parts) | {it for it in parts if it.file not in files}
    for_others = needed_by(for_others, parts)
    present = [part for part in parts if part.file in files]
    roots = [part for part in present if not part.names or part not in for_others]
    return {*others, *present} - needed_by([*own, *roots], present)


def comment(file: str, start: int, end: int) -> Part:
    return Part(file, start, end, frozenset(), frozenset())


def without(parts: Iterable[Part], sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """No line changes its number."""
    cut = dict(sources)
    for file, start, end, *_ in _outermost(parts)[::-1]:
        if file in cut:
            source = cut[file]
            cut[file] = source[:start] + b"\n" * source.count(b"\n", start, end) + source[end:]
    return cut


def _outermost(parts: Iterable[Part]) -> list[Part]:
    found: list[Part] = []
    for part in sorted(parts, key=lambda it: (it.file, it.start, -it.end)):
        if not found or found[-1].file != part.file or found[-1].end <= part.start:
            found.append(part)
    return found
