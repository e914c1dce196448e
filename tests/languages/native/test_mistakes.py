"""What a beginner is told when C or C++ does not compile, or goes wrong as it runs."""

import pytest
from support import checks_of, grade_in_subprocess, skip_unless_ci

pytestmark = pytest.mark.slow

HEAD = "#include <vector>\n#include <cassert>\nusing namespace std;\n"
MISTAKES = {
    "after": ("return a[n];", "read past the end of an array"),
    "before": ("a[-1] = 1; return 0;", "wrote before the start of an array"),
    "local": ("int b[2] = {0}; return b[n];", "used the index 2, past the end of an array of 2 items"),
    "indexed": ("vector<int> v(n); return v[n];", "used an index past the end of a vector or string"),
    "freed": ("int *p = new int(n); delete p; return *p;", "used memory that it had already freed"),
    "null": ("int *p = n ? 0 : a; return *p;", "followed a null pointer"),
    "recursive": ("return recursive(a, n) + 1;", "called itself without end"),
    "overflow": ("return 2000000000 * n;", "computed a number that is too large for its type (an overflow)"),
    "unfinished": ("if (!n) return 0;", "reached the end of a function without returning a value"),
    "zero": ("return a[0] / (n - 2);", "divided by zero"),
    "asserts": ("assert(n == 0); return 0;", "failed its own `assert(n == 0)`"),
    "throws": ("return vector<int>().at(n);", "raised std::out_of_range"),
    "loops": ("while (n) a[0] = 1; return 0;", "was still running"),
    "grows": ("for (;;) a = new int[1000000]();", "memory"),
}  # fmt: skip


def build(make, checks, template, options="{}", **keys):
    criteria = f"- {{name: All, points: 10, checks: [test_*.py]}}\nbuild: {options}"
    return make(checks, files=", ".join(template), template=template, criteria=criteria, **keys)


def test_each_mistake_is_named_with_its_line(make):
    stubs = "".join(f"int {name}(int a[], int n);\n" for name in MISTAKES)
    work = HEAD + "".join(
        f"int {it}(int a[], int n) {{ {body} }}\n" for it, (body, _) in MISTAKES.items()
    )
    checks = "from work import *\n" + "".join(
        f"def test_{it}(): {it}([1, 2], 2)\n" for it in MISTAKES
    )
    assignment = build(
        make, checks, {"work.cpp": stubs}, limits="{cpu_seconds: 0.5, memory_mb: 128}"
    )
    found = checks_of(assignment.grade({"work.cpp": work}))
    for line, (name, (_, words)) in enumerate(MISTAKES.items(), 4):
        message = found[f"test_{name}"].message
        assert words in message and f"at work.cpp, line {line}" in message, message


OVERRUN = {"work.c": "int f(int a[]) {\n int sum;\n for (int i = 0; i <= 1; i++) sum += a[i];\n return a[0] + 0 * sum + (sum == 77);\n}"}  # fmt: skip


@pytest.mark.parametrize(
    ("sanitize", "score", "notes"), [("fail", 0, 1), ("warn", 10, 2), ("off", 10, 0)]
)
def test_the_rubric_says_what_a_finding_costs(make, sanitize, score, notes):
    checks = "from work import f\ndef test_it(): assert f([1]) == 1"
    result = build(make, checks, {"work.c": "int f(int a[]);"}, f"{{sanitize: {sanitize}}}").grade(
        OVERRUN
    )
    assert result.score == score
    assert result.notes == [
        "Warning for work.c, line 3: `sum` may be used before it has been given a value.",
        "Warning for work.c, line 3: your code read past the end of an array.",
    ][:notes]  # fmt: skip


def test_compile_errors_are_plain_and_show_nothing_of_ours(make):
    checks = "from work import f\ndef test_it(): assert f(1) == 1"
    assignment = build(
        make, checks, {"work.c": "int f(int x);"}, "{flags: [-Wall, -ansi, -pedantic, -Werror]}"
    )
    assert assignment.only({"work.c": "int f(int x) { return x; }\n"}).outcome == "passed"
    for work, line, words in [
        ("int f(int x) {\n return x\n}", 2, "A `;` is missing"),
        (
            "int f(int x) {\n if (x) {\n return x;\n}",
            1,
            "What begins there has a `{` with no matching `}`",
        ),
        ("int f(int x) {\n int y;\n return x;\n}", 2, "The variable `y` is never used"),
        ("int f(int x) {\n return y;\n}", 2, "`y` is not declared"),
    ]:
        check = assignment.only({"work.c": work})
        assert f"work.c, line {line}. {words}" in check.message
        assert "error:" in check.compiler_output and "fairdeal" not in check.compiler_output


def test_the_compiler_and_the_binary_are_confined(make, tmp_path):
    right = {"work.cpp": "int f() { return 1; }"}
    assignment = make(
        "from work import f\ndef test_it(): assert f() == 1", files="work.cpp", reference=right
    )
    if assignment.grader.protection.level != "full":
        skip_unless_ci("needs Landlock and seccomp")
    reference, outside = assignment.root / "reference" / "work.cpp", tmp_path / "outside"
    for work, words in [
        (f'#include "{reference}"', "only the standard headers"),
        ('#include "/dev/zero"', "the compiler ran out of memory"),
        ("template<int N> int g() { return g<N + 1>(); }\nint f() { return g<0>(); }", "without end"),
        (f'#include <cstdio>\nint f() {{ return fopen("{reference}", "r") || fopen("{outside}", "w"); }}', "gave 0"),
    ]:  # fmt: skip
        check = assignment.only({"work.cpp": work})
        assert words in check.message and check.outcome in ("crashed", "failed")
    assert not outside.exists()


def test_without_a_compiler_nothing_is_graded(make):
    assignment = make("def test_it(): pass", files="work.c")
    run = grade_in_subprocess(
        assignment.hand_in({"work.c": ""}), cwd=assignment.root, env={"CC": "no-such-cc"}
    )
    assert run.returncode == 2 and "apt install g++" in run.stderr


def test_without_sanitizers_it_grades_and_says_so(make, tmp_path, monkeypatch):
    compiler = tmp_path / "tools" / "bin" / "cc"
    compiler.parent.mkdir(parents=True)
    compiler.write_text('#!/bin/sh\ncase "$*" in *-fsanitize*) exit 1;; esac\nexec gcc "$@"\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    checks = "from work import f\ndef test_it(): assert f([1]) == 1"
    result = build(make, checks, {"work.c": "int f(int a[]);"}).grade(OVERRUN)
    assert result.score == 10 and "no working sanitizers" in result.notes[0]


def test_python_assignments_load_nothing_for_a_compiler(make):
    assignment = make("from work import x\ndef test_it(): assert x")
    env = {"PYTHONPROFILEIMPORTTIME": "1", "CC": "none", "CXX": "none"}
    run = grade_in_subprocess(assignment.hand_in("x = 1"), cwd=assignment.root, env=env)
    assert (
        "10 / 10" in run.stdout and "tree_sitter" not in run.stderr and ".native" not in run.stderr
    )
