"""Use Fairdeal with Windows' own CPython, under Wine. `make test-windows` sets that up."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import ROOT, SAMPLES, notebook, write

PYTHON = os.environ["FAIRDEAL_WINDOWS_PYTHON"]
RIGHT = "def double(x):\n    return x + x\n"
SMALL = {
    "rubric.yaml": "files: [work.py]\ncriteria: [{name: All, points: 4, checks: [test_it.py]}]",
    "assignment/checks/test_it.py": """
        from pathlib import Path
        from work import double
        def test_number(): assert double(2) == 4
        def test_text(tmp_path):
            exec("assert double('é') == 'éé'")
    """,
    "student_template/work.py": "def double(x):\n    pass\n",
    "reference/work.py": "def double(x):\n    return 2 * x\n",
}


def wine(*command, cwd):
    """Wine 8 cannot write to a file that it inherits, so the output goes through a pipe."""
    run = subprocess.run(
        ["wine", *map(str, command)],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="cp1252",
        errors="replace",
    )
    assert run.returncode == 0 and "Traceback" not in run.stdout, run.stdout
    return run.stdout


def mend_psutil(venv):
    """Wine 8 gives the caller's CPU time for any process, except on psutil's slower path."""
    path = venv / "Lib/site-packages/psutil/_pswindows.py"
    call = "user, system, _created = cext.proc_times(self.pid)"
    path.write_text(path.read_text().replace(call, "raise PermissionError"))


@pytest.fixture(scope="module")
def commands():
    readme = (ROOT / "README.md").read_text("utf-8")
    return re.search(r"```bat\n(.*?)```", readme, re.DOTALL)[1].splitlines()


@pytest.fixture(scope="module")
def clone(commands):
    """It is kept between runs, because installing under Wine takes minutes."""
    folder = Path(os.environ["WINEPREFIX"], "drive_c", "a clone")
    names = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    shutil.rmtree(folder / "grader", ignore_errors=True)
    write(folder, {name: (ROOT / name).read_bytes() for name in names})
    make_venv, install, *_ = commands
    if not (folder / ".venv").exists():  # conda-forge's Python has no `py` launcher.
        wine(PYTHON, *make_venv.split()[1:], cwd=folder)
    run_line(install, folder)
    mend_psutil(folder / ".venv")
    return folder


def run_line(line, folder):
    (folder / "line.bat").write_text(f"@{line}\n")
    return wine("cmd", "/c", "line.bat", cwd=folder)


@pytest.fixture
def grade(clone, tmp_path):
    return lambda *arguments: wine(clone / ".venv/Scripts/grade.exe", *arguments, cwd=tmp_path)


def test_the_readmes_sample(commands, clone):
    expected = re.search(r"keeps-last-card: (\S+)", (SAMPLES / "expected.yaml").read_text())[1]
    assert f"Score: {expected} / " in run_line(commands[2], clone)
    assert (clone / "grade-report/report.html").stat().st_size > 10_000


def test_the_readmes_tests_of_plain_data(commands, clone):
    """The whole suite would take hours here."""
    chosen = 'tests/test_text.py tests/test_layers.py tests/reports tests/rubric -m "not slow"'
    assert " passed" in run_line(f"{commands[3]} -q {chosen}", clone)


def test_a_handouts_launcher(grade, tmp_path):
    write(tmp_path, SMALL)
    grade("handout", "for students")
    handout = write(tmp_path / "for students", {"work.py": RIGHT})
    assert "Setting up the grader" in wine(PYTHON, ".fairdeal", "--help", cwd=handout)
    mend_psutil(handout / ".fairdeal/venv")
    assert "Score: 4 / 4" in wine(PYTHON, ".fairdeal", cwd=handout)


def test_a_notebook(grade, tmp_path):
    cells = f"""# %%\n%matplotlib inline\n!dir\nlog = open("log.txt", "w")
# %%\nwhile True: pass\n# %%\n1 / 0\n# %%\n{RIGHT}"""
    rubric = SMALL["rubric.yaml"].replace("work.py", "work.ipynb")
    checks = "assignment/checks/test_it.py"
    write(
        tmp_path, {"rubric.yaml": rubric, checks: SMALL[checks], "in/work.ipynb": notebook(cells)}
    )
    shown = grade("in")
    assert "Score: 4 / 4" in shown and "Cell 2 ran for too long" in shown


def test_a_small_class(grade, tmp_path):
    students = {
        "right": (RIGHT.replace("\n", "\r\n").encode("utf-16"), "4"),
        "squares ♠": ("def double(x):\n    print('♠')\n    return x * x", "2"),
        "loops": ("def double(x):\n    while x == 2: pass\n    return x + x", "2"),
        "grows": (
            "def double(x):\n    while True: double.__dict__[len(double.__dict__)] = 'x' * 10**7 + str(x)",
            "0",
        ),
        "exits": ("import os\nos._exit(0)", "0"),
        "holds-a-file": (f"log = open('log.txt', 'w')\n{RIGHT}", "4"),
    }
    write(tmp_path, SMALL | {f"in/{name}/work.py": it for name, (it, _) in students.items()})
    grade("class", "in", "--similar", "--allow-unconfined")
    with (tmp_path / "grade-report/grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["name"]: row["score"] for row in csv.DictReader(file)}
    assert scores == {name: score for name, (_, score) in students.items()}
    assert "Graded 0; 6 unchanged" in grade("class", "in", "--allow-unconfined")
