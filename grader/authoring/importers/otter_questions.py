"""What a master of Otter's and a notebook that Otter handed out have in common."""

import ast
import re
from typing import Any, NamedTuple

from grader.checks.kinds.doctest_files import ok_weights, written_test

from .notebook_draft import NotebookDraft, tree_of

# Otter wants capitals. To take out too much is safer than to hand out a solution.
_FLAGS = re.MULTILINE | re.IGNORECASE
_SOLUTION_BLOCK = re.compile(
    r"^([ \t]*)#+ ?BEGIN SOLUTION( NO PROMPT)?(?s:.*?)(?:# ?END SOLUTION.*\n?|\Z)", _FLAGS
)
_DROPPED = re.compile(r"^.*# ?(SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED) *$\n?", _FLAGS)
# Each character can match in only one way, or a long line would take exponential time.
_TARGETS = r"(?:[\w., ]|\[(?:[^][\n]|\[[^][\n]*\])*\])+"
_SOLUTION_LINE = re.compile(rf"^(?=.*# ?SOLUTION\b)([ \t]*)(?=[^#\s])({_TARGETS}=(?!=))?.*", _FLAGS)


class Case(NamedTuple):
    code: str  # A doctest, or a function whose parameters name the notebook's variables.
    is_hidden: bool
    points: float | None
    message: str


def stub_for(source: str) -> str:
    source = _SOLUTION_BLOCK.sub(lambda it: "" if it[2] else f"{it[1]}...\n", source)
    source = _DROPPED.sub("", source)
    return _SOLUTION_LINE.sub(
        lambda it: f"{it[1]}{it[2]} ..." if it[2] else f"{it[1]}...", source
    ).rstrip()


def end_of(question: str) -> str:
    return f"End of {question}"


def add_doctests(
    notebook: NotebookDraft, name: str, points: Any, cases: list[Case], keys: dict[str, Any]
) -> None:
    weights = ok_weights(points, [case.points for case in cases])
    written = [
        {"code": it.code, "hidden": it.is_hidden, "points": weight, "failure_message": it.message}
        for it, weight in zip(cases, weights, strict=True)
    ]
    file = re.sub(r"\W", "_", name) + ".py"
    notebook.checks[file] = written_test({"name": name, "suites": [{"cases": written}]}, True)
    notebook.add_criterion(name, sum(weights), doctests=[file], **keys)
    for case in cases:
        for line in re.findall(r"(?m)^\s*>>> ((?:import|from) .*)", case.code):
            notebook.draft.note_imports(line.encode())


def add_functions(
    notebook: NotebookDraft, name: str, points: Any, cases: list[Case], keys: dict[str, Any]
) -> None:
    weights = ok_weights(points, [case.points for case in cases])
    checks: dict[bool, dict[str, float]] = {False: {}, True: {}}
    for number, (case, weight) in enumerate(zip(cases, weights, strict=True), 1):
        body, title = _called(case.code, notebook.module), f"{name}, case {number}"
        check = notebook.add_check(case.is_hidden, f"{name}_{number}", title, body, weight)
        checks[case.is_hidden][check] = weight
    visible, hidden = checks[False], checks[True]
    if keys.get("all_or_nothing") and hidden:  # The points then need the visible checks too.
        shown = [case for case in cases if not case.is_hidden]
        again = (_called(case.code, notebook.module) for case in shown)
        copies = [notebook.add_check(True, f"{name}_visible", name, body) for body in again]
        hidden |= dict(zip(copies, visible.values(), strict=True))
        visible = dict.fromkeys(visible, 0)
    if visible:
        notebook.add_criterion(name, sum(visible.values()), checks=list(visible), **keys)
    if hidden:
        keys = {**keys, "checks": list(hidden), "hidden": True}
        notebook.add_criterion(f"{name}, hidden tests", sum(hidden.values()), **keys)


def _called(source: str, module: str) -> ast.Module:
    """The cell's last function, and a call of it. Otter gives `env` all the notebook's names."""
    functions = [it for it in tree_of(source).body if isinstance(it, ast.FunctionDef)]
    if not functions:
        raise ValueError(f"a test defines no function: {source.strip().splitlines()[0]}")
    function = functions[-1]
    names = [each.arg for each in function.args.args]
    arguments = ", ".join(f"vars({module})" if name == "env" else name for name in names)
    head = f"import {module}\n" if "env" in names else ""
    return ast.parse(f"{head}{ast.unparse(function)}\n{function.name}({arguments})")
