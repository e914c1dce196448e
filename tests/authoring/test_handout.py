"""What a handout holds, and above all what it does not."""

import subprocess
import sys

import pytest
import yaml
from support import ROOT, grade, write

from grader.authoring.new import new_assignment

pytestmark = pytest.mark.slow


@pytest.fixture
def starter(tmp_path):
    return write(tmp_path / "starter", new_assignment(None))


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8")
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cards")
    assert grade("handout", folder, cwd=ROOT).returncode == 0
    return folder, contents(folder)


def lines_of(*patterns):
    paths = (path for pattern in patterns for path in ROOT.glob(pattern))
    return {line.strip() for path in paths for line in path.read_text("utf-8").splitlines()}


def test_no_line_of_a_solution_or_hidden_check_is_in_it(cards):
    secret = lines_of(
        "reference/*.py", "assignment/samples/*/*.py", "assignment/checks/*hidden.py",
        "grader/authoring/starter/reference/*.py", "grader/authoring/starter/**/test_hidden.py",
    )  # fmt: skip
    public = lines_of("student_template/*.py", "assignment/checks/test_war.py")
    telling = {line for line in secret - public if len(line) > 32 and "import " not in line}
    assert len(telling) > 60
    assert [
        (name, line) for name, text in cards[1].items() for line in telling if line in text
    ] == []
    assert [
        name
        for name in cards[1]
        if any(
            word in name
            for word in ("hidden", "test_war_generated", "reference/", "samples", ".pyc")
        )
    ] == []


def test_hidden_criteria_have_only_a_name_and_points(cards):
    criteria = yaml.safe_load(cards[1]["rubric.yaml"])["criteria"]
    assert criteria[3] == {"name": "War: generated lists", "points": 4, "graded_later": True}
    assert criteria[4] == {"name": "War: other lists", "points": 6, "graded_later": True}


def test_hidden_points_are_graded_later_and_the_clone_gets_them(cards):
    folder = write(
        cards[0],
        {name: (ROOT / "reference" / name).read_bytes() for name in ("war_game.py", "magpie.py")},
    )
    assert (
        "Score: 86 / 86   28 of 28 visible checks passed. Another 14 points will be graded later."
        in grade(cwd=folder).stdout
    )
    assert "6 graded later" in (folder / "grade-report" / "report.html").read_text("utf-8")
    of_record = grade(folder, "--out", folder / "grade-report", cwd=ROOT).stdout
    assert "Score: 100 / 100" in of_record and "Note" not in of_record


def test_plain_pytest_runs_the_function_checks(cards):
    write(
        cards[0],
        {"war_game.py": (ROOT / "assignment/samples/keeps-last-card/war_game.py").read_bytes()},
    )
    shown = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=cards[0], capture_output=True, text=True
    )
    assert "2 failed, 8 passed, 18 skipped" in shown.stdout


def test_only_the_data_that_visible_checks_use_goes_along(starter, tmp_path):
    write(
        starter / "assignment/checks",
        {
            "conftest.py": "import pytest, aid\n@pytest.fixture\ndef text(): return aid.read('shown')",
            "aid.py": "import pathlib\ndef read(n): return (pathlib.Path(__file__).parent / f'data/{n}.txt').read_text()",
            "data/shown.txt": "aa",
            "data/secret.txt": "eee",
            "answers.py": "SECRET = 3",
            "test_vowels.py": "from vowels import *\ndef test_it(text): assert count_vowels(text) == 2",
            "test_hidden.py": "import aid, answers, vowels\ndef test_it(): assert vowels.count_vowels(aid.read('secret')) == answers.SECRET",
        },
    )
    assert grade("handout", tmp_path / "out", cwd=starter).returncode == 0
    assert set(contents(tmp_path / "out/assignment/checks")) == {
        "conftest.py", "aid.py", "data/shown.txt", "test_vowels.py",
        "runs/none.in", "runs/none.out", "runs/sesame.in", "runs/sesame.out",
    }  # fmt: skip


SOLUTION = (ROOT / "grader/authoring/starter/reference/vowels.py").read_text()


@pytest.mark.parametrize(
    ("file", "change", "refusal"),
    [
        ("rubric.yaml", lambda text: text.replace("[test_vowels.py]", "[test_vowels.py::test_word]"), "Students would get test_vowels.py::test_capitals"),
        ("assignment/handout.md", lambda text: text + SOLUTION.replace("    ", "\t"), "assignment/handout.md holds count_vowels of reference/vowels.py"),
        ("student_template/vowels.py", lambda text: text + SOLUTION.replace("    ", "    # "), "vowels.py holds count_vowels of reference/vowels.py"),
        ("student_template/vowels.py.bak", lambda text: SOLUTION, "vowels.py.bak holds reference/vowels.py"),
        ("student_template/vowels.py", lambda text: SOLUTION, "the template already earns all points of Counting vowels"),
        ("assignment/checks/test_vowels.py", lambda text: text + "def test_x():\n assert count_vowels(open(__file__.rpartition('assignment')[0] + 'reference/main.py').read())", "the reference would not pass test_vowels.py::test_x"),
    ],
)  # fmt: skip
def test_a_handout_that_would_leak_is_refused(starter, tmp_path, file, change, refusal):
    (starter / file).touch()
    (starter / file).write_text(change((starter / file).read_text()))
    run = grade("handout", tmp_path / "out", cwd=starter)
    assert run.returncode == 2 and refusal in run.stderr, run.stderr
    assert not (tmp_path / "out").exists()


def test_the_check_api_needs_only_pytest():
    """In a handout, plain pytest runs without the grader's other requirements."""
    code = (
        "import sys; from grader import *; print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "grader" in loaded and not {
        "charset_normalizer",
        "click",
        "hypothesis",
        "jinja2",
        "msgspec",
        "psutil",
        "yaml",
    } & set(loaded)
