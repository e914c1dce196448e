"""Whole C and C++ programs, and the example that ships."""

import pytest
from support import ROOT, checks_of, grade, grade_in_subprocess, outcomes, write

pytestmark = pytest.mark.slow

WAR = ROOT / "examples" / "war-cpp"
STYLES = """
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <string>
#include <unistd.h>
int ask(char style) {
    char text[20] = "";
    int n = 0;
    std::string line;
    if (style == 's') { printf("? "); scanf("%d", &n); }
    if (style == 'f') { fputs("? ", stdout); n = atoi(fgets(text, 20, stdin)); }
    if (style == 'c') { std::cout << "? "; std::cin >> n; }
    if (style == 'g') { std::cout << "? "; std::getline(std::cin, line); n = std::stoi(line); }
    if (style == 'u') { std::ios::sync_with_stdio(false); std::cin.tie(0); std::cout << "? "; std::cin >> n; }
    if (style == 'r') { write(1, "? ", 2); read(0, text, 19); n = atoi(text); }
    return n;
}
int main(int, char **words) {
    char style = words[1][0];
    if (style == 't') { srand(time(0)); std::cout << rand(); return 3; }
    if (style == 'l') while (ask('s') != 7) {}
    int first = ask(style);
    std::cout << first + ask(style) << std::endl;
}
"""
CHECKS = """
import pytest
from grader import assert_transcript, run_program
@pytest.mark.parametrize("style", "sfcgur")
def test_typed(style):
    assert_transcript(run_program("main.cpp", ["1", "2"], args=[style]), "? 1\\n? 2\\n3\\n")
def test_seed():
    runs = [run_program("main.cpp", args=["t"], seed=seed) for seed in (5, 5, 6)]
    assert runs[0].text == runs[1].text != runs[2].text and runs[0].exit_status == 3
def test_asks_for_ever(): run_program("main.cpp", ["1"], args=["l"])
"""


def test_typed_lines_are_shown_where_they_were_read(make):
    found = checks_of(
        make(CHECKS, files="main.cpp", limits="{output_kb: 64}").grade({"main.cpp": STYLES})
    )
    assert "asked for more input" in found.pop("test_asks_for_ever").message
    assert {name: check.message for name, check in found.items() if check.message} == {}


def test_cases_run_on_a_file_however_it_was_saved(make):
    criteria = "- {name: Runs, points: 10, program: main.c, cases: runs, match: exact}"
    assignment = make({"runs/a.in": "2", "runs/a.out": "£4\n"}, criteria=criteria, files="main.c")
    source = '#include <stdio.h>\r\nint main() { int n; scanf("%d", &n); printf("£%d\\n", 2 * n); }'
    for name, encoding in [
        ("main.c", "utf-8-sig"),
        ("Main (1).C", "cp1252"),
        ("main.c.txt", "utf-16"),
    ]:
        assert outcomes(assignment.grade({name: source.encode(encoding)})) == {"runs/a": "passed"}


def test_the_example_is_picked_by_its_file_and_names_the_line(tmp_path):
    shown = grade_in_subprocess(WAR / "assignment/samples/past-the-end", cwd=tmp_path).stdout
    assert "War in C++" in shown and "Score: 20 / 50" in shown
    assert "read past the end of an array at warGame.h, line 44" in shown


def test_the_examples_handout_grades_without_the_answers(tmp_path):
    assert grade("new", "war", "--example", "war-cpp", cwd=tmp_path).returncode == 0
    run = grade_in_subprocess("handout", "../out", cwd=tmp_path / "war")
    assert run.returncode == 0, run.stderr
    assert "tree-sitter-cpp" in (tmp_path / "out/.fairdeal/requirements.txt").read_text()
    sample = (WAR / "assignment/samples/right-pointers/warGame.h").read_bytes()
    assert "Score: 40 / 40" in grade(cwd=write(tmp_path / "out", {"warGame.h": sample})).stdout


def test_verify_tries_mutants_of_c(make):
    checks = "from work import f\ndef test_it(): assert f(5) == 1"
    assignment = make(
        checks, files="work.c", reference={"work.c": "int f(int x) { return x > 2; }"}
    )
    shown = grade("verify", cwd=assignment.root).stdout
    assert '"work.c f: x > 2 -> x >= 2"' in shown and shown.endswith("0 faults, 2 warnings.\n")


def test_a_program_that_crashes_at_once_still_names_its_line(make):
    """It is often dead before the grader has read that it started."""
    cases = {f"runs/{number}.{kind}": "1" for number in range(20) for kind in ("in", "out")}
    criteria = "- {name: Runs, points: 10, program: main.c, cases: runs}"
    source = "int main(int count, char **words) {\n    return words[count][0];\n}"
    result = make(cases, criteria=criteria, files="main.c").grade({"main.c": source})
    assert all("null pointer at main.c, line 2" in it.message for it in checks_of(result).values())
