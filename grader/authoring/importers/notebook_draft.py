"""One notebook of a `Draft`: its two versions, its checks, and the files beside it."""

import ast
import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from grader.checks.source.parsing import parse_or_empty
from grader.languages.notebook.lifting import standing_alone
from grader.languages.notebook.reading import cell_from
from grader.model.notebook import SUFFIX
from grader.text import decode

from .draft import Draft, Paths, paths_under

RawCell = dict[str, Any]

SOLUTION_MARK = re.compile(r"#\s*((begin|end)\s+(solution|hidden)|solution\b|hidden\s*$)", re.I)
_KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def marked_block(begin: str, end: str) -> re.Pattern[str]:
    """It matches whole lines, to the end of the text if need be. Group 1 is the indentation."""
    return re.compile(rf"^(?=.*{begin})([ \t]*).*(?s:.*?)(?:\n(?=.*{end}).*\n?|\Z)", re.MULTILINE)


def new_cell(kind: str, source: str, pictures: dict[str, Any] | None = None) -> RawCell:
    """It has no output, no metadata of the other grader's, and only pictures that it shows."""
    cell = {"cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True)}
    if kind == "code":
        return {**cell, "execution_count": None, "outputs": []}
    shown = {name: it for name, it in (pictures or {}).items() if _shows(source, name)}
    return {**cell, "attachments": shown} if shown else cell


def _shows(source: str, picture: str) -> bool:
    return re.search(rf"attachment:{re.escape(picture)}(?![\w.-])", unquote(source)) is not None


def tree_of(source: str) -> ast.Module:
    return parse_or_empty(cell_from({"cell_type": "code", "source": source}).python.encode())


def has_magic(source: str) -> bool:
    return cell_from({"cell_type": "code", "source": source}).python != source


def as_file(cells: list[RawCell]) -> bytes:
    cells = [cell for cell in cells if cell["source"] or cell["cell_type"] == "code"]
    notebook = {"cells": cells, "metadata": _KERNEL, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace") + b"\n"


def marker_cell(place: str) -> RawCell:
    return new_cell(
        "markdown", f"{place}. Keep this cell: your answer is checked as it stands here."
    )


class NotebookDraft:
    def __init__(self, draft: Draft, path: Path, is_one_of_several: bool = False) -> None:
        self.draft = draft
        self.path = path
        self.module = re.sub(r"\W|^(?=\d)", "_", path.stem)
        self.name = self.module + SUFFIX
        self.reference: list[RawCell] = []
        self.template: list[RawCell] = []
        self.checks: dict[str, str] = {}  # By file.
        self.listed: list[str] = []  # The files and folders that the source gives to students.
        self.visible_file = f"test_{self.module}.py"
        self.hidden_file = (
            f"test_{self.module}_hidden.py" if is_one_of_several else "test_hidden.py"
        )
        self._prefix = f"{self.module}: " if is_one_of_several else ""
        draft.files.append(self.name)

    def leave_out(self, what: str) -> None:
        self.draft.left_out.append(self._prefix + what)

    def add(self, cell: RawCell, solved: str, stub: str | None = None) -> None:
        kind, pictures = cell["cell_type"], cell.get("attachments")
        self.reference.append(new_cell(kind, solved, pictures))
        self.template.append(new_cell(kind, solved if stub is None else stub, pictures))

    def add_marker(self, place: str) -> None:
        self.reference.append(marker_cell(place))
        self.template.append(marker_cell(place))

    def add_criterion(self, name: str, points: float, **keys: Any) -> None:
        self.draft.criteria.append({"name": self._prefix + name, "points": points, **keys})

    def _trees(self) -> list[ast.Module]:
        cells = self.reference or self.template
        return [tree_of("".join(it["source"])) for it in cells if it["cell_type"] == "code"]

    def add_check(
        self, is_hidden: bool, name: str, title: str, body: ast.Module, weight: float = 1
    ) -> str:
        """Make a pytest check of a cell that must not raise. Gives the check's id."""
        file = self.hidden_file if is_hidden else self.visible_file
        text, name = self.checks.get(file, ""), "test_" + re.sub(r"\W", "_", name)
        while f"def {name}(" in text:
            name += "_"
        function: Any = ast.parse(f"def {name}(): {title!r}").body[0]
        function.body += standing_alone(body, self._trees(), self.module)
        mark = "" if weight == 1 else f"@pytest.mark.weight({weight!r})\n"
        head = "import pytest\n" if mark and "import pytest\n" not in text else ""
        self.checks[file] = f"{head}{text}\n\n{mark}{ast.unparse(function)}\n".lstrip()
        return f"{file}::{name}"

    def finish(self, stub_of_module: Callable[[str], str]) -> None:
        """`stub_of_module` takes the marked solutions out of a Python file."""
        draft = self.draft
        for line in (line for cell in self.template for line in cell["source"]):
            if SOLUTION_MARK.search(line):
                self.leave_out(f"`{line.strip()}` is still in the template. Is a secret too?")
        draft.template[self.name] = as_file(self.template)
        if self.reference:
            draft.reference[self.name] = as_file(self.reference)
        for file, text in self.checks.items():
            draft.checks[file] = text.encode()
            draft.note_imports(text.encode())
        beside = {
            name: path
            for name, path in paths_under(self.path.parent).items()
            if path.suffix != SUFFIX
        }
        self._add_modules(beside, stub_of_module)
        self._add_data(beside)

    def _add_modules(self, beside: Paths, stub_of: Callable[[str], str]) -> None:
        draft = self.draft
        used = draft.modules_used_by((ast.unparse(it).encode() for it in self._trees()), beside)
        listed = {
            it: beside[it].read_bytes()
            for it in beside
            if it.endswith(".py") and _is_in(it, self.listed)
        }
        for name, content in (used | listed).items():
            text = decode(content)
            draft.template[name] = content
            if SOLUTION_MARK.search(text):
                draft.template[name] = f"{stub_of(text).rstrip()}\n".encode()
                draft.reference[name] = content
                draft.files += [name] if name not in draft.files else []
            if SOLUTION_MARK.search(decode(draft.template[name])) or not (
                name in listed or name in draft.files
            ):
                draft.left_out.append(
                    f"{name} is handed out as it is, and students cannot change it. If they write "
                    'it, move it to reference/, leave a stub, and add it to "files".'
                )
        tested = draft.modules_used_by((it.encode() for it in self.checks.values()), beside)
        draft.checks |= {name: it for name, it in tested.items() if name not in draft.template}

    def _add_data(self, beside: Paths) -> None:
        """What only a test names stays with the checks."""
        draft, cells = self.draft, self.reference or self.template
        shown = "\n".join("".join(cell["source"]) for cell in self.template)
        code = "\n".join("".join(it["source"]) for it in cells if it["cell_type"] == "code")
        tests, unused = "\n".join(self.checks.values()), []
        for name, path in beside.items():
            if name in draft.template or name in draft.checks:
                continue
            if _is_in(name, self.listed) or _is_named(name, f"{shown}\n{code}"):
                draft.template[name] = path.read_bytes()
            elif _is_named(name, tests):
                draft.checks[name] = path.read_bytes()
            else:
                unused.append(name)
        draft.unused.update(dict.fromkeys(unused))
        for listed in self.listed:
            if not any(_is_in(name, [listed]) for name in beside):
                self.leave_out(f"{listed}, which is not beside the master.")


def _is_in(name: str, listed: Collection[str]) -> bool:
    return any(Path(name).is_relative_to(each) for each in listed)


def _is_named(name: str, text: str) -> bool:
    """Prose may name a file that students are to load."""
    return re.search(rf"(?<![\w./-])(\./)?{re.escape(name)}(?![\w/-]|\.\w)", text) is not None
