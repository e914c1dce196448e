"""What a sandboxed process starts with, and what it leaves."""

import sys

import pytest
from support import outcomes

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this")


@linux
def test_a_process_holds_no_descriptor_of_another(make):
    work = """
        import os, stat
        def f():
            held = []
            for fd in range(128):
                try:
                    held.append(stat.filemode(os.fstat(fd).st_mode)[0])
                except OSError:
                    pass
            return held.count("-"), held.count("s")
    """
    checks = """
        import pytest, work
        @pytest.mark.parametrize("number", range(3))
        def test_it(number): assert work.f() == (3, 1)
    """
    assert make(checks).grade(work).score == 10


@linux
def test_no_thread_outlives_its_check_and_the_dead_are_reaped(make):
    work = """
        import os, threading
        def write():
            while True:
                open("left.txt", "w").close()
        def f():
            found = os.listdir()
            threading.Thread(target=write).start()
            return found, os.getpid()
    """
    checks = """
        import os, pytest, work
        earlier = []
        @pytest.mark.parametrize("number", range(10))
        def test_it(number):
            assert not [pid for pid in earlier if os.path.exists(f"/proc/{pid}")]
            found, pid = work.f()
            assert found == ["work.py"] and pid not in earlier
            earlier.append(pid)
    """
    assert set(outcomes(make(checks).grade(work)).values()) == {"passed"}


def test_the_smallest_memory_limit_is_left_to_the_student(make):
    assignment = make("import work\ndef test_it(): assert work.f()", limits="{memory_mb: 16}")
    assert assignment.grade("def f(): return len(bytearray(4_000_000))").score == 10


@pytest.mark.slow
def test_memory_just_under_the_limit_may_be_held(make):
    assignment = make("import work\ndef test_it(): assert work.f()", limits="{memory_mb: 64}")
    work = "import time\ndef f():\n held = b'x' * 60 * 2**20\n time.sleep(0.3)\n return len(held)"
    assert assignment.grade(work).score == 10
