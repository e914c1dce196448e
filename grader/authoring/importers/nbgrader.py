"""nbgrader's master: each cell's metadata says whether it is an answer, a test, or both."""

import ast
import re
from pathlib import Path
from typing import Any

from grader.languages.notebook.lifting import with_set_up

from .draft import Draft
from .notebook_draft import NotebookDraft, RawCell, has_magic, marked_block, tree_of

_SOLUTION = marked_block("BEGIN SOLUTION", "END SOLUTION")
_HIDDEN = marked_block("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
_MARK_SCHEME = marked_block("BEGIN MARK SCHEME", "END MARK SCHEME")
_MARKS = re.compile(r"^(?=.*(BEGIN|END) (SOLUTION|HIDDEN TESTS)).*\n?", re.MULTILINE)
_STUBS = {"code": "# YOUR CODE HERE\nraise NotImplementedError()", "markdown": "YOUR ANSWER HERE"}
_PARTIAL_CREDIT = """
import numbers
from grader import partial_credit
last_value = {value}
if isinstance(last_value, numbers.Real) and not isinstance(last_value, bool) and last_value >= 0:
    partial_credit(last_value / {points!r}, "Only some of what this check tries is right.")
"""


def facts_of(cell: RawCell) -> dict[str, Any]:
    return dict((cell.get("metadata") or {}).get("nbgrader") or {})


def is_master(cells: list[RawCell]) -> bool:
    return any(facts_of(cell).get("grade") or facts_of(cell).get("task") for cell in cells)


def read(masters: dict[Path, list[RawCell]], draft: Draft) -> None:
    for path, cells in masters.items():
        notebook = NotebookDraft(draft, path, is_one_of_several=len(masters) > 1)
        tests: list[str] = []
        for number, cell in enumerate(cells, 1):
            _add_cell(
                notebook, cell, str(facts_of(cell).get("grade_id") or f"cell {number}"), tests
            )
        # nbgrader puts a checksum on each cell as it hands a notebook out.
        draft.may_be_solved |= any("checksum" in facts_of(cell) for cell in cells)
        notebook.finish(lambda text: _stub_for("code", text))


def _add_cell(notebook: NotebookDraft, cell: RawCell, name: str, tests: list[str]) -> None:
    facts, kind, source = facts_of(cell), cell["cell_type"], cell["source"]
    points = float(facts.get("points") or 0)
    if _MARK_SCHEME.search(source):
        notebook.leave_out(f'The mark scheme of {name}. Write it as "items" in the rubric.')
        source = _MARK_SCHEME.sub("", source)
    if re.search("### (HASHED )?AUTOTEST", source):
        notebook.leave_out(f"The AUTOTEST lines of {name}. Write them as assertions.")
    is_test = facts.get("grade") and kind == "code" and not facts.get("task")
    if facts.get("solution") or _SOLUTION.search(source):
        notebook.add(cell, _MARKS.sub("", source), _stub_for(kind, _HIDDEN.sub("", source)))
    elif is_test:
        _add_test(notebook, cell, name, source, points, tests)
        tests.append(source)
    else:
        if kind == "code" and facts.get("locked"):
            notebook.leave_out(f"The lock on {name}. The student's copy of that cell runs.")
        if _HIDDEN.search(source):
            notebook.leave_out(f"The hidden tests in {name}, which is not a test cell.")
        notebook.add(cell, _HIDDEN.sub("", source))
    if facts.get("task") or (facts.get("grade") and (facts.get("solution") or kind != "code")):
        notebook.add_criterion(name, points, by_hand=True)


def _stub_for(kind: str, source: str) -> str:
    """Without marks, the whole cell is the solution."""
    lines = _STUBS.get(kind, _STUBS["markdown"]).split("\n")
    stub, count = _SOLUTION.subn(lambda it: "".join(f"{it[1]}{line}\n" for line in lines), source)
    return stub.rstrip("\n") if count else "\n".join(lines)


def _add_test(
    notebook: NotebookDraft,
    cell: RawCell,
    name: str,
    source: str,
    points: float,
    earlier: list[str],
) -> None:
    """As in nbgrader, the points need the whole cell to pass, its hidden part included."""
    visible, whole = _HIDDEN.sub("", source).rstrip(), _MARKS.sub("", source)
    has_hidden_part, place = bool(_HIDDEN.search(source)), f"Test: {name}"
    function = name.removeprefix("test_")
    if not tree_of(whole).body:
        notebook.leave_out(f"The test {name}, which is empty or is not valid Python.")
    if has_magic(whole):
        notebook.leave_out(f"The magic in the test {name}. Write that check in plain Python.")
    if tree_of(visible).body:
        own = 0 if has_hidden_part else points
        before = [tree_of(_HIDDEN.sub("", it)) for it in earlier]
        body = with_set_up(_with_partial_credit(visible, own), before)
        check = notebook.add_check(False, function, name, body)
        notebook.add_criterion(name, own, checks=[check], until=place)
    if has_hidden_part and tree_of(whole).body:
        body = with_set_up(_with_partial_credit(whole, points), list(map(tree_of, earlier)))
        keys = {"checks": [notebook.add_check(True, function, name, body)], "until": place}
        notebook.add_criterion(f"{name}, with its hidden tests", points, **keys, hidden=True)
    notebook.add_marker(place)
    if visible:
        notebook.add(cell, visible)


def _with_partial_credit(source: str, points: float) -> ast.Module:
    """If a test cell ends in a number that is not negative, nbgrader takes it as the score."""
    tree = tree_of(source)
    last = tree.body[-1]
    if not points or not isinstance(last, ast.Expr) or source.rstrip().endswith(";"):
        return tree
    if re.match(r"(print|[\w.]*assert\w*)\(|['\"]", ast.unparse(last)):
        return tree
    ending = _PARTIAL_CREDIT.format(value=ast.unparse(last), points=points)
    return ast.Module([*tree.body[:-1], *ast.parse(ending).body], [])
