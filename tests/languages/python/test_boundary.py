"""What crosses between a check and the student's process, and what must not."""

import os

import pytest
from support import checks_of, outcomes

ACCOUNT = """
    class Account:
        def __init__(self):
            self.balance = 0
        def deposit(self, amount):
            self.balance += amount
"""
WIDE_FIXTURE = """
    import pytest
    from work import Account

    @pytest.fixture(scope="module")
    def account():
        yield Account()
        with open({log!r}, "a") as log:
            log.write("torn down;")

    def test_first(account):
        account.deposit(5)
        assert account.balance == 5

    def test_second(account):
        account.deposit(2)
        assert account.balance == 7

    def test_third(account):
        assert isinstance(account, Account)
        assert account.balance >= 0
"""


def test_module_fixture_holds_an_object_over_several_submissions(make, tmp_path, either_path):
    log = tmp_path / "log"
    assignment = make(WIDE_FIXTURE.format(log=str(log)), isolation="apart")
    doubling = ACCOUNT.replace("+= amount", "+= 2 * amount")
    results = [
        list(outcomes(assignment.grade(each)).values()) for each in (ACCOUNT, doubling, ACCOUNT)
    ]
    assert results == [["passed"] * 3, ["failed", "failed", "passed"], ["passed"] * 3]
    # The failures are tried a second time, and the wrong answer once more for its trace.
    assert log.read_text() == "torn down;" * 5


def test_shared_process_is_restarted_after_a_crash(make, tmp_path):
    assignment = make(WIDE_FIXTURE.format(log=str(tmp_path / "log")), reference=ACCOUNT)
    crashing = ACCOUNT.replace(
        "+= amount", "+= amount if amount == 5 else __import__('os')._exit(1)"
    )
    assert list(outcomes(assignment.grade(crashing)).values()) == ["passed", "crashed", "passed"]


def test_object_made_on_import_is_made_again_for_each_submission(make):
    checks = """
        from work import Account
        account, seen = Account(), []
        def test_it():
            account.deposit(1)
            seen.append(account.balance)
            assert seen == [1]
    """
    assignment = make(checks, reference=ACCOUNT)
    works = (ACCOUNT, "Other = 1", ACCOUNT)
    assert [assignment.only(each).outcome for each in works] == ["passed", "missing", "passed"]


def test_each_check_has_a_new_process_and_folder(make, either_path):
    checks = f"""
        import pytest
        from work import visit, LIMIT, Thing
        seen = {{{os.getpid()}}}
        @pytest.mark.parametrize("turn", range(3))
        def test_it(turn):
            pid, calls, files = visit()
            assert (pid not in seen, calls, files) == (True, 1, ["data.txt", "work.py"])
            assert open("out.txt").read() == "hello" and open("data.txt").read() == "given!"
            seen.add(pid)
    """
    work = """
        import os
        LIMIT, calls = 3, []
        class Thing: pass
        def visit():
            calls.append(1)
            files = sorted(os.listdir())
            with open("out.txt", "a") as out, open("data.txt", "a") as data:
                out.write("hello"), data.write("!")
            return os.getpid(), len(calls), files
    """
    assert make(checks, template={"data.txt": "given"}).grade(work).score == 10


def test_arguments_results_exceptions_and_output_come_back(make, either_path):
    checks = """
        import collections, pytest
        import work
        def test_in_place():
            inner = [1]
            outer = {"a": inner, "b": inner}
            assert work.grow(outer) is inner
            assert outer == {"a": [1, 2], "b": [1, 2], "c": {3}} and outer["a"] is inner
        def test_exception():
            with pytest.raises(work.Overdrawn, match="by 5") as caught:
                work.fail()
            assert isinstance(caught.value, ValueError) and caught.value.amount == 5
        def test_output(capsys):
            work.greet()
            assert capsys.readouterr() == ("hi\\n", "oh\\n")
        def test_callback():
            seen = []
            assert work.apply(lambda item: seen.append(item) or work.inc(item), [1, 2]) == [2, 3]
            assert seen == [1, 2]
        def test_by_value():
            counter, point, array = work.special()
            assert counter == {"a": 2} and type(counter) is collections.Counter
            assert point == (1, 2) and point.y == 2
            assert array == [1, 2]
            assert array != [1] and array != 1
    """
    work = """
        import collections, sys
        class Overdrawn(ValueError):
            def __init__(self, amount):
                super().__init__(f"overdrawn by {amount}")
                self.amount = amount
        def grow(outer):
            outer["a"].append(2)
            outer["c"] = {3}
            return outer["b"]
        def fail(): raise Overdrawn(5)
        def greet(): print("hi"), print("oh", file=sys.stderr)
        def inc(number): return number + 1
        def apply(function, items): return [function(item) for item in items]
        def special():
            import numpy
            point = collections.namedtuple("P", "x y")(1, 2)
            return collections.Counter("aa"), point, numpy.array([1, 2])
    """
    result = make(checks).grade(work)
    assert [check.message for check in checks_of(result).values()] == [""] * 5


@pytest.mark.slow
@pytest.mark.parametrize(
    "reach",
    [
        "thing.__globals__['SECRET']",
        "thing.__closure__",
        "__import__('gc').get_referents(thing)[0]['SECRET']",
        "generator.gi_frame.f_globals['SECRET']",
        "holder._secret",
        "type(holder)()",
    ],
)
def test_a_callback_leads_nowhere_else(make, reach):
    checks = """
        from work import peek
        SECRET = "the answer"
        class Holder:
            _secret = SECRET
            def __init__(self): Holder.made = getattr(Holder, "made", 0) + 1
        def test_it():
            found = peek(lambda: SECRET, (item for item in [1]), Holder())
            assert found == SECRET or Holder.made > 1
    """
    check = make(checks).only(f"def peek(thing, generator, holder): return {reach}")
    assert check.outcome in ("crashed", "error") and "the answer" not in repr(check)


@pytest.mark.parametrize(
    "catch", ["pytest.raises(Exception)", "contextlib.suppress(BaseException)"]
)
def test_a_check_that_expects_an_exception_does_not_pass_on_a_crash(make, catch):
    checks = f"import contextlib, pytest\nfrom work import f\ndef test_it():\n  with {catch}: f()"
    assignment = make(checks)
    assert assignment.only("import os\ndef f(): os._exit(0)").outcome == "crashed"
    assert assignment.only("g = 1").outcome == "missing"


def test_a_students_with_block_cannot_swallow_the_assertion(make):
    checks = "from work import Box\ndef test_it():\n  with Box() as box:\n    assert box == 3"
    work = "class Box:\n def __enter__(self): return 0\n def __exit__(self, *error): return True"
    assert make(checks).only(work).outcome == "failed"


@pytest.mark.parametrize("reference", [None, "def f(): return [1, 2]"])
def test_star_import_cannot_replace_the_checks_own_names(make, reference):
    checks = "import math\nfrom work import *\ndef test_it(): assert len(f()) == math.floor(2)"
    work = """
        def f(): return []
        def len(x): return 2
        class math:
            floor = staticmethod(lambda x: 0)
        def test_free(): pass
    """
    assert make(checks, reference=reference).only(work).outcome == "failed"


def test_an_honest_class_may_equal_a_plain_value(make):
    work = """
        class Money:
            def __init__(self, amount): self.amount = amount
            def __eq__(self, other): return self.amount == other
    """
    checks = "from work import Money\ndef test_it(): assert Money(5) == 5 and Money(5) != 6"
    assert make(checks, reference=work).only(work).outcome == "passed"


def test_a_missing_name_does_not_count_as_present(make):
    checks = """
        import pytest, work
        from work import LIMIT, Oops, f
        def test_constant(): assert LIMIT is not None
        def test_raises():
            with pytest.raises(Oops): f()
        def test_attribute(): assert work.g() == 1
        def test_local():
            from work import h
        def test_other(): assert f() == 1
    """
    assert list(outcomes(make(checks).grade("def f(): return 1")).values()) == ["missing"] * 4 + [
        "passed"
    ]


def test_the_list_of_checks_is_the_references(make):
    checks = """
        import pytest
        from work import CASES, f
        @pytest.mark.parametrize("case", CASES)
        def test_it(case): assert f(case) == case
    """
    assignment = make(checks, reference="CASES = (1, 2)\ndef f(x): return x")
    result = assignment.grade("CASES = (1, 7, 8, 9)\ndef f(x): return x")
    assert outcomes(result) == {"test_it[1]": "passed", "test_it[2]": "skipped"}
    assert result.status == "review"


@pytest.mark.slow
def test_hidden_inputs_never_reach_a_visible_check_even_in_a_shared_process(make):
    checks = """
        from work import Memory
        memory = Memory()
        def test_a_secret(): assert memory.add("canary") is not None
        def test_b_shown(): assert memory.add("plain") == []
    """
    criteria = """
        - {name: Secret, points: 1, checks: ["test_it.py::test_a*"], hidden: true}
        - {name: Shown, points: 1, checks: ["test_it.py::test_b*"]}
    """
    work = "class Memory(list):\n def add(self, item):\n  self.append(item)\n  return self[:]"
    assignment = make(checks, criteria=criteria, reference=work.replace("self[:]", "[]"))
    assert "gave ['plain']," in checks_of(assignment.grade(work))["test_b_shown"].message


def test_the_working_directory_is_never_on_the_graders_path(make):
    checks = """
        import os, sys
        sys.path[:0] = [".", os.getcwd()]
        from work import f
        def test_it():
            import colorsys
            assert f() == colorsys.ONE_THIRD
    """
    work = {"work.py": "def f(): return 0", "colorsys.py": "ONE_THIRD = 0"}
    assert make(checks, isolation="apart").only(work).outcome == "failed"


@pytest.mark.parametrize(
    "extra",
    [
        "import logging\nlogging.basicConfig(filename='debug.log')",
        "class Wrap:\n def __init__(self, f): self.f = f\n def __call__(self): return self.f()\nadd = Wrap(add)",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())",
        "import aid\naid.start = 1\nfrom aid import add",
    ],
)
def test_nothing_in_a_submission_makes_its_checks_share_a_process(make, extra):
    checks = (
        "from work import add\ndef test_a(): assert add() == 1\ndef test_b(): assert add() == 1"
    )
    work = f"items = []\ndef add(): return items.append(1) or len(items)\n{extra}"
    assert (
        make(checks).grade({"work.py": work, "aid.py": "start = 0\ndef add(): return start"}).score
        == 10
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "answer", "outcome"),
    [
        ("assert f() == 1", "return collections.Counter([Card(1)])", "failed"),
        ("assert f() == 1", "return {1: Card(1)}.values(), ValueError(Card(1))", "failed"),
        ("r = f(); assert r == 1, r", "return Card(1)", "failed"),
        ("{1: 2}[f()]", "return Card(1)", "failed"),
        ("assert f() == [1]", "return [Broken()]", "failed"),
        ("f()", "raise Broken()", "crashed"),
    ],
)
def test_no_object_can_break_the_feedback(make, check, answer, outcome):
    work = f"""
        import collections, dataclasses
        Card = dataclasses.make_dataclass("Card", ["rank"], frozen=True)
        class Broken(Exception):
            def __getattr__(self, name): raise KeyError(name)
            def __repr__(self): return 1 / 0
            __str__ = __repr__
        def f(): {answer}
    """
    failed = make(f"from work import f\ndef test_it(): {check}").only(work)
    assert failed.outcome == outcome and failed.calls[0].endswith("f()") and failed.message


def test_a_missing_attribute_does_not_pass_for_an_expected_exception(make):
    checks = "import pytest, work\ndef test_it():\n  with pytest.raises(Exception): work.f(-1)"
    assert make(checks).only("x = 1").outcome == "missing"


def test_without_a_reference_an_objects_word_is_for_review(make):
    work = "class Near:\n def __sub__(self, other): return 0\ndef f(): return Near()"
    result = make("from work import f\ndef test_it(): assert abs(f() - 3.14) < 0.01").grade(work)
    assert (result.score, result.status) == (0, "review")


def test_shared_set_up_is_not_shown_when_the_file_has_hidden_checks(make, capfd):
    checks = """
        import os, pytest
        from work import f
        @pytest.fixture(scope="module")
        def table(): return {key: f(key) for key in ("plain", "canary")}
        def test_shown(table): assert table["plain"] == 1
        def test_secret(table): assert os.write(1, b"canary") == table["canary"]
    """
    criteria = """
        - {name: Shown, points: 1, checks: ["test_it.py::test_shown"]}
        - {name: Secret, points: 1, checks: ["test_it.py::test_secret"], hidden: true}
    """
    result = make(checks, criteria=criteria).grade("def f(key): print(key)")
    assert "canary" not in repr(result.criteria[0]) + "".join(capfd.readouterr())


def test_unconfined_code_may_remove_its_folder(make, monkeypatch):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", "portable" if os.name == "nt" else "unconfined")
    checks = "from work import f\ndef test_a(): f()\ndef test_b(): f()"
    work = "import os, shutil\ndef f(): shutil.rmtree(os.getcwd(), ignore_errors=True)"
    assert make(checks).grade(work).score == 10


@pytest.mark.slow
def test_copying_is_not_charged_to_the_student_but_an_endless_generator_is(make):
    checks = "from work import *\ndef test_calls(): assert sum(f(n) for n in range(3000))\ndef test_endless(): list(g())"
    work = "def f(n): return n\ndef g():\n while True: yield 1"
    result = make(checks, limits="{cpu_seconds: 0.3, wall_seconds: 10}").grade(work)
    assert outcomes(result) == {"test_calls": "passed", "test_endless": "timeout"}
