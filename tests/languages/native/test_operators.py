"""Each use of a C++ object reaches the student's code, or is an error in the assignment."""

import pytest
from support import checks_of, outcomes

from grader.errors import UsageError

pytestmark = pytest.mark.slow

TEMPLATE = """
#include <iostream>
extern int limit;
class Purse {
public:
    Purse(int coins);
    int held;
    static int made;
    Purse operator+(const Purse &other) const;
    Purse &operator+=(const Purse &other);
    Purse operator-() const;
    bool operator==(const Purse &other) const;
    bool operator<(const Purse &other) const;
    friend std::ostream &operator<<(std::ostream &out, const Purse &purse);
};
Purse operator*(int factor, const Purse &purse);
class Plain { public: Plain(); };
bool isOver(int people);
"""
WORK = """
#include <iostream>
int limit;
class Purse {
public:
    Purse(int coins) : held(coins) { made++; }
    int held;
    static int made;
    friend Purse operator+(Purse a, Purse b) { return a.held + b.held; }
    void operator+=(const Purse &other) { held = other.held; }
    bool operator<(const Purse &other) const { return held < other.held; }
};
int Purse::made;
Purse operator-(Purse a) { return -a.held; }
bool operator==(Purse a, Purse b) { return a.held == b.held; }
Purse operator*(int factor, Purse a) { return factor * a.held; }
std::ostream &operator<<(std::ostream &out, Purse a) { return out << a.held << " coins"; }
class Plain { };
bool isOver(int people) { return people > limit; }
"""
HEAD = "import copy, purse\nfrom purse import Plain, Purse\n"


def assignment_with(make, checks, **keys):
    return make(HEAD + checks, files="purse.h", template={"purse.h": TEMPLATE}, **keys)


def test_operators_globals_and_static_members_reach_the_code(make):
    checks = """
def test_free(): assert Purse(1) + Purse(2) == 3 * Purse(1) != -Purse(3)
def test_printed(): assert str(Purse(5)) == "5 coins"
def test_global():
    purse.limit = 10
    assert not purse.isOver(5) and purse.limit == 10
def test_static():
    Purse.made = 4
    assert Purse(1).made == Purse.made == 5
def test_in_place():
    one = Purse(5)
    one += Purse(2)
    assert one.held == 7
"""
    found = outcomes(assignment_with(make, checks).grade({"purse.h": WORK}))
    assert found.pop("test_in_place") == "failed" and set(found.values()) == {"passed"}


def test_what_would_not_reach_the_code_is_refused(make):
    uses = [
        "one -= one", "one > one", "one[0] = 1", "Plain() == Plain()", "Plain() != Plain()", "str(Plain())",
        "one.coins = 1", "one.coins", "copy.copy(one)", "purse.other = 1", "Purse.held = 1",
    ]  # fmt: skip
    checks = "".join(f"def test_{at}():\n one = Purse(1)\n {use}\n" for at, use in enumerate(uses))
    grader = assignment_with(make, checks).grader
    found = grader.run({"purse.h": WORK.encode()})
    assert len(found) == len(uses)
    assert all("GoogleTest" in evidence.uncrossable for evidence in found.values())


@pytest.mark.parametrize(("sanitize", "score"), [("fail", 0), ("warn", 10)])
def test_work_that_relies_on_an_unset_variable_fails_every_time(make, sanitize, score):
    work = "#include <stdlib.h>\nint count(int n) {\n int total;\n while (n--) total++;\n return total; }\n"
    work += "int fresh(void) { return *(volatile int *) malloc(4); }"
    checks = "from work import *\ndef test_stack(): assert count(2) == 2\ndef test_heap(): assert fresh() == 0"
    criteria = f"- {{name: All, points: 10, checks: [test_it.py]}}\nbuild: {{sanitize: {sanitize}, compiler: gcc}}"
    template = {"work.c": "int count(int n); int fresh(void);"}
    result = make(checks, files="work.c", template=template, criteria=criteria).grade(
        {"work.c": work}
    )
    assert result.score == score
    assert ("`total` may be used at work.c" in checks_of(result)["test_stack"].message) == (
        not score
    )


def test_a_compiler_that_is_not_there_is_named(make):
    criteria = "- {name: All, points: 1, checks: [test_it.py]}\nbuild: {compiler: clang-99}"
    with pytest.raises(UsageError, match=r"clang\+\+-99"):
        assignment_with(make, "def test_it(): pass", criteria=criteria).grade({"purse.h": WORK})


def test_a_comparison_reaches_the_overload_of_its_own_order(make):
    work = """class M { public: M(int n) : n(n) {} int n; };
    bool operator<(int a, M b) { return a < b.n; }
    bool operator>(M a, M b) { return a.n > b.n; }
    bool operator==(M a, int b) { return a.n == b; }
    bool operator==(int a, M b) { return false; }"""
    checks = "from m import M\ndef test_a(): assert M(5) > M(1) and 1 < M(5)\ndef test_b(): assert 3 == M(3)"
    grader = make(checks, files="m.h", template={"m.h": work}).grader
    one, other = grader.run({"m.h": work.encode()}).values()
    assert not (one.failure or one.abort or one.uncrossable)
    assert "both orders" in other.uncrossable
