"""nbgrader's master: each cell's metadata says whether it is an answer, a test, or both."""

import re
from typing import Any

from grader.languages.notebook.lifting import with_set_up

from .draft import Draft, RawCell, tree_of

_SOLUTION = re.compile(r"^([ \t]*).*BEGIN SOLUTION(?s:.*?)END SOLUTION.*", re.MULTILINE)
_HIDDEN = re.compile(r"^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*\n?", re.MULTILINE)
_MARK_SCHEME = re.compile(r"^.*BEGIN MARK SCHEME(?s:.*?)END MARK SCHEME.*\n?", re.MULTILINE)
_MARKS = re.compile(r"^.*(BEGIN|END) (SOLUTION|HIDDEN TESTS).*\n?", re.MULTILINE)
_STUBS = {"code": "# YOUR CODE HERE\nraise NotImplementedError()", "markdown": "YOUR ANSWER HERE"}


def facts_of(cell: RawCell) -> dict[str, Any]:
    return dict((cell.get("metadata") or {}).get("nbgrader") or {})


def read_master(cells: list[RawCell], draft: Draft) -> None:
    tests: list[str] = []
    for number, cell in enumerate(cells, 1):
        facts, kind, source = facts_of(cell), cell["cell_type"], cell["source"]
        name, points = (
            str(facts.get("grade_id") or f"cell {number}"),
            float(facts.get("points") or 0),
        )
        if _MARK_SCHEME.search(source):
            draft.left_out.append(f'The mark scheme of {name}. Write it as "items" in the rubric.')
            source = _MARK_SCHEME.sub("", source)
        if "### AUTOTEST" in source or "### HASHED AUTOTEST" in source:
            draft.left_out.append(f"The AUTOTEST lines of {name}. Write them as assertions.")
        if facts.get("solution") or _SOLUTION.search(source):
            draft.add(kind, _MARKS.sub("", source), _stub_for(kind, source))
        elif facts.get("grade") and kind == "code" and not facts.get("task"):
            _add_test(draft, name, source, points, tests)
            tests.append(source)
        else:
            if kind == "code" and facts.get("locked"):
                draft.left_out.append(f"The lock on {name}. The student's copy of that cell runs.")
            draft.add(kind, _HIDDEN.sub("", source))
        if facts.get("task") or (facts.get("grade") and facts.get("solution")):
            draft.criteria.append({"name": name, "points": points, "by_hand": True})


def _stub_for(kind: str, source: str) -> str:
    """Without marks, the whole cell is the solution."""
    stub = _STUBS.get(kind, _STUBS["markdown"])
    stripped, count = _SOLUTION.subn(lambda it: it[1] + stub.replace("\n", f"\n{it[1]}"), source)
    return stripped if count else stub


def _add_test(draft: Draft, name: str, source: str, points: float, earlier: list[str]) -> None:
    """As in nbgrader, the points need the whole cell to pass, its hidden part included."""
    visible, whole = _HIDDEN.sub("", source).rstrip(), _MARKS.sub("", source)
    has_hidden_part, place = bool(_HIDDEN.search(source)), f"Test: {name}"
    function = re.sub(r"\W", "_", name).removeprefix("test_")
    if not tree_of(whole).body:
        draft.left_out.append(f"The test {name}, which is empty or is not valid Python.")
    if tree_of(visible).body:
        body = with_set_up(tree_of(visible), [tree_of(_HIDDEN.sub("", it)) for it in earlier])
        check = draft.add_check(f"test_{draft.module}.py", function, name, body)
        own = 0 if has_hidden_part else points
        draft.criteria.append({"name": name, "points": own, "checks": [check], "until": place})
    if has_hidden_part and tree_of(whole).body:
        body = with_set_up(tree_of(whole), [tree_of(it) for it in earlier])
        check = draft.add_check("test_hidden.py", function, name, body)
        keys = {"points": points, "checks": [check], "until": place, "hidden": True}
        draft.criteria.append({"name": f"{name}, with its hidden tests", **keys})
    draft.add("markdown", f"{place}. Keep this cell: your answer is checked as it stands here.")
    if visible:
        draft.add("code", visible)
