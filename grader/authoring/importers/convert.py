"""Find out whose files a source holds, and make an assignment of them."""

import contextlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from grader.authoring.trees import write_tree
from grader.authoring.verify import grade_template
from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.languages import language_of
from grader.languages.notebook.reading import raw_cells
from grader.languages.protocol import Unreadable
from grader.model.notebook import SUFFIX
from grader.rubric import read_rubric
from grader.sandbox.scratch import Scratch
from grader.text import decode, listing

from . import gradescope, nbgrader, ok, otter, otter_handout
from .draft import Draft, paths_under
from .notebook_draft import RawCell

_MALFORMED = (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, SyntaxError)
_NO_TESTS = (
    "{} has no tests that Fairdeal knows. Name a master of Otter or nbgrader, an nbgrader source "
    "folder, a notebook that Otter handed out, a Gradescope autograder or an ok project."
)


def convert(source: Path, reference: Path | None) -> Draft:
    """Raises UsageError."""
    draft = Draft(source.resolve().stem)
    with contextlib.closing(Scratch()) as scratch:
        if reference:
            found = _unpacked(reference, scratch.path)
            paths = paths_under(found) if found.is_dir() else {found.name: found}
            draft.solutions = {name: path.read_bytes() for name, path in paths.items()}
        try:
            _read(_unpacked(source, scratch.path), source, draft)
        except _MALFORMED as error:
            raise UsageError(f"Cannot read the settings or tests in {source}: {error}") from None
    if not draft.criteria:
        raise UsageError(" ".join([_NO_TESTS.format(source), *draft.left_out]))
    if reference:
        _use_solutions(draft, reference)
    if draft.may_be_solved:
        _keep_solution_out_of_template(draft)
    used = {*draft.files, *draft.template, *draft.checks, "requirements.txt"}
    unused = [name for name in draft.unused if name not in used]
    if unused:
        draft.left_out.append(f"Files that nothing was seen to use: {listing(unused, most=12)}.")
    for package in draft.missing_packages():
        draft.left_out.append(f"The package {package}. Install it, and add it to requirements.txt.")
    return draft


def _unpacked(path: Path, scratch: Path) -> Path:
    if path.suffix.lower() != ".zip":
        return path
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        shutil.unpack_archive(path, folder, "zip")
    except Exception as error:  # A damaged zip can raise almost anything.
        raise UsageError(f"{path} cannot be unpacked ({error}). Download it again.") from None
    return folder


def _read(path: Path, source: Path, draft: Draft) -> None:
    """`source` is what the user named."""
    if path.suffix == ".ok":
        return ok.read(path, draft)
    if path.is_file():
        return _read_notebooks([path], draft)
    files = sorted(paths_under(path).values(), key=lambda each: (len(each.parts), each))
    if graders := [it for it in files if it.name == "run_autograder" or it.suffix == ".ok"]:
        _require_one([it for it in graders if len(it.parts) == len(graders[0].parts)], path, source)
        if graders[0].suffix == ".ok":
            return ok.read(graders[0], draft)
        gradescope.read(graders[0].parent, draft)
        return _weigh_checks(draft)
    notebooks = [it for it in files if it.suffix == SUFFIX and _has_tests(it)]
    _require_one(list(dict.fromkeys(each.parent for each in notebooks)), path, source)
    return _read_notebooks(notebooks, draft)


def _require_one(found: list[Path], folder: Path, source: Path) -> None:
    if len(found) > 1:
        names = listing(str(each.relative_to(folder)) for each in found)
        raise UsageError(f"{source} holds several assignments: {names}. Name the folder of one.")


def _cells_of(path: Path) -> list[RawCell]:
    try:
        return raw_cells(path.read_bytes())
    except Unreadable as error:
        raise UsageError(f"{path} is {error}. Save it again from Jupyter.") from None


def _metadata_of(path: Path) -> dict[str, Any]:
    with contextlib.suppress(ValueError):  # It may be a script with cells.
        return dict(json.loads(decode(path.read_bytes()), strict=False).get("metadata") or {})
    return {}


def _has_tests(path: Path) -> bool:
    cells = _cells_of(path)
    is_master = otter.is_master(cells) or nbgrader.is_master(cells)
    return is_master or bool(otter_handout.tests_of(path, _metadata_of(path)))


def _read_notebooks(paths: list[Path], draft: Draft) -> None:
    language_of([SUFFIX])  # This raises if the extra for notebooks is missing.
    notebooks = {path: _cells_of(path) for path in paths}
    for path in paths:
        language = (_metadata_of(path).get("kernelspec") or {}).get("language") or "python"
        if not language.lower().startswith("python"):
            raise UsageError(f"{path} is in {language}, and only notebooks in Python are graded.")
    if all(map(nbgrader.is_master, notebooks.values())):
        return nbgrader.read(notebooks, draft)
    if len(paths) > 1:
        names = listing(path.name for path in paths)
        raise UsageError(f"Otter makes an assignment of each of {names}. Name one of them.")
    ((path, cells),) = notebooks.items()
    if otter.is_master(cells):
        otter.read(path, cells, draft)
    elif any(re.search(r"(?m)^BEGIN QUESTION", cell["source"]) for cell in cells):
        raise UsageError(
            f"{path} is in the format of Otter 3, whose marks are not raw cells. Convert it with "
            "Otter 4's `python -m otter.assign.v0.convert`, or name the notebook it handed out."
        )
    elif tests := otter_handout.tests_of(path, _metadata_of(path)):
        otter_handout.read(path, cells, tests, draft)
    return None


def _use_solutions(draft: Draft, reference: Path) -> None:
    for name in draft.files:
        solution = draft.solution_for(name)
        if name.endswith(SUFFIX) and name in draft.reference:
            continue  # Its importer has made it, with the cells that mark the questions.
        if solution is None:
            raise UsageError(f"{reference} has no {name}. Name the folder that holds the solution.")
        draft.reference[name] = solution


@contextlib.contextmanager
def _trying(draft: Draft) -> Iterator[Grader]:
    with contextlib.closing(Scratch()) as scratch:
        write_tree(scratch.path / "draft", draft.tree())
        with Grader(read_rubric(scratch.path / "draft" / "rubric.yaml")) as grader:
            yield grader


def _weigh_checks(draft: Draft) -> None:
    """A suite may compute its weights, so they are known only once it is imported."""
    if missing := draft.missing_packages():
        raise UsageError(f"The tests need {listing(missing)}. Install that, and convert again.")
    for name in draft.files:
        if solution := draft.solution_for(name):
            draft.reference[name] = solution
    with _trying(draft) as grader:
        draft.criteria = gradescope.criteria_for(grader.checks)


def _keep_solution_out_of_template(draft: Draft) -> None:
    """Files that earn most of the points are no stubs."""
    try:
        with _trying(draft) as grader:
            result = grade_template(grader)
    except UsageError:  # Grading the reference will say what is wrong.
        result = None
    names = listing(draft.files)
    if result is None or draft.missing_packages():
        draft.left_out.append(
            f"{names} could not be tried. Make sure that the template is unsolved."
        )
    elif result.score > result.max_score / 2:
        solved = {name: draft.template.pop(name) for name in draft.files if name in draft.template}
        draft.reference = solved | draft.reference
        draft.left_out.append(
            f"The students' stubs, since the source's {names} is solved. Put them in "
            "student_template/."
        )
    elif result.score:
        draft.left_out.append(
            f"The template earns {result.score} points. Make sure that no part of it is solved."
        )
