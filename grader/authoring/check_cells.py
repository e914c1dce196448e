"""Give a handout's notebooks a cell for each question, which runs its checks inside Jupyter."""

import contextlib
import io
import json
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

from grader.grading.grader import Grader
from grader.jupyter.question import LIBRARIES, QUESTIONS
from grader.languages.notebook.places import marked_cells
from grader.languages.notebook.reading import read_cells
from grader.model.check import Check
from grader.model.notebook import SELF_CHECK, SUFFIX
from grader.text import decode

from .trees import Tree

_MODULE = Path(__file__).with_name("handout_files") / f"{SELF_CHECK}.py"
# What pytest and our checks need, beyond what Jupyter does. The last three serve Python 3.10.
_LIBRARIES = (
    "pytest", "pluggy", "iniconfig", "packaging", "charset-normalizer", "exceptiongroup", "tomli",
    "typing-extensions",
)  # fmt: skip
_FIELDS = ("id", "title", "source", "kind", "hint", "examples", "module", "ok_parts")


def with_check_cells(grader: Grader, template: Tree, later: set[str]) -> tuple[Tree, Tree]:
    """Gives the template, and the files that its cells need. `later` has criteria to skip."""
    questions: dict[str, Any] = {}
    by_notebook: dict[str, dict[str, Check]] = {}  # The first check of each question.
    for criterion in grader.rubric.criteria:
        shown = [it for it in grader.plan[criterion.name] if not it.hidden and it.kind != "case"]
        name = grader.worker.runtime.viewpoint_of(shown[0]).notebook if shown else ""
        if criterion.name in later or not template.get(name):
            continue
        by_notebook.setdefault(name, {})[criterion.name] = shown[0]
        questions[criterion.name] = {
            "module": name.removesuffix(SUFFIX).replace("/", "."),
            "hint": criterion.hint,
            "checks": [{field: getattr(it, field) for field in _FIELDS} for it in shown],
        }
    if not questions:
        return template, {}
    files = {
        QUESTIONS: json.dumps(questions, indent=1).encode(),
        _MODULE.name: _MODULE.read_bytes(),
    }
    if any(it["kind"] == "pytest" for each in questions.values() for it in each["checks"]):
        files[LIBRARIES] = _libraries()
    changed = {name: _with_cells(template[name], by_notebook[name]) for name in by_notebook}
    return template | changed, files


def _with_cells(notebook: bytes, questions: dict[str, Check]) -> bytes:
    """Each goes where the grader sees the notebook for that question."""
    try:
        content = json.loads(decode(notebook), strict=False)
        own = content["cells"]
    except (ValueError, KeyError):  # It is a script, or from before Jupyter had this format.
        return notebook
    cells = read_cells(notebook)

    def position(check: Check) -> int:
        found = (at for marker in check.until for at in marked_cells(cells, marker))
        return next(found, len(cells))

    in_order = sorted(questions, key=lambda name: position(questions[name]))
    for added, name in enumerate(in_order):
        cell = _check_cell(name)
        if content.get("nbformat_minor", 0) >= 5:
            cell["id"] = f"fairdeal-check-{added + 1}"
        own.insert(position(questions[name]) + added, cell)
    return json.dumps(content, indent=1, ensure_ascii=False).encode(errors="replace") + b"\n"


def _check_cell(question: str) -> dict[str, Any]:
    source = [
        "# Run this cell to check your answer. It is not your grade.\n",
        f"import {SELF_CHECK}\n",
        f"{SELF_CHECK}.run({json.dumps(question, ensure_ascii=False)})",
    ]
    empty: dict[str, Any] = {"metadata": {}, "execution_count": None, "outputs": []}
    return {"cell_type": "code", "source": source, **empty}


def _libraries() -> bytes:
    """Their Python files and licences. Python imports straight from a zip."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in _LIBRARIES:
            with contextlib.suppress(metadata.PackageNotFoundError):
                for file in sorted(metadata.distribution(name).files or ()):
                    if file.suffix == ".py" or file.name.startswith("LICENSE"):
                        entry = zipfile.ZipInfo(file.as_posix())
                        archive.writestr(entry, file.read_binary(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
