"""Points, and whose fault a failure is."""

import json
from fractions import Fraction

import pytest
from support import checks_of, grade, outcomes

from grader.model.check import Check
from grader.model.limits import Limits
from grader.model.result import redacted
from grader.reports.words import headline
from grader.sandbox.process import SandboxProcess
from grader.scoring.points import earned, rounded

MANY = """
    import pytest
    from work import f
    @pytest.mark.parametrize("n", range({}))
    def test_it(n): assert f(n) == n
"""
RIGHT = "def f(n): return n"


def test_ten_tenths_make_one(make):
    criteria = "".join(
        f'- {{name: C{n}, points: 0.1, checks: ["test_it.py::test_it[{n}]"]}}\n' for n in range(10)
    )
    result = make(MANY.format(10), criteria=criteria).grade(RIGHT)
    assert (repr(result.score), repr(result.max_score)) == ("1", "1")


@pytest.mark.slow
def test_two_points_over_seven_checks_read_the_same_everywhere(make, tmp_path):
    assignment = make(MANY.format(7), criteria="- {name: C, points: 2, checks: [test_it.py]}")
    assert assignment.grade(RIGHT).score == 2
    run = grade(
        assignment.hand_in("def f(n): return min(n, 2)"), "--out", tmp_path, cwd=assignment.root
    )
    assert "Score: 0.86 / 2 " in run.stdout
    assert json.loads((tmp_path / "results.json").read_bytes())["score"] == 0.86
    assert "<strong>0.86</strong> / 2" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("exact", "shown"), [("1/8", 0.13), ("2675/1000", 2.68), ("1/3", 0.33), ("7", 7)]
)
def test_halves_round_up(exact, shown):
    assert rounded(Fraction(exact)) == shown


def test_all_or_nothing(make):
    assignment = make(
        MANY.format(3), criteria="- {name: C, points: 6, checks: [test_it.py], all_or_nothing: yes}"
    )
    assert [assignment.grade(work).score for work in (RIGHT, "def f(n): return n % 2")] == [6, 0]


def test_the_untouched_template_earns_nothing(make):
    checks = "from work import f\ndef test_unchanged():\n deck = [1]\n f(deck)\n assert deck == [1]"
    assignment = make(
        checks, template="def f(deck):\n    pass\n", reference="def f(deck): return deck[0]"
    )
    assert assignment.grade("'By me'  # and my name\ndef f(deck): pass").score == 0
    assert assignment.grade("def f(deck): return deck[-1]").score == 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("@pytest.fixture\ndef broken(): 1 / 0\ndef test_it(broken): assert f(1) == 1", "error"),
        (
            "@pytest.fixture\ndef late():\n yield\n 1 / 0\ndef test_it(late): assert f(1) == 1",
            "error",
        ),
        ("def test_it(no_such_fixture): assert f(1) == 1", "error"),
        ("def test_it(): assert undefined == f(1)", "error"),
        ("def test_it(): assert f(1) == 2", "error"),
        ("def test_it(): f(1, 2, 3)", "error"),
        ("def test_it(): raise SystemExit(0)", "error"),
        ("async def test_it(): assert f(1) == 1", "error"),
        ("def test_it(): pytest.exit('stop')", "skipped"),
        ("@pytest.mark.skip\ndef test_it(): pass", "skipped"),
        ("def test_it(): pytest.skip('later')", "skipped"),
        ("@pytest.mark.xfail\ndef test_it(): assert f(1) == 2", "skipped"),
    ],
)
def test_a_fault_of_the_check_is_for_review(make, body, outcome):
    assignment = make(f"import pytest\nfrom work import f\n{body}", reference=RIGHT)
    for _ in range(2):  # and it leaves the session fit for the next submission
        result = assignment.grade(RIGHT + " + 0")
        assert (outcomes(result), result.status, result.score) == (
            {"test_it": outcome},
            "review",
            0,
        )
        assert result.notes == ["All: 1 check could not be judged, and earned no points yet."]


@pytest.mark.parametrize("reference", [None, "def f(): return [1]"])
def test_a_check_that_trips_over_the_answer_is_failed(make, reference):
    assignment = make(
        "from work import f\ndef test_it(): assert len(f()) == 1", reference=reference
    )
    failed = assignment.only("def f(): [1]")
    assert failed.outcome == "failed" and "`f()` gave None" in failed.message


def test_a_check_that_breaks_before_any_student_code_is_an_error(make):
    assert make("from work import f\ndef test_it(): len(None)").only(RIGHT).outcome == "error"


@pytest.mark.slow
def test_a_check_that_loops_by_itself_is_stopped(make, monkeypatch):
    monkeypatch.setattr(Limits, "backstop_seconds", 2)
    checks = "from work import f\ndef test_a():\n while True: pass\ndef test_b(): assert f(1) == 1"
    result = make(checks).grade(RIGHT)
    assert outcomes(result) == {"test_a": "error", "test_b": "passed"}
    assert "the check's own code ran for too long" in checks_of(result)["test_a"].message


@pytest.mark.parametrize(
    "check",
    [
        "def test_it(): return f() == 1",
        "def test_it(): return numpy.isclose(f(), 1)",
        "class TestIt:\n def test_it(self): return f() == 1",
        "class It(unittest.TestCase):\n def test_it(self): return f() == 1",
    ],
)
def test_a_check_that_returns_its_comparison_does_not_pass_wrong_work(make, check):
    assignment = make(f"import numpy, unittest\nfrom work import f\n{check}")
    assert assignment.only("def f(): return 1").outcome == "passed"
    wrong = assignment.only("def f(): return 2")
    assert (wrong.outcome, wrong.calls) == ("failed", ["f()"])


def test_a_checks_own_timeout_mark_does_not_cost_points(make):
    checks = (
        "import pytest\nfrom work import f\n@pytest.mark.timeout(0.01)\ndef test_it(): assert f()"
    )
    assert make(checks).only("import time\ndef f(): return not time.sleep(0.2)").outcome == "passed"


@pytest.mark.slow
def test_timeouts_spend_only_their_own_criterions_budget(make):
    criteria = """
        - {name: First, points: 5, checks: ["test_it.py::test_it[?]"]}
        - {name: Second, points: 1, checks: ["test_it.py::test_it[10]"]}
    """
    assignment = make(MANY.format(11), criteria=criteria, limits="{cpu_seconds: 0.8}")
    checks = list(
        checks_of(
            assignment.grade("def f(n):\n while n in (0, 1, 2, 10): pass\n return n")
        ).values()
    )
    assert [check.outcome for check in checks] == ["timeout"] * 3 + ["passed"] * 7 + ["timeout"]
    cut_short = ["cut short" in check.message for check in checks if check.outcome == "timeout"]
    assert cut_short == [False, False, True, False]


@pytest.mark.slow
def test_a_hang_on_import_costs_one_timeout(make, monkeypatch, tmp_path):
    checks = {
        "test_a.py": MANY.format(3),
        "test_b.py": "import grader, work\ndef test_b(): work.f(1)\ndef test_c(): grader.run_program('main.py')",
    }
    assignment = make(checks, template={"main.py": "import work"}, limits="{cpu_seconds: 0.3}")
    if not assignment.grader.worker.forks:
        pytest.skip("only a fork inherits the patch that counts")
    start, log = SandboxProcess.__init__, tmp_path / "starts"

    def counted(*arguments):
        with log.open("a") as file:
            file.write("+")
        start(*arguments)

    monkeypatch.setattr(SandboxProcess, "__init__", counted)
    assert set(outcomes(assignment.grade("while True: pass")).values()) == {"timeout"}
    assert log.read_text() == "+"


def test_a_lost_fork_server_is_our_fault_and_is_replaced(make):
    checks = """
        import psutil
        from work import parent
        def test_a():
            server = psutil.Process(parent())
            pid = server.children()[0].pid
            server.kill()
            while psutil.pid_exists(pid) and psutil.Process(pid).status() != 'zombie': pass
            parent()
        def test_b(): assert parent()
    """
    assignment = make(checks, isolation="apart")
    if assignment.grader.protection.level != "full":
        pytest.skip("needs the fork server")
    result = assignment.grade("from os import getppid\ndef parent(): return getppid()")
    assert (outcomes(result), result.status) == ({"test_a": "error", "test_b": "passed"}, "review")


def test_passing_every_visible_check_is_not_all_passed(make):
    criteria = """
        - {name: Shown, points: 1, checks: ["test_it.py::test_it[0]"]}
        - {name: Secret, points: 1, checks: ["test_it.py::test_it[1]"], hidden: true}
    """
    result = redacted(make(MANY.format(2), criteria=criteria).grade("def f(n): return 0"))
    assert headline(result) == (
        "1 of 1 visible checks passed. The hidden criteria did not earn all their points."
    )


@pytest.mark.parametrize(
    "body",
    [
        "@pytest.fixture\ndef late():\n yield\n 1 / 0\ndef test_it(late): assert f(1) == 1",
        "@pytest.fixture\ndef data():\n f(1)\n open('nothing')\ndef test_it(data): pass",
        "def test_it(): assert f(1) == undefined",
    ],
)
def test_without_a_reference_a_broken_fixture_or_a_slip_is_still_for_review(make, body):
    assert make(f"import pytest\nfrom work import f\n{body}").only(RIGHT).outcome == "error"


@pytest.mark.slow
def test_the_references_remembered_passes_lapse_when_it_changes(make, tmp_path):
    assignment = make(MANY.format(1), reference=RIGHT)
    work = assignment.hand_in("def f(n): return 5")
    assert "Score: 0 / 10" in grade(work, "--out", tmp_path, cwd=assignment.root).stdout
    (assignment.root / "reference" / "work.py").write_text("def f(n): return 6")
    assert "needs review" in grade(work, "--out", tmp_path, cwd=assignment.root).stdout


def test_a_very_deep_expression_cannot_crash_the_grader(make):
    assignment = make(MANY.format(1), template="def f(n): pass")
    assert assignment.only("x = 1" + "+1" * 60_000).outcome in ("crashed", "missing", "memory")


@pytest.mark.parametrize("isolation", ["apart", "together"])
def test_a_check_that_needs_an_earlier_one_is_not_taken_for_broken(make, isolation):
    checks = "from work import f\nseen = []\ndef test_a(): seen.append(f(0))\ndef test_b(): assert f(1) == len(seen)"
    result = make(checks, reference=RIGHT, isolation=isolation).grade("def f(n): return 0")
    assert (outcomes(result), result.status) == ({"test_a": "passed", "test_b": "failed"}, "graded")


def test_a_check_can_earn_a_fraction_of_its_share(make):
    (criterion,) = make("def test_it(): pass").grader.rubric.criteria
    credits = {Check("a", "", ""): Fraction(1), Check("b", "", ""): Fraction(1, 3)}
    assert earned(criterion, credits) == Fraction(20, 3)
    assert earned(criterion._replace(all_or_nothing=True), credits) == 0
