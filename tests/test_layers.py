"""Imports run one way, from the rubric to the report."""

import ast

import pytest
from support import ROOT

import grader

PACKAGE = ROOT / "grader"
LAYERS = [
    "errors", "text", "files", "sandbox", "rubric", "intake", "results", "protection",
    "fingerprint", "checks", "scoring", "feedback", "grading", "reports", "classroom", "authoring",
    "commands", "cli",
]  # fmt: skip


def imported_by(layer):
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        depth = len(path.relative_to(PACKAGE).parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level == depth:
                names = [node.module] if node.module else [each.name for each in node.names]
                yield from (name.partition(".")[0] for name in names if name != "__version__")


def test_every_part_has_a_place():
    parts = {path.stem for path in PACKAGE.glob("[!_]*.py")}
    parts |= {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert parts == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_part_imports_only_those_before_it(layer):
    assert set(imported_by(layer)) <= set(LAYERS[: LAYERS.index(layer)])


def test_the_sandbox_stands_alone_and_reports_know_only_results():
    assert set(imported_by("sandbox")) == set()
    assert set(imported_by("reports")) == {"results", "text", "files"}


def test_every_public_name_is_there_and_in_the_manual():
    manual = (ROOT / "docs" / "checks.md").read_text("utf-8")
    assert [name for name in grader.__all__ if f"`{name}" not in manual] == []
    assert all(callable(getattr(grader, name)) for name in grader.__all__)
