"""The wheel and the git URL, on the first and last Python in FAIRDEAL_TEST_PYTHONS, and as another user."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from corpus import CASES, GUARDED, Targets, assert_as_expected, build
from installing import copy_as_repository, install, python_open_to_all, run
from support import SAMPLES, grade_in_subprocess, skip_unless_ci

pytestmark = pytest.mark.slow

PYTHONS = os.environ.get("FAIRDEAL_TEST_PYTHONS", sys.executable).split(os.pathsep)
ORDINARY_USER = 54321
GUARDS = [name for name, case in CASES.items() if "needs" in case]


@pytest.fixture(scope="module")
def shared():
    """A folder that other users can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def repository(shared):
    return copy_as_repository(shared / "repository")


def assert_grades_the_bundled_assignment(command, folder, env=()):
    work = shutil.copytree(SAMPLES / "index-past-end", folder / "work")
    shown = grade_in_subprocess(work, cwd=folder, command=[command], env=env)
    assert "the bundled assignment" in shown.stdout and "Score: 38.5 / 100" in shown.stdout
    assert "IndexError" in (folder / "grade-report" / "report.html").read_text("utf-8")


def test_the_git_url_on_the_newest_python(repository, tmp_path):
    command = install(PYTHONS[-1], tmp_path / "venv", f"git+{repository.as_uri()}")
    assert_grades_the_bundled_assignment(command, tmp_path)


@pytest.fixture(scope="module")
def from_the_wheel(repository, shared):
    """The command on the oldest Python, and the variables that it needs."""
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", shared, repository)
    python, env = PYTHONS[0], {}
    if sys.platform == "linux":
        python, env = python_open_to_all(python, shared / "python")
    return install(python, shared / "venv", next(shared.glob("fairdeal-*.whl"))), env


# The owner's run also writes the bytecode, which the ordinary user below could not.
def test_the_wheel_on_the_oldest_python(from_the_wheel, tmp_path):
    command, env = from_the_wheel
    assert_grades_the_bundled_assignment(command, tmp_path, env)


@pytest.mark.skipif(sys.platform != "linux", reason="confinement is for Linux")
@pytest.mark.parametrize("name", [*GUARDS, "many-threads", "loop", "clears-screen"])
def test_guards_hold_for_an_ordinary_user_and_an_installed_grader(name, from_the_wheel, shared):
    command, env = from_the_wheel
    folder = shared / name
    assignment = shutil.copytree(GUARDED, shared / f"{name}-assignment")
    bundled = next((shared / "venv").glob("lib/*/site-packages/grader/bundled"))
    assert (bundled / "reference" / "war_game.py").is_file()
    user = (
        {"user": ORDINARY_USER, "group": ORDINARY_USER, "extra_groups": []}
        if os.geteuid() == 0
        else {}
    )
    with Targets(folder, assignment, bundled) as targets:
        work = build(CASES[name], folder / "work", targets)
        for path in (folder, *folder.rglob("*")) if user else ():
            os.chown(path, ORDINARY_USER, ORDINARY_USER)  # so that only the sandbox is in the way
        options = ("--rubric", assignment / "rubric.yaml", "--require-sandbox")
        shown = grade_in_subprocess(
            work,
            *options,
            cwd=folder,
            command=[command],
            env={**env, "HOME": str(targets.home)},
            **user,
        )
        targets.assert_untouched()
    if "--require-sandbox" in shown.stderr:
        skip_unless_ci("needs Landlock and seccomp")
    out = folder / "grade-report"
    results = json.loads((out / "results.json").read_bytes())
    assert_as_expected(
        CASES[name], results, shown.stdout + shown.stderr, (out / "report.html").read_text()
    )
