"""A class is graded from one state of the assignment and of the machine."""

import contextlib
import shutil

import pytest
from support import grade, write

from grader.classroom.grades.final import Decisions, Terms
from grader.classroom.grades.store import Checked
from grader.classroom.platforms.tables import read_table
from grader.classroom.run import task
from grader.classroom.run.class_run import ClassOptions, ClassRun
from grader.errors import UsageError
from grader.model.result import Protection, Result
from grader.model.submission import Submission
from grader.rubric import read_rubric

pytestmark = pytest.mark.slow

RUBRIC = "files: [work.py]\ncriteria: [{name: All, points: 10, checks: [test_it.py]}]\n"
CHECK = """
    from pathlib import Path
    from work import f
    def test_it(): assert f() == int((Path(__file__).parent / "%s").read_text())
"""


def course_with(folder, data):
    works = {f"class/{id}/work.py": f"def f(): return 2  # {id}" for id in "ab"}
    return write(folder, {"rubric.yaml": RUBRIC, "assignment/checks/test_it.py": CHECK % data, **works})  # fmt: skip


def scores(course):
    return [row[3] for row in read_table(course / "out/grades.csv").rows[1:]]


def grade_class(course):
    run = grade("class", "class", "--out", "out", "--jobs", "1", cwd=course)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_an_edit_during_a_run_reaches_no_score(tmp_path):
    course = course_with(tmp_path / "course", "data/want.txt")
    linked = write(tmp_path / "elsewhere", {"want.txt": "2"})
    (course / "assignment/checks/data").symlink_to(linked)
    options = ClassOptions(course / "class", course / "out", 1, None, None)
    with contextlib.ExitStack() as stack:
        run = ClassRun(read_rubric(course / "rubric.yaml"), options, stack)
        write(linked, {"want.txt": "3"})
        run.regrade.run(lambda: None)
        run.write_class_files()
    assert scores(course) == ["10", "10"]
    assert "Graded 2;" in grade_class(course) and scores(course) == ["0", "0"]


def test_a_file_outside_the_assignment_is_still_found_and_watched(tmp_path):
    course = course_with(write(tmp_path, {"want.txt": "2"}) / "course", "../../../want.txt")
    assert "Graded 2;" in grade_class(course) and scores(course) == ["10", "10"]
    assert "Graded 0;" in grade_class(course)
    write(tmp_path, {"want.txt": "3"})
    assert "Graded 2;" in grade_class(course) and scores(course) == ["0", "0"]


def test_a_check_that_walks_the_assignments_folder_finds_all_of_it(tmp_path):
    check = "import pathlib, work\ndef test_it(): assert work.f() == len([*pathlib.Path(__file__).parents[2].rglob('*.dat')])"
    files = {"assignment/checks/test_it.py": check, "data/a.dat": "", "data/more/b.dat": ""}
    course = write(course_with(tmp_path, ""), files)
    grade_class(course)
    assert scores(course) == ["10", "10"]


def test_linked_checks_still_find_the_data_beside_their_target(tmp_path):
    course = course_with(tmp_path / "course", "")
    check = CHECK.replace("Path(__file__)", "Path(__file__).resolve()") % "../data/want.txt"
    store = write(tmp_path / "store", {"checks/test_it.py": check, "data/want.txt": "2"})
    shutil.rmtree(course / "assignment/checks")
    (course / "assignment/checks").symlink_to("../../store/checks")
    assert "Graded 2;" in grade_class(course) and scores(course) == ["10", "10"]
    assert "Graded 0;" in grade_class(course)
    write(store, {"data/want.txt": "3"})
    assert "Graded 2;" in grade_class(course) and scores(course) == ["0", "0"]


def test_an_error_names_the_instructors_own_file(tmp_path):
    course = write(course_with(tmp_path, ""), {"rubric.yaml": RUBRIC.replace("test_it", "test_no")})
    run = grade("class", "class", "--out", "out", cwd=course)
    assert (
        run.returncode == 2 and "rubric.yaml, line 2" in run.stderr and "snapshot" not in run.stderr
    )


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a compiler")
def test_a_change_of_sanitizers_regrades(tmp_path, monkeypatch):
    files = {
        "rubric.yaml": RUBRIC.replace("work.py", "work.h"),
        "assignment/checks/test_it.py": "from work import f\ndef test_it(): assert f(1) == 2",
        "student_template/work.h": "int f(int x) { return 0; }",
        "class/a/work.h": "int f(int x) { int *a = new int[1]; a[x] = 2; return a[x]; }",
    }
    course, compiler = write(tmp_path / "course", files), tmp_path / "tools/bin/g++"
    monkeypatch.setenv("CXX", str(compiler))
    for refusal, score in (('case "$*" in *-fsanitize=*) exit 1;; esac', "10"), ("", "0")):
        write(compiler.parent, {"g++": f'#!/bin/sh\n{refusal}\nexec {shutil.which("g++")} "$@"\n'})
        compiler.chmod(0o755)
        assert "Graded 1;" in grade_class(course) and scores(course) == [score]


def test_a_report_that_cannot_be_saved_costs_only_that_report(tmp_path):
    course = write(course_with(tmp_path, "want.txt"), {"assignment/checks/want.txt": "2"})
    (course / "out/students/a/report.html").mkdir(parents=True)
    assert "could not be written, and is in no zip (1):\n  a: " in grade_class(course)
    assert scores(course) == ["10", "10"]
    (course / "out/students/a/report.html").rmdir()
    assert "Graded 0;" in grade_class(course) and (course / "out/students/a/report.html").is_file()


def test_a_report_that_cannot_be_made_keeps_its_score(monkeypatch):
    monkeypatch.setattr(task, "render_report", lambda *_: 1 / 0)
    result = Result(status="graded", score=7, max_score=10, title="<Lab>", notes=[], criteria=[])
    attempt = task.Attempt("key", Submission("a"), Checked("key", result), None, "")
    graded = task.grade_student(None, task.Task("a", [attempt], Decisions([Terms()]), {}), None)
    assert (graded.record.score, graded.record.status, graded.report_error) == (7, "graded", "ZeroDivisionError")  # fmt: skip
    assert (
        b"&lt;Lab&gt;" in graded.staff_report and b"7 of 10" in graded.student_files["report.html"]
    )


def test_a_worker_that_confines_less_than_was_accepted_runs_nothing(monkeypatch):
    weak = task.Machine(Protection("limits only", gaps=["read files"]), "")
    monkeypatch.setattr(task, "warm_up", lambda _: weak)
    work = task.Task("a", [task.Attempt("", Submission("a"), None, None, "")], None, {})
    with pytest.raises(UsageError, match="confines code less"):
        task.grade_student(None, work, Protection("full"))
