"""Reading C and C++ without compiling it."""

import pytest

from grader.languages.compiled.forbid import find_offences
from grader.languages.native.language import Native

SOURCE = b"""#include <algorithm>
#define ORDER(v) std::sort(v, v + 2)
int max(int a, int b) { return a > b ? a : b; }
void helper(int v[]) { ORDER(v); }
void direct(int v[]) { /* sort */ const char *s = "sort"; int count = max(1, 2); }
void indirect(int v[]) { while (v[0]) helper(v); }
int library() { return std::max(1, 2); }
"""


@pytest.mark.parametrize(
    ("used", "forbidden", "found"),
    [
        ("direct", ["sort", "max", "count", "while"], []),
        ("indirect", ["sort", "while"], [(2, "sort"), (6, "while")]),
        ("library", ["std.max"], [(7, "max")]),
        ("direct", ["algorithm"], [(1, "algorithm")]),
    ],
)
def test_forbid_reads_what_the_checks_reach(used, forbidden, found):
    offences = find_offences({"a.cpp": SOURCE}, forbidden, {used}, set())
    assert [(each.line, each.name) for each in offences] == found


def test_comments_and_layout_are_not_work():
    stub = b"int f() {\n  // TODO\n}\n"
    assert Native().is_same_code(stub, b"/* Sample */ int f(){}")
    assert not Native().is_same_code(stub, b"int f() { return 1; }")
