"""`grade class` from end to end. All the people are samples."""

import csv
import os
import shutil
import subprocess
import time
import zipfile

import psutil
import pytest
from corpus import GUARDED, pack, work
from support import GRADE, grade, write

pytestmark = pytest.mark.slow

MAIN = "print(2 * int(input()))"
WORKS = {
    "right": work(),
    "zero": work("return 0\n"),
    "crash": work("import os\nos._exit(0)\n"),
    "syntax": "def double(",
}


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(
        GUARDED, tmp_path / "course", ignore=shutil.ignore_patterns("__pycache__")
    )


def hand_in(course, works):
    for name, text in works.items():
        write(course / "class" / name, {"work.py": text, "main.py": MAIN})


def grade_class(course, *options, path="class", jobs=1):
    run = grade("class", path, "--out", "out", "--jobs", jobs, *options, cwd=course)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def rows(course):
    with (course / "out/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def tree(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_each_student_gets_what_grading_alone_gives(course, either_path):
    vandal = (
        "import builtins\nbuiltins.sum = None\nopen('provided.py', 'w').write('1 / 0')\n" + work()
    )
    hand_in(course, {**WORKS, "a-vandal": vandal, "b-user": "import provided\n" + work()})
    grade_class(course)
    assert {id: row["score"] for id, row in rows(course).items()} == {
        "right": "10",
        "zero": "6",
        "crash": "6",
        "syntax": "2",
        "a-vandal": "6",
        "b-user": "10",
    }
    for name in ("b-user", "zero", "crash"):
        grade(f"class/{name}", "--out", "alone", cwd=course)
        assert tree(course / "alone") == tree(course / "out/students" / name)
    assert not any(b"canary" in content for content in tree(course / "out/students").values())
    assert "For staff only" in (course / "out/staff/zero.html").read_text("utf-8")
    assert "The canary in a title" in (course / "out/staff/syntax.html").read_text("utf-8")


def test_sections_are_pointed_out_even_if_their_students_agree(course):
    hand_in(course, {"one/a": work(), "one/b": work(), "c/src": work()})
    assert "use --platform sections (1):\n  one holds a and b\n" in grade_class(course)


def test_a_moodle_group_without_an_id_is_said_to_get_no_feedback(course):
    hand_in(course, {"Team_assignsubmission_file": work(), "A_1_assignsubmission_file": work()})
    assert "participant's id (1):\n  Team\n" in grade_class(course)


def test_a_moodle_download_with_its_worksheet(course):
    files = {
        "=cmd|Zoë_1_assignsubmission_file/work.py": work().encode(), "=cmd|Zoë_1_assignsubmission_file/main.py": MAIN.encode(),
        "<b>Two_2_assignsubmission_file/@work.pdf": b"", "stray.txt": b"",
    }  # fmt: skip
    sheet = "Identifier,Full name,Grade,Maximum grade\n" + "".join(
        f"Participant {n},{name},,10.00\n" for n, name in enumerate(["Zoë", "Two", "Sample 3"], 1)
    )
    write(course, {"a.zip": pack("zip", files), "sheet.csv": sheet})
    shown = grade_class(course, "--gradebook", "sheet.csv", path="a.zip")
    assert (
        "(Moodle)" in shown
        and "Handed in nothing (1):\n  Participant 3, Sample 3" in shown
        and "stray.txt" in shown
    )
    assert (course / "out/gradebook.csv").read_text("utf-8") == sheet.replace("Zoë,,", "Zoë,10,")
    assert (
        (course / "out/grades.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbfid,name,status,score,max_score,")
    )
    assert rows(course)["1"]["name"] == "'=cmd|Zoë"
    assert [rows(course)["2"][key] for key in ("status", "score", "provisional_score")] == [
        "review",
        "",
        "0",
    ]
    assert "<b>Two" not in (course / "out/index.html").read_text("utf-8")
    with zipfile.ZipFile(course / "out/moodle-feedback.zip") as feedback:
        assert (
            feedback.read("=cmd|Zoë_1_assignsubmission_file/feedback.html")
            == (course / "out/students/1/report.html").read_bytes()
        )


def test_a_regrade_does_only_what_changed_and_keeps_adjustments(course):
    hand_in(course, WORKS)
    write(course / "class/paper", {"scan.pdf": ""})
    assert "Graded 5; 0 unchanged." in grade_class(course)
    assert "Graded 0; 5 unchanged." in grade_class(course)

    edits = "id;score;change;comment\r\nzero;;-1,5;Late <b>\r\npaper;7;;Read by hand\r\n".encode(
        "utf-16"
    )
    write(course, {"out/adjustments.csv": edits})
    hand_in(course, {"crash": work()})
    shown = grade_class(course)
    assert (
        "Graded 1; 4 unchanged.\nScores that moved (3):\n  crash: 6 -> 10\n  paper: 0 (review) -> 7 (the checks give 0)\n  zero: 6 -> 4.5 (the checks give 6)\n"
        in shown
    )
    assert "from 6 to 4.5.</strong> Late &lt;b&gt;" in (
        course / "out/students/zero/report.html"
    ).read_text("utf-8")

    for changed in (
        "rubric.yaml",
        "assignment/checks/test_work.py",
        "reference/work.py",
        "student_template/provided.py",
    ):
        (course / changed).write_text((course / changed).read_text() + "\n# changed\n")
        shown = grade_class(course)
        assert "Graded 5;" in shown and "moved" not in shown
    assert (rows(course)["zero"]["score"], (course / "out/adjustments.csv").read_bytes()) == (
        "4.5",
        edits,
    )

    write(
        course,
        {"out/adjustments.csv": "id,score,change,comment\nzeor,,1,x\nzero,,one,x\nzero,1,,\n"},
    )
    refused = grade("class", "class", "--out", "out", cwd=course)
    assert (
        refused.returncode == 2
        and refused.stderr.count("adjustments.csv, line") == 3
        and 'Did you mean "zero"?' in refused.stderr
    )


@pytest.mark.parametrize(
    ("name", "when"),
    [
        ("assignment/data/answer.txt", "in the check"),
        ("answer.txt", "in the check"),
        ("answer.txt", "on import"),
    ],
)
def test_a_class_is_regraded_after_a_file_that_a_check_reads_changes(make, name, when):
    read = f"int((Path(__file__).parents[2] / {name!r}).read_text())"
    on_import, in_check = (read, "ANSWER") if when == "on import" else ("None", read)
    checks = f"""
        from pathlib import Path
        from work import f
        ANSWER = {on_import}
        def test_it():
            assert f() == {in_check}
    """
    course = write(make(checks).root, {name: "1"})
    hand_in(course, {"a": "def f(): return 1", "b": "def f(): return 2"})
    grade_class(course)
    write(course, {"notes.txt": "No check reads this."})
    assert "Graded 0; 2 unchanged." in grade_class(course)
    write(course, {name: "2"})
    moved = "Graded 2; 0 unchanged.\nScores that moved (2):\n  a: 10 -> 0\n  b: 0 -> 10\n"
    assert moved in grade_class(course)
    assert {id: row["score"] for id, row in rows(course).items()} == {"a": "0", "b": "10"}


@pytest.mark.parametrize(
    ("folder", "listing"),
    [
        ("words", "sorted(ROOT.glob('words/*.txt'))"),
        ("words", "[ROOT / 'words' / name for name in os.listdir(ROOT / 'words')]"),
        (".", "glob.glob(f'{ROOT}/*.txt')"),
    ],
)
def test_a_class_is_regraded_after_a_file_joins_those_that_a_check_lists(make, folder, listing):
    checks = f"""
        import glob, os, pathlib
        from work import f
        ROOT = pathlib.Path(__file__).parents[2]
        def test_it():
            assert f() == len({listing})
    """
    course = write(make(checks).root, {f"{folder}/one.txt": ""})
    hand_in(course, {"a": "def f(): return 1", "b": "def f(): return 2"})
    grade_class(course)
    assert "Graded 0; 2 unchanged." in grade_class(course)
    write(course, {f"{folder}/two.txt": ""})
    assert "Scores that moved (2):\n  a: 10 -> 0\n  b: 0 -> 10\n" in grade_class(course)


def test_a_run_that_is_killed_ends_the_same_as_one_left_alone(course):
    hand_in(
        course, {f"{name}-{number}": text for number in range(6) for name, text in WORKS.items()}
    )
    grade("class", "class", "--out", "whole", "--jobs", 1, cwd=course)
    run = subprocess.Popen(
        [*GRADE, "class", "class", "--out", "out"], cwd=course, stdout=subprocess.DEVNULL
    )
    while len(list(course.glob("out/staff/*.json"))) < 6:
        assert run.poll() is None
        time.sleep(0.005)
    everyone = [psutil.Process(run.pid), *psutil.Process(run.pid).children()]
    for process in everyone:
        process.kill()
    run.wait()
    done = len(list(course.glob("out/staff/*.json")))
    assert done < 6 * len(WORKS) and f"; {done} unchanged." in grade_class(course, jobs=2)
    assert tree(course / "out") == tree(course / "whole")


def test_scores_that_moved_in_a_run_that_was_cut_short_are_told_by_the_next(course):
    hand_in(course, {f"s{number}": WORKS["zero"] for number in range(22)})
    grade_class(course)
    hand_in(course, {f"s{number}": work() for number in range(22)})
    (course / "out/grades.csv").unlink()
    (course / "out/grades.csv").mkdir()  # so that the run ends before it says anything
    assert grade("class", "class", "--out", "out", cwd=course).returncode == 2
    (course / "out/grades.csv").rmdir()
    shown = grade_class(course)
    assert "22 unchanged.\nScores that moved (22)" in shown and "2 more, in index.html" in shown
    assert (course / "out/index.html").read_text("utf-8").count("6 -&gt; 10") == 22
    assert "moved" not in grade_class(course)


def test_adjustments_from_another_assignment_are_pointed_out(course):
    hand_in(course, {"a": work()})
    write(course, {"out/adjustments.csv": "id,score,change,comment\na,5,,By hand\n"})
    assert "Check the adjustments" not in grade_class(course)
    rubric = course / "rubric.yaml"
    rubric.write_text(rubric.read_text().replace("title: ", "title: Next "))
    assert "adjustments.csv was applied to 1 student" in grade_class(course)


def test_a_class_folder_without_a_note_of_the_last_run_still_says_what_moved(course):
    hand_in(course, {"a": WORKS["zero"]})
    grade_class(course)
    (course / "out/staff/.last-run").unlink()
    hand_in(course, {"a": work()})
    assert "a: 6 -> 10" in grade_class(course)


@pytest.mark.skipif(os.name == "nt", reason="a closed pipe is another error there")
def test_a_reader_that_leaves_does_not_stop_the_run(course):
    hand_in(course, {"a": work()})
    with subprocess.Popen(
        [*GRADE, "class", "class", "--out", "out"], cwd=course, stdout=subprocess.PIPE
    ) as run:
        run.stdout.close()
    assert run.returncode == 0 and rows(course)["a"]["score"] == "10"


@pytest.mark.parametrize(
    ("death", "note", "provisional"),
    [
        ("os._exit(9)", "could not be judged", "2"),
        ("psutil.Process(os.getppid()).kill(), time.sleep(9)", "The grader failed twice", "0"),
    ],
    ids=["the process for one submission", "the worker"],
)
def test_a_process_that_dies_costs_nobody_else_anything(course, death, note, provisional):
    checks = course / "assignment/checks/test_work.py"
    killer = f"\nimport os, psutil, time\ndef test_double():\n    if double(21) == 0: {death}\n"
    checks.write_text(checks.read_text() + killer)
    with (course / "rubric.yaml").open("a") as rubric:
        rubric.write("isolation: apart\n")
    hand_in(course, {"a": work(), "b": WORKS["zero"], **{f"c{n}": work() for n in range(5)}})
    assert note in grade_class(course)
    found = rows(course)
    assert [found["b"][key] for key in ("status", "score")] == ["review", ""]
    assert float(found.pop("b")["provisional_score"]) <= float(provisional)
    assert [(row["status"], row["score"]) for row in found.values()] == [("graded", "10")] * 6
    assert "Graded 1; 6 unchanged." in grade_class(course)


def test_wrong_calls(course):
    hand_in(course, {"a": work()})
    os.mkdir(course / "empty")
    for arguments, words in [
        (["empty"], "no submission in"),
        (["."], "inside the submission"),
        (["rubric.yaml", "--rubric", "rubric.yaml"], "neither a folder"),
    ]:
        run = grade("class", *arguments, cwd=course)
        assert run.returncode == 2 and words in run.stderr
    (course / "rubric.yaml").write_text(
        (course / "rubric.yaml").read_text().replace("test_total", "test_totl")
    )
    run = grade("class", "class", cwd=course)
    assert (
        run.returncode == 2
        and "Did you mean" in run.stderr
        and not (course / "grade-report").exists()
    )


def test_staff_reports_link_their_neighbours_and_show_all_that_was_handed_in(course):
    hand_in(course, {"a": work(), "c": WORKS["zero"]})
    write(course / "class/c", {"notes.txt": "my <notes>", "scan.pdf": b"%PDF-1.4"})
    grade_class(course)
    page = (course / "out/staff/c.html").read_text("utf-8")
    assert 'rel="prev" href="a.html"' in page and 'rel="next"' not in page
    assert "my &lt;notes&gt;" in page and "scan.pdf" in page and "%PDF" not in page
    assert "index.html" not in (course / "out/students/c/report.html").read_text("utf-8")

    hand_in(course, {"b": work()})
    write(course / "class/c", {"notes.txt": "newer notes"})
    grade_class(course)
    assert 'rel="next" href="b.html"' in (course / "out/staff/a.html").read_text("utf-8")
    assert "newer notes" in (course / "out/staff/c.html").read_text("utf-8")
