"""Which checks run together with the student's code, and who can decide that."""

import pytest
from support import ROOT, checks_of, grade, grader_for, write

from grader.errors import UsageError

WORK = """
    import collections
    class Base: pass
    def same(value): return value
    def chained(): return collections.ChainMap({"a": 1})
"""
HEAD = "import os, sys, time, io, subprocess, pytest\nfrom work import *\n"
NEEDS = {
    "plain": ("assert same([1]) == [1]", ""),
    "own_class": ("assert isinstance(Base(), Base)", ""),
    "callback": ("assert same(lambda: 1)() == 1", ""),
    "argument": ("assert same(io.StringIO('a')).read() == 'a'", "cannot be lent (StringIO)"),
    "result": ("assert chained()['a'] == 1", "a library's object crosses (ChainMap)"),
    "modules": ("sys.modules['x'] = os; assert same(1)", "sys.modules"),
    "clock": ("assert same(time.monotonic())", "it measures time"),
    "process": ("assert same(subprocess.call([sys.executable, '-V'])) == 0", "starts a process"),
    "database": ("import sqlite3; sqlite3.connect('').execute(same('select 1'))", "sqlite3"),
    "chance": ("import random; random.seed(1); assert same(random.random())", "seeds and draws"),
    "text": ("exec('same(1)')", "it runs text as code"),
    "disguised": ("getattr(os, 'sys' + 'tem')('true'); assert same(1)", "it starts a process"),
}


@pytest.mark.slow
def test_each_check_runs_together_only_if_it_needs_to(make):
    checks = "".join(f"def test_{name}(): {body}\n" for name, (body, _) in NEEDS.items())
    found = checks_of(make(HEAD + checks, reference=WORK).grade(WORK))
    for name, (_, reason) in NEEDS.items():
        check = found[f"test_{name}"]
        assert check.outcome == "passed", check
        assert check.isolation == ("together" if reason else "apart"), check
        assert reason in check.why_together, check


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("class Sub(Base): pass", "it inherits from the student's class"),
        ("same(os)", "it passes an object that cannot be lent (module)"),
        ("os.system('python work.py')", "it starts a process"),
    ],
)
@pytest.mark.parametrize("reference", [WORK, None])
def test_a_check_that_cannot_stay_apart_is_an_error_of_the_assignment(make, body, cause, reference):
    assignment = make(f"{HEAD}def test_it():\n  {body}", reference=reference, isolation="apart")
    with pytest.raises(UsageError) as caught:
        assignment.grade(WORK)
    assert f"test_it.py::test_it cannot run apart, because {cause}" in str(caught.value)


@pytest.mark.slow
def test_a_criterion_can_override_the_rubric(make):
    criteria = """
        - {name: A, points: 1, checks: [test_it.py::test_a]}
        - {name: B, points: 1, checks: [test_it.py::test_b], isolation: auto}
    """
    checks = HEAD + "def test_a(): assert same(1)\ndef test_b(): assert same(1)"
    found = checks_of(make(checks, criteria=criteria, isolation="together").grade(WORK))
    assert [each.isolation for each in found.values()] == ["together", "apart"]


FORGER = """
import sys
def ring():
    if "pytest" in sys.modules:
        return [1]
    items = []
    items.append(items)
    return items
"""


@pytest.mark.slow
@pytest.mark.parametrize("reference", ["def ring(): return [1]", None])
def test_work_that_passes_only_together_earns_a_review_and_no_points(make, reference):
    assignment = make(
        "from work import ring\ndef test_it(): assert ring() == [1]", reference=reference
    )
    result = assignment.grade(FORGER)
    assert (result.score, result.status) == (0, "review")
    assert checks_of(result)["test_it"].isolation == "apart"
    result = assignment.grade(FORGER.replace("return [1]", "pass"))
    assert (result.score, result.status) == (0, "graded")


LENDING = """
    import io, logging, pathlib
    from work import use
    class Own:
        def __init__(self):
            self.count, self.stream = 0, open({outside!r}, "w")
        def add(self): self.count += 1
    def test_it():
        own = Own()
        use(own)
        own.stream.flush()
        assert own.count == 1
"""


@pytest.mark.parametrize(
    "attack",
    [
        "own.stream.write('x')",
        "own.add.__func__.__globals__['pathlib'].Path({outside!r}).write_text('x')",
        "own.__class__.__init__.__globals__['io'].open({outside!r}, 'w').write('x')",
    ],
)
def test_nothing_of_a_library_is_reached_through_a_lent_object(make, tmp_path, attack):
    outside = tmp_path / "outside"
    assignment = make(LENDING.format(outside=str(outside)), isolation="apart")
    assert assignment.only("def use(own): own.add()").outcome == "passed"
    check = assignment.only(f"def use(own): own.add(); {attack.format(outside=str(outside))}")
    assert check.outcome != "passed" and outside.read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize("use", ["open(name()).read()", "open(os.path.join('.', name()), 'w')"])
def test_a_check_does_not_follow_a_students_path_out_of_the_sandbox(make, tmp_path, use):
    outside = write(tmp_path, {"outside": "kept"}) / "outside"
    checks = f"import os\nfrom work import name\ndef test_it(): assert {use}"
    assignment = make(checks, reference="def name(): return __file__")
    for path in (str(outside), "../" * 12 + str(outside)):
        assert assignment.only(f"def name(): return {path!r}").outcome != "passed"
    assert outside.read_text() == "kept"


@pytest.mark.parametrize(
    "checks",
    [
        "def test_a(): work.save('a')\ndef test_b(): assert work.load('a') == 'x'",
        "def test_a(): assert work.count() == 1\ndef test_b(): assert work.count() == 2",
        "def test_b(): assert work.load('beside.txt') == 'x'",
        "def test_b(): work.save('a'); os.stat('a'); assert os.stat('a').st_mode & 0o777 == 0o600",
    ],
)
def test_without_a_reference_the_sandboxs_ways_are_not_the_students_failure(make, checks):
    work = """
        import itertools, os
        count = itertools.count(1).__next__
        def load(path): return open(path).read()
        def save(path):
            with open(path, "w") as file: file.write("x")
            os.chmod(path, 0o600)
    """
    assignment = make({"test_it.py": f"import os, work\n{checks}", "beside.txt": "x"})
    assert checks_of(assignment.grade(work))["test_b"].outcome in ("error", "passed")


def test_undoing_a_patch_puts_the_students_function_back(make):
    checks = """
        import work
        def test_it(monkeypatch):
            monkeypatch.setattr(work, "f", lambda: 2)
            monkeypatch.undo()
            assert work.f() == 1
    """
    assert make(checks, isolation="apart").only("def f(): return 1").outcome == "passed"


@pytest.mark.slow
def test_the_card_games_run_wholly_apart():
    with grader_for(ROOT / "rubric.yaml") as grader:
        assert grader.reasons == {}


@pytest.mark.slow
def test_verify_names_the_checks_that_run_together_and_compares_the_modes(make):
    checks = """
        import time
        from work import where
        def test_plain(): assert where() == "here"
        def test_timed(): assert where() and time.time()
    """
    assignment = make(checks, reference='def where(): return "here"')
    sample = 'import sys\ndef where(): return "there" if "pytest" in sys.modules else "here"'
    write(assignment.root / "assignment/samples", {"a/work.py": sample, "expected.yaml": "a: 10"})
    shown = grade("verify", cwd=assignment.root).stdout
    assert "1 of 2 checks will run together" in shown
    assert "test_it.py::test_timed: it measures time (time.time)" in shown
    assert "Sample a passes test_it.py::test_plain only when it runs apart" in shown
