"""The workflows, the action, the Gradescope zip and the tutorial, run by their own scripts."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from hosts import HOSTS, as_host
from installing import git, run, skip_set_up
from support import ROOT, SAMPLES, grade, skip_unless_ci, tiny_course, write

from grader.authoring.new import new_assignment

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="the scripts are for bash"),
]
HOSTILE = r"""
def count_vowels(text):
    print("::set-env name=A::b\n##[error]x\n\n# Heading\n</pre><img src=x>[a](b)")
    raise ValueError("100%0A\r\n::warning::forged\n\n<h1>big</h1>\x00")
"""


@pytest.fixture(scope="module")
def clean_path(tmp_path_factory):
    """A path whose `python` has nothing installed."""
    folder = tmp_path_factory.mktemp("clean")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return {
        "PATH": f"{folder / 'bin'}:{os.defpath}",
        "PIP_CONSTRAINT": str(ROOT / "constraints.txt"),
    }


def bash(script, cwd, env):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def github_variables(workspace, folder):
    files = {
        name: str(write(folder, {name: ""}) / name)
        for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")
    }
    return {"GITHUB_ACTIONS": "true", "CI": "true", "GITHUB_WORKSPACE": str(workspace), **files}


def commands_in(log):
    return [line for line in log.splitlines() if line.lstrip().startswith("::") or "##[" in line]


def test_pushes_are_graded_by_the_handouts_own_workflows(tmp_path, clean_path):
    course = write(tmp_path / "course", new_assignment(None))
    student, runner = tmp_path / "student", tmp_path / "runner"
    assert grade("handout", student, cwd=course).returncode == 0
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    git(student, "init", "-q", "-b", "main")
    for solution, status, score, annotated, failures in [
        ("student_template", 1, 0, ["vowels.py,line=1", "main.py,line=1"], 4),
        ("assignment/samples/forgets-capitals", 1, 5.5, ["vowels.py,line=2"], 1),
        ("reference", 0, 8, [], 0),
    ]:
        shutil.copytree(course / solution, student, dirs_exist_ok=True)
        for step in (
            ("add", "-A"),
            ("commit", "-qm", "Work"),
            ("push", "-q", "../remote.git", "main"),
        ):
            git(student, *step)
        if runner.exists():
            git(runner, "pull", "-q")
        else:
            git(tmp_path, "clone", "-q", "remote.git", runner)
            skip_set_up(runner / ".fairdeal")  # The tutorial goes through the real one.
        shutil.rmtree(runner / "grade-report", ignore_errors=True)
        *_, step, upload = yaml.safe_load((runner / ".github/workflows/grade.yml").read_text())[
            "jobs"
        ]["grade"]["steps"]
        done = bash(step["run"], runner, {**clean_path, **github_variables(runner, tmp_path)})
        assert done.returncode == status, done.stdout
        assert re.findall(r"^::error file=(.+?),title", done.stdout, re.M) == annotated
        summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text("utf-8")
        assert f": {score} / 8</h2>" in summary and "<td>2 graded later</td>" in summary
        assert upload["if"] == "always()"
        assert f"<title>{score} / 8" in (runner / upload["with"]["path"]).read_text("utf-8")

        job = yaml.safe_load((runner / ".gitlab-ci.yml").read_text())["grade"]
        done = bash("\n".join(job["script"]), runner, clean_path)
        assert (done.returncode, commands_in(done.stdout)) == (status, [])
        cases = ElementTree.parse(runner / job["artifacts"]["reports"]["junit"]).findall(
            "*/testcase"
        )
        assert len({case.get("name") for case in cases}) == len(cases) == 5
        assert sum(case.find("failure") is not None for case in cases) == failures
        assert git(runner, "status", "--porcelain") == ""


def test_the_workflows_pass_actionlint(tmp_path):
    if not shutil.which("actionlint"):
        skip_unless_ci("actionlint is not installed")
    grade("handout", tmp_path / "out", cwd=write(tmp_path / "a", new_assignment(None)))
    steps = "[{uses: ./, id: g, with: {rubric: r.yaml}}, {run: 'echo \"${{ steps.g.outputs.score }}\"'}]"
    uses_action = f"on: push\njobs: {{a: {{runs-on: ubuntu-latest, steps: {steps}}}}}"
    ours = {
        "action.yml": (ROOT / "action.yml").read_bytes(),
        ".github/workflows/action.yml": uses_action,
    }
    ours[".github/workflows/tests.yml"] = (ROOT / ".github/workflows/tests.yml").read_bytes()
    git(write(tmp_path / "out", ours), "init", "-q")
    assert run("actionlint", cwd=tmp_path / "out") == ""


def test_the_action_runs_and_student_text_stays_text(tmp_path, clean_path):
    write(tmp_path / "course", new_assignment(None))
    write(tmp_path / "a, b", {"vowels.py": HOSTILE})
    inputs = {"rubric": "course/rubric.yaml", "submission": "a, b", "out": "out", "fail-under": "5"}
    variables = {
        **clean_path,
        **github_variables(tmp_path, tmp_path),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
    }
    runs = [
        bash(
            step["run"],
            tmp_path,
            {**variables, **{key: inputs[value[11:-3]] for key, value in step["env"].items()}},
        )
        for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][:2]
    ]
    assert [done.returncode for done in runs] == [0, 1], runs[0].stdout
    ours, missing = commands_in(runs[1].stdout)
    assert ours.startswith(
        "::error file=a%2C b/vowels.py,line=4,title=Counts the vowels of a word::Crashed"
    )
    assert (
        "100%250A" in ours
        and "##[" not in ours
        and missing.startswith("::error title=Case none::Missing")
    )
    outputs = (tmp_path / "GITHUB_OUTPUT").read_text()
    assert re.fullmatch(r"score=0\nstatus=graded\nartifact=report-a-b-\w{8}\.html\n", outputs)
    for block in (tmp_path / "GITHUB_STEP_SUMMARY").read_text().split("\n\n")[:-1]:
        assert "\n" not in block and re.match("<(h2|p|table|pre)>", block)
        assert set(re.findall(r"</?(\w+)", block)) <= {"h2", "p", "table", "tr", "th", "td", "pre"}


@pytest.mark.slow
def test_each_use_of_the_action_keeps_its_own_report(tmp_path):
    write(tmp_path / "course", new_assignment(None))
    (tmp_path / "fairdeal").symlink_to(sys.prefix)
    _, step, upload = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert upload["with"]["path"] == "${{ runner.temp }}/${{ steps.grade.outputs.artifact }}"

    def use(submission):
        inputs = {"RUBRIC": "course/rubric.yaml", "SUBMISSION": submission, "OUT": "out"}
        variables = {**github_variables(tmp_path, tmp_path), "RUNNER_TEMP": str(tmp_path)}
        status = bash(step["run"], tmp_path, {**variables, **inputs}).returncode
        return status, re.findall("artifact=(.+)", (tmp_path / "GITHUB_OUTPUT").read_text())

    (_, [first]), (_, [second]) = use("course/reference"), use("course/reference")
    assert first != second
    assert all("<title>10 / 10" in (tmp_path / name).read_text("utf-8") for name in (first, second))
    assert use("missing") == (2, [])  # The report that is still in out/ is not this one's.


def assert_valid_for_gradescope(results):
    top = {
        "score",
        "execution_time",
        "output",
        "output_format",
        "visibility",
        "stdout_visibility",
        "extra_data",
        "tests",
    }
    each = {
        "name",
        "number",
        "score",
        "max_score",
        "status",
        "output",
        "output_format",
        "visibility",
    }
    assert (
        set(results) <= top
        and isinstance(results["score"], int | float)
        and results["output_format"] == "text"
    )
    for test in results.get("tests", []):
        assert set(test) <= each and test["status"] in ("passed", "failed")
        assert isinstance(test.get("number", ""), str) and test["score"] <= test["max_score"]


def test_the_gradescope_zip_runs_in_that_platforms_layout(tmp_path, clean_path):
    assert grade("export", "gradescope", tmp_path / "a.zip", cwd=ROOT).returncode == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(root / "source")
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o777 == 0o755
            assert archive.read(script).startswith(b"#!") and b"\r" not in archive.read(script)
    Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
    # The image's python3 is the oldest that is here, and ours comes later in the path.
    oldest = os.environ.get("FAIRDEAL_TEST_PYTHONS", sys.executable).split(os.pathsep)[0]
    (tmp_path / "image").mkdir()
    (tmp_path / "image/python3").symlink_to(Path(oldest).resolve())
    image = {"PATH": f"{tmp_path / 'image'}:{clean_path['PATH']}", "UV_PYTHON_DOWNLOADS": "never"}
    set_up = bash("bash source/setup.sh", root, {**clean_path, **image})
    assert set_up.returncode == 0, set_up.stdout
    version = run(root / "source/venv/bin/python", "--version")
    assert version.startswith("Python {}.{}.".format(*sys.version_info))

    def submit(files, **env):
        shutil.rmtree(root / "submission", ignore_errors=True)
        write(root / "submission", files)
        done = bash("./run_autograder", root, {**clean_path, **env})
        results = json.loads((root / "results/results.json").read_bytes())
        assert_valid_for_gradescope(results)
        assert done.returncode == 0 and "negative and large" not in done.stdout + str(results)
        return results

    flawed = {path.name: path.read_bytes() for path in (SAMPLES / "keeps-last-card").glob("*.py")}
    results = submit(flawed)
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 77.5
    failed = [test for test in results["tests"] if test["status"] == "failed"]
    assert any("Call:     shift_forward([5])" in test["output"] for test in failed)
    hidden = [test["score"] for test in failed if test["output"] == "The checks are hidden."]
    assert hidden == [4.5, 2]
    assert submit({"essay.pdf": "x"})["tests"][0]["name"].startswith("Needs review")
    if os.geteuid() == 0 and sys.platform == "linux":
        assert submit(flawed, FAIRDEAL_SANDBOX="landlock-0")["score"] == 77.5
    assert submit(flawed, FAIRDEAL_SANDBOX="unconfined")["score"] == 77.5
    (root / "source/assignment/rubric.yaml").write_text("broken: [")
    assert "not your grade" in submit(flawed)["output"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="as on Gradescope")
@pytest.mark.parametrize(
    ("language", "package", "installed"),
    [("cpp", "tree-sitter-cpp", "update\ninstall -y g++\n"), ("notebook", "ipython", "")],
)
def test_the_gradescope_zip_of_other_languages(language, package, installed, tmp_path):
    files, work = tiny_course(language)
    course, root = write(tmp_path / "course", files), tmp_path / "autograder"
    assert grade("export", "gradescope", tmp_path / "a.zip", cwd=course).returncode == 0
    shutil.unpack_archive(tmp_path / "a.zip", root / "source")
    assert package in (root / "source/fairdeal/requirements.txt").read_text()

    # This image has no compiler. Its python3 only ends the script, so that nothing is downloaded.
    mocks = {
        "apt-get": f'#!/bin/sh\necho "$@" >> {tmp_path}/apt',
        "python3": "#!/bin/sh\nkill $PPID",
    }
    image = write(tmp_path / "image", mocks)
    for name in mocks:
        (image / name).chmod(0o755)
    for name in ("dirname", "cat"):
        (image / name).symlink_to(shutil.which(name))
    write(tmp_path, {"apt": ""})
    subprocess.run([shutil.which("bash"), root / "source/setup.sh"], env={"PATH": str(image)})
    assert (tmp_path / "apt").read_text() == installed

    (root / "source/venv").symlink_to(sys.prefix)
    write(root / "submission", work)
    for host in ("", *(shlex.join(as_host(name)) for name in HOSTS)):
        done = bash(f"{host} bash source/run_autograder", root, {})
        results = json.loads((root / "results/results.json").read_bytes())
        assert_valid_for_gradescope(results)
        assert (results["score"], results["extra_data"]["status"]) == (1, "graded"), done.stdout


def test_the_gradescope_zip_has_the_data_that_checks_read_but_no_samples(tmp_path):
    check = """
        from pathlib import Path
        from vowels import count_vowels
        def test_words():
            words = (Path(__file__).parents[1] / "data/lists/words.txt").read_text()
            assert count_vowels(words) == 3
    """
    added = {"assignment/data/lists/words.txt": "banana", "assignment/checks/test_hidden.py": check}
    course = write(tmp_path / "course", {**new_assignment(None), **added})
    assert grade("export", "gradescope", tmp_path / "a.zip", cwd=course).returncode == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.read("assignment/assignment/data/lists/words.txt") == b"banana"
        assert not [name for name in archive.namelist() if "/samples/" in name]
        archive.extractall(tmp_path / "source")
    work = shutil.move(course / "reference", tmp_path / "work")
    shutil.rmtree(course)
    run = grade(work, "--rubric", "source/assignment/rubric.yaml", cwd=tmp_path)
    assert "Score: 10 / 10" in run.stdout, run.stdout + run.stderr


def test_the_tutorial(tmp_path):
    blocks = re.findall(
        r"```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.S
    )
    steps = [step.partition("\n") for step in re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]]
    script = "".join(f"{command}\necho @@\n" for command, _, _ in steps)
    names = {
        f"GIT_{who}_{what}": "sample"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = bash(
        script, tmp_path, {**names, "PATH": path, "PIP_CONSTRAINT": str(ROOT / "constraints.txt")}
    )
    assert done.returncode == 0, done.stdout
    for (command, _, promised), shown in zip(steps, done.stdout.split("@@\n"), strict=False):
        assert all(line in shown for line in promised.splitlines()), f"{command}\n{shown}"
