"""A notebook that Otter has handed out. Its tests are in its metadata, or in tests/ beside it."""

import ast
import re
from pathlib import Path
from textwrap import dedent
from typing import Any

from grader.checks.kinds.doctest_files import literals_in
from grader.languages.notebook.reading import raw_cells
from grader.text import decode

from .draft import Draft
from .notebook_draft import SOLUTION_MARK, NotebookDraft, RawCell, marker_cell, new_cell
from .otter_questions import Case, add_doctests, add_functions, end_of, stub_for

_CHECK = re.compile(r"""^grader\.check\(["']([^"'\n]+)["']\);?[ \t]*$\n?""", re.MULTILINE)
# Students no longer have Otter, so a cell that called it would fail.
_OTHER_CALLS = re.compile(
    r"^(import otter|grader = otter\.|grader\.(export|check_all|to_pdf)\(|# Initialize Otter).*\n?",
    re.MULTILINE,
)
_ANSWER = "Type your answer here, replacing this text."


def tests_of(path: Path, metadata: dict[str, Any]) -> dict[str, Any]:
    """Each is a dictionary in ok's format, or the source of a file of functions."""
    if tests := (metadata.get("otter") or {}).get("tests"):
        return dict(tests)
    found = {}
    for file in sorted(path.parent.glob("tests/[!_]*.py")):
        source = decode(file.read_bytes())
        if literals := literals_in(ast.parse(source)):
            found[file.stem] = literals.get("test", source)
    return found


def read(path: Path, cells: list[RawCell], tests: dict[str, Any], draft: Draft) -> None:
    notebook = NotebookDraft(draft, path)
    is_marked = any(SOLUTION_MARK.search(it["source"]) for it in cells if it["cell_type"] == "code")
    notebook.template = _without_otter(cells, as_stubs=is_marked)
    solved = cells if is_marked else []
    if solution := draft.solution_for(notebook.name) or draft.solution_for(path.name):
        solved = raw_cells(solution)
    notebook.reference = _without_otter(solved, as_stubs=False)
    draft.may_be_solved = not is_marked
    checked = [_CHECK.findall("\n".join(it["source"] for it in each)) for each in (cells, solved)]
    for name, test in tests.items():
        has_place = name in checked[0] and (not solved or name in checked[1])
        keys = {"until": end_of(name)} if has_place else {}
        (_add_functions if isinstance(test, str) else _add_doctests)(notebook, name, test, keys)
    draft.add_requirements(path.with_name("requirements.txt"))
    notebook.finish(stub_for)
    draft.unused = {name: None for name in draft.unused if not name.startswith("tests/")}
    if any("<!-- BEGIN QUESTION -->" in it["source"] or _ANSWER in it["source"] for it in cells):
        notebook.leave_out('The written questions. Add a "by_hand" criterion for each.')
    if is_marked:
        notebook.leave_out("Written answers, if it has any, are still in the template.")
    notebook.leave_out("A seed, and any test that Otter did not hand out. The master has those.")


def _without_otter(cells: list[RawCell], as_stubs: bool) -> list[RawCell]:
    """A cell of ours marks each place where Otter ran a question's tests."""
    found = []
    for cell in cells:
        kind, source = cell["cell_type"], cell["source"]
        if kind != "code":
            found.append(new_cell(kind, source, cell.get("attachments")))
            continue
        own = _OTHER_CALLS.sub("", _CHECK.sub("", source))
        if own == source or re.search(r"(?m)^[ \t]*[^#\s]", own):
            found.append(new_cell(kind, stub_for(own) if as_stubs else own))
        found += [marker_cell(end_of(name)) for name in _CHECK.findall(source)]
    return found


def _add_doctests(
    notebook: NotebookDraft, name: str, test: dict[str, Any], keys: dict[str, Any]
) -> None:
    cases = [
        Case(
            "\n\n".join(
                filter(None, (dedent(it).strip() for it in (suite.get("setup", ""), case["code"])))
            ),
            bool(case.get("hidden", True)),
            case.get("points"),
            case.get("failure_message") or "",
        )
        for suite in test["suites"]
        for case in suite["cases"]
    ]
    if test.get("all_or_nothing"):
        keys = {**keys, "all_or_nothing": True}
    if cases:
        add_doctests(notebook, name, test.get("points"), cases, keys)
    else:
        notebook.leave_out(f"{name}, whose tests are all hidden. The master has them.")


def _add_functions(notebook: NotebookDraft, name: str, source: str, keys: dict[str, Any]) -> None:
    settings, cases = {}, []
    for node in ast.parse(source).body:
        match node:
            case ast.Assign(targets=[ast.Name(id=key)], value=value):
                settings[key] = ast.literal_eval(value)
            case ast.FunctionDef(decorator_list=[ast.Call(keywords=keywords)]):
                given = {each.arg: ast.literal_eval(each.value) for each in keywords}
                node.decorator_list = []
                message = given.get("failure_message") or ""
                is_hidden = bool(given.get("hidden"))
                cases.append(Case(ast.unparse(node), is_hidden, given.get("points"), message))
            case ast.ImportFrom(module="otter.test_files"):
                pass
            case _:
                notebook.leave_out(f"Line {node.lineno} of the tests of {name}.")
    if settings.get("all_or_nothing"):
        keys = {**keys, "all_or_nothing": True}
    if cases:
        add_functions(notebook, name, settings.get("points"), cases, keys)
    else:
        notebook.leave_out(f"{name}, whose tests are all hidden. The master has them.")
