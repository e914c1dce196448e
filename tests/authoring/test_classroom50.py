"""The bundle for Classroom 50, with these tests in the part of its runner."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from installing import run, skip_set_up
from support import ROOT, grade, tiny_course, write

from grader.authoring.new import new_assignment
from grader.model.result import CheckResult, CriterionResult, Result
from grader.reports.classroom50 import commit_status, release_body, to_classroom50

RUNNER = {
    "CLASSROOM": "intro",
    "ASSIGNMENT": "lab",
    "SUBMISSION_TAG": "submit/2026-10-02T21-14-09Z-9f3c2ab",
    "OWNER": "sample-1",
    "ASSIGNMENT_TYPE": "individual",
    "COMMIT_URL": "https://example.invalid/commit",
    "RELEASE_URL": "https://example.invalid/release",
    "REVIEW_URL": "https://example.invalid/review",
}
NAMES = "schema classroom assignment assignment_type owner submission commit release review"


def accepted(document):
    """The rules of its runner and of its schema for result.json. Gives the rows and the total."""
    result = json.loads(document.decode("ascii"))  # It reads the file in the locale's encoding.
    assert set(result) == {*NAMES.split(), "datetime", "score", "max-score", "tests"}
    assert all(result[name] and isinstance(result[name], str) for name in NAMES.split())
    assert result["schema"] == "classroom50/result/v1"
    assert (result["classroom"], result["assignment"]) == ("intro", "lab")
    assert result["submission"].startswith("submit/")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result["datetime"])
    for each in (result, *result["tests"]):
        assert type(each["score"]) is type(each["max-score"]) is int
        assert 0 <= each["score"] <= each["max-score"]
    assert all(each["test-name"] and type(each["passed"]) is bool for each in result["tests"])
    rows = [(it["test-name"], it["passed"], it["score"], it["max-score"]) for it in result["tests"]]
    return rows, (result["score"], result["max-score"])


def result_with(score, *criteria, status="graded"):
    return Result(status=status, score=score, max_score=3.5, notes=[], criteria=list(criteria))


def test_fractions_become_whole_numbers_in_the_same_proportion():
    result = result_with(
        2.29,
        CriterionResult("Zoë's part", 0.29, 1.5, []),  # 0.29 * 100 is just under 29.
        CriterionResult("Whole", 2, 2, []),
        CriterionResult("Hidden", 0, 4, [], graded_later=True),
    )
    rows = [("Zoë's part", False, 29, 150), ("Whole", True, 200, 200)]
    assert accepted(to_classroom50(result, RUNNER)) == (rows, (229, 350))
    assert commit_status(result) == "status=failure\nsummary=2.29 / 3.5\n"


def test_extra_credit_counts_up_to_the_maximum():
    bonus = CriterionResult("Bonus", 1, 2, [], extra_credit=True)
    result = result_with(4.5, CriterionResult("All", 3.5, 3.5, []), bonus)
    rows, total = accepted(to_classroom50(result, RUNNER))
    assert (rows[1], total) == (("Bonus (extra credit)", False, 100, 200), (350, 350))
    assert commit_status(result) == "status=success\nsummary=4.5 / 3.5\n"


def test_a_review_is_never_a_success():
    result = result_with(3.5, CriterionResult("All", 3.5, 3.5, []), status="review")
    rows, _ = accepted(to_classroom50(result, RUNNER))
    assert rows[0] == ("Needs review: this score is provisional", False, 0, 0)
    assert commit_status(result).startswith("status=failure\nsummary=3.5 / 3.5 (provisional")


def test_the_text_of_a_release_stays_text_and_within_its_limit():
    checks = [CheckResult(f"check {n}", "failed", "<img src=x>\n\n# " * 100) for n in range(200)]
    body = release_body(result_with(0, CriterionResult("All", 0, 3.5, checks))).decode()
    assert len(body) < 125_000 and "The rest is in the report." in body
    assert "<img" not in body and "\n#" not in body


class Runner:
    """It packs the folder as Classroom 50's workflow does, and runs it with a bare Python."""

    def __init__(self, folder, course):
        self.folder, self.bundle = folder, folder / "runtime" / "lab"
        exported = grade("export", "classroom50", folder / "lab", cwd=course)
        assert exported.returncode == 0, exported.stderr
        packed = shutil.make_archive(folder / "lab", "gztar", folder, "lab")
        (folder / "runtime").mkdir()
        run("tar", "-xzf", packed, "-C", folder / "runtime")
        run(sys.executable, "-m", "venv", "--without-pip", folder / "bare")

    def submit(self, checkout):
        outputs = write(self.folder, {"outputs": "", "summary": ""}) / "outputs"
        variables = {
            **os.environ,
            **RUNNER,
            "PYTHONPATH": "",
            "PIP_CONSTRAINT": str(ROOT / "constraints.txt"),
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": str(checkout),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
        }
        command = [self.folder / "bare/bin/python", self.bundle / "autograder.py"]
        done = subprocess.run(command, cwd=checkout, env=variables, capture_output=True, text=True)
        return done, outputs.read_text()


needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="as on its hosted runners")


@pytest.mark.slow
@needs_linux
def test_a_push_is_graded_by_the_bundle_and_not_by_the_checkout(tmp_path):
    course = write(tmp_path / "course", new_assignment(None))
    runner, checkout = Runner(tmp_path, course), tmp_path / "intro-lab-sample-1"
    published = b"".join(it.read_bytes() for it in runner.bundle.rglob("*") if it.is_file())
    for secret in ("reference/vowels.py", "assignment/checks/test_hidden.py"):
        assert (course / secret).read_bytes() not in published
    top = {"autograder.py", "runtime.json", "rubric.yaml", "assignment", "student_template"}
    assert set(os.listdir(runner.bundle)) == {*top, ".fairdeal"}

    assert grade("handout", checkout, cwd=course).returncode == 0
    shutil.copytree(course / "assignment/samples/forgets-capitals", checkout, dirs_exist_ok=True)
    write(checkout, {"assignment/checks/test_vowels.py": "def test_nothing(): pass"})
    write(checkout, {".classroom50.yaml": "classroom: intro\nassignment: lab\n"})
    write(tmp_path, {"kept.txt": "kept"})
    write(checkout, {"result.json": '{"score": 800}', "release-body.md": "Full marks"})
    (checkout / "grade-report").symlink_to(tmp_path / "kept.txt")
    done, outputs = runner.submit(checkout)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [("Counting vowels", False, 250, 500), ("The program", True, 300, 300)]
    assert accepted((checkout / "result.json").read_bytes()) == (rows, (550, 800))
    assert outputs == "status=failure\nsummary=5.5 / 8\n"
    assert "::error file=vowels.py" in done.stdout
    body = (checkout / "release-body.md").read_text("utf-8")
    assert "Vowels: 5.5 / 8" in body and "2 graded later" in body and "This ran on" not in body
    assert "<title>5.5 / 8" in (checkout / "grade-report/report.html").read_text("utf-8")
    assert (tmp_path / "kept.txt").read_text() == "kept"

    shutil.copytree(course / "reference", checkout, dirs_exist_ok=True)
    write(runner.bundle, {"runtime.json": '{"python": "3.9"}'})
    assert runner.submit(checkout)[1] == "status=success\nsummary=8 / 8\n"
    assert "written for Python 3.9" in (checkout / "release-body.md").read_text("utf-8")

    write(runner.bundle, {"rubric.yaml": "broken: ["})
    done, outputs = runner.submit(checkout)
    assert (done.returncode, outputs) == (2, "")  # The runner then records an error, and no score.


@pytest.mark.slow
@needs_linux
@pytest.mark.parametrize(
    ("language", "package"), [("cpp", "tree-sitter-cpp"), ("notebook", "ipython")]
)
def test_the_bundle_of_other_languages(language, package, tmp_path):
    files, work = tiny_course(language)
    course, checkout = write(tmp_path / "course", files), write(tmp_path / "checkout", work)
    runner = Runner(tmp_path, course)
    assert package in (runner.bundle / ".fairdeal/requirements.txt").read_text()
    skip_set_up(runner.bundle / ".fairdeal")
    done, _ = runner.submit(checkout)
    assert done.returncode == 0, done.stdout + done.stderr
    assert accepted((checkout / "result.json").read_bytes())[1] == (100, 200)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["leak", "size"])
def test_what_cannot_be_published_is_refused(fault, tmp_path):
    tree = new_assignment(None)
    name, content, message = {
        "leak": ("student_template/notes.txt", tree["reference/vowels.py"], "notes.txt holds"),
        "size": ("student_template/big.dat", os.urandom(10 * 1024**2), "student_template/big.dat"),
    }[fault]
    course = write(tmp_path / "course", {**tree, name: content})
    refused = grade("export", "classroom50", tmp_path / "out", cwd=course)
    assert refused.returncode == 2 and message in refused.stderr, refused.stderr
    assert not (tmp_path / "out").exists()
