"""The command as a person runs it: which rubric, which exit status, what is left behind."""

import glob
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import msgspec
import psutil
import pytest
from corpus import GUARDED, work
from support import GRADE, ROOT, SAMPLES, all_end_within, grade_in_subprocess, write

from grader.cli.dispatch import run as run_cli
from grader.grading.grader import Grader
from grader.model.result import Result

pytestmark = pytest.mark.slow

RIGHT = {"work.py": work(), "main.py": "print(2 * int(input()))"}
RUBRIC = ("--rubric", GUARDED / "rubric.yaml")


def results(folder):
    return json.loads((folder / "grade-report" / "results.json").read_bytes())


def test_results_follow_the_contract(tmp_path):
    write(tmp_path / "w", {**RIGHT, "work.py": work("return 0\n")})
    assert grade_in_subprocess("w", *RUBRIC, cwd=tmp_path).returncode == 0
    saved = results(tmp_path)
    assert {
        "format": 1,
        "status": "graded",
        "score": 6,
        "max_score": 10,
        "notes": [],
    }.items() <= saved.items()
    assert {"name": "Double", "score": 0, "max_score": 4}.items() <= saved["criteria"][0].items()
    check = saved["criteria"][0]["checks"][0]
    assert (check["id"], check["outcome"]) == ("test_work.py::test_double", "failed")
    assert check["message"] == "`double(21)` gave 0, but 42 was expected."
    assert sorted(os.listdir(tmp_path / "grade-report")) == ["report.html", "results.json"]


def test_show_hidden(tmp_path):
    write(tmp_path / "w", RIGHT)
    grade_in_subprocess("w", *RUBRIC, "--show-hidden", cwd=tmp_path)
    assert results(tmp_path)["criteria"][3]["checks"][0]["title"] == "The canary in a title"


@pytest.mark.parametrize(
    ("files", "least", "status"),
    [(RIGHT, 10, 0), (RIGHT, 10.5, 1), ({**RIGHT, "main (1).py": "print(0)"}, 0, 1)],
)
def test_fail_under(tmp_path, files, least, status):
    assert (
        grade_in_subprocess(
            write(tmp_path / "w", files), *RUBRIC, "--fail-under", least, cwd=tmp_path
        ).returncode
        == status
    )


def test_a_rubric_inside_the_submission_is_used_only_when_named(tmp_path):
    repo = write(shutil.copytree(GUARDED, tmp_path / "repo"), RIGHT)
    for where, submission in ((repo, "."), (tmp_path, "repo")):
        refused = grade_in_subprocess(submission, cwd=where)
        assert refused.returncode == 2 and "inside the submission" in refused.stderr
    assert "Score: 10 / 10" in grade_in_subprocess(".", "--rubric", "rubric.yaml", cwd=repo).stdout


def test_plain_grade_checks_this_folder_and_not_its_reference(tmp_path):
    repo = write(shutil.copytree(GUARDED, tmp_path / "repo"), {"main.py": RIGHT["main.py"]})
    for _ in range(2):
        shown = grade_in_subprocess(cwd=repo).stdout
        assert shown.startswith("Rubric: rubric.yaml\n") and "Score: 2 / 10" in shown


def test_the_rubric_is_found_above(tmp_path):
    course = shutil.copytree(GUARDED, tmp_path / "course")
    write(course / "class" / "a", RIGHT)
    assert "Score: 10 / 10" in grade_in_subprocess("a", cwd=course / "class").stdout


def test_the_bundled_assignment_needs_one_of_its_files(tmp_path):
    shown = grade_in_subprocess(SAMPLES / "war-only" / "war_game.py", cwd=tmp_path).stdout
    assert shown.startswith("Rubric: the bundled assignment") and "Score: 50 / 100" in shown
    refused = grade_in_subprocess(write(tmp_path / "w", RIGHT), cwd=tmp_path)
    assert refused.returncode == 2 and "--rubric" in refused.stderr


@pytest.mark.parametrize(
    "arguments", [["nowhere"], ["--bogus"], [".", "--rubric", "nothing.yaml"], []]
)
def test_a_wrong_call_is_exit_2(tmp_path, arguments):
    run = grade_in_subprocess(*arguments, cwd=tmp_path)
    assert run.returncode == 2 and "Traceback" not in run.stderr


def test_help_lists_the_commands_under_their_own_heading(tmp_path):
    run = grade_in_subprocess("--help", cwd=tmp_path)
    listed = re.findall(r"(?m)^  (\w+)  +\S", run.stdout.partition("\nCommands:\n")[2])
    assert run.returncode == 0 and listed == ["new", "verify", "handout", "class", "export"]


def with_full_output(*arguments, cwd):
    with open("/dev/full", "w") as full:
        command = [*GRADE, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, stdout=full, stderr=subprocess.PIPE, text=True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "result"),
    [(["all/w"], "results.json"), (["class", "all"], "students/w/results.json")],
)
def test_a_full_standard_output_is_reported_and_the_work_is_graded(tmp_path, arguments, result):
    write(tmp_path / "all/w", RIGHT)
    run = with_full_output(*arguments, *RUBRIC, cwd=tmp_path)
    assert run.stderr.count("Cannot write to standard output: No space left on device.") == 1
    assert run.returncode == 0 and "Traceback" not in run.stderr
    assert json.loads((tmp_path / "grade-report" / result).read_bytes())["score"] == 10


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_to_a_full_standard_output_fails_with_no_traceback(tmp_path, option):
    run = with_full_output(option, cwd=tmp_path)
    assert run.returncode == 3 and "No space left on device" in run.stderr
    assert "Traceback" not in run.stderr and "Exception ignored" not in run.stderr


def test_our_own_failure_is_exit_3_and_writes_no_score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Grader, "grade", lambda *_: 1 / 0)
    assert run_cli([str(write(tmp_path / "w", RIGHT)), *map(str, RUBRIC)]) == 3
    assert "Fairdeal itself failed" in capsys.readouterr().err and os.listdir() == ["w"]


def test_settings_in_the_environment_change_nothing(tmp_path):
    write(
        tmp_path / "w",
        {**RIGHT, "work.py": work("raise ValueError('♠')\n"), "main.py": "print('♠')"},
    )
    write(tmp_path, {"pytest.ini": "[pytest]\naddopts = --co", "conftest.py": "1 / 0"})
    env = {
        "PYTHONOPTIMIZE": "1",
        "PYTEST_ADDOPTS": "--co",
        "PYTHONIOENCODING": "cp1252",
        "LC_ALL": "C",
    }
    shown = grade_in_subprocess("w", *RUBRIC, cwd=tmp_path, env=env).stdout
    assert "Score: 4 / 10" in shown and "\\u2660" in shown
    assert "♠" in (tmp_path / "grade-report" / "report.html").read_text("utf-8")


def test_weaker_protection_is_recorded_warned_of_and_can_be_refused(tmp_path):
    write(tmp_path / "w", RIGHT)
    portable = {"FAIRDEAL_SANDBOX": "portable"}
    refused = grade_in_subprocess("w", *RUBRIC, "--require-sandbox", cwd=tmp_path, env=portable)
    assert refused.returncode == 2 and not (tmp_path / "grade-report").exists()
    run = grade_in_subprocess("w", *RUBRIC, "--allow-unconfined", cwd=tmp_path, env=portable)
    assert "Warning: On this system, student code can read and change your files" in run.stderr
    assert (results(tmp_path)["score"], results(tmp_path)["protection"]["level"]) == (
        10,
        "limits only",
    )


def test_no_unix_only_module_is_needed_on_the_portable_path():
    unix_only = {"fcntl", "resource", "pwd", "grp", "termios", "pty", "posix"}
    for path in (ROOT / "grader").rglob("*.py"):
        imported = {
            line.split()[1]
            for line in path.read_text("utf-8").splitlines()
            if line.startswith(("import ", "from "))
        }
        assert "confine" in path.parts or not imported & unix_only, path


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process_and_no_file(tmp_path, how, either_path):
    scratch = write(tmp_path / "scratch", {})
    write(
        tmp_path / "w",
        {**RIGHT, "work.py": work("open('started', 'w')\nimport time\ntime.sleep(20)\n")},
    )
    rubric = shutil.copytree(GUARDED, tmp_path / "course") / "rubric.yaml"
    rubric.write_text(rubric.read_text().replace("wall_seconds: 1.5", "wall_seconds: 30"))
    run = subprocess.Popen(
        [*GRADE, "w", "--rubric", rubric],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.default_int_handler
        ),  # ignored in a background job
    )
    # Unlike `rglob`, this passes over a folder that is removed meanwhile.
    while not glob.glob(f"{scratch}/**/work/started", recursive=True):
        assert run.poll() is None
        time.sleep(0.02)
    children = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(getattr(signal, how))
    assert run.wait(30) == (-9 if how == "SIGKILL" else 130)
    assert children and all_end_within(3, children)
    assert not (tmp_path / "grade-report").exists()
    if how == "SIGKILL":  # It could not clean up, so the next run does.
        assert os.listdir(scratch)
        grade_in_subprocess(
            write(tmp_path / "right", RIGHT), *RUBRIC, cwd=tmp_path, env={"TMPDIR": str(scratch)}
        )
    assert not os.listdir(scratch)


def test_k_picks_checks_and_gives_no_score(tmp_path):
    write(tmp_path / "w", RIGHT)
    run = grade_in_subprocess("w", *RUBRIC, "-k", "double or total or secret", cwd=tmp_path)
    assert "2 of the 2 chosen checks passed. This is not a score." in run.stdout
    assert os.listdir(tmp_path / "grade-report") == ["partial.html"]
    page = (tmp_path / "grade-report" / "partial.html").read_text("utf-8")
    assert not re.search(r"\d+(</strong>| <span class=.soft.>)? ?/ \d", run.stdout + page)
    for refused in (["-k", "canary"], ["-k", "and"], ["-k", "double", "--fail-under", "1"]):
        run = grade_in_subprocess("w", *RUBRIC, *refused, cwd=tmp_path)
        assert run.returncode == 2 and "canary_in" not in run.stderr


def test_watch_grades_again_on_each_save(tmp_path):
    write(tmp_path, {**RIGHT, "work.py": work("return 0\n")})
    with subprocess.Popen(
        [*GRADE, ".", *RUBRIC, "--watch"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as run:
        scores = (line.split()[1] for line in run.stdout if line.startswith("Score"))
        seen = [next(scores)]
        for text in (work(), "def double("):
            write(tmp_path, {".saving": text}).joinpath(".saving").replace(tmp_path / "work.py")
            seen.append(next(scores))
        run.terminate()
    assert seen == ["6", "10", "2"]


def test_a_result_of_format_1_keeps_opening():
    stored = b"""{"format": 1, "status": "graded", "score": 7, "max_score": 10, "notes": [],
        "criteria": [{"name": "Median", "score": 3, "max_score": 6,
        "checks": [{"id": "test_stats.py::test_even", "outcome": "failed", "message": "No."}]}]}"""
    result = msgspec.json.decode(stored, type=Result)
    assert (result.score, result.criteria[0].checks[0].message) == (7, "No.")
