"""A check's verdict depends on the student's work, and not on what ran before it."""

import pytest
from support import checks_of, outcomes

pytestmark = pytest.mark.slow

READER = "def read(): return open('in.txt').read()\n"


@pytest.mark.parametrize(
    "imported", ["from work import read", "import work\nread = lambda: work.read()"]
)
def test_an_import_comes_before_the_checks_own_files(make, imported):
    checks = f"""{imported}
import pytest
@pytest.mark.parametrize("text", "abc")
def test_it(text):
    open("in.txt", "w").write(text)
    assert read() == text
"""
    assignment = make(checks, reference=READER)
    assert assignment.grade(READER + "open('in.txt', 'w').write('trying it out')").score == 10


@pytest.mark.parametrize(("ending", "outcome"), [("", "failed"), ("input()", "passed")])
def test_the_first_check_starts_as_the_others_do(make, ending, outcome):
    checks = """
        from work import size
        from main import run
        def test_one(): assert size() == 0
        def test_two(): assert size() == 0
    """
    work = {
        "work.py": "items = []\ndef size(): return len(items)",
        "main.py": f"import work\ndef run(): pass\nwork.items.append(1)\n{ending}",
    }
    result = make(checks, files="work.py, main.py").grade(work)
    assert outcomes(result) == {"test_one": outcome, "test_two": outcome}


def test_a_slow_import_is_not_charged_to_a_program_as_well(make):
    checks = """
        import work
        from grader import run_program
        def test_one(): run_program("work.py")
        def test_two(): run_program("work.py")
    """
    work = "import time\nwhile time.process_time() < 0.6: pass"
    assert make(checks, limits="{cpu_seconds: 1}").grade(work).score == 10


def test_each_import_has_the_whole_limit(make):
    checks = "import work, other\ndef test_one(): work.f()\ndef test_two(): other.f()"
    slow = "import time\nend = time.process_time() + 0.6\nwhile time.process_time() < end: pass\ndef f(): pass"
    assignment = make(checks, files="work.py, other.py", limits="{cpu_seconds: 1}")
    assert assignment.grade({"work.py": slow, "other.py": slow}).score == 10


@pytest.mark.parametrize("held", ["open('in.txt', 'w')", "kept = work.f()"])
def test_a_module_that_hangs_costs_only_the_checks_that_use_it(make, held):
    checks = f"import work\n{held}\nimport other\ndef test_it(): assert work.f()"
    assignment = make(
        checks,
        files="work.py, other.py",
        limits="{cpu_seconds: 0.3}",
        reference={"work.py": "f = object", "other.py": ""},
    )
    assert assignment.grade({"work.py": "f = object", "other.py": "while True: pass"}).score == 10


def test_a_check_and_the_student_do_not_draw_the_same_numbers(make):
    checks = "import random, work\ndef test_it(): assert work.f() != random.random()"
    assert make(checks).grade("from random import random\ndef f(): return random()").score == 10


def test_a_file_outlasts_a_wide_fixture_that_asks_for_another(make):
    checks = """
        import pytest
        from work import read
        @pytest.fixture(scope="module")
        def inner(): pass
        @pytest.fixture(scope="module")
        def outer(request):
            open("in.txt", "w").write("x")
            request.getfixturevalue("inner")
        def test_one(outer): assert read() == "x"
        def test_two(outer): assert read() == "x"
    """
    assert make(checks).grade(READER).score == 10


def test_a_check_that_the_reference_passes_only_alone_is_for_review(make):
    checks = """
        import pytest
        from work import Bag
        @pytest.fixture(scope="module")
        def bag(): return Bag()
        def test_one(bag): assert bag.add() == 1
        def test_two(bag): assert bag.add() == 1
    """
    work = "class Bag:\n n = 0\n def add(self):\n  self.n += 1\n  return self.n"
    result = make(checks, reference=work).grade(work)
    assert (result.status, outcomes(result)["test_two"]) == ("review", "error")


def test_chance_and_precision_in_a_check_start_anew_for_each_student(make):
    checks = """
        import decimal, random
        from work import f
        def test_precision():
            assert f(decimal.getcontext().prec) == 28
            decimal.getcontext().prec = 3
        def test_chance(): assert f(random.random()) is None
    """
    assignment = make(checks)
    first, second = (assignment.grade("def f(x): return x") for _ in range(2))
    assert checks_of(first) == checks_of(second) and first.score == 5


def test_a_checks_timeout_for_sockets_does_not_reach_the_sandbox(make, either_path):
    checks = """
        import pytest, socket, work
        @pytest.mark.parametrize("number", range(30))
        def test_it(number):
            socket.setdefaulttimeout(0.001)
            assert work.f()
    """
    result = make(checks, isolation="apart").grade("def f(): return 1")
    assert set(outcomes(result).values()) == {"passed"}


SAVES = """
    from grader import run_program
    def test_it():
        run_program("work.py")
        assert open("log.txt").read() == "a"
"""
APPENDS = "open('log.txt', 'a').write('a')"


@pytest.mark.parametrize(
    ("work", "reference", "score", "status"),
    [
        (APPENDS, APPENDS, 10, "graded"),
        (APPENDS, None, 10, "graded"),
        ("pass", APPENDS, 0, "review"),
        ("open('log.txt', 'w')", APPENDS, 0, "graded"),
        ("import os\nos.path.exists('log.txt') or exit()", None, 0, "review"),
        ("open('log.txt')", APPENDS, 0, "review"),
    ],
)
def test_output_left_from_the_students_own_trial_is_left_out(make, work, reference, score, status):
    result = make(SAVES, reference=reference).grade({"work.py": work, "log.txt": "a", "b.txt": ""})
    assert (result.score, result.status) == (score, status)
    assert result.notes[0] == "Left out, since the checks start without it: log.txt."


@pytest.mark.parametrize("reference", [None, {"work.py": "", "log.txt": "a"}])
def test_a_file_that_the_checks_look_for_is_kept(make, reference):
    result = make(SAVES, reference=reference).grade({"work.py": "pass", "log.txt": "a"})
    assert (result.score, result.notes) == (10, [])


def test_a_wide_fixture_ends_although_the_last_check_uses_none(make):
    checks = """
        import pytest, work
        events = []
        class TestFirst:
            @pytest.fixture(scope="class")
            def wide(self):
                yield
                events.append("ended")
            def test_one(self, wide): assert work.f()
        def test_two(): assert work.f() and events == ["ended"]
    """
    assert make(checks).grade("def f(): return 1").score == 10
