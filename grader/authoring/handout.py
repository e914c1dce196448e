"""Build the handout, which is the repository that students start from."""

from fractions import Fraction
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.scoring.points import exact, rounded
from grader.text import count, listing

from .check_cells import with_check_cells
from .leaks import find_leaks
from .student_rubric import Keys, student_criteria, student_rubric
from .trees import PYTHON_VERSION, Tree, read_tree, vendored_grader
from .verify import grade_template
from .visible import visible_files

_FILES = Path(__file__).with_name("handout_files")
_PYTEST_SETTINGS = b"""[pytest]
testpaths = assignment/checks
pythonpath = . .fairdeal
markers =
    hint
    weight
"""
_IGNORED = b"__pycache__/\n.pytest_cache/\n.venv/\n.fairdeal/venv/\ngrade-report/\n"
_CELLS = """
In Jupyter or Colab you need no terminal: after each question, run the cell that checks it. Keep
this folder whole, and open the notebook inside it. In Colab, first upload the folder as a zip, and
run `!unzip FOLDER.zip` and `%cd FOLDER` in a cell. Delete that cell before you hand in.
"""
_INSTALLING = {
    "on_github": "      - name: Install the compiler\n"
    "        run: sudo apt-get update -qq && sudo apt-get install -y -qq {}\n",
    "on_gitlab": "    - apt-get update -qq && apt-get install -y -qq {}\n",
    "at_home": "\nIt also needs Linux, such as WSL on Windows, with `sudo apt install {}`.\n",
}
_LINKED = (".md", ".pdf", ".html")
_TEMPLATES = {
    "README.md": "README.md",
    ".github/workflows/grade.yml": "github.yml",
    ".gitlab-ci.yml": "gitlab.yml",
}


class Handout(NamedTuple):
    tree: Tree
    documents: list[str]  # These two are by their path in the tree.
    data: list[str]
    shared: list[str]  # See `Visible`.


def make_handout(grader: Grader) -> Handout:
    """Raises UsageError if the handout would reveal a solution or a hidden check."""
    rubric = grader.rubric
    _refuse_solved_template(grader)
    later = {each.name for each in rubric.criteria if each.hidden or each.graded_later}
    later |= _criteria_using_reference(grader, later)
    template = {**dict.fromkeys(rubric.files, b""), **read_tree(rubric.template_folder)}
    template, for_jupyter = with_check_cells(grader, template, later)
    criteria = student_criteria(grader, later)
    rubric_text = student_rubric(rubric, criteria)
    visible = visible_files(grader, later, rubric_text)
    documents = [name.removeprefix("assignment/") for name in visible.documents]
    ours = {
        **_filled_templates(grader, criteria, documents, bool(for_jupyter)),
        "rubric.yaml": rubric_text,
        "pytest.ini": _PYTEST_SETTINGS,
        ".gitignore": _IGNORED,
        ".fairdeal/__main__.py": (_FILES / "launcher.py").read_bytes(),
        **vendored_grader(rubric, ".fairdeal/"),
        **visible.files,
        **for_jupyter,
        **{f"student_template/{name}": content for name, content in template.items()},
    }
    if clashes := template.keys() & ours.keys():
        raise UsageError(
            f"The handout writes its own {listing(sorted(clashes))}. "
            "Rename that in student_template/, or move it to assignment/."
        )
    tree = {**ours, **template}
    if leaks := find_leaks(grader, tree):
        raise UsageError(f"No handout was written: {listing(leaks)}. Take that out, and try again.")
    return Handout(tree, visible.documents, visible.data, visible.shared)


def _filled_templates(
    grader: Grader, criteria: list[Keys], documents: list[str], has_cells: bool
) -> Tree:
    rubric, packages = grader.rubric, " ".join(grader.worker.runtime.system_packages)
    links = [f"[{name}](assignment/{quote(name)})" for name in documents if name.endswith(_LINKED)]
    counted = [each for each in criteria if "extra_credit" not in each]
    now = sum((exact(it["points"]) for it in counted if "graded_later" not in it), Fraction(0))
    rest = sum((exact(it["points"]) for it in counted if "graded_later" in it), Fraction(0))
    note = "will be graded later, by hand or by checks that are not here"
    values = {
        "title": rubric.title,
        "handouts": f"The assignment is in {listing(links, most=50)}." if links else "",
        "files": listing((f"`{name}`" for name in rubric.files), most=50),
        "later": f"\nAnother {count(rounded(rest), 'point')} {note}.\n" if rest else "",
        "cells": _CELLS if has_cells else "",
        "points": rounded(now),
        "python": PYTHON_VERSION,
        **{key: text.format(packages) if packages else "" for key, text in _INSTALLING.items()},
    }
    return {
        name: Template((_FILES / source).read_text("utf-8")).substitute(values).encode()
        for name, source in _TEMPLATES.items()
    }


def _criteria_using_reference(grader: Grader, left_out: set[str]) -> set[str]:
    """The criteria whose checks compare with the reference, which students do not have."""
    visible = [check for check, names in grader.checks.items() if set(names) - left_out]
    run = grader.run(grader.reference.files, visible) if grader.reference else {}
    comparing = {check for check, evidence in run.items() if evidence.used_reference}
    names = {name for check in comparing for name in grader.checks[check]}
    for name in sorted(names):
        if set(grader.plan[name]) - comparing:
            check = next(check for check in grader.plan[name] if check in comparing)
            raise UsageError(
                f"{check.id} compares with the reference, so students cannot run it. "
                f'Move it out of "{name}", to a file and a criterion of its own.'
            )
    return names


def _refuse_solved_template(grader: Grader) -> None:
    """`find_leaks` trusts the template's functions, so it would miss a solution left there."""
    result = grade_template(grader)
    criteria = result.criteria if result else []
    if solved := [each.name for each in criteria if 0 < each.score == each.max_score]:
        raise UsageError(
            f"No handout was written: the template already earns all points of {listing(solved)}. "
            "Take the solution out of student_template/, or strengthen those checks."
        )
