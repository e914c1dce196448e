"""The words that a student reads."""

import pytest

from grader.model.result import Cells, redacted
from grader.reports.html import render_report
from grader.reports.problems import problems_of
from grader.reports.terminal import summary

RETURNS = "from work import f\ndef test_it(): assert f([3, 1, 2]) == {}"
IN_PLACE = "from work import f\ndef test_it():\n a = [3, 1, 2]\n f(a)\n assert a == {}"


@pytest.mark.parametrize(
    ("check", "body", "message"),
    [
        (RETURNS.format(6), "pass", "`f` is still empty. Write it first."),
        (RETURNS.format(6), "raise NotImplementedError", "`f` is still empty. Write it first."),
        (RETURNS.format(6), "print('Sum:', sum(items))", "`f([3, 1, 2])` gave None, but 6 was expected. It printed the answer, but did not return it. Use `return`: `print` only shows a value."),
        (RETURNS.format(6), "print(16)", "`f` has no `return` with a value, so it gives None."),
        (RETURNS.format(6), "for x in items:\n  if x > 5: return x", "`f` can reach its end without meeting a `return`, and then it gives None. Follow this call through your code."),
        (RETURNS.format([1, 2, 3]), "return items.sort()", "Line 2 returns what `sort` gives, and that is always None."),
        (RETURNS.format(6), "return '6'", "That looks right, but it is a string, and it must be a whole number."),
        (RETURNS.format([1, 2]), "return 1, 2", "That looks right, but it is a tuple, and it must be a list."),
        (RETURNS.format([1, 2, 3]), "return items[:]", "These are the right items, but in the wrong order."),
        (RETURNS.format([1, 2, 3]), "return [3, 2, 1]", "These are the right items, but in reverse order."),
        (RETURNS.format([3, 1, 2, 9]), "return [0] + items", "The items are shifted by one: there is an extra 0 at the start, and 9 is missing at the end."),
        (RETURNS.format('"it\'s"'), "return 'it\u2019s'", "It has a curly apostrophe (\u2019) where a straight apostrophe (') is expected."),
        (IN_PLACE.format([1, 2, 3]), "return sorted(items)", "After `f([3, 1, 2])`, `items` is [3, 1, 2], but [1, 2, 3] was expected. It returned a new list, and left `items` unchanged. It must change the list that it is given, in place."),
        (IN_PLACE.format([1, 2, 3]), "items = sorted(items)", "`items = …` on line 2 makes the name mean a new list; the caller's stays as it was. Change its items instead, in place."),
        (IN_PLACE.format([1, 2, 0]), "print(items[1:] + [0])", "It left `items` as it was. Printing does not change it."),
        (IN_PLACE.format([1, 2, 0]), "items.pop(0)", "It made `items` shorter, but the list must keep its length."),
        ("import pytest\n" + RETURNS.format("pytest.approx(2)"), "print(sum(items) / 3)", "gave None, but about 2 was expected. It printed the answer, but did not return it. Use `return`: `print` only shows a value."),
        (IN_PLACE.format([3, 1, 2]), "items.sort()", "It changed `items`, which it should leave as it is."),
        (RETURNS.format(6), "at = len(items)\n return items[at]", "Your code raised IndexError at work.py, line 3: list index out of range. That position is not in the list: the first is 0, and the last is its length minus 1. At that moment, `items` was [3, 1, 2] and `at` was 3."),
        (RETURNS.format(6), "return 'Sum: ' + 6", "`+` cannot join a string and a whole number: both sides must be of one kind."),
        (RETURNS.format(6), "return itmes", "Nothing is called `itmes` at that point. Did you mean `items`?"),
        (RETURNS.format(6), "return math.pi", "Nothing is called `math` at that point. Check the spelling, and that it is set or imported before it is used."),
        (RETURNS.format(6), "rest = items[3:]\n return rest[0]", "`rest` is empty, so it has no item at any position. At that moment, `rest` was []."),
        (RETURNS.format(6), "for x in list: pass", "`list` is the name of one of Python's types, not of a variable of yours."),
        (RETURNS.format([0, 3, 1, 2]), "return items + [0]", "These are the right items, but in the wrong order."),
        (RETURNS.format(6), "total += 1", "`total` is used before this function has given it a value."),
        (RETURNS.format(6), "return items.sort().pop()", "`sort` changes the list and gives None, so nothing more can be done with its result. At that moment, `items` was [1, 2, 3]."),
        (RETURNS.format(6), "if items\n  return 6", "Python cannot read your file at work.py, line 2 (SyntaxError: expected ':'). That line needs a colon at its end."),
        (RETURNS.format(6), "return sum(items", "A `(` opens there, and is never closed."),
        (RETURNS.format(6), "x = 1\n   return x", "That line is indented more than it should be."),
        ("import pytest, work\ndef test_it():\n with pytest.raises(ValueError): work.f([])", "return 0", "`f([])` should raise ValueError, but it did not."),
        ("import work\ndef test_it(): assert work.f([1])[0] == 1", "items.pop()", "`f` has no `return` with a value, so it gives None."),
        ("import unittest, work\nclass T(unittest.TestCase):\n def test_it(self): self.assertEqual(6, work.f([1]))", "return 4", "`f([1])` gave 4, but 6 was expected."),
    ],
)  # fmt: skip
def test_diagnosis(make, check, body, message):
    assert make(check).only(f"def f(items):\n {body}").message.endswith(message)


@pytest.mark.parametrize(
    ("check", "body"),
    [
        (RETURNS.format(6), "return 5"),
        (RETURNS.format(6), "print(6)\n return 2"),
        (RETURNS.format(6), "return {}.get(1)"),
        (RETURNS.format(6), "if items: return items.clear()\n else: return 1"),
        (RETURNS.format([1, 1, 1, 0]), "return [2, 1, 1, 1]"),
        (RETURNS.format([1, 2]), "return (2, 3)"),
        (IN_PLACE.format([1, 2, 3]), "items[0] = 7\n return [1]"),
    ],
)
def test_no_diagnosis_without_evidence(make, check, body):
    assert make(check).only(f"def f(items):\n {body}").message.endswith(" was expected.")


@pytest.mark.parametrize(
    ("work", "message"),
    [
        ("def f(a, b): return 1", "`f` has 2 parameters, but the assignment calls it with 1."),
        ("def f(): return 1", "`f` has 0 parameters, but the assignment calls it with 1."),
        ("class A:\n def f(items): pass\nf = A().f", "`A.f` has 1 parameter, but needs 2: first `self`, then the 1 that the assignment passes."),
        ("def F(a): return 1", "work.py does not define `f`. It has `F`: the name must be exactly `f`."),
        ("def f(a): return 6\nname = input()", 'line 2 runs as soon as the file is imported. Put the code that runs your program under `if __name__ == "__main__":`.'),
        ("def f(a): return 6\ndef play():\n while True: print('turn')\nplay()", "line 4 runs as soon as the file is imported."),
    ],
)  # fmt: skip
def test_mistakes_outside_the_body(make, work, message):
    assert message in make(RETURNS.format(6)).only(work).message


def test_a_placeholder_from_the_template_is_the_stub(make):
    stub = "def f(items):\n return 0"
    assignment = make(RETURNS.format(6), template=stub, reference="def f(items): return 6")
    assert assignment.only(stub + "\nx = 1").message == "`f` is still empty. Write it first."


SEVERAL = """
    import pytest
    from work import f
    from other import g
    @pytest.mark.hint("Count by hand.")
    @pytest.mark.parametrize("items", [[1, 2, 3], [1], [4, 5]])
    def test_f(items): assert f(items) == len(items)
    def test_g(): assert g() == 1
"""
CRITERIA = """
    - {name: F, points: 3, checks: ["test_it.py::test_f"], hint: "Start at `0`."}
    - {name: G, points: 1, checks: ["test_it.py::test_g"]}
"""


def test_one_cause_is_one_problem_with_a_telling_example_and_the_hints(make):
    assignment = make(SEVERAL, criteria=CRITERIA, files="work.py, other.py")
    result = assignment.grade(
        {"work.py": "def f(items): return len(items) + 1", "other.py": "def g(:"}
    )
    first, second = problems_of(result)
    assert first.lead.id == "test_it.py::test_g"  # a file that Python cannot read comes first
    assert (second.lead.calls, len(second.others)) == (["f([1, 2, 3])"], 2)
    assert second.lead.message.endswith("Each of its wrong answers is exactly one too high.")
    assert "Hint: Count by hand.\n  Hint: Start at `0`." in summary(result)
    page = render_report(result, {})
    assert page.index("Fix this first.</strong> Python cannot read") < page.index("Criterion")
    assert "2 more checks fail for the same reason" in page and "Start at <code>0</code>." in page


def test_unexplained_failures_are_not_said_to_share_a_cause(make):
    assignment = make(SEVERAL, criteria=CRITERIA, files="work.py, other.py")
    page = render_report(assignment.grade({"work.py": "def f(items): return 2"}), {})
    assert "1 more check fails in the same function" in page and "one too" not in page


def test_a_hidden_criterions_hint_stays_hidden(make):
    criteria = "- {name: A, points: 1, checks: [test_it.py], hidden: true, hint: canary}"
    assert "canary" not in repr(
        redacted(make(RETURNS.format(6), criteria=criteria).grade("f = len"))
    )


@pytest.mark.slow
def test_lists_are_cells_cut_around_the_difference(make):
    check = make(IN_PLACE.format([1, 2, 0])).only("def f(items): items[:2] = items[1:]")
    assert check.comparison.cells == Cells(["1", "2", "0"], ["1", "2", "2"], [2], ["3", "1", "2"])
    long = make(RETURNS.format("list(range(1000))")).only(
        "def f(_): return [*range(700), 0, *range(701, 1000)]"
    )
    cells = long.comparison.cells
    assert (cells.start, cells.differing, cells.expected[3], cells.more) == (697, [3], "700", 289)
    assert [span.text for span in long.comparison.expected if span.differs] == ["700"]
    assert sum(len(span.text) for span in long.comparison.actual) < 260


CASE = "import unittest\nfrom work import *\nclass T(unittest.TestCase):\n def test_it(self): {}"


@pytest.mark.parametrize(
    ("check", "work", "message"),
    [
        ("self.assertEqual(3, len(f()))", "def f(): return [1, 2]", "`len(f())` is 2, but 3 was expected."),
        ("w = [1]; assert w == list(f())", "def f(): return (2,)", "`list(f())` is [2], but [1] was expected."),
        ("self.assertEqual(f(), 'a : b')", "def f(): return 'a : c'", "`f()` gave 'a : c', but 'a : b' was expected."),
        ("self.assertEqual(f(), 1, 'Count again.')", "def f(): return 3", "Count again."),
        ("top = f(); g(); assert top == 1", "def f(): [1]\ndef g(): [2]", "`top` is None, but 1 was expected."),
        ("a = [1]; f(a); g(a); assert a == [1]", "def f(a): return a + [2]\ndef g(a): a.pop()", "After these calls, `a` is [], but [1] was expected."),
        ("r = f(); g(); assert r == 2", "def f(): return 9\ndef g(): pass", "`r` is 9, but 2 was expected."),
        ("assert f(0) == 0", "def f(x):\n print('x is', x)\n return {}.get(x)", "`f(0)` gave None, but 0 was expected."),
    ],
)  # fmt: skip
def test_the_right_side_and_the_right_call_are_blamed(make, check, work, message):
    assert make(CASE.format(check)).only(work).message == message


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("", "it defines `main`, but never calls it"),
        ("main", "it defines `main`, but never calls it"),
        ("if __name__ == 'main':\n main()", "Line 2 must compare `__name__` with exactly"),
    ],
)
def test_a_program_that_never_starts_is_one_problem(make, ending, message):
    checks = """
        from grader import assert_transcript, run_program
        def test_a(): assert_transcript(run_program("work.py"), "a")
        def test_b(): assert "b" in run_program("work.py").text
    """
    (problem,) = problems_of(make(checks).grade(f"def main(): print('a')\n{ending}"))
    assert problem.lead.message.startswith("work.py printed nothing")
    assert message in problem.lead.message


def test_a_function_inside_another_is_pointed_out(make):
    check = make(RETURNS.format(6)).only("def g():\n return 1\n def f(items): return 6")
    assert "Line 3 is indented, which puts it inside another function." in check.message


@pytest.mark.parametrize(
    "comparison",
    ["assert open('out.txt').read() == '1\\n2\\n'", "assert_transcript(read_transcript('out.txt'), '1\\n2')"],
)  # fmt: skip
def test_a_written_file_is_called_by_its_name(make, comparison):
    assignment = make(
        f"from grader import *\ndef test_it():\n run_program('work.py')\n {comparison}"
    )
    wrong = assignment.only("print('1\\n3', file=open('out.txt', 'w'))")
    assert wrong.message == 'Line 2 of the file out.txt is "3", but should be "2".'
    assert "there was no file out.txt" in assignment.only("print(1)").message
