"""`grade new` and `grade verify`."""

import json
import re
import shutil

import pytest
from support import ROOT, grade, grade_in_subprocess, write

from grader.authoring.new import json_schema, new_assignment
from grader.languages.python.source.mutants import mutants_of
from grader.rubric.schema import CriterionKeys

pytestmark = pytest.mark.slow


@pytest.fixture
def starter(tmp_path):
    return write(tmp_path / "starter", new_assignment(None))


def append(path, text):
    path.write_text(path.read_text() + text)


def test_a_new_assignment_passes_at_once_and_nothing_is_overwritten(tmp_path):
    assert grade("new", "a", cwd=tmp_path).returncode == 0
    run = grade("verify", cwd=tmp_path / "a")
    assert (run.returncode, run.stdout.splitlines()[-1]) == (0, "0 faults, 0 warnings.")
    again = grade("new", "a", cwd=tmp_path)
    assert again.returncode == 2 and "already in use" in again.stderr
    assert "--example card-games," in grade("new", "b", "--example", "chess", cwd=tmp_path).stderr


def test_card_games_leave_no_unexplained_survivor(tmp_path):
    grade("new", "a", "--example", "card-games", cwd=tmp_path)
    shutil.rmtree(tmp_path / "a/assignment/samples")  # test_card_games.py grades them.
    run = grade("verify", cwd=tmp_path / "a")
    mutants, survivors = map(
        int, re.search(r"(\d+) mutants.*: (\d+) survived", run.stdout).groups()
    )
    assert run.stdout.endswith("0 faults, 0 warnings.\n"), run.stdout
    assert mutants >= 40 and survivors <= 5


def test_the_published_schema_is_current():
    assert (ROOT / "rubric.schema.json").read_bytes() == json_schema()
    criterion = json.loads(json_schema())["$defs"]["CriterionKeys"]
    assert set(criterion["properties"]) == set(CriterionKeys.__struct_fields__)
    assert criterion["additionalProperties"] is False


CHECKS = "assignment/checks/test_vowels.py"
FLIP = "import os\ndef test_flip():\n count_vowels('')\n path = __file__ + '.seen'\n open(path, 'a').write('x')\n assert count_vowels('a') == 1 and os.path.getsize(path) < 3\n"


@pytest.mark.parametrize(
    ("file", "added", "fault"),
    [
        (CHECKS, "def test_y(): assert count_vowels('y') == 1\n", "The reference is short of full marks: 8.33 / 10.\n  test_vowels.py::test_y:"),
        (CHECKS, "def test_free(): count_vowels('a')\n", "The template earns 1.67 points, by passing test_vowels.py::test_free."),
        ("assignment/samples/forgets-capitals/main.py", "print()\nprint('Bye')\n", "Sample forgets-capitals should get 7.5, but gets 4.5."),
        ("assignment/samples/other/main.py", "", "Sample other has no expected score."),
        ("assignment/samples/expected.yaml", "gone: 3\n", 'lists "gone", which is not there'),
        ("assignment/checks/test_more.py", "def test_lost(): pass\n", "test_more.py::test_lost belongs to no criterion."),
        (CHECKS, FLIP, "Two runs differ: test_vowels.py::test_flip passed once and failed once."),
        (CHECKS, "import time\ndef test_any(): assert count_vowels(f'a{time.time()}') == 1\n", "test_any gives different input each time"),
        ("reference/main.py", "import time\nwhile time.process_time() < 0.35: pass\n", 'near a limit in runs/none: it needs over half of "cpu_seconds"'),
    ],
)  # fmt: skip
def test_each_fault_is_found(starter, file, added, fault):
    (starter / file).parent.mkdir(exist_ok=True)
    (starter / file).touch()
    append(starter / file, added)
    if "process_time" in added:  # or it would be mutated, and each mutant is slow
        append(starter / "rubric.yaml", "limits: {cpu_seconds: 0.6}\n")
        append(
            starter / "student_template/main.py",
            "\n" + (starter / file).read_text().replace("Vowels", "V"),
        )
        (starter / "assignment/checks/runs/sesame.in").unlink()
        (starter / "assignment/checks/runs/sesame.out").unlink()
    run = grade("verify", cwd=starter)
    assert run.returncode == 1 and fault in run.stdout, run.stdout + run.stderr


def test_slips_in_checks_and_in_forbid_are_warnings(make):
    checks = """
        import pytest, unittest
        from work import f
        def test_a(): assert f() == 1
        def test_a(): assert f() == 1
        def check_b(): assert f() == 1
        def helper(): assert f() == 1
        def test_c():
            helper()
            f() == 1
            assert (f() == 1, "It is one")
            with pytest.raises(TypeError):
                f() < ""
        class It(unittest.TestCase):
            def setUp(self): assert f()
            def test_d(self):
                self.assertTrue(f(), 1)
                self.assertTrue(f(), "It is true")
                with self.subTest(), self.assertRaises(TypeError):
                    for text in "ab": f() < text
        class Fake:
            def write(self, text): assert text
        def pytest_generate_tests(metafunc): assert metafunc
    """
    criteria = "- {name: A, points: 1, checks: [test_it.py], forbid: [Max, sortd, sum, numpy, arange, reduce, match, Decimal, for]}"
    assignment = make(checks, criteria=criteria, reference="def f(): return 1")
    run = grade("verify", cwd=assignment.root)
    assert re.findall(r"warn +test_it.py, line (\d+)", run.stdout) == [
        "4",
        "6",
        "10",
        "11",
        "17",
    ]
    assert re.findall(r'Did you mean "(\w+)"', run.stdout) == ["max", "sorted"]
    assert run.returncode == 0 and run.stdout.endswith("0 faults, 7 warnings.\n")


def test_a_survivor_is_a_warning_until_it_is_accepted(starter):
    append(starter / "reference/vowels.py", "\n\ndef unused(x):\n    x.clear()\n")
    run = grade("verify", cwd=starter)
    name = '"vowels.py unused: x.clear() -> pass"'
    assert run.returncode == 0 and f"reference/vowels.py, line 11: {name}" in run.stdout
    assert run.stdout.endswith("0 faults, 1 warning.\n")
    write(starter, {"assignment/equivalent.yaml": f"{name}: Nothing calls it.\n"})
    assert (
        "1 survived, 1 accepted as equivalent.\n0 faults, 0 warnings."
        in grade("verify", cwd=starter).stdout
    )
    write(starter, {"assignment/equivalent.yaml": f"{name}:\n"})
    assert grade("verify", cwd=starter).returncode == 2


def test_only_what_students_write_is_mutated():
    given = b"def provided(a):\n    return a + 1\n"
    source = given + b"def f(a: 'int'):\n    'Doc.'\n    return a < 2 and a < 2\n"
    assert [(each.line, each.name) for each in mutants_of("w.py", source, given)] == [
        (5, "w.py f: return a < 2 and a < 2 -> return None"),
        (5, "w.py f: a < 2 and a < 2 -> a < 2 or a < 2"),
        (5, "w.py f: a < 2 -> a <= 2"),
        (5, "w.py f: 2 -> 3"),
        (5, "w.py f: a < 2 -> a <= 2 (2)"),
        (5, "w.py f: 2 -> 3 (2)"),
    ]


def test_the_second_example_is_sound():
    run = grade_in_subprocess("verify", cwd=ROOT / "examples" / "savings")
    assert run.stdout.endswith("0 faults, 0 warnings.\n"), run.stdout
