"""A cause is stated only on evidence, and the line that a card names is the one to look at."""

import msgspec
import pytest
from support import SAMPLES, checks_of, grade, notebook

from grader.feedback.marking import mark
from grader.model.result import Result, Span
from grader.reports.problems import problems_of


def one_card(make, checks, work, **keys):
    return make(checks, **keys).only(work)


def test_a_prompt_without_its_space_is_blamed_and_not_the_next_print(make):
    checks = "from grader import *\ndef test_it(): assert_transcript(run_program('work.py', [2]), 'Age? 2\\n3')"
    card = one_card(make, checks, "age = int(input('Age?'))\nprint(age + 1)")
    assert (card.replay.role, card.line.number) == ("Asked at", 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "question"),
    [
        ("pass", "the loop on line 3 ever end"),
        ("row -= 1", "each of the loops on line 3 and line 5 end"),
    ],
)
def test_an_inner_loop_that_ends_is_not_blamed(make, step, question):
    work = f"def f():\n row = 0\n while row < 2:\n  at = 0\n  while at < 9999: at += 1\n  {step}"
    checks = "from work import f\ndef test_it(): f()"
    assert question in one_card(make, checks, work, limits="{cpu_seconds: 0.2}").message


@pytest.mark.parametrize(("branch", "is_reason"), [("n += 0", False), ("return 0", True)])
def test_a_condition_is_a_reason_only_if_it_decides(make, branch, is_reason):
    work = f"def f(n):\n noise = 7\n if n < 0:\n  {branch}\n total = n + 1\n return total"
    card = one_card(make, "from work import f\ndef test_it(): assert f(1) == 5", work)
    assert ("`n < 0`" in card.replay.reason) == is_reason
    assert not [change for change in card.replay.changes if "noise" in change.values]
    assert 5 in [line.number for line in card.replay.leading]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("if a && b: pass", "as `and`"), ("i++", "no `++`"), ("my-count = 0", "`my-count` is no name"),
        ("if a:\n  b\n  else:\n    c", "must line up with its `if`"), ("if a:\n  b\nc\nelse:\n  d", "belongs to no `if`"),
        ("print('a && b' 3)", "Python cannot read"),
    ],
)  # fmt: skip
def test_syntax_from_other_languages(make, code, words):
    message = one_card(make, "def test_it(): import work", code).message
    assert words in message and "bracket" not in message and "`==`" not in message
    assert ("`and`" in message) == (words == "as `and`")


def test_doctests_tell_printing_from_a_result_and_quote_a_failed_assert(make):
    criteria = "- {name: All, points: 2, doctests: ['*.txt']}"
    checks = {"a.txt": ">>> f()\n1\n", "b.txt": ">>> assert g() > 1\n"}
    result = make(checks, criteria=criteria).grade(
        "def f(): print('here'); return 1\ndef g(): return 0"
    )
    printed, asserted = (check.message for check in result.criteria[0].checks)
    assert printed == '`f()` printed "here", but this example expects no printing.'
    assert asserted == "This did not hold: `g() > 1`."


def test_a_method_that_is_never_called_is_named(make):
    work = "def f(items):\n result = items[:]\n result.reverse\n return result"
    card = one_card(
        make, "from work import f\ndef test_it(): assert f([1, 2, 3]) == [3, 2, 1]", work
    )
    assert "`result.reverse` on line 3 only names the method" in card.message


def test_a_missing_last_character_is_marked_on_both_sides():
    assert mark("Done.", "Done") == (
        [Span("Done"), Span(".", True)],
        [Span("Done"), Span("", True)],
    )


LAB = """
    # %%
    import numpy as np, pandas as pd
    rain = pd.DataFrame({"mm": [1.0, 2.0, 3.0]}, index=list("abc"))
    # %%
    rain.loc["b", "mm"] = 9.0
    # %%
    total = rain.sum()
    # %%
    column = rain["mm"].to_numpy()
    # %% markdown
    answer = 42
"""
LAB_CHECKS = """
    import lab, numpy as np, pandas as pd
    RIGHT = pd.DataFrame({"mm": [1.0, 2.0, 3.0]}, index=list("abc"))
    def test_equals(): assert RIGHT.equals(lab.rain)
    def test_frames(): pd.testing.assert_frame_equal(RIGHT, lab.rain)
    def test_close(): assert np.allclose(lab.column, [1.2, 2, 3], atol=0.5)
    def test_total(): assert lab.total == 6
    def test_answer(): assert lab.answer == 42
"""


@pytest.mark.slow
def test_a_notebooks_wrong_values_lead_to_their_cells(make):
    counts = {f"c{at}": {"execution_count": count} for at, count in enumerate((1, 5, 3, 4), 1)}
    result = make(LAB_CHECKS, files="lab.ipynb").grade({"lab.ipynb": notebook(LAB, **counts)})
    found = checks_of(result)
    for card in (found["test_equals"], found["test_frames"]):
        assert "row 'b', column 'mm', is 9, but 2 was expected" in card.message
        assert card.actual_table.marked == card.expected_table.marked == [
            (2, 1)
        ] and card.line.cell == (2, 1)
    assert "the value at 1 is 9, but 2 was" in found["test_close"].message
    assert (
        found["test_total"].outcome == "failed" and "a whole Series" in found["test_total"].message
    )
    assert "Cell 5 would make `answer`, but it is Markdown" in found["test_answer"].message
    assert any("Cells 2 and 3 were last run out of order" in note for note in result.notes)


@pytest.mark.slow
def test_a_cell_that_raised_comes_before_what_follows_from_it(make):
    lab = notebook(
        "# %%\nother = 1\n1 / 0\n# %%\nitems = []\nitems.append({}['key'])\n# %%\nsize = len(items)"
    )
    checks = (
        "import lab\ndef test_other(): assert lab.other == 2\ndef test_size(): assert lab.size == 1"
    )
    first = problems_of(make(checks, files="lab.ipynb").grade({"lab.ipynb": lab}))[0].lead
    assert "KeyError at cell 2, line 2" in first.message and "`lab.size` is 0" in first.message


def program(make, source, name="main.cpp", cases=(("1 2", "3\n"),), limits="{}"):
    criteria = f"- {{name: Runs, points: 6, program: {name}, cases: runs}}"
    files = {
        f"runs/{at}.{kind}": text
        for at, pair in enumerate(cases)
        for kind, text in zip(("in", "out"), pair, strict=True)
    }
    return problems_of(
        make(files, files=name, criteria=criteria, limits=limits).grade({name: source})
    )


@pytest.mark.slow
def test_wrong_output_leads_to_the_line_that_printed_it_on_one_card(make):
    source = '#include <iostream>\nint main() {\n int a, b, spare = 0;\n std::cin >> a >> b;\n int sum = a - b;\n std::cout << "Sum ";\n std::cout << sum << "\\n";\n return spare; }'
    (problem,) = program(
        make, source, cases=[("1 2", "Sum 3"), ("50 20", "Sum 70"), ("7 7", "Sum 14")]
    )
    assert problem.lead.line.number == 7 and [it.number for it in problem.lead.replay.leading] == [
        4,
        5,
        7,
    ]


@pytest.mark.slow
def test_a_missing_line_end_leads_to_the_last_printing_line(make):
    criteria = "- {name: Runs, points: 1, program: a.c, cases: runs, match: exact}"
    assignment = make({"runs/a.in": "", "runs/a.out": "3\n"}, files="a.c", criteria=criteria)
    assert (
        assignment.only(
            {"a.c": '#include <stdio.h>\nint main(void) {\n printf("3");\n}'}
        ).line.number
        == 3
    )


CPP = "#include <iostream>\nusing namespace std;\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('#include <cstdio>\nint main() { int a = 0;\nscanf("%d", a); }', "gets the value of `a`"),
        (CPP + "int main() { int a = 0; while (a != 9) cin >> a; }", "it fails and reads no more"),
        (CPP + "int main() { cout << setw(3); }", "`#include <iomanip>`"),
        ("#include <windows.h>\nint main() { }", "exists only on Windows"),
        ("void main() { }", "`main` must return `int`"),
        (CPP + "struct A { virtual void f() {} }; struct B : A { int n; };\nint main() { A *a = new B; delete a; }", "no virtual destructor"),
        (CPP + "void add(int sum, int n) { sum += n; }\nint main() { int s = 1; add(s, 2); cout << s; }", "gets `sum` by value"),
        (CPP + "int main() { int a; string s; cin >> a >> a;\ngetline(cin, s); cout << s << s; }", "gets only the rest of that line"),
        (CPP + "int main() { char text[2]; text[0] = '3'; cout.write(text, 2); }", "before it is given a value"),
    ],
    ids=["scanf", "cin", "header", "windows", "void main", "destructor", "by value", "getline", "unset"],
)  # fmt: skip
def test_a_beginners_mistakes_in_c_are_explained(make, source, words):
    assert words in program(make, source, limits="{cpu_seconds: 0.3}")[0].lead.message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "code"),
    [
        ("constant-seed", "random.seed(42)"), ("short-deck", "randrange(0, 12)"), ("own-shuffle", "def draw_card"),
        ("misnamed-function", "def splitArray"), ("asks-only-twice", "players < 1"),
    ],
)  # fmt: skip
def test_a_sample_leads_to_the_line_that_must_change(tmp_path, sample, code):
    grade(SAMPLES / sample, "--out", tmp_path, cwd=SAMPLES.parent.parent)
    result = msgspec.json.decode((tmp_path / "results.json").read_bytes(), type=Result)
    card = problems_of(result)[0].lead
    assert any(
        code in line.text for line in (*card.trace, *(card.replay.leading if card.replay else ()))
    )
