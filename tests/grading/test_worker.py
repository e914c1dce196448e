"""Nothing passes from one student to the next, and only plain data leaves a worker's fork."""

import io
import os
import pickle
import sys

import pytest
from support import checks_of, grade_in_subprocess, write

from grader.grading.worker import Worker
from grader.intake import read_submission
from grader.model.result import to_json

pytestmark = pytest.mark.slow

ECHO = "def f(x): return x"
LEAKS = {
    "calendar.firstweekday()": "calendar.setfirstweekday(6)",
    "'fake' in sys.modules": "sys.modules['fake'] = os",
    "hasattr(builtins, 'extra')": "builtins.extra = 1",
    "locale.setlocale(locale.LC_CTYPE)": "locale.setlocale(locale.LC_ALL, 'C')",
    "len(logging.root.handlers)": "logging.basicConfig()",
    "logging.getLogger('new').level": "logging.getLogger('new').setLevel(5)",
    "socket.getdefaulttimeout()": "socket.setdefaulttimeout(5)",
    "sys.get_int_max_str_digits()": "sys.set_int_max_str_digits(0)",
    "str(numpy.array([1 / 3]))": "numpy.set_printoptions(2)",
    "numpy.random.rand()": "numpy.random.seed()",
    "pandas.get_option('display.precision')": "pandas.set_option('display.precision', 1)",
    "os.umask(0o077)": "pass",
    "len(seen + kept())": "seen.append(kept().append(1))",
}


def test_what_a_check_changes_does_not_reach_the_next_student(make):
    checks = "\n".join(
        [
            "import builtins, calendar, locale, logging, numpy, os, pandas, socket, sys",
            "from work import f",
            "seen = []",
            "def kept(items=[]): return items",
            *(
                f"def test_{number}():\n found = {setting}\n {change}\n assert f(found) == 'no'"
                for number, (setting, change) in enumerate(LEAKS.items())
            ),
        ]
    )
    assignment = make(checks, reference="def f(x): return 'no'")
    first, second = (assignment.grade(ECHO) for _ in range(2))
    assert first.status == "graded" and len(checks_of(first)) == len(LEAKS)
    assert checks_of(first) == checks_of(second)


def test_a_failed_check_that_skips_its_clean_up_costs_the_next_student_nothing(make, either_path):
    checks = """
        import calendar
        from work import f
        def test_monday(): assert f(calendar.monthcalendar(2025, 6)[0]) == [0, 0, 0, 0, 0, 0, 1]
        def test_sunday():
            calendar.setfirstweekday(6)
            assert f(1) == 1
            calendar.setfirstweekday(0)
    """
    assignment = make(checks)
    assert [assignment.grade(work).score for work in ("def f(x): pass", ECHO)] == [0, 10]


@pytest.mark.parametrize(
    "library",
    [
        "cards = [1, 2, 3]\ndef deal(): return cards.pop()",
        "file = open(__file__, 'rb', buffering=0)\ndef deal(): return len(file.read())",
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
        "pool.submit(int).result()\ndef deal(): return pool.submit(int).result(5)",
    ],
    ids=["data", "an open file", "a thread"],
)
def test_a_courses_library_gives_each_student_what_grading_alone_does(make, library):
    checks = "import deck\nfrom work import f\ndef test_it(): assert f(deck.deal()) is None"
    course = make(checks, reference="def f(x): pass").root
    write(course, {"site/deck.py": library, "class/a/work.py": ECHO, "class/b/work.py": ECHO})
    env = {"PYTHONPATH": os.pathsep.join([str(course / "site"), *sys.path])}
    grade_in_subprocess("class", "class", "--out", "out", "--jobs", "1", cwd=course, env=env)
    first, second = (
        (course / f"out/students/{name}/results.json").read_text().partition('"notes"')[2]
        for name in "ab"
    )
    assert first == second and "` gave " in first


class OnlyTheModel(pickle.Unpickler):
    def find_class(self, module, name):
        assert module.startswith("grader.model."), (module, name)
        return super().find_class(module, name)


def test_evidence_is_plain_data(make):
    checks = """
        import pytest, work
        from grader import assert_transcript, run_program
        class Mine: pass
        def test_objects(): assert work.Box(Mine(), len).items() == [work.Box, {1: Mine()}]
        def test_exception(): work.Box().crash()
        def test_the_checks_own(): raise KeyError(work.Box())
        def test_program(): assert_transcript(run_program("work.py"), "no")
        def test_skip(): pytest.skip("later")
    """
    work = """
        class Box:
            def __init__(self, *items): self.held = items
            def items(self): return [self, iter(self.held)]
            def crash(self): raise ValueError(self)
    """
    assignment = make(checks)
    submission = read_submission(assignment.hand_in(work), assignment.grader.template)
    graded, evidence = assignment.grader.gather(submission)
    copy = OnlyTheModel(io.BytesIO(pickle.dumps(evidence))).load()
    assert not any(each.passed for each in copy.checks.values()) and len(copy.checks) == 5
    assert (
        to_json(assignment.grader.result_of(graded, copy)).decode()
        == to_json(assignment.grader.grade(submission)).decode()
    )


def test_the_reference_runs_only_the_chosen_checks(make, monkeypatch):
    assignment = make(
        "from work import f\ndef test_a(): assert f(1)\ndef test_b(): assert f(2)", reference=ECHO
    )
    grader, ran, run = assignment.grader, [], Worker.run

    def spy(self, request):
        ran.extend([[check.id for check in request.checks]] if request.checks else [])
        return run(self, request)

    monkeypatch.setattr(Worker, "run", spy)
    wrong = read_submission(assignment.hand_in("def f(x): pass"), grader.template)
    grader.grade(wrong, only=list(grader.checks)[:1])
    assert ran == [["test_it.py::test_a"]] * 2


def test_cases_alone_never_load_pytest(make, tmp_path):
    assignment = make(
        {"runs/a.in": "2\n", "runs/a.out": "4\n"},
        criteria="- {name: Runs, points: 10, program: work.py, cases: runs}",
    )
    write(tmp_path / "site", {"pytest.py": "raise SystemExit('pytest was imported')"})
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *sys.path])}
    run = grade_in_subprocess(
        assignment.hand_in("print(2 * int(input()))"), cwd=assignment.root, env=env
    )
    assert "Score: 10 / 10" in run.stdout, run.stderr
