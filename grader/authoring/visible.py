"""Choose the files of assignment/ that go in a handout: the documents, and what its checks use."""

import contextlib
import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from grader.checks.source.material import Audience, inseparable
from grader.checks.source.statements import CheckFiles
from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.grading.supplies import doubt_about
from grader.model.check import Check
from grader.model.submission import Files
from grader.rubric import read_rubric
from grader.sandbox.scratch import Scratch
from grader.text import listing

from .trees import Tree, read_tree, write_tree
from .verify import uncounted_checks

_DOCUMENTS = (".md", ".pdf", ".html", ".png", ".jpg", ".svg")


class Visible(NamedTuple):
    files: Tree
    documents: list[str]  # These two are among the files.
    data: list[str]
    shared: list[str]  # The places of the declarations that a framework's hidden tests use too.


def visible_files(grader: Grader, left_out: set[str], student_rubric: bytes) -> Visible:
    """`left_out` names the criteria whose checks students must not get."""
    shown = [it for it, names in grader.checks.items() if set(names) - left_out and not it.hidden]
    secrets = [check for check in grader.checks if check not in shown]
    files = grader.worker.runtime.check_files
    _refuse_mixed_checks(files, shown, secrets)
    audience = Audience(files, [it for it in shown if it.kind != "framework"], secrets)
    test_code, test_data, shared = _for_frameworks(grader, shown, secrets)
    for statement, name in audience.entangled():
        raise UsageError(
            f"No handout was written: {statement.file}, line {statement.node.lineno}, is needed by "
            f"visible checks, but also makes {name}, which only hidden checks use. Make that in a "
            "statement of its own."
        )
    beside = {**test_code, **{name: files.paths[name].read_bytes() for name in test_data}}
    opened = None
    if grader.reference:
        opened = _opened_on_reference(grader, audience, student_rubric, beside)
    material = audience.material(opened)
    if material.in_doubt:
        raise UsageError(f"No handout was written: {doubt_about(material.in_doubt)}")
    _refuse_uncounted_checks(grader, material.code)
    data = sorted({*material.data, *test_data} - test_code.keys())
    material = material._replace(code={**material.code, **test_code}, data=data)
    documents = _documents(grader, audience, secrets, material.data)
    tree = material.code | {it: files.paths[it].read_bytes() for it in (*material.data, *documents)}
    return Visible(
        {_in_tree(name): tree[name] for name in sorted(tree)},
        list(map(_in_tree, documents)),
        list(map(_in_tree, material.data)),
        shared,
    )


def _for_frameworks(
    grader: Grader, shown: list[Check], secrets: list[Check]
) -> tuple[Files, list[str], list[str]]:
    frameworks = grader.worker.runtime.frameworks
    if frameworks is None:
        return {}, [], []
    own, others = ([it for it in each if it.kind == "framework"] for each in (shown, secrets))
    shared = [f"{file}:{line}" for file, line in frameworks.shared_with(own, others)]
    return *frameworks.material_for(own, others), shared


def _in_tree(name: str) -> str:
    return posixpath.normpath(f"assignment/checks/{name}")


def _refuse_mixed_checks(files: CheckFiles, shown: list[Check], secrets: list[Check]) -> None:
    cases = {check.id for check in secrets if check.program}
    if shared := [check.id for check in shown if check.program and check.id in cases]:
        raise UsageError(
            f"The case {shared[0]} is visible, but a criterion that students must not get has it "
            "too. Give that criterion a folder of its own."
        )
    if mixed := sorted(check.function for check in inseparable(files, shown, secrets)):
        raise UsageError(
            f"Students would get {mixed[0]}, but the same code also makes hidden checks. Give "
            "those a function or a file of their own."
        )


def _refuse_uncounted_checks(grader: Grader, code: Tree) -> None:
    if extra := [name for name in uncounted_checks(grader) if name.partition("::")[0] in code]:
        raise UsageError(
            f"Students would get {listing(extra)}, which no criterion counts. "
            "List it in the rubric, or move it to a file of its own."
        )


def _opened_on_reference(
    grader: Grader, audience: Audience, student_rubric: bytes, beside: Files
) -> set[str]:
    """Run the checks as students will have them, but with every data file within their reach."""
    rubric, files = grader.rubric, grader.worker.runtime.check_files
    everything = audience.with_every_file()
    tree = {_in_tree(name): content for name, content in everything.code.items()}
    tree |= {_in_tree(name): files.paths[name].read_bytes() for name in everything.data}
    tree |= {_in_tree(name): content for name, content in beside.items()}
    tree |= read_tree(rubric.template_folder, "student_template/")
    tree |= read_tree(rubric.reference_folder, "reference/")
    with contextlib.closing(Scratch()) as scratch:
        root = scratch.path / "handout"
        write_tree(root, {**tree, "rubric.yaml": student_rubric})
        with Grader(read_rubric(root / "rubric.yaml")) as trial:
            return _names_read(trial, list(trial.checks))


def _names_read(grader: Grader, checks: list[Check]) -> set[str]:
    """On the reference, and by their path from the folder of checks."""
    folder = grader.worker.runtime.check_files.folder
    in_python = [check for check in checks if check.kind != "framework"]
    run = grader.run(grader.assignment.reference_files, in_python)
    paths = (Path(path) for evidence in run.values() for path in evidence.files_read)
    inside = (path for path in paths if path.is_relative_to(folder.parent))
    return {Path(os.path.relpath(path, folder)).as_posix() for path in inside}


def _documents(
    grader: Grader, audience: Audience, secrets: list[Check], data: list[str]
) -> list[str]:
    """Those directly in assignment/. One that only hidden checks use is their data, and stays."""
    names = grader.worker.runtime.check_files.paths
    documents = [
        it for it in names if posixpath.dirname(it) == ".." and it.lower().endswith(_DOCUMENTS)
    ]
    if not grader.reference:
        if doubts := [it for it in documents if it not in data and audience.secrets_could_mean(it)]:
            raise UsageError(f"No handout was written: {doubt_about(list(map(_in_tree, doubts)))}")
        return documents
    used = _names_read(grader, secrets) if documents else set()
    return [name for name in documents if name in data or name not in used]
