"""Console programs: dialogues, seeds, scripts and .in/.out cases."""

import pytest
from support import checks_of, outcomes

from grader.console.transcripts import find_difference

HEAD = "from grader import *\ndef test_it():\n"


def check(*lines):
    return HEAD + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    "ask",
    [
        "input(prompt)",
        "(print(prompt, end=''), input())[1]",
        "(sys.stdout.write(prompt), sys.stdin.readline().strip())[1]",
        "(os.write(1, prompt.encode()), next(sys.stdin).strip())[1]",
    ],
)
def test_typed_lines_are_echoed_where_they_are_read(make, ask, either_path):
    checks = check(
        "shown = run_program('work.py', ['Zoë', 7])",
        r"assert_transcript(shown, 'Hello\nName? Zoë\nAge? 7\nZoë is 7\n', exact=True)",
        "assert (shown.prompts, shown.typed, shown.input_lines) == (['Name? ', 'Age? '], "
        "['Zoë', '7'], [1, 2])",
        r"assert (shown.output, shown.errors) == ('Hello\nName? Age? Zoë is 7\n', 'debug\n')",
        "assert shown.exit_status == 3 and open('saved.txt').read() == 'never closed'",
    )
    work = f"""
        import os, sys
        def ask(prompt): return {ask}
        print("Hello")
        print("debug", file=sys.stderr)
        print(ask("Name? "), "is", ask("Age? "))
        saved = open("saved.txt", "w")
        saved.write("never closed")
        sys.exit(3)
    """
    assert make(checks).only(work).message == ""


@pytest.mark.parametrize(
    "work",
    ["input('A? ')\ninput('B? ')", "input('A? ')\nwhile True:\n try: input('B? ')\n except: pass"],
)
def test_asking_once_too_often_shows_the_dialogue(make, work):
    failed = make(check("run_program('work.py', ['1'])")).only(work)
    assert failed.outcome == "failed"
    assert "asked for more input" in failed.message and "EOFError" not in failed.message
    assert [(span.text, span.typed) for span in failed.transcript[0].actual] == [
        ("A? ", False),
        ("1", True),
    ]


def test_a_program_may_read_to_the_end_of_its_input(make):
    checks = check(r"assert run_program('work.py', '1\n2\n').lines == ['1', '2', '3']")
    assert make(checks).only("import sys\nprint(sum(map(int, sys.stdin)))").outcome == "passed"


@pytest.mark.parametrize(
    ("setup", "is_varied"),
    [
        ("pass", True),
        ("random.seed()", True),
        ("random.seed(time.time())", True),
        ("from random import seed; seed(int(time.time()))", True),
        ("random = random.Random()", True),
        ("random = random.SystemRandom()", True),
        ("random.seed(42)", False),
        ("SEED = 123456; (lambda: random.seed(SEED))()", False),
    ],
)
def test_only_a_constant_undoes_the_seed(make, setup, is_varied):
    checks = check(
        "one, again, other = (run_program('work.py', seed=seed).text for seed in (1, 1, 2))",
        f"assert one == again and (one != other) == {is_varied}",
    )
    assert make(checks).only(f"import random, time\n{setup}\nprint(random.random())").message == ""


@pytest.mark.slow
def test_a_script_replaces_a_provided_function(make, either_path):
    checks = "from dice import Roll\n" + check(
        "shown = run_program('work.py', replace={'dice.roll': [Roll(6), Roll(2)]})",
        "assert_transcript(shown, 'True 6 2')",
    )
    dice = "class Roll:\n def __init__(self, pips): self.pips = pips\ndef roll(): return Roll(1)"
    assignment = make(checks, template={"dice.py": dice})
    right = "from dice import *\na = roll()\nprint(type(a) is Roll, a.pips, roll().pips)"
    assert assignment.only(right).outcome == "passed"
    assert "never called the provided `roll()`" in assignment.only("print(True, 1, 1)").message
    assert "more often" in assignment.only("import dice\nwhile True: dice.roll()").message


def cases(make, expected, match=""):
    criteria = f"- {{name: Runs, points: 1, program: work.py, cases: runs{match}}}"
    return make({"runs/a.in": "2\n", "runs/a.out": expected}, criteria=criteria)


@pytest.mark.parametrize(
    ("expected", "printed", "lenient", "exact"),
    [
        ("N? 4\n", "4\n", "passed", "passed"),
        ("N? 4\n", "4", "passed", "failed"),
        ("N? 4\n", "4  \r\n\n", "passed", "failed"),
        ("N? 4\n", "164\n", "failed", "failed"),
        ("N? 4\n", "4\njunk\n", "failed", "failed"),
        ("N? 4\n", " 4\n", "failed", "failed"),
        ("N? [0.311] $5.00\n", "[0.311] $5.00\n", "passed", "passed"),
        ("N? [0.311] $5.00\n", "3 $5x00\n", "failed", "failed"),
        ("N? ♠\r\n".encode("utf-16"), "♠\n", "passed", "passed"),
        ("N? é\r\n".encode("utf-8-sig"), "é\n", "passed", "passed"),
    ],
)
def test_cases_are_compared_as_a_pipe_gives_them(make, expected, printed, lenient, exact):
    work = f"assert input('N? ') == '2'\nprint({printed!r}, end='')"
    assert cases(make, expected).only(work).outcome == lenient
    assert cases(make, expected, ", match: exact").only(work).outcome == exact


def test_a_case_may_be_read_from_the_descriptor(make, either_path):
    assert cases(make, "2").only("print(open(0).read())").outcome == "passed"


def test_one_wrong_line_of_many_is_marked(make):
    lines = [f"Card {number} points {number}" for number in range(52)]
    printed = [*lines[:30], "Card 30 pionts 30", *lines[31:]]
    failed = cases(make, "\n".join(lines)).only(f"print({chr(10).join(printed)!r})")
    (row,) = [row for row in failed.transcript if row.kind == "different"]
    assert row.number == 31 and [span.text for span in row.actual if span.differs] == ["i"]
    assert [row.kind for row in failed.transcript].count("same") == 6


@pytest.mark.parametrize(
    ("character", "name", "shown"),
    [
        ("\t", "a tab where a space", "⇥"),
        ("\0", "a NUL character", "\\x00"),
        ("\xa0", "a no-break space", "\\xa0"),
        ("\u2019", "a curly apostrophe", "\u2019"),
        ("\u200b", "zero width space", "\\u200b"),
    ],
)
def test_an_invisible_difference_is_shown_and_named(make, character, name, shown):
    failed = cases(make, "one two").only(f"print({'one' + character + 'two'!r})")
    assert name in failed.message
    assert [span.text for span in failed.transcript[0].actual if span.differs] == [shown]


def test_may_crash_judges_what_was_printed_first(make):
    checks = """
        from grader import *
        def run(): return run_program("work.py", may_crash=True)
        def test_start(): assert_transcript(run(), "one", part=slice(1))
        def test_all(): assert_transcript(run(), "one\\ntwo")
        def test_strict(): assert_transcript(run_program("work.py"), "one")
    """
    result = make(checks).grade("print('one')\n1 / 0")
    assert list(outcomes(result).values()) == ["passed", "crashed", "crashed"]
    assert [line.text for line in checks_of(result)["test_all"].trace] == ["1 / 0"]


@pytest.mark.parametrize(
    ("shown", "expected", "is_near"),
    [
        ("Mean: 0.33333.", "Mean: 0.333.", True),
        ("0.334", "0.333", True),
        ("0.3341", "0.333", False),
        ("2001 -0.0", "2e3 0", True),
        ("-0.5", "0.5", False),
        ("Sum: 0.333", "Mean: 0.333", False),
        ("1 2", "1", False),
        ("2028-01-01 v10001", "2027-01-01 v10001", False),
        ("v10001", "v10000", False),
        ("5", "1e999", False),
        ("12:5", "12:05", False),
    ],
)
def test_a_tolerance_is_absolute_or_relative_and_only_for_numbers(shown, expected, is_near):
    assert (find_difference(shown, expected, False, tolerance=0.001) is None) == is_near
