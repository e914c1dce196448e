"""`grade class --cluster`, with a real Dask scheduler and workers on the loopback address."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest
from support import GRADE, grade_in_subprocess, write

from grader.authoring.new import new_assignment
from grader.classroom.run import cluster
from grader.classroom.run.snapshot import snapshot_of
from grader.classroom.run.task import Job, Machine
from grader.errors import UsageError
from grader.model.result import Protection
from grader.rubric import read_rubric

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers run on Linux")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# Its score depends on the order of a set, and it holds its worker until the test lets it go.
CHECK = """
    import os, time
    from pathlib import Path
    from vowels import count_vowels

    def test_waits():
        if count_vowels("hold") == "held" and "SIGNALS" in os.environ:
            signals = Path(os.environ["SIGNALS"])
            (signals / os.environ["WORKER"]).touch()
            while not (signals / "go").exists():
                time.sleep(0.05)
        assert hash("a") == {hash}
"""


def wait_for(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def kill(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for each in [process, *psutil.Process(process.pid).children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


class Dask:
    def __init__(self, folder, stack):
        self._folder, self._stack, file = folder, stack, folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, *arguments, **variables):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        variables = {**os.environ, "TMPDIR": str(self._folder), **variables}
        process = subprocess.Popen(command, cwd=self._folder, env=variables)
        self._stack.callback(kill, process)
        return process

    def worker(self, **variables):
        return self._start("worker", self.address, "--nthreads", 1, **variables)


@pytest.fixture
def dask(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Dask(write(tmp_path / "cluster", {}), stack)


@pytest.mark.slow
def test_a_lost_worker_changes_no_grade(dask, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    signals = write(tmp_path / "signals", {})
    workers = {name: dask.worker(WORKER=name, SIGNALS=str(signals)) for name in "ab"}
    local_hash = subprocess.check_output(
        [sys.executable, "-c", "print(hash('a'))"], env={**os.environ, "PYTHONHASHSEED": "0"}
    )
    tree = new_assignment(None)
    tree["assignment/checks/test_hidden.py"] = CHECK.format(hash=int(local_hash))
    course = write(tmp_path / "course", tree)
    for number, work in enumerate(["reference", "assignment/samples/forgets-capitals"] * 3):
        shutil.copytree(course / work, tmp_path / f"class/sample-{number}")
    holds = 'def count_vowels(text): return "held"'
    write(tmp_path / "class/sample-3", {"vowels.py": holds})
    arguments = ["class", "../class", "--require-sandbox"]
    assert (
        grade_in_subprocess(*arguments, "--out", "../local", "--jobs", 1, cwd=course).returncode
        == 0
    )

    with cluster.distributed.Client(dask.address, set_as_default=False) as client:
        client.wait_for_workers(2)
    command = [*GRADE, *arguments, "--out", "../remote", "--cluster", dask.address]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, text=True) as run:
        try:
            wait_for(lambda: os.listdir(signals) or run.poll() is not None)
            (holder,) = os.listdir(signals)
            kill(workers[holder])
            for name in ("assignment", "reference"):  # The other worker has its own copy.
                shutil.rmtree(course / name)
            (signals / "go").touch()
            said = run.communicate(timeout=120)[0]
        finally:
            run.kill()
    assert run.returncode == 0 and "Graded 6; 0 unchanged." in said
    assert sorted(os.listdir(signals)) == ["a", "b", "go"]
    grades = (tmp_path / "remote/grades.csv").read_bytes()
    assert grades == (tmp_path / "local/grades.csv").read_bytes()
    assert grades.count(b",graded,") == 6 and grades.count(b",10,10,") == 3
    assert len(list(tmp_path.glob("cluster/fairdeal-*/assignment"))) <= 1  # The killed one's.


def assignment_in(folder, *secrets):
    rubric = read_rubric(write(folder, new_assignment(None)) / "rubric.yaml")
    with snapshot_of(rubric, secrets) as copy:
        return cluster._Assignment(copy, Job(copy.path, secrets))


@pytest.mark.parametrize(
    ("name", "version", "message"),
    [
        ("pytest", "1.0", r"in pytest \(1.0 there, \d.+ here\)"),
        ("only-there", "2", r"in only-there \(2 there, none here\)"),
        ("Fairdeal's code", "0123abcd", r"in Fairdeal's code \(0123abcd there, \w{8} here\)"),
    ],
)
def test_a_worker_that_differs_is_refused(name, version, message, tmp_path, monkeypatch):
    assignment, theirs = assignment_in(tmp_path), {**cluster.installed_versions(), name: version}
    monkeypatch.setattr(cluster, "installed_versions", lambda: theirs)
    with pytest.raises(UsageError, match=message):
        assignment.setup(SimpleNamespace(address="tcp://sample"))
    with pytest.raises(UsageError, match=message):  # Dask may send it a task all the same.
        assignment.call(print)


def test_a_worker_that_confines_less_grades_nobody(tmp_path, monkeypatch):
    assignment, called = assignment_in(tmp_path), []
    weak = Machine(Protection("limits only", gaps=["read files"]), "")
    monkeypatch.setattr(assignment, "call", lambda function: called.append(function) or weak)
    worker = SimpleNamespace(address="tcp://sample", plugins={"name": assignment})
    monkeypatch.setattr(cluster.distributed, "get_worker", lambda: worker)
    with pytest.raises(UsageError, match="tcp://sample confines code differently"):
        cluster._on_worker("name", Protection("full"), print)
    assert print not in called


def test_submissions_inside_the_assignment_are_not_sent_with_it(tmp_path):
    write(tmp_path, {"assignment/class/one/vowels.py": "", "assignment/data/words.txt": ""})
    sent = assignment_in(tmp_path, tmp_path, tmp_path / "assignment/class")._files
    assert {"rubric.yaml", "reference/vowels.py", "assignment/data/words.txt"} < sent.keys()
    assert "assignment/class/one/vowels.py" not in sent


def test_a_cluster_gets_linked_and_hidden_data_and_refuses_a_circle(tmp_path):
    write(tmp_path, {"elsewhere/words.txt": "linked", "course/assignment/checks/.seed": "1"})
    (tmp_path / "course/assignment/checks/data").symlink_to(tmp_path / "elsewhere")
    sent = assignment_in(tmp_path / "course")._files
    assert (
        sent["assignment/checks/data/words.txt"] == b"linked" and "assignment/checks/.seed" in sent
    )
    (tmp_path / "elsewhere/up").symlink_to(tmp_path)
    with pytest.raises(UsageError, match="course/assignment/checks/data/up is a link to a folder"):
        assignment_in(tmp_path / "course")


@pytest.mark.slow
def test_an_address_with_no_scheduler(tmp_path):
    course = write(tmp_path, new_assignment(None))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        quick = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        done = grade_in_subprocess(
            "class", "assignment/samples", "--cluster", address, cwd=course, env=quick
        )
    assert done.returncode == 2 and done.stderr.startswith("Cannot reach a Dask scheduler at")
