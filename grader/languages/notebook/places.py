"""Find the cell at which a check sees the notebook, although students copy and delete cells."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from grader.model.notebook import Cell, cells_of

_MIN_TELLING = 20  # A shorter cell, such as `x`, could stand anywhere.


def _plain(text: str) -> str:
    """Without heading marks, emphasis, or a difference in spaces or quotes."""
    text = re.sub(r"<!--.*?-->|[*_]{1,2}(?=\W|$)|(?<!\w)[*_]{1,2}", "", text, flags=re.DOTALL)
    return " ".join(text.replace("'", '"').lstrip("#- \n").split())


class Place(NamedTuple):
    position: int  # How many cells come before it.
    is_sure: bool = True


class Originals(NamedTuple):
    """The instructor's versions of one notebook."""

    versions: list[list[Cell]]  # The template and the reference, as far as they exist.

    @classmethod
    def of(cls, *sources: bytes | None) -> "Originals":
        return cls([cells_of(source) for source in sources if source])

    @property
    def first(self) -> list[Cell]:
        return self.versions[0] if self.versions else []

    def may_set_an_answer(self, cell: Cell) -> bool:
        """Any code may, except for a test that both versions have."""
        is_provided = len(self.versions) > 1 and any(
            _plain(cell.source) == _plain(each.source) for each in self.versions[1]
        )
        return cell.kind == "code" and not (is_provided and "assert" in cell.source)


def marked_cells(cells: Sequence[Cell], marker: str) -> list[int]:
    """The position of each cell that the marker names, with the likeliest first."""
    wanted = re.escape(_plain(marker))
    if marker.startswith("grader.check("):  # If this was copied, the answer is above the last copy.
        return [at for at, it in enumerate(cells) if re.search(wanted, _plain(it.source))][::-1]
    # "Question 1" must not match "Question 10" or "Question 1.2".
    start = re.compile(rf"{wanted}(?!\w|\.\d)" if marker[-1:].isalnum() else wanted)
    return [at for at, cell in enumerate(cells) if start.match(_plain(cell.source))]


def find_place(cells: Sequence[Cell], markers: Sequence[str], originals: Originals) -> Place:
    """The first marker counts that is in the student's `cells`, or else in the instructor's."""
    for marker in sorted(markers, key=lambda each: not marked_cells(cells, each)):
        found, intended = marked_cells(cells, marker), marked_cells(originals.first, marker)
        if intended:
            return _aligned_place(cells, found, originals, intended)
        if found:
            return Place(found[0], len(found) == 1)
    return Place(len(cells))


def _aligned_place(
    cells: Sequence[Cell], found: list[int], originals: Originals, intended: list[int]
) -> Place:
    """Line up the two notebooks, as a diff would, so that a stray copy of a cell is passed over."""
    original, place = originals.first, intended[0]
    # A comment in code may begin with the same words as a heading.
    found = [at for at in found if cells[at].kind == original[place].kind] or found
    intended = [at for at in intended if original[at].kind == original[place].kind]
    texts, own_texts = _texts(original, intended), _texts(cells, found)
    blocks = SequenceMatcher(None, texts, own_texts, autojunk=False).get_matching_blocks()
    aligned = {block.a + at: block.b + at for block in blocks for at in range(block.size)}
    if place in aligned:
        return Place(aligned[place], len(found) == len(intended))
    # The marked cell is gone. Any of the cells that follow it, up to the next answer, will do.
    for at in range(place + 1, len(original)):
        if at in aligned and len(texts[at]) >= _MIN_TELLING:
            return Place(aligned[at])
        if originals.may_set_an_answer(original[at]):
            return Place(len(cells), is_sure=False)
    return Place(len(cells))


def _texts(cells: Sequence[Cell], marked: list[int]) -> list[str]:
    """Marked cells count as equal, whatever else a student has written in them."""
    return ["\0" if at in marked else _plain(cell.source) for at, cell in enumerate(cells)]
