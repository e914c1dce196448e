"""Install the project as users do, away from the checkout. This needs a package index."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from support import ROOT

BIN = "Scripts" if os.name == "nt" else "bin"
CONSTRAINTS = ("--constraint", ROOT / "constraints.txt")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def git(folder, *arguments):
    identity = ("-c", "user.name=Sample", "-c", "user.email=sample@example.invalid")
    return run("git", *identity, "-c", "commit.gpgsign=false", *arguments, cwd=folder)


def copy_as_repository(folder):
    """The work tree as it is now, committed or not."""
    for name in git(ROOT, "ls-files", "-co", "--exclude-standard", "-z").split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Copy")):
        git(folder, *step)
    return folder


def install(python, folder, target):
    run(python, "-m", "venv", "--without-pip", folder)
    pip = (sys.executable, "-m", "pip", "--python", folder / BIN / "python")
    run(*pip, "install", "-q", *CONSTRAINTS, target)
    return folder / BIN / "grade"


def skip_set_up(launcher):
    """Give a handout's launcher this environment's packages, as if it had installed them itself."""
    folder = launcher / "venv"
    venv.create(folder, symlinks=True)
    shutil.rmtree(folder / "lib")
    (folder / "lib").symlink_to(Path(sys.prefix, "lib"))
    shutil.copy(launcher / "requirements.txt", folder)


def python_open_to_all(python, folder):
    """That interpreter; or a copy, where it lies in a home folder that is closed to others."""
    python = Path(python).resolve()
    base = python.parents[1]
    if all(parent.stat().st_mode & 1 for parent in python.parents):
        return python, {}
    ignore = shutil.ignore_patterns("site-packages", "test", "config-*", "*.a", "*.opt-?.pyc")
    shutil.copytree(base / "lib", folder / "lib", symlinks=True, ignore=ignore)
    (folder / "bin").mkdir()
    return Path(shutil.copy(python, folder / "bin")), {"LD_LIBRARY_PATH": str(folder / "lib")}
