"""Weaker kernels, acted out with FAIRDEAL_SANDBOX, and what is recorded about them."""

import os
import sys

import pytest
from support import GRADE, all_end_within, grade_in_subprocess, outcomes, skip_unless_ci, write

from grader.grading.protection import describe_protection

linux_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can change user"
)
CHECKS = """
    import work
    def test_it():
        open("given.txt", "w").write("7")
        assert work.f() == (65534, 7, "refused")
        assert open("out.txt").read() == "written"
"""
WORK = """
    import os, statistics, numpy
    def f():
        with open("out.txt", "w") as out, open(__file__, "a"):
            out.write("written")
        try:
            open({secret!r})
        except PermissionError:
            return os.getuid(), statistics.median([int(open("given.txt").read())]), "refused"
"""


@linux_root
@pytest.mark.parametrize(
    ("version", "level"), [(0, "partial"), (1, "full"), (3, "full"), (5, "full")]
)
def test_root_becomes_nobody_under_an_older_landlock_or_none(
    make, monkeypatch, tmp_path, version, level
):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", f"landlock-{version}")
    secret = write(tmp_path, {"secret": "x"}) / "secret"
    secret.chmod(0o600)
    result = make(CHECKS).grade(WORK.format(secret=str(secret)))
    assert result.criteria[0].checks[0].message == ""
    assert result.protection.unprivileged and result.protection.landlock <= version
    assert result.protection.level == level or result.protection.landlock < version


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.parametrize("mode", ["unconfined", "portable"])
def test_without_confinement_a_childs_work_counts_and_it_is_ended(
    make, monkeypatch, mode, tmp_path
):
    import psutil

    monkeypatch.setenv("FAIRDEAL_SANDBOX", mode)
    work = f"""
        import os, time
        def f():
            if pid := os.fork():
                open({str(tmp_path / "pid")!r}, "w").write(str(pid))
                os.wait()
            end = time.time() + 20
            while time.time() < end: pass
            os._exit(0)
    """
    assignment = make(
        "import work\ndef test_it(): work.f()", limits="{cpu_seconds: 0.3, wall_seconds: 15}"
    )
    assert "still running" in assignment.only(work).message
    assert assignment.grader.protection.level == "limits only"
    left = [
        each for each in psutil.process_iter() if each.pid == int((tmp_path / "pid").read_text())
    ]
    assert all_end_within(2, left)


def test_no_memory_is_shared_between_processes(make):
    work = """
        import gc, mmap
        def swap(text):
            held = [each for owner in (gc.unfreeze() or gc.get_objects())
                    for each in gc.get_referents(owner) if type(each) is mmap.mmap]
            before = {each[:6] for each in held}
            for each in held:
                each[:6] = text
            return before
    """
    checks = """
        from work import swap
        def test_first(): assert swap(b"secret") == {bytes(6)}
        def test_second(): assert swap(b"secret") == {bytes(6)}
    """
    assert set(outcomes(make(checks).grade(work)).values()) == {"passed"}


@pytest.mark.parametrize("mode", ["", "landlock-1"])
def test_calls_that_only_the_fork_server_needs_are_refused(make, monkeypatch, mode):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", mode)
    work = """
        import ctypes, os, socket
        def refused(call, *args):
            try:
                return call(*args) == -1
            except PermissionError:
                return True
        def f():
            one, other = socket.socketpair()
            one.send(b"x")
            return [
                refused(other.recvmsg, 1),
                refused(ctypes.CDLL(None).prctl, 1, 0, 0, 0, 0),  # outlive the server
                refused(os.setresuid, -1, -1, -1),
                refused(os.kill, os.getppid(), 0),
                refused(os.kill, os.getpid(), 0),
            ]
    """
    assignment = make("import work\ndef test_it(): assert work.f() == [True] * 4 + [False]")
    if not assignment.grader.protection.seccomp:
        skip_unless_ci("this kernel has no seccomp")
    assert assignment.only(work).message == ""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs taskset")
@pytest.mark.parametrize("most", [40, 256])
def test_on_one_core_few_open_files_are_enough(make, most):
    assignment = make("import work\n" + "".join(f"def test_{n}(): work.f()\n" for n in range(10)))
    core = min(os.sched_getaffinity(0))
    limited = ["sh", "-c", f'ulimit -n {most} && exec taskset -c {core} "$@"', "sh", *GRADE]
    run = grade_in_subprocess(
        assignment.hand_in("def f(): pass"), cwd=assignment.root, command=limited
    )
    assert "Score: 10 / 10" in run.stdout, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("found", "level", "gaps"),
    [
        ({"landlock": 6, "seccomp": True, "listener": True}, "full", 0),
        ({"landlock": 6, "seccomp": True}, "partial", 1),
        ({"landlock": 3, "seccomp": True}, "partial", 2),
        ({"landlock": 2, "seccomp": True, "listener": True}, "partial", 1),
        ({"seatbelt": True}, "partial", 1),
        ({"landlock": 6}, "partial", 1),
        ({"seccomp": True, "unprivileged": True}, "partial", 3),
        ({}, "limits only", 2),
    ],
)
def test_only_what_was_probed_counts(found, level, gaps):
    protection = describe_protection(found)
    assert (protection.level, len(protection.gaps)) == (level, gaps)
