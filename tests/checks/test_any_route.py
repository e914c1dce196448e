"""A verdict depends neither on a check's position, nor on a word in it, nor on how it runs."""

import pytest
from support import checks_of, grade, outcomes, write

from grader.checks.source.analysis import Analysis
from grader.checks.source.statements import CheckFiles
from grader.model.check import Check

slow = pytest.mark.slow
both_ways = pytest.mark.parametrize("isolation", ["apart", "together"])

EVENS = "def evens(numbers): return [each for each in numbers if each % 2 == 0]"
LEAKS = "found = []\ndef evens(numbers):\n found.extend(it for it in numbers if it % 2 == 0)\n return found"
EMPTIES = "def evens(numbers):\n found = [it for it in numbers if it % 2 == 0]\n numbers.clear()\n return found"
PLAIN_DATA = {
    "module fixture": """
        @pytest.fixture(scope="module")
        def numbers():
            made = []
            made.extend([1, 2, 3, 4])
            return made
        def test_a(numbers): assert evens(numbers) == [2, 4]
        def test_b(numbers): assert evens(numbers) == [2, 4]
    """,
    "setUpClass": """
        class TestIt(unittest.TestCase):
            @classmethod
            def setUpClass(cls): cls.numbers = [1, 2, 3, 4]
            def test_a(self): assert evens(self.numbers) == [2, 4]
            def test_b(self): assert evens(self.numbers) == [2, 4]
    """,
    "a list that a check changes": """
        NUMBERS = [1, 2, 3, 4]
        def test_a(): NUMBERS.reverse(); del NUMBERS[0]; assert evens(NUMBERS) == [2]
        def test_b(): assert evens(NUMBERS) == [2, 4]
    """,
    "one list for two cases": """
        @pytest.mark.parametrize("numbers", [[1, 2]])
        @pytest.mark.parametrize("again", [1, 2])
        def test_a(numbers, again): assert evens(numbers) == [2]
    """,
    "an object of the checks": """
        class Bag:
            items = None
            def __iter__(self): return iter(self.items)
            def clear(self): self.items = []
        BAG = Bag()
        BAG.items = [1, 2]
        def test_a(): assert evens(BAG) == [2]
        def test_b(): assert evens(BAG) == [2]
    """,
    "a fixture that each check changes": """
        @pytest.fixture
        def numbers(): return [1, 2]
        def test_a(numbers): numbers.append(4); assert evens(numbers) == [2, 4]
        def test_b(numbers): numbers.append(6); assert evens(numbers) == [2, 6]
    """,
}


def with_imports(checks):
    return "\n        import pytest, random, unittest\n        from work import *" + checks


@slow
@both_ways
@pytest.mark.parametrize("name", PLAIN_DATA)
def test_plain_data_in_a_fixture_shares_nothing(make, name, isolation):
    assignment = make(with_imports(PLAIN_DATA[name]), reference=EVENS, isolation=isolation)
    results = [assignment.grade(work) for work in (LEAKS, EMPTIES)]
    assert [(it.score, it.status) for it in results] == [(10, "graded")] * 2


@slow
@both_ways
@pytest.mark.parametrize("setting_up", ["evens([])", "open('log.txt', 'w').close()"])
def test_a_wide_fixture_that_uses_the_work_or_writes_a_file_is_shared(make, setting_up, isolation):
    checks = f"""
        @pytest.fixture(scope="module", autouse=True)
        def ready(): {setting_up}
        def test_a(): assert evens([2]) == [2]
        def test_b(): assert evens([4]) == [4]
    """
    result = make(with_imports(checks), reference=EVENS, isolation=isolation).grade(LEAKS)
    assert (outcomes(result), result.status) == ({"test_a": "passed", "test_b": "failed"}, "graded")


@slow
@both_ways
def test_a_failure_that_only_sharing_causes_is_for_review(make, isolation):
    checks = """
        from work import evens
        def test_a(): global seen; seen = 1; assert evens([2]) == [2]
        def test_b(): assert evens([4]) == [4]
    """
    result = make(checks, reference=f"found = []\n{EVENS}", isolation=isolation).grade(LEAKS)
    assert result.status == "review" and "on its own" in checks_of(result)["test_b"].message


@slow
def test_identical_checks_that_name_a_class_end_alike(make):
    body = "assert one() == 1 and type(Card) is type"
    checks = f"from work import Card, one\ndef test_a(): {body}\ndef test_b(): {body}\ndef test_c(): assert one() == 2"
    result = make(checks).grade("class Card: pass\ndef one(): return 1")
    assert outcomes(result) == {"test_a": "error", "test_b": "error", "test_c": "failed"}


@slow
@both_ways
def test_a_seed_on_import_reaches_every_check(make, isolation):
    checks = """
        random.seed(5)
        def test_a(): assert roll() == 653159
        def test_b(): assert roll() == 653159
    """
    work = "import random\ndef roll(): return random.randrange(10**6)"
    assert make(with_imports(checks), isolation=isolation).grade(work).score == 10


IDENTITY = """
        @pytest.mark.parametrize("value", ["two words", 10**6, 2.5, (1, "a"), b"ab", frozenset("ab")])
        def test_first(value): assert first([value]) is value
        def test_kept():
            box, text = Box(), "two words"
            box.put(text)
            assert box.get() is text and box.get() is box.get()
        def test_many():
            for number in range(3000):
                text = f"card {number}"
                assert first([text]) is text
        def test_copied():
            pair = (1, 2)
            assert copied([pair]) is not pair
"""
KEEPS = """
def first(items): return items[0]
def copied(items): return (*items[0],)
class Box:
    def put(self, item): self.item = item
    def get(self): return self.item
"""
MIXES_UP = """
import pickle
def first(items): return pickle.loads(pickle.dumps(items[0]))
def copied(items): return items[0]
class Box:
    def put(self, item): self.item = item
    def get(self): return first([self.item])
"""


@slow
@both_ways
def test_is_tells_a_value_from_its_copy(make, isolation):
    assignment = make(with_imports(IDENTITY), isolation=isolation)
    assert set(outcomes(assignment.grade(KEEPS)).values()) == {"passed"}
    assert set(outcomes(assignment.grade(MIXES_UP)).values()) == {"failed"}


@slow
@both_ways
def test_is_knows_an_imported_constant(make, isolation):
    checks = "from work import NONE, find\ndef test_a(): assert find() is NONE\ndef test_b(): assert find() is NONE"
    assignment = make(checks, isolation=isolation)
    assert assignment.grade("NONE = 'not found'\ndef find(): return NONE").score == 10
    assert assignment.grade("NONE = 'not found'\ndef find(): return NONE.lower()").score == 0


@slow
def test_a_check_together_is_not_charged_the_time_of_those_before_it(make):
    checks = (
        "import pytest, work\n@pytest.mark.parametrize('n', range(5))\ndef test_it(n): work.f()"
    )
    work = "import time\ndef f():\n end = time.process_time() + 0.2\n while time.process_time() < end: pass"
    assert make(checks, isolation="together", limits="{cpu_seconds: 0.5}").grade(work).score == 10


@slow
@pytest.mark.parametrize("on_import", ["", "import os; kept = os.pipe()"])
def test_a_check_together_finds_nothing_that_another_left(make, on_import):
    checks = "import pytest, work\n@pytest.mark.parametrize('n', range(3))\ndef test_it(n): assert work.f() == (1, 'x')"
    work = f"""{on_import}
import os
calls = []
def f():
    calls.append(1)
    open('out.txt', 'a').write('x')
    if 'kept' in globals():
        os.write(kept[1], b'xx')
        return len(os.read(kept[0], 9)) - 1, 'x' * (os.write(kept[1], b'x') * len(calls))
    return len(calls), open('out.txt').read()
"""
    result = make(checks, isolation="together").grade(work)
    assert (result.score, result.status) == (10, "graded")


@slow
def test_a_method_is_looked_up_anew_for_each_call(make):
    checks = """
        def test_it():
            box = Box()
            assert [box.size(), box.size()] == [1, 1]
            box.change()
            assert box.size() == 2 and Box().size() == 1
            box.size = 3
            assert box.size == 3
            with pytest.raises(TypeError): box.size()
            assert Box().size() == 5
    """
    work = "class Box:\n def size(self): return 1\n def change(self): self.size = lambda: 2"
    check = make(with_imports(checks), reference=None, isolation="apart").only(work)
    assert "size()` gave 1, but 5 was expected" in check.message
    assert check.definition.function == "Box.size"


def needs_of(tmp_path, body, arguments="", reference=b"def eval(text): pass"):
    source = (
        f"import pytest\nfrom work import *\n{body}"
        if "def test_it" in body
        else (f"import pytest\nfrom work import *\ndef test_it({arguments}): {body}")
    )
    folder = write(tmp_path / "assignment" / "checks", {"test_it.py": source})
    analysis = Analysis(CheckFiles(folder, {"work": "work.py"}), {}, {"work.py": reference})
    return analysis.with_needs([Check("test_it.py::test_it", "", "test_it.py")])[0].needs


@pytest.mark.parametrize(
    ("arguments", "body"),
    [
        ("", "Shell().chdir('home')"),
        (
            "monkeypatch",
            "monkeypatch.setattr('builtins.input', str); shell = Shell(); shell.setenv('a', 'b')",
        ),
        (
            "",
            "table = Table(); table.setitem(1, 2); table.setattr('a', 1); table.caplog; table.mocker",
        ),
        ("", "spare = [1]; del spare"),
        ("", "vars = {'x': 1}; assert value_of('x', vars)"),
        ("", "assert eval('1 + 1') == 2"),
        ("", "assert is_special('__init__')"),
    ],
)
def test_a_word_is_no_reason_to_run_together(tmp_path, arguments, body):
    assert needs_of(tmp_path, body, arguments).reason == ""


@pytest.mark.parametrize(
    "source",
    [
        "def test_it(monkeypatch): monkeypatch.chdir('..')",
        "def test_it(monkeypatch):\n with monkeypatch.context() as patch: patch.setenv('A', 'b')",
        "def test_it(): pytest.MonkeyPatch().setenv('A', 'b')",
        "def go(where, patch): patch.chdir(where)\ndef test_it(monkeypatch): go('..', monkeypatch)",
        "@pytest.fixture\ndef patch():\n with pytest.MonkeyPatch.context() as it: yield it\ndef test_it(patch): patch.setenv('A', 'b')",
        "def test_it(request): request.getfixturevalue('monkeypatch').chdir('..')",
        "def test_it(monkeypatch): patch, other = monkeypatch, 1; patch.setenv('A', 'b')",
        "from pytest import MonkeyPatch as Patch\ndef test_it(): Patch().setenv('A', 'b')",
        "import os\ndef test_it(): names = os.environ; names['A'] = 'b'",
        "def test_it(caplog): pass",
        "def test_it(): assert hasattr(Box(), '__slots__')",
        "def test_it(): assert vars(Box())",
    ],
)
def test_the_real_thing_still_is_one(tmp_path, source):
    needs = needs_of(tmp_path, source)
    assert needs.reason and needs.strength != "guess"


def test_deleting_an_object_is_only_a_guess_and_can_be_confirmed(tmp_path):
    needs = needs_of(tmp_path, "box = Box(); del box; assert Box.count == 0")
    assert (needs.strength, needs.is_safe_apart) == ("guess", True)


@pytest.mark.parametrize("files", ["main.rs", "main.rs, helper.py", "main.c, helper.py", "main"])
def test_a_program_in_another_language_is_refused(tmp_path, files):
    program = files.partition(",")[0]
    rubric = (
        f"{{files: [{files}], criteria: [{{name: A, points: 1, program: {program}, cases: runs}}]}}"
    )
    cases = {"assignment/checks/runs/a.in": "", "assignment/checks/runs/a.out": ""}
    write(tmp_path, {"rubric.yaml": rubric, f"work/{program}": "fn main() {}", **cases})
    run = grade("work", cwd=tmp_path)
    assert run.returncode == 2 and f"{program} is in" in run.stderr


def test_a_check_that_runs_such_a_program_is_for_review(make):
    checks = "from grader import run_program\ndef test_it(): run_program('main.rs')"
    result = make(checks, files="main.rs").grade({"main.rs": "fn main() {}"})
    assert result.status == "review" and "no language" in checks_of(result)["test_it"].message


@slow
def test_a_slow_right_answer_keeps_its_time_after_two_endless_ones(make):
    checks = "import pytest, work\n@pytest.mark.parametrize('n', [0, 1, 2, 9])\ndef test_it(n): work.f(n)"
    work = "import time\ndef f(n):\n while n < 9: pass\n while time.process_time() < 0.3: pass"
    found = checks_of(make(checks, limits="{cpu_seconds: 0.6}").grade(work))
    assert found["test_it[9]"].outcome == "passed"
    assert (found["test_it[2]"].outcome, found["test_it[2]"].cut_short) == ("timeout", True)
