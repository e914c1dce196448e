"""Imports run one way, from the rubric to the report, and each part keeps to its job."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import ROOT

import grader

PACKAGE = ROOT / "grader"
LAYERS = [
    "errors", "warming", "extras", "text", "files", "model", "sandbox", "console", "rubric", "checks", "languages",
    "intake", "scoring", "feedback", "jupyter", "grading", "reports", "similarity", "marking", "classroom",
    "authoring", "cli",
]  # fmt: skip


def files_of(part):
    paths = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    return [path for path in paths if not {"starter", "handout_files"} & set(path.parts)]


@cache
def nodes_of(part):
    return [node for path in files_of(part) for node in ast.walk(ast.parse(path.read_bytes()))]


def modules_imported_by(part):
    names = set()
    for node in nodes_of(part):
        if isinstance(node, ast.Import):
            names.update(each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level <= 1, f"{part} must import other packages by their full names"
            if not node.level:
                names.update([node.module, *(f"{node.module}.{each.name}" for each in node.names)])
    return names


def parts_imported_by(part):
    ours = [name.split(".") for name in modules_imported_by(part) if name.startswith("grader.")]
    return {name[1] for name in ours} - {part, "__version__"}


def parts_that_import(module):
    return {part for part in LAYERS if module in modules_imported_by(part)}


def test_every_part_has_a_place():
    parts = {path.stem for path in PACKAGE.glob("[!_]*.py")}
    parts |= {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert parts == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_part_imports_only_those_before_it(layer):
    assert parts_imported_by(layer) <= set(LAYERS[: LAYERS.index(layer)])


@pytest.mark.parametrize(
    ("part", "allowed"),
    [
        ("sandbox", {"errors", "model", "warming"}),
        ("scoring", {"model", "rubric", "text"}),
        ("reports", {"files", "model", "text"}),
    ],
)
def test_some_parts_know_little_else(part, allowed):
    assert parts_imported_by(part) <= allowed


def test_python_is_behind_the_protocol():
    for part in set(LAYERS) - {"languages"}:
        assert not [it for it in modules_imported_by(part) if ".languages.python." in it], part


def test_c_knows_nothing_of_python():
    assert not [it for it in modules_imported_by("languages/native") if ".languages.python" in it]


def test_no_modules_import_each_other_in_a_circle():
    """An import inside a function, or only for a type, counts too."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for part in LAYERS
        for path in files_of(part)
    }

    def imports_of(module):
        package = module if paths[module].stem == "__init__" else module.rpartition(".")[0]
        for node in ast.walk(ast.parse(paths[module].read_bytes())):
            if isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                names = (f"{base}.{each.name}" for each in node.names)
                yield from (name if name in paths else base for name in names)

    graph = {module: set(imports_of(module)) & paths.keys() - {module} for module in paths}
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)


def test_no_loop_hides_an_if():
    loops = [
        it
        for part in LAYERS
        for it in nodes_of(part)
        if isinstance(it, ast.For | ast.comprehension)
    ]
    assert [ast.unparse(it.iter) for it in loops if isinstance(it.iter, ast.IfExp)] == []


def test_each_outside_format_has_one_home():
    assert parts_that_import("pytest") == {"checks", "jupyter"}
    assert parts_that_import("charset_normalizer") == {"text"}
    assert parts_that_import("tarfile") == {"intake"}
    for part in parts_that_import("zipfile") - {"intake"}:
        calls = [ast.unparse(node) for node in nodes_of(part) if isinstance(node, ast.Call)]
        assert all("'w'" in call for call in calls if call.startswith("zipfile.ZipFile(")), part


def test_no_module_keeps_a_global_that_changes():
    assert not [node for part in LAYERS for node in nodes_of(part) if isinstance(node, ast.Global)]


def test_the_sandboxs_own_code_needs_only_the_standard_library():
    code = (
        "import sys; before = set(sys.modules)\n"
        "import grader.sandbox.launch.server, grader.languages.python.child.main\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    standard = {*sys.stdlib_module_names, "_missing_stdlib_info"}  # Python 3.15 does not list it.
    assert set(run.stdout.split()) - standard == {"grader"}


def test_every_public_name_is_there_and_in_the_manual():
    manual = (ROOT / "docs" / "checks.md").read_text("utf-8")
    assert [name for name in grader.__all__ if f"`{name}" not in manual] == []
    assert all(callable(getattr(grader, name)) for name in grader.__all__)
