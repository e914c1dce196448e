"""A check that runs in the sandbox: what it may do there, what it can see, and its report."""

import os
import time

import psutil
import pytest
from support import ROOT, checks_of, grade, outcomes, skip_unless_ci, write

pytestmark = pytest.mark.slow

CALL = "from work import f\ndef test_it(): assert f() == 1"


@pytest.fixture
def confined(make):
    def confined(checks, **options):
        assignment = make(checks, isolation="together", **options)
        if assignment.grader.protection.level != "full":
            skip_unless_ci("needs Landlock and seccomp")
        return assignment

    return confined


def test_the_report_is_the_same_as_apart(make):
    checks = """
        from work import largest, reverse, smallest, spin
        def test_value(): assert largest([3, 9, 4]) == 9
        def test_crash(): assert largest([]) is None
        def test_in_place():
            values = [1, 2]
            reverse(values)
            assert values == [2, 1]
        def test_missing(): assert smallest([1]) == 1
        def test_loop(): assert spin(3)
    """
    work = """
        def largest(values):
            print("looking")
            return values[0]
        def reverse(values):
            return values[::-1]
        def spin(n):
            while n: pass
    """
    apart, together = (
        checks_of(make(checks, isolation=mode, limits="{cpu_seconds: 0.3}").grade(work))
        for mode in ("apart", "together")
    )
    for name, check in together.items():
        assert check.isolation == "together" and check.outcome != "passed"
        for field in ("outcome", "message", "calls", "comparison", "trace", "printed"):
            assert getattr(check, field) == getattr(apart[name], field), (name, field)


def test_programs_and_generated_inputs_work(make, either_path):
    checks = """
        from hypothesis import strategies as st
        from grader import assert_like_reference, assert_transcript, run_program
        from work import f
        def test_program(): assert_transcript(run_program("work.py", ["4"]), "? 4\\n8\\n")
        def test_generated(): assert_like_reference(f, st.tuples(st.integers(0, 9)), examples=20)
    """
    right = "def f(x): return 2 * x\nif __name__ == '__main__': print(f(int(input('? '))))"
    assignment = make(checks, reference=right, isolation="together")
    found = checks_of(assignment.grade(right.replace("2 * x", "2 * x + (x > 4)")))
    assert found["test_program"].outcome == "passed"
    assert found["test_generated"].message == "`f(5)` gave 11, but 10 was expected."


def test_started_processes_are_confined_too(confined, tmp_path):
    outside = tmp_path / "outside"
    work = f"""
        import subprocess, sys
        def f():
            code = "open({str(outside)!r}, 'w')"
            run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
            return int("PermissionError" in run.stderr)
    """
    assert confined(CALL).only(work).outcome == "passed" and not outside.exists()


def test_a_table_that_is_passed_cannot_write_outside(make, tmp_path):
    checks = "import pandas\nfrom work import f\ndef test_it(): assert f(pandas.DataFrame()) == 1"
    work = f"def f(table):\n table.to_csv({str(tmp_path / 'outside')!r})\n return 1"
    assignment = make(checks, reference="def f(table): return 1")
    if assignment.grader.protection.level != "full":
        skip_unless_ci("needs Landlock and seccomp")
    assert assignment.only(work).outcome == "crashed" and not (tmp_path / "outside").exists()


def test_processes_share_the_limits_and_die_with_the_check(confined):
    assignment = confined(CALL, limits="{cpu_seconds: 0.5, memory_mb: 128}")
    works = {
        "passed": "def f():\n if not os.fork(): os.setsid(); time.sleep(60)\n return 1",
        "timeout": "def f():\n if not os.fork():\n  while True: pass\n os.wait()",
        "memory": "def f():\n for _ in range(4):\n  if not os.fork(): x = b'x' * (60 << 20); time.sleep(9)\n os.wait()",
        "crashed": "def f():\n while True:\n  try: os.fork()\n  except OSError: time.sleep(1)",
    }
    for outcome, work in works.items():
        found = assignment.only(f"import os, time\n{work}").outcome
        # Which limit a fork loop meets first depends on the machine.
        assert found == outcome or (outcome == "crashed" and found in ("timeout", "memory"))
        time.sleep(0.05)
        assert [each for it in psutil.Process().children() for each in it.children()] == []


def test_it_cannot_signal_the_grader(confined):
    work = f"""
        import os
        def f():
            for target in ({os.getpid()}, os.getppid()):
                try: os.kill(target, 0)
                except PermissionError: continue
                return 0
            return 1
    """
    assert confined(CALL).only(work).outcome == "passed"


SPY = """
    import gc, os, re
    def f(*_):
        seen = repr([it.__code__.co_consts for it in gc.get_objects() if type(it) is type(f)])
        for top in ("../given", {root!r}):
            for folder, _, names in os.walk(top):
                for name in names:
                    try: seen += open(os.path.join(folder, name)).read()
                    except OSError: pass
        raise ValueError(sorted(set(re.findall("can" + "ary of (\\\\w+)", seen))))
"""


def test_only_its_own_checks_enter_the_sandbox(confined, tmp_path):
    checks = {
        "test_it.py": """
            from pathlib import Path
            from work import f
            SECRET = "canary of data"
            UNUSED = SECRET.upper()
            def test_shown(): assert f("canary of shown")
            # canary of comment
            def test_first(): assert f("canary of first", SECRET, Path(__file__).with_name("first.txt"))
            def test_second(): assert f("canary of second")
        """,
        "first.txt": "canary of file",
    }
    criteria = """
        - {name: Shown, points: 1, checks: [test_it.py::test_shown]}
        - {name: First, points: 1, checks: [test_it.py::test_first], hidden: true}
        - {name: Second, points: 1, checks: [test_it.py::test_second], hidden: true}
    """
    assignment = confined(
        checks, criteria=criteria, reference="def f(*_): return 'canary of answer'"
    )
    found = checks_of(assignment.grade(SPY.format(root=str(assignment.root))))
    assert "['shown']" in found["test_shown"].message
    assert "['comment', 'data', 'file', 'first']" in found["test_first"].message
    assert "['second']" in found["test_second"].message


def test_without_the_newest_kernel_it_still_starts_processes(make, monkeypatch):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", "landlock-3")
    work = "import subprocess\ndef f(): return subprocess.call(['false'])"
    assert outcomes(make(CALL, isolation="together").grade(work)) == {"test_it": "passed"}


def test_students_own_tests_are_graded_without_showing_the_bugs(tmp_path):
    example = ROOT / "examples" / "write-tests"
    sample = (example / "assignment/samples/misses-the-ends/test_fee.py").read_text()
    peeking = sample + "\ndef test_peek():\n    print(open('fee.py').read())\n"
    run = grade(
        write(tmp_path / "a", {"test_fee.py": peeking}),
        "--out",
        tmp_path,
        "--rubric",
        example,
        cwd=tmp_path,
    )
    assert "Score: 4 / 10" in run.stdout, run.stdout
    shown = run.stdout + (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;= 5" not in shown and "<= 5" not in shown and "five" not in shown
