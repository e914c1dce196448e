"""The repositories that Classroom 50 clones. All the people are samples."""

import contextlib
import csv
import shutil

import pytest
from installing import git
from support import grade, write

from grader.authoring.new import new_assignment
from grader.classroom.platforms.download import read_download
from grader.classroom.platforms.naming import Hints
from grader.errors import UsageError

MARKER = 'schema: classroom50/repo-config/v1\nclassroom: "intro-py"\nassignment: lab-1\n'
HEADER = (
    "username,first_name,last_name,email,section,score,max_score,datetime,submission_tag,"
    "submitted_by,review_url,late,override\n"
)


def repository(folder, owner, marker=MARKER):
    files = {"vowels.py": f"# {owner}", **({".classroom50.yaml": marker} if marker else {})}
    return write(folder / f"intro-py-lab-1-{owner}", files)


def commit(folder):
    for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Work", "--allow-empty")):
        git(folder, *step)
    return git(folder, "rev-parse", "HEAD")[:7]


def row(username, last_name, sha, time, late="false"):
    tag = f"submit/2026-10-02T00-00-00Z-{sha}"
    return f"{username},Sample,{last_name},{last_name}@example.edu,,1,8,{time},{tag},,,{late},\n"


def read(folder):
    with contextlib.ExitStack() as stack:
        return read_download(folder, Hints(["vowels.py"]), (), stack)


def test_the_name_says_whose_it_is_whatever_the_marker_says(tmp_path):
    markers = {
        "sample-1": MARKER,
        "sample-2": f"{MARKER}owner: {{username: sample-1}}\n",
        "deleted": None,
        "broken": "a: [",
        "a-list": "classroom: [a]\nassignment: b",
        "group-1": MARKER,
        "b-sample-3": MARKER.replace("lab-1", "lab-1-b"),  # This is another assignment's.
    }
    for owner, marker in markers.items():
        repository(tmp_path / "intro-py-lab-1_submissions", owner, marker)
    download = read(tmp_path)
    assert (download.platform, download.unplaced) == ("Classroom50", ["intro-py-lab-1-b-sample-3"])
    assert {each.id for each in download.students} == markers.keys() - {"b-sample-3"}


def test_two_assignments_in_one_folder_are_refused(tmp_path):
    repository(tmp_path, "sample-1")
    repository(tmp_path, "b-sample-1", MARKER.replace("lab-1", "lab-1-b"))
    with pytest.raises(UsageError, match=r"intro-py-lab-1-\* and intro-py-lab-1-b-\* are of"):
        read(tmp_path)


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_time_is_taken_only_for_the_commit_that_was_cloned(separator, tmp_path):
    owners = ("current", "stale", "ahead", "group-1")
    sha = {owner: commit(repository(tmp_path, owner)) for owner in owners}
    commit(tmp_path / "intro-py-lab-1-ahead")
    git(tmp_path / "intro-py-lab-1-stale", "pack-refs", "--all")
    rows = [
        row("Current", "One", sha["current"], "2026-10-03T08:00:00Z", late="true"),
        row("stale", "Two", "0000000", "2026-10-05T08:00:00Z", late="true"),
        row("stale", "Two", sha["stale"], "2026-10-01T08:00:00Z"),
        row("ahead", "Three", sha["ahead"], "2026-10-01T09:00:00Z"),
        row("member", "Four", sha["group-1"], "2026-10-01T10:00:00Z"),
    ]
    write(tmp_path, {"scores.csv": "".join([HEADER, *rows]).replace(",", separator)})
    download = read(tmp_path)
    assert download.unplaced == []
    assert {each.id: (each.name, each.submitted, each.late) for each in download.students} == {
        "current": ("Sample One", "2026-10-03T08:00:00Z", "yes"),
        "stale": ("Sample Two", "2026-10-01T08:00:00Z", "no"),
        "ahead": ("Sample Three", "", ""),
        "group-1": ("group-1", "2026-10-01T10:00:00Z", "no"),
    }


@pytest.mark.slow
def test_clones_of_the_handout_are_graded_with_the_hidden_checks(tmp_path):
    course, clones = write(tmp_path / "course", new_assignment(None)), tmp_path / "clones"
    assert grade("handout", tmp_path / "handout", cwd=course).returncode == 0
    rows = []
    for owner, work in (("one", "reference"), ("two", "assignment/samples/forgets-capitals")):
        folder = repository(clones, owner)
        for source in (tmp_path / "handout", course / work):
            shutil.copytree(source, folder, dirs_exist_ok=True)
        rows.append(row(owner, owner, commit(folder), "2026-10-01T08:00:00Z"))
        write(folder, {"result.json": '{"score": 800}', "results.json": "[]"})
    write(clones, {"scores.csv": "".join([HEADER, *rows])})
    book = write(tmp_path, {"book.csv": "Email,Score\ntwo@example.edu,\none@example.edu,\n"})
    done = grade("class", clones, "--gradebook", book / "book.csv", "--jobs", 1, cwd=course)
    assert "Found 2 submissions (Classroom50)" in done.stdout, done.stdout + done.stderr
    with (course / "grade-report/grades.csv").open(encoding="utf-8-sig") as file:
        grades = [(each["id"], each["score"], each["notes"]) for each in csv.DictReader(file)]
    assert grades == [("one", "10", ""), ("two", "7.5", "")]
    assert "two@example.edu,7.5" in (course / "grade-report/gradebook.csv").read_text()

    with (course / "rubric.yaml").open("a") as rubric:
        rubric.write("due: 2026-10-01 00:30 America/Los_Angeles\nlate: {deduct: 20%}\n")
    commit(clones / "intro-py-lab-1-two")
    groups = write(tmp_path, {"groups.csv": "group,id\nA,one\nA,three\n"}) / "groups.csv"
    done = grade("class", clones, "--groups", groups, "--jobs", 1, cwd=course)
    with (course / "grade-report/grades.csv").open(encoding="utf-8-sig") as file:
        scores = {each["id"]: each["score"] for each in csv.DictReader(file)}
    assert scores == {"one": "8", "three": "8", "two": ""}
    assert "scores.csv has no submission of the commit" in done.stdout
