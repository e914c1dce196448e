"""Folders as {path: content}, so that what is shipped can be inspected before it is written."""

import os
import re
import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from grader.errors import UsageError
from grader.extras import requirements_of
from grader.files import files_under
from grader.languages import extra_for
from grader.rubric import Rubric
from grader.text import decode

Tree = dict[str, bytes]
# What is shipped runs on the instructor's version, because that is where the checks were tried.
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_PACKAGE = Path(__file__).resolve().parent.parent
# A student's copy of the grader needs none of these, and the first two hold solutions.
_OMIT = re.compile(
    r"(bundled|authoring|classroom|marking|similarity)/"
    r"|cli/(new|verify|handout|export|class|by_hand)"
)


def read_tree(folder: Path, prefix: str = "") -> Tree:
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files_under(folder)
    }


def assignment_tree(rubric: Rubric) -> Tree:
    """The rubric, the template, the reference and everything in assignment/."""
    tree = {"rubric.yaml": rubric.path.read_bytes()}
    if rubric.requirements_file.is_file():
        tree["requirements.txt"] = rubric.requirements_file.read_bytes()
    for folder in rubric.folders:
        tree |= read_tree(folder, f"{folder.name}/")
    return tree


def write_tree(folder: Path, tree: Tree) -> None:
    for name, content in tree.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def require_unused(folder: Path) -> None:
    """A fresh clone of an empty repository counts as unused."""
    if folder.exists() and (not folder.is_dir() or set(os.listdir(folder)) - {".git"}):
        raise UsageError(f"{folder} is already in use. Name a new or empty folder.")


def create(folder: Path, tree: Tree) -> None:
    require_unused(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Write to a temporary folder first, so that a failure leaves no partial result.
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            write_tree(Path(staging), tree)
            for entry in list(Path(staging).iterdir()):
                shutil.move(entry, folder / entry.name)
    except OSError as error:
        message = f"Cannot write {folder}: {error.strerror}. Choose another place."
        raise UsageError(message) from None


def vendored_grader(rubric: Rubric, prefix: str) -> Tree:
    """A copy of the grader and its requirements, because Fairdeal is on no package index."""
    package = read_tree(_PACKAGE)
    tree = {f"{prefix}grader/{name}": package[name] for name in package if not _OMIT.match(name)}
    distribution = metadata.distribution("fairdeal")
    requirements = requirements_of(None)
    if extra := extra_for(rubric.files):
        if not (more := requirements_of(extra)):
            raise UsageError("Fairdeal was changed after it was installed. Install it again.")
        requirements += more
    if (own := rubric.requirements_file).is_file():
        requirements += decode(own.read_bytes()).splitlines()
    tree[f"{prefix}requirements.txt"] = "\n".join([*requirements, ""]).encode()
    tree[f"{prefix}LICENSE"] = (distribution.read_text("licenses/LICENSE") or "").encode()
    return tree
