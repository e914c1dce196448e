"""Otter's master: raw cells such as `# BEGIN QUESTION` divide it into blocks."""

import ast
import re
from pprint import pformat
from textwrap import indent
from typing import Any

import yaml

from grader.checks.kinds.doctest_files import ok_weights

from .draft import Draft, RawCell, tree_of

_BLOCK = re.compile(
    r"\s*#\s*(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)\s*(\n|$)", re.IGNORECASE
)
_CONFIG = re.compile(r"\s*#\s*ASSIGNMENT\s+CONFIG", re.IGNORECASE)
_FENCED = re.compile(r"^```otter\n(.*?)\n```\s*?$", re.DOTALL | re.MULTILINE)
_TEST_CONFIG = re.compile(r"\A.*# *BEGIN TEST CONFIG.*\n((?s:.*?))\n.*# *END TEST CONFIG.*\n?")
_IGNORED = re.compile(
    r"^.*# *BEGIN IGNORE(?s:.*?)# *END IGNORE.*\n?|^.*# IGNORE *$\n?", re.MULTILINE
)
# Otter wants capitals. To take out too much is safer than to hand out a solution.
_FLAGS = re.MULTILINE | re.IGNORECASE
_SOLUTION_BLOCK = re.compile(
    r"^([ \t]*)#+ ?BEGIN SOLUTION( NO PROMPT)?(?s:.*?)# ?END SOLUTION.*\n?", _FLAGS
)
_DROPPED = re.compile(r"^.*# ?(SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED) *$\n?", _FLAGS)
# Each character can match in only one way, or a long line would take exponential time.
_TARGETS = r"(?:[\w., ]|\[(?:[^][\n]|\[[^][\n]*\])*\])+"
_SOLUTION_LINE = re.compile(rf"^(?=.*# ?SOLUTION\b)([ \t]*)(?=[^#\s])({_TARGETS}=(?!=))?.*", _FLAGS)
_ANSWER = "_Type your answer here, replacing this text._"
# These settings only concern Otter's own files and commands.
_NO_LOSS = {
    "name", "files", "requirements", "tests", "init_cell", "check_all_cell", "export_cell",
    "run_tests", "generate", "show_question_points",
}  # fmt: skip


def _unfenced(cells: list[RawCell]) -> list[RawCell]:
    """Where an editor has no raw cells, a block's line is a fenced part of a Markdown cell."""
    found: list[RawCell] = []
    for cell in cells:
        parts = _FENCED.split(cell["source"]) if cell["cell_type"] == "markdown" else []
        kinds = ("markdown", "raw") * len(parts)
        pieces = [
            {"cell_type": kind, "source": it.strip("\n")}
            for kind, it in zip(kinds, parts, strict=False)
            if it.strip()
        ]
        found += pieces if len(parts) > 1 else [cell]
    return found


def is_master(cells: list[RawCell]) -> bool:
    return any(it["cell_type"] == "raw" and _BLOCK.match(it["source"]) for it in _unfenced(cells))


def read_master(cells: list[RawCell], draft: Draft) -> None:
    """Raises ValueError or YAMLError for settings that Otter would not read either."""
    question: dict[str, Any] = {}
    cases: list[dict[str, Any]] = []
    block, has_prompt, are_functions = "", False, False
    for cell in _unfenced(cells):
        kind, source = cell["cell_type"], _IGNORED.sub("", cell["source"])
        boundary = _BLOCK.match(source) if kind == "raw" else None
        if kind == "raw" and _CONFIG.match(source):
            config = _settings(source)
            draft.files = [str(name) for name in config.get("files") or []]
            are_functions = (config.get("tests") or {}).get("ok_format") is False
            lost = sorted(key for key in config.keys() - _NO_LOSS if config[key])
            draft.left_out += [f'The setting "{key}".' for key in lost]
        elif boundary and boundary[2].upper() == "QUESTION":
            if boundary[1].upper() == "END":
                _add_question(draft, question, cases, are_functions)
            question, cases, has_prompt = _settings(source), [], False
        elif boundary:
            block = boundary[2].upper() if boundary[1].upper() == "BEGIN" else ""
            has_prompt |= block == "PROMPT"
        elif re.match(r"\s*#+\s*ignore\s*#*\s*(\n|$)", cell["source"], re.IGNORECASE):
            continue
        elif block == "TESTS":
            cases += (
                [_case({**cell, "source": source})] if kind == "code" and source.strip() else []
            )
        elif kind == "code":
            if re.search("# SEED *$", source, re.MULTILINE):
                draft.left_out.append(
                    f"A `# SEED` line in {question.get('name', 'a cell')}. Have students set it."
                )
            draft.add(kind, source, _stub_for(source))
        elif block == "SOLUTION":
            draft.add(kind, source, "" if has_prompt else _ANSWER)
            has_prompt = True
        else:
            draft.add(kind, source)


def _settings(source: str) -> dict[str, Any]:
    return dict(yaml.safe_load(source) or {})


def _stub_for(source: str) -> str:
    source = _SOLUTION_BLOCK.sub(lambda it: "" if it[2] else f"{it[1]}...\n", source)
    source = _DROPPED.sub("", source)
    return _SOLUTION_LINE.sub(
        lambda it: f"{it[1]}{it[2]} ..." if it[2] else f"{it[1]}...", source
    ).rstrip()


def _case(cell: RawCell) -> dict[str, Any]:
    source, config = cell["source"], _TEST_CONFIG.match(cell["source"])
    keys = _settings(config[1]) if config else {}
    keys.setdefault("hidden", bool(re.match(r"\s*#.*\bhidden\b", source, re.IGNORECASE)))
    outputs = cell.get("outputs") or []
    texts = (it.get("text") or (it.get("data") or {}).get("text/plain") or "" for it in outputs)
    body = source[config.end() :] if config else source
    output = "".join("".join(text) for text in texts).rstrip("\n")
    return {
        **keys,
        "source": body,
        "output": output,
        "prints": any("text" in each for each in outputs),
        "was_run": bool(outputs or cell.get("execution_count")),
    }


def _as_doctest(case: dict[str, Any]) -> str:
    """The cell's saved output belongs to its last statement."""
    statements = [ast.unparse(each).replace("\n\n", "\n") for each in tree_of(case["source"]).body]
    if case["prints"] and len(statements) > 1:  # Any of them may have printed, so they run as one.
        statements = ["if True:\n" + indent("\n".join(statements), "    ")]
    examples = (">>> " + each.replace("\n", "\n... ") for each in statements)
    output = re.sub(r"(?m)^\s*$", "<BLANKLINE>", case["output"]) if case["output"] else ""
    return "\n".join([*examples, output])


def _add_question(
    draft: Draft, question: dict[str, Any], cases: list[dict[str, Any]], are_functions: bool
) -> None:
    name, points = str(question.get("name", f"q{len(draft.criteria) + 1}")), question.get("points")
    if question.get("manual"):
        own = points if isinstance(points, int | float) and not cases else 1
        draft.criteria.append(
            {"name": f"{name}, by hand" if cases else name, "points": own, "by_hand": True}
        )
        draft.left_out += [f"The points by hand for {name}. It gets 1 for now."] if cases else []
    if not cases:
        draft.left_out += [] if question.get("manual") else [f"{name}, which has no tests."]
        return
    if isinstance(points, dict):
        points = points.get("each", 1) * len(cases)
    weights = ok_weights(points, [case.get("points") for case in cases])
    place, file = f"End of {name}", re.sub(r"\W", "_", name)
    keys = {"until": place, **({"all_or_nothing": True} if question.get("all_or_nothing") else {})}
    shapes = [list(map(type, tree_of(case["source"]).body)) for case in cases]
    if are_functions or all(shape == [ast.FunctionDef] for shape in shapes):
        _add_functions(draft, name, list(zip(cases, weights, strict=True)), keys)
    else:
        if [ast.FunctionDef] in shapes:
            draft.left_out.append(f"A test of {name} that only defines a function. Add its call.")
        if not all(case["was_run"] for case in cases):
            draft.left_out.append(
                f"The answers of {name}'s tests. Run the master, save it, and convert it again."
            )
        written = [
            {
                "code": _as_doctest(case),
                "hidden": bool(case["hidden"]),
                "points": weight,
                "failure_message": case.get("failure_message") or "",
            }
            for case, weight in zip(cases, weights, strict=True)
        ]
        test = {"name": name, "suites": [{"cases": written}]}
        draft.checks[f"{file}.py"] = f"test = {pformat(test, sort_dicts=False, width=100)}\n"
        draft.criteria.append(
            {"name": name, "points": sum(weights), "doctests": [f"{file}.py"], **keys}
        )
    draft.add("markdown", f"{place}. Keep this cell: your answer is checked as it stands here.")


def _add_functions(
    draft: Draft, name: str, cases: list[tuple[dict[str, Any], float]], keys: dict[str, Any]
) -> None:
    """Each test is a function whose parameters name the notebook's variables."""
    for is_hidden in (False, True):
        checks, points = [], 0.0
        for number, (case, weight) in enumerate(cases, 1):
            function: Any = tree_of(case["source"]).body[0]
            if bool(case["hidden"]) == is_hidden:
                arguments = ", ".join(each.arg for each in function.args.args)
                source = f"{ast.unparse(function)}\n{function.name}({arguments})"
                file = "test_hidden.py" if is_hidden else f"test_{draft.module}.py"
                label = re.sub(r"\W", "_", f"{name}_{number}")
                checks.append(
                    draft.add_check(file, label, f"{name}, case {number}", tree_of(source), weight)
                )
                points += weight
        if checks:
            more = {"name": f"{name}, hidden tests", "hidden": True} if is_hidden else {}
            draft.criteria.append(
                {"name": name, "points": points, "checks": checks, **keys, **more}
            )
