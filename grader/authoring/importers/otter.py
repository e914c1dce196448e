"""Otter's master: cells such as `# BEGIN QUESTION` divide it into blocks."""

import ast
import re
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from .draft import Draft
from .notebook_draft import NotebookDraft, RawCell, has_magic, marked_block, tree_of
from .otter_questions import Case, add_doctests, add_functions, end_of, stub_for

_BLOCK = re.compile(r"\s*#\s*(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)[ \t]*(\n|$)", re.I)
_CONFIG = re.compile(r"\s*#\s*ASSIGNMENT\s+CONFIG", re.IGNORECASE)
_FENCED = re.compile(r"^```otter\n(.*?)\n```[ \t]*$", re.DOTALL | re.MULTILINE)
_TEST_CONFIG = marked_block("# *BEGIN TEST CONFIG", "# *END TEST CONFIG")
_IGNORED_BLOCK = marked_block("# *BEGIN IGNORE", "# *END IGNORE")
_IGNORED_LINE = re.compile(r"^.*# IGNORE *$\n?", re.MULTILINE)
_IGNORED_CELL = re.compile(r"\s*#+ *ignore[ #]*(\n|$)", re.IGNORECASE)
_HIDDEN = re.compile(r"\s*#.*\bhidden\b", re.IGNORECASE)
_ONLY_HIDDEN = re.compile(r"\s*#+ *hidden( tests?)?[ #]*(\n|$)", re.IGNORECASE)
_ANSWER = "_Type your answer here, replacing this text._"
# These are carried over, or only concern Otter's own files and commands.
_KNOWN_SETTINGS = {
    "name", "files", "student_files", "requirements", "tests", "seed", "generate", "init_cell",
    "check_all_cell", "export_cell", "run_tests", "show_question_points", "runs_on",
}  # fmt: skip
_KNOWN_IN_GENERATE = {"seed", "seed_variable", "points_possible", "zips", "logo", "debug"}
_KNOWN_IN_QUESTION = {"name", "points", "manual", "all_or_nothing", "check_cell", "export"}
_KNOWN_IN_TEST = {"hidden", "points", "failure_message"}


def _unfenced(cells: list[RawCell]) -> list[RawCell]:
    """Where an editor has no raw cells, a block's line is a fenced part of a Markdown cell."""
    found: list[RawCell] = []
    for cell in cells:
        parts = _FENCED.split(cell["source"]) if cell["cell_type"] == "markdown" else []
        kinds = ("markdown", "raw") * len(parts)
        pieces = [
            {**cell, "cell_type": kind, "source": it.strip("\n")}
            for kind, it in zip(kinds, parts, strict=False)
            if it.strip()
        ]
        found += pieces if len(parts) > 1 else [cell]
    return found


def _boundary_of(cell: RawCell) -> tuple[str, str] | None:
    """Such as ("BEGIN", "TESTS"). Otter wants a raw cell, but editors lose that kind."""
    found = _BLOCK.match(cell["source"])
    if not found:
        return None
    has_more = cell["source"][found.end() :].strip()
    if has_more and cell["cell_type"] != "raw" and found[2].upper() != "QUESTION":
        if found[2].upper() == "TESTS":
            raise ValueError(f"`{found[0].strip()}` must have a raw cell of its own")
        return None  # Inside a cell of code, these lines mark a solution or a prompt.
    return found[1].upper(), found[2].upper()


def is_master(cells: list[RawCell]) -> bool:
    return ("BEGIN", "QUESTION") in map(_boundary_of, _unfenced(cells))


def read(path: Path, cells: list[RawCell], draft: Draft) -> None:
    """Raises ValueError or YAMLError for what Otter would not read either."""
    reader = _Reader(NotebookDraft(draft, path))
    for cell in _unfenced(cells):
        reader.read_cell(cell)
    reader.finish()


class _Reader:
    def __init__(self, notebook: NotebookDraft) -> None:
        self._notebook = notebook
        self._config: dict[str, Any] = {}
        self._question: dict[str, Any] | None = None
        self._tests: list[RawCell] = []
        self._block = ""
        self._has_prompt = False

    def read_cell(self, cell: RawCell) -> None:
        source = _IGNORED_LINE.sub("", _IGNORED_BLOCK.sub("", cell["source"]))
        if _CONFIG.match(source):
            self._read_config(_settings(source))
        elif boundary := _boundary_of(cell):
            self._cross(*boundary, source)
        elif _IGNORED_CELL.match(cell["source"]):
            return
        elif self._block == "TESTS":
            if cell["cell_type"] == "code" and source.strip():
                self._tests.append({**cell, "source": source})
        elif cell["cell_type"] == "code":
            self._add_code(cell, source)
        elif self._block == "SOLUTION":
            self._notebook.add(cell, source, "" if self._has_prompt else _ANSWER)
            self._has_prompt = True
        else:
            self._notebook.add(cell, source)

    def _cross(self, edge: str, block: str, source: str) -> None:
        if block != "QUESTION":
            self._block = block if edge == "BEGIN" else ""
            self._has_prompt |= block == "PROMPT"
            return
        self._end_question()
        if edge == "BEGIN":
            self._question = _settings(source)

    def _add_code(self, cell: RawCell, source: str) -> None:
        notebook, settings = self._notebook, self._notebook.draft.settings
        where = (self._question or {}).get("name", "a cell")
        if _ONLY_HIDDEN.match(source) or _TEST_CONFIG.search(source):
            notebook.leave_out(f"A test in {where} that is not after `# BEGIN TESTS`.")
            return
        if "seed" not in settings and re.search("# SEED *$", source, re.MULTILINE):
            notebook.leave_out(f'A `# SEED` line in {where}. Add "seed" to the rubric.')
        stub, seed = stub_for(source), self._config.get("seed") or {}
        if seed.get("variable") and seed.get("student_value") is not None:
            line = rf"(?m)^([ \t]*{re.escape(seed['variable'])}) *=(?!=).*"
            stub = re.sub(line, rf"\1 = {seed['student_value']}", stub)
        notebook.add(cell, source, stub)

    def _list_unknown(self, keys: dict[str, Any], known: set[str], where: str = "") -> None:
        for key in sorted(keys.keys() - known):
            if keys[key]:
                self._notebook.leave_out(f'The setting "{key}"{where}.')

    def _read_config(self, config: dict[str, Any]) -> None:
        notebook, draft = self._notebook, self._notebook.draft
        generate = config.get("generate")
        config["generate"] = generate = generate if isinstance(generate, dict) else {}
        self._config = config
        self._list_unknown(config, _KNOWN_SETTINGS)
        self._list_unknown(generate, _KNOWN_IN_GENERATE, ' under "generate"')
        for key in ("files", "student_files"):
            notebook.listed += map(str, config.get(key) or [])
        requirements = config.get("requirements") or "requirements.txt"
        if isinstance(requirements, list):
            draft.requirements += map(str, requirements)
        else:
            draft.add_requirements(notebook.path.parent / requirements)
        own = config.get("seed") or {}
        seed = own.get("autograder_value", generate.get("seed"))
        if seed is not None:
            draft.settings["seed"] = seed
            if variable := own.get("variable") or generate.get("seed_variable"):
                draft.settings["seed_variable"] = variable

    def finish(self) -> None:
        self._end_question()
        self._notebook.finish(stub_for)
        tested = [each for each in self._notebook.draft.criteria if "by_hand" not in each]
        total = sum(each["points"] for each in tested)
        if total and (possible := self._config.get("generate", {}).get("points_possible")):
            for criterion in tested:
                criterion["points"] *= possible / total

    def _end_question(self) -> None:
        notebook, question, tests = self._notebook, self._question, self._tests
        self._question, self._tests, self._block, self._has_prompt = None, [], "", False
        if question is None:
            if tests:
                notebook.leave_out("Tests that stand outside any question.")
            return
        name = str(question.get("name", f"q{len(notebook.draft.criteria) + 1}"))
        self._list_unknown(question, _KNOWN_IN_QUESTION, f" of {name}")
        points = question.get("points")
        if question.get("manual") and tests:
            notebook.add_criterion(f"{name}, by hand", 1, by_hand=True)
            notebook.leave_out(f"The points by hand for {name}. It gets 1 for now.")
        elif question.get("manual"):
            notebook.add_criterion(
                name, points if isinstance(points, int | float) else 1, by_hand=True
            )
        elif not tests:
            notebook.leave_out(f"{name}, which has no tests.")
        if tests:
            self._add_tests(name, question, tests)

    def _add_tests(self, name: str, question: dict[str, Any], tests: list[RawCell]) -> None:
        notebook, points = self._notebook, question.get("points")
        if isinstance(points, dict):
            points = points.get("each", 1) * len(tests)
        keys: dict[str, Any] = {"until": end_of(name)}
        if question.get("all_or_nothing"):
            keys["all_or_nothing"] = True
        cases = [self._case_of(cell, name) for cell in tests]
        only_define = [list(map(type, tree_of(it.code).body)) == [ast.FunctionDef] for it in cases]
        if (self._config.get("tests") or {}).get("ok_format") is False or all(only_define):
            add_functions(notebook, name, points, cases, keys)
        else:
            if any(only_define):
                notebook.leave_out(f"A test of {name} that only defines a function. Add its call.")
            if not all(cell.get("outputs") or cell.get("execution_count") for cell in tests):
                notebook.leave_out(
                    f"The answers of {name}'s tests. Run the master, save it, and convert it again."
                )
            pairs = zip(cases, tests, strict=True)
            cases = [case._replace(code=_as_doctest(case.code, cell)) for case, cell in pairs]
            add_doctests(notebook, name, points, cases, keys)
        notebook.add_marker(end_of(name))

    def _case_of(self, cell: RawCell, question: str) -> Case:
        source, config = cell["source"], _TEST_CONFIG.search(cell["source"])
        keys = _settings("\n".join(config[0].strip().split("\n")[1:-1])) if config else {}
        self._list_unknown(keys, _KNOWN_IN_TEST, " of a test")
        code = _TEST_CONFIG.sub("", source)
        if has_magic(code):
            self._notebook.leave_out(
                f"The magic in a test of {question}. Write it as plain Python."
            )
        elif not tree_of(code).body:
            self._notebook.leave_out(f"A test of {question} that is empty or is not valid Python.")
        is_hidden = bool(keys.get("hidden", _HIDDEN.match(code)))
        return Case(code, is_hidden, keys.get("points"), keys.get("failure_message") or "")


def _settings(source: str) -> dict[str, Any]:
    return dict(yaml.safe_load(source) or {})


def _as_doctest(code: str, cell: RawCell) -> str:
    """The cell's saved output belongs to its last statement."""
    outputs = [each for each in cell.get("outputs") or [] if each.get("name") != "stderr"]
    texts = (it.get("text") or (it.get("data") or {}).get("text/plain") or "" for it in outputs)
    output = "".join("".join(text) for text in texts).rstrip("\n")
    statements = [ast.unparse(each).replace("\n\n", "\n") for each in tree_of(code).body]
    if len(statements) > 1 and any("text" in each for each in outputs):
        # Any of them may have printed, so they run as one.
        statements = ["if True:\n" + indent("\n".join(statements), "    ")]
    examples = (">>> " + each.replace("\n", "\n... ") for each in statements)
    return "\n".join([*examples, re.sub(r"(?m)^[ \t]*$", "<BLANKLINE>", output) if output else ""])
