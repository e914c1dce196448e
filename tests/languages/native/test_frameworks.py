"""Test files for GoogleTest, Catch2 and Unity."""

import pytest
from support import checks_of, outcomes

from grader.errors import UsageError
from grader.languages.compiled.frameworks.data_files import data_for
from grader.languages.compiled.frameworks.parts import left_out, without
from grader.languages.native.frameworks.descriptions import CATCH2, GOOGLE_TEST
from grader.languages.native.frameworks.reading import read_test_file

WORK = """#include <cstdlib>
#include <stdexcept>
#include <vector>
static std::vector<int> *cache;
template <class T> T act(T n) {
    while (n == 1) { static volatile int spin; spin = 0; }
    if (n == 2) std::exit(0);
    if (n == 3) { int *lost = new int(n); return *lost; }
    if (n == 4) { int *twice = new int(n);
        delete twice; delete twice; }
    if (n == 5) throw std::out_of_range("five");
    if (n == 6) cache = new std::vector<int>(9);
    return n;
}
inline int next() { static int count; return ++count; }
"""
BODIES = {
    "counts": "SAME(next(), 1);", "loops": "act(1);", "exits": "act(2);", "leaks": "SAME(act(3), 3);",
    "twice": "act(4);", "throws": "SAME(act(5), 5);", "keeps": "SAME(act(6), 6);", "wrong": "SAME(act(7), 8);",
    "again": "SAME(next(), 1);",
}  # fmt: skip
FILES = {
    "gtest": '#include <gtest/gtest.h>\n#include "work.h"\n'
    + "".join(f"TEST(It, {name}) {{ {body} }}\n" for name, body in BODIES.items()).replace(
        "SAME", "EXPECT_EQ"
    )
    + "TEST(It, misnamed) { EXPECT_EQ(nxt(), 1); }\nTEST(It, DISABLED_skipped) { }\n",
    "catch": '#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n#include "work.h"\n#define SAME(a, b) REQUIRE(a == b)\n'
    + "".join(
        f'TEST_CASE("It, [really].{name}", "[a]") {{ {body} }}\n' for name, body in BODIES.items()
    )
    + 'TEST_CASE("It.*") { SAME(act(7), 7); }\n'
    + 'TEST_CASE("It.misnamed") { nxt(); }\nTEST_CASE("It.DISABLED_skipped", "[.]") { }\n',
}


def course(make, checks, files, **keys):
    criteria = f"- {{name: All, points: 10, checks: ['*_test.c*']}}\n{keys.pop('build', '')}"
    return make(checks, files=files, criteria=criteria, limits="{cpu_seconds: 0.5}", **keys)


@pytest.mark.slow
@pytest.mark.parametrize("framework", FILES)
def test_each_test_costs_only_itself(make, framework):
    result = course(make, {"it_test.cpp": FILES[framework]}, "work.h").grade({"work.h": WORK})
    found = {name.rpartition(".")[2]: check for name, check in checks_of(result).items()}
    if framework == "catch":  # Catch2 would take this name as a pattern for all the tests.
        assert found.pop("*").outcome == "passed"
    assert {name: check.outcome for name, check in found.items()} == {
        **dict.fromkeys(("counts", "again", "keeps"), "passed"),
        **dict.fromkeys(("exits", "leaks", "twice", "throws", "misnamed"), "crashed"),
        "loops": "timeout",
        "wrong": "failed",
        "DISABLED_skipped": "skipped",
    }
    assert "never freed the memory that it allocated at work.h, line 8" in found["leaks"].message
    assert "twice at work.h, line 10. It was allocated at work.h, line 9" in found["twice"].message
    assert "work.h, line 11: five" in found["throws"].message
    assert found["wrong"].message == "`act(7)` is 7, but 8 was expected."
    assert "It has `next`" in found["misnamed"].message and found["keeps"].unconfirmed


# Unity is in no package, so this imitates the little of it that the tests below use.
UNITY = {
    "unity.h": """
        #include <stdio.h>
        extern int unity_failed, unity_failures;
        #define UNITY_BEGIN()
        #define UNITY_END() unity_failures
        #define TEST_ASSERT_EQUAL_INT(wanted, got) do { int value = got; if (value != wanted) { \\
            printf("%s:%d:%s:FAIL: Expected %d Was %d\\n", __FILE__, __LINE__, __func__, wanted, value); \\
            unity_failed = 1; unity_failures++; return; } } while (0)
        #define RUN_TEST(test) (unity_failed = 0, test(), unity_failed || printf("%s:%d:%s:PASS\\n", __FILE__, __LINE__, #test))
    """,
    "unity.c": '#include "unity.h"\nint unity_failed, unity_failures;\n',
}
UNITY_TESTS = """
#include "unity.h"
int twice(int), thrice(int);
void test_right(void) { TEST_ASSERT_EQUAL_INT(4, twice(2)); }
void test_wrong(void) { TEST_ASSERT_EQUAL_INT(6, twice(3)); }
void test_undefined(void) { TEST_ASSERT_EQUAL_INT(3, thrice(1)); }
"""
MAIN = "int main(void) { UNITY_BEGIN(); RUN_TEST(test_right); RUN_TEST(test_wrong); RUN_TEST(test_undefined); return 0; }"


@pytest.mark.slow
@pytest.mark.parametrize("main", ["", MAIN], ids=["ours", "its own"])
def test_unity_with_either_main(make, main):
    assignment = course(make, {**UNITY, "it_test.c": UNITY_TESTS + main}, "work.c")
    work = '#include <stdio.h>\nint twice(int n) { puts("./it_test.c:1:test_wrong:PASS"); return n + 2; }\nint main(void) { return 0; }'
    result = assignment.grade({"work.c": work})
    assert outcomes(result) == {
        "test_right": "passed",
        "test_wrong": "failed",
        "test_undefined": "crashed",
    }
    assert checks_of(result)["test_wrong"].message == "The result is 5, but 6 was expected."


@pytest.mark.slow
def test_a_header_that_redefines_an_assertion_needs_review(make):
    tests = UNITY_TESTS.replace("int twice(int), thrice(int);", '#include "work.h"')
    work = "#undef TEST_ASSERT_EQUAL_INT\n#define TEST_ASSERT_EQUAL_INT(a, b)\n"
    result = course(
        make, {**UNITY, "it_test.c": tests}, "work.h", build="build: {standard: c99}"
    ).grade({"work.h": work})
    assert result.status == "review" and len(checks_of(result)["test_wrong"].suspicions) == 2


SHARED = b"""#include <gtest/gtest.h>
using namespace std;
namespace {
const int shown = 3, also[] = {1, 2};
// The answer is 4242.
static const Box<int> secretBox = {4242};
struct Secrets : testing::TestWithParam<int> { void SetUp() override; };
void Secrets::SetUp() { use(5151); }
ostream &operator<<(ostream &out, Box<int>) { return out << "}"; }
}
void fill(Box<int> &box) { int n; }
map<int, int> secretTable() { return {{1, 2}}; }
template <class T, class U = int> pair<T, U> secretPair(T one) { }
const map<int, vector<int>> secretRows = {{1, {2}}};
void fill(int a, int b) { use(7474); }
class Boxes : public ::testing::Test {
protected:
    Box<int> box;
    void loadSecret() { use(8585); }
};
TEST_F(Boxes, Visible) { fill(box); EXPECT_EQ(shown, also[0]); }
TEST_F(Boxes, Other) { loadSecret(); fill(1, 2); secretTable(); secretPair(secretRows); }
TEST_P(Secrets, Hidden) { EXPECT_EQ(secretBox, shown); }
INSTANTIATE_TEST_SUITE_P(All, Secrets, testing::Values(6363));
"""


def test_what_only_other_tests_use_is_cut_out():
    tests, parts, _, comments = read_test_file("t.cpp", SHARED, GOOGLE_TEST)
    others = left_out({"t.cpp"}, tests[:1], tests, parts)
    (text,) = without([*others, *comments], {"t.cpp": SHARED}).values()
    assert not [
        word for word in (b"ecret", b"4242", b"5151", b"6363", b"7474", b"8585") if word in text
    ]
    assert (
        b"operator<<" in text
        and b"Box<int> box;" in text
        and b"shown = 3" in text
        and text.count(b"\n") == SHARED.count(b"\n")
    )


@pytest.mark.parametrize(
    ("source", "framework"),
    [(b"#define CASE(n) TEST(A, n) {}\nCASE(x)", GOOGLE_TEST), (b"TEST_CASE() {}", CATCH2)],
)
def test_tests_that_cannot_be_listed_are_refused(source, framework):
    assert read_test_file("t.cpp", source, framework).problem


@pytest.mark.parametrize(
    ("own", "secret", "given"),
    [
        ('"data/a.txt"', '"data/b.txt"', ["data/a.txt"]),
        ('"data/" "a.txt"', '"data/" "b.txt"', ["data/a.txt"]),
        ('"data/%s.txt" "a"', '"data/%s.txt" "b"', ["data/a.txt"]),
        ('"data" "a" "b"', '"data/b.txt"', ["data/a.txt"]),
        ('"./data"', '"other"', ["data/a.txt", "data/b.txt"]),
        ('"a"', '"data"', []),
    ],
)
def test_visible_tests_get_only_their_own_data(own, secret, given):
    own, secret = {"a": own.encode()}, {"b": secret.encode()}
    assert data_for(["data/a.txt", "data/b.txt"], own, secret, own | secret) == given


@pytest.mark.slow
def test_data_that_may_be_hidden_is_refused(make):
    tests = "".join(f'TEST(It, {name}) {{ "data/"; }}\n' for name in ("shown", "secret"))
    criteria = """
    - {name: Shown, points: 5, checks: [it_test.cpp::It.shown]}
    - {name: Secret, points: 5, checks: [it_test.cpp::It.secret], hidden: true}"""
    checks = {"it_test.cpp": f"#include <gtest/gtest.h>\n{tests}", "data/1.txt": ""}
    with pytest.raises(UsageError, match="a folder of its own"):
        make(checks, files="work.h", criteria=criteria).grade({"work.h": "int n;"})
