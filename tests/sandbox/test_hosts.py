"""Hosts with no seccomp listener, hosts that cannot confine, and hosts where nothing starts."""

import json
import os
import shutil
import time

import psutil
import pytest
from hosts import HOSTS, as_host
from support import GRADE, ROOT, SAMPLES, grade, grade_in_subprocess, tiny_course, write

pytestmark = pytest.mark.slow
imitated = pytest.mark.skipif(not HOSTS, reason="needs Linux on x86-64")
EXAMPLES = [ROOT, *sorted((ROOT / "examples").iterdir())]


def graded_on(host, work, course, out, **options):
    arguments = (work, "--rubric", course, "--out", out)
    run = grade_in_subprocess(
        *arguments, cwd=out.parent, command=[*as_host(host), *GRADE], **options
    )
    assert run.returncode == 0, run.stderr
    return json.loads((out / "results.json").read_bytes()), run.stdout


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
@pytest.mark.parametrize("host", HOSTS)
def test_every_example_gives_its_reference_full_marks(host, example, tmp_path):
    course = write(tmp_path / "course", {"rubric.yaml": (example / "rubric.yaml").read_bytes()})
    for name in ("assignment", "reference", "student_template"):
        shutil.copytree(example / name, course / name, ignore=shutil.ignore_patterns("__pycache__"))
    result, shown = graded_on(host, course / "reference", course, tmp_path / "out")
    assert (result["score"], result["status"]) == (result["max_score"], "graded"), shown
    protection = result["protection"]
    assert protection["level"] == "partial" and protection["seccomp"]
    assert "exceed the limit on processes for a moment" in protection["gaps"]


FAMILY = """
import errno, multiprocessing, os, socket, subprocess, sys, time
def refused(call, *args):
    try: call(*args)
    except PermissionError: return True
def pool():
    with multiprocessing.Pool(2) as workers: return workers.map(abs, [-1]) == [1]
def stops_its_own():
    child = subprocess.Popen(["sleep", "60"])
    child.kill()
    return child.wait() == -9
SERVER = os.getppid()  # A check may run in a copy of this process.
def signals_no_older():
    return all(refused(os.kill, pid, 0) for pid in ({grader}, SERVER, 0, -os.getpid()))
def passes_on_the_filter():
    child = os.fork()
    if not child: os._exit(0 if refused(socket.socket) else 1)
    return os.waitpid(child, 0)[1] == 0
def leaves_one():
    return subprocess.Popen(["sleep", "{seconds}"], start_new_session=True)
def many(count):
    children = [subprocess.Popen(["sleep", "60"], stdout=subprocess.PIPE) for _ in range(count)]
    time.sleep(1)
    return children
def one_after_another():
    return [subprocess.call(["true"]) for _ in range(400)] == [0] * 400
"""
CALLS = [
    "pool()",
    "stops_its_own()",
    "signals_no_older()",
    "passes_on_the_filter()",
    "leaves_one()",
]
CALLS += ["many(200)", "one_after_another()", "many(230)"]


@imitated
@pytest.mark.parametrize("host", [*HOSTS, "this"])
def test_processes_start_stay_confined_and_end_with_the_check(make, host, tmp_path):
    checks = "".join(f"def test_{at}(): assert work.{call}\n" for at, call in enumerate(CALLS))
    assignment = make(f"import work\n{checks}", isolation="together", limits="{cpu_seconds: 20}")
    seconds = f"77.{time.time_ns()}"
    work = assignment.hand_in(FAMILY.format(grader=os.getpid(), seconds=seconds))
    command = GRADE if host == "this" else [*as_host(host), *GRADE]
    run = grade_in_subprocess(work, cwd=assignment.root, command=command)
    result = json.loads((assignment.root / "grade-report/results.json").read_bytes())
    messages = [check["message"] for check in result["criteria"][0]["checks"]]
    assert messages == [""] * 7 + ["Your code had more than 200 processes at once."], run.stdout
    assert not [
        it for it in psutil.process_iter(["cmdline"]) if seconds in (it.info["cmdline"] or ())
    ]


@imitated
@pytest.mark.parametrize("language", ["python", "cpp", "notebook"])
def test_a_sandbox_that_cannot_start_blames_no_check_and_no_student(language, make, tmp_path):
    if language == "python":
        assignment = make(
            "from work import f\nx = f()\ndef test_it(): assert x", reference="f = dir"
        )
        course, work = assignment.root, assignment.hand_in("f = dir")
    else:
        files, handed_in = tiny_course(language)
        course, work = write(tmp_path / "course", files), write(tmp_path / "work", handed_in)
    run = grade_in_subprocess(work, cwd=course, command=[*as_host("broken"), *GRADE])
    assert run.returncode == 3 and not (course / "grade-report").exists()
    assert "It was tried with resource limits" in run.stderr and "in a container" in run.stderr
    assert "test_it.py" not in run.stderr and "no verdict on the work" in run.stderr


@pytest.fixture
def unconfined(monkeypatch):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", "unconfined")
    monkeypatch.delenv("FAIRDEAL_ALLOW_UNCONFINED", raising=False)


@pytest.mark.parametrize("command", [["class", "../class"], ["../class/a"]])
def test_unconfined_other_peoples_work_runs_only_if_allowed(
    make, unconfined, command, tmp_path, monkeypatch
):
    course, mark = make("import work\ndef test_it(): assert work.x").root, tmp_path / "ran"
    write(tmp_path, {"class/a/work.py": f"x = open({str(mark)!r}, 'w')"})
    run = grade(*command, cwd=course)
    assert run.returncode == 2 and not mark.exists() and not (course / "grade-report").exists()
    assert all(
        words in run.stderr for words in ("your rights", "WSL2", "container", "--allow-unconfined")
    )
    assert grade(*command, "--allow-unconfined", "--require-sandbox", cwd=course).returncode == 2
    assert grade(*command, "--allow-unconfined", cwd=course).returncode == 0 and mark.exists()
    monkeypatch.setenv("FAIRDEAL_ALLOW_UNCONFINED", "1")
    assert grade(*command, cwd=course).returncode == 0


def test_unconfined_ones_own_work_is_graded_with_a_warning(unconfined, tmp_path):
    course, starter = tmp_path / "course", tmp_path / "starter"
    game = shutil.copytree(SAMPLES / "war-only", tmp_path / "game")
    assert grade("new", course, cwd=tmp_path).returncode == 0
    runs = [
        grade("assignment/samples/forgets-capitals", cwd=course),
        grade("handout", starter, cwd=course),
        grade(cwd=starter),
        grade(course / "reference", cwd=starter),
        grade(game, "-k", "shift", cwd=tmp_path),
    ]
    assert [(run.returncode, "Warning" in run.stderr) for run in runs] == [(0, True)] * 5
