"""The files of the assignment that a master notebook describes."""

import ast
import json
import re
import sys
from importlib import metadata
from pathlib import Path

import yaml

from grader.authoring.trees import Tree
from grader.checks.source.parsing import imported_names
from grader.errors import UsageError
from grader.files import files_under
from grader.languages.notebook.reading import raw_cells
from grader.languages.protocol import Unreadable

from . import nbgrader, otter
from .draft import Draft, RawCell

_KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
_NOT_NEEDED = {"otter", "IPython", "pytest", "google"}


def convert(master: Path) -> tuple[Tree, list[str]]:
    """Gives the files, and what could not be carried over. Raises UsageError."""
    draft = Draft(re.sub(r"\W|^(?=\d)", "_", master.stem))
    try:
        cells = raw_cells(master.read_bytes())
        (otter if otter.is_master(cells) else nbgrader).read_master(cells, draft)
    except Unreadable as error:
        raise UsageError(f"{master} is {error}. Save it again from Jupyter.") from None
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise UsageError(f"Cannot read the settings or tests in {master}: {error}") from None
    if not any("by_hand" not in each for each in draft.criteria):
        raise UsageError(
            f"{master} has no tests that Otter or nbgrader would run. Name the master, which has "
            "the solutions, and not the students' version."
        )
    for line in (line for cell in draft.template for line in cell["source"]):
        if re.search(r"#\s*((begin|end)\s+(solution|hidden)|solution\b)", line, re.IGNORECASE):
            draft.left_out.append(f"`{line.strip()}` is still in the template. Is a solution too?")
    name = f"{draft.module}.ipynb"
    criteria = [{**each, "points": _plain(each["points"])} for each in draft.criteria]
    rubric = {
        "title": master.stem,
        "files": [name],
        "limits": {"cpu_seconds": 10},
        "criteria": criteria,
    }
    provided = _files_beside(master, draft)
    tree = {
        "rubric.yaml": yaml.safe_dump(rubric, sort_keys=False, allow_unicode=True).encode(),
        f"reference/{name}": _notebook(draft.reference),
        f"student_template/{name}": _notebook(draft.template),
        **{f"student_template/{file}": content for file, content in provided.items()},
        **{f"assignment/checks/{file}": text.encode() for file, text in draft.checks.items()},
        "requirements.txt": _requirements(draft, provided),
    }
    return tree, list(dict.fromkeys(draft.left_out))


def _plain(points: float) -> float:
    return int(rounded) if (rounded := round(points, 6)) == int(rounded) else rounded


def _notebook(cells: list[RawCell]) -> bytes:
    cells = [cell for cell in cells if cell["source"] or cell["cell_type"] == "code"]
    notebook = {"cells": cells, "metadata": _KERNEL, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace") + b"\n"


def _files_beside(master: Path, draft: Draft) -> Tree:
    """The data, pictures and modules that the notebook names. What only a test names is secret."""
    text = "\n".join("".join(cell["source"]) for cell in draft.reference)
    imported = {f"{name.partition('.')[0]}.py" for name in _imports(draft)}
    found = {}
    for path in files_under(master.parent):
        name = path.relative_to(master.parent).as_posix()
        if path.suffix != ".ipynb" and (
            any(Path(name).is_relative_to(listed) for listed in draft.files)
            or name in imported
            or re.search(rf"[\"'(](\./)?{re.escape(name)}[\"')]", text)
        ):
            found[name] = path.read_bytes()
        elif any(f"'{name}" in check for check in draft.checks.values()):
            draft.left_out.append(
                f"{name}, which a test reads. Put it beside the checks, and mend that path."
            )
    for listed in draft.files:
        if not any(Path(name).is_relative_to(listed) for name in found):
            draft.left_out.append(f"{listed}, which is not beside the master.")
    return found


def _imports(draft: Draft) -> set[str]:
    sources = [*map(ast.unparse, draft.reference_trees()), *draft.checks.values()]
    return {name for source in sources for name in imported_names(source.encode())}


def _requirements(draft: Draft, provided: Tree) -> bytes:
    own = {draft.module, *(name.removesuffix(".py") for name in provided)}
    packages = {name.partition(".")[0] for name in _imports(draft)}
    installed, lines = metadata.packages_distributions(), []
    for package in sorted(packages - sys.stdlib_module_names - _NOT_NEEDED - own - {""}):
        if package in installed:
            lines.append(f"{installed[package][0]}\n")
        else:
            draft.left_out.append(
                f"The package {package}. Install it, and add it to requirements.txt."
            )
    return "".join(lines).encode()
