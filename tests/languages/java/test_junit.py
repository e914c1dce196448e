"""A course's own JUnit files, on work that differs from the reference."""

import json

import pytest
from support import checks_of, grade, outcomes, write

pytestmark = pytest.mark.slow

JUPITER = """
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
"""


def course(make, checks, files="Hand.java", listed="['*Test.java']", **keys):
    criteria = keys.pop("criteria", f"- {{name: All, points: 10, checks: {listed}}}")
    return make(checks, files=files, criteria=criteria, **keys)


def test_each_test_costs_only_itself(make):
    tests = (
        JUPITER
        + """
    class HandTest extends Base {
        @Test void counts() { assertEquals(1, Hand.next()); }
        @Test void loops() { Hand.of(1); }
        @Test void exits() { Hand.of(2); }
        @Test void throwsOne() { Hand.of(3); }
        @Test void grows() { Hand.of(4); }
        @Test void misnamed() { assertEquals(0, Hand.total()); }
        @Test void countsAgain() { assertEquals(1, Hand.next()); }
        @Test @Disabled void disabled() { }
        @Test @DisplayName("Names a card") void wrong() { assertEquals("King", Hand.name()); }
        @ParameterizedTest @ValueSource(ints = {5, 6}) void cases(int n) { assertEquals(5, Hand.of(n)); }
        @Nested class Inner { @Test void reads() throws Exception {
            assertEquals(7, Hand.of(Integer.parseInt(java.nio.file.Files.readString(java.nio.file.Path.of("data/n.txt")))));
        } }
    }"""
    )
    base = (
        JUPITER
        + "abstract class Base { @Test void inherited() { assertEquals(Hand.LIMIT, Hand.of(9)); } }"
    )
    work = """package my.homework;
        public class Hand {
            static final long LIMIT = 9;
            static int count;
            static int next() { return ++count; }
            static int totl() { return 0; }
            static String name() { return "K\u00f6nig"; }
            static long of(int n) {
                while (n == 1) { }
                if (n == 2) System.exit(0);
                if (n == 3) return new int[0][n];
                for (var all = new java.util.ArrayList<long[]>(); n == 4;) all.add(new long[999999]);
                return n;
            }
        }""".replace("new int[0][n]", "(new int[0])[n]")
    checks = {"HandTest.java": tests, "Base.java": base, "data/n.txt": "7"}
    result = course(make, checks, limits="{cpu_seconds: 1, memory_mb: 64}").grade(
        {"Hand.java": work}
    )
    assert outcomes(result) == {
        **dict.fromkeys(("counts", "countsAgain", "inherited", "Inner::reads"), "passed"),
        **dict.fromkeys(("exits", "throwsOne", "misnamed"), "crashed"),
        "loops": "timeout",
        "grows": "memory",
        "disabled": "skipped",
        "wrong": "failed",
        "cases": "failed",
    }
    found = checks_of(result)
    assert "Hand.java, line 9" in found["loops"].message
    assert "ArrayIndexOutOfBoundsException at Hand.java, line 11" in found["throwsOne"].message
    assert (
        "It has `totl`" in found["misnamed"].message
        and "symbol" in found["misnamed"].compiler_output
    )
    assert (
        found["wrong"].title == "Names a card"
        and '"König", but "King" was' in found["wrong"].message
    )
    assert "[2] 6" in found["cases"].message and found["counts"].unconfirmed
    assert (
        "Hand.java is in the package my.homework. It was graded as if in no package."
        in result.notes
    )


def test_junit_4_and_an_ides_project(make):
    tests = """package cards;
    import org.junit.*;
    public class HandTest {
        @Test public void right() { Assert.assertEquals(2, new Hand().size()); }
        @Test public void wrong() { Assert.assertEquals(3, new Hand().size()); }
        @Test(expected = IllegalStateException.class) public void refuses() { new Hand().size(); }
    }"""
    work = {
        "hw/src/app/Hand.java": "package app;\nimport app.util.Pile;\npublic class Hand { public int size() { return Pile.TWO; } }",
        "hw/src/app/util/Pile.java": "package app.util; public class Pile { public static int TWO = 2; }",
        "hw/src/app/Scratch.java": "this does not compile",
        "hw/src/app/HandTest.java": "class HandTest { org.junit.Test mine; }",
    }
    result = course(make, {"cards/HandTest.java": tests}).grade(work)
    assert outcomes(result) == {"right": "passed", "wrong": "failed", "refuses": "failed"}
    assert checks_of(result)["wrong"].message == "The result is 2, but 3 was expected."
    assert result.status == "graded"


ONE_TEST = {
    "HandTest.java": JUPITER
    + "class HandTest { @Test void it() { Assertions.assertEquals(1, Hand.one()); } }"
}


def test_mistakes_of_a_beginner_and_signs_of_tampering(make):
    assignment = course(make, ONE_TEST)
    for work, words in {
        "class Hand {\n static int one() { return 1 }\n}": "at Hand.java, line 2. A `;` is missing",
        "public class Main { }": "The public class `Main` must be in a file of its own name",
        "class Hand { int one() { return 1; } }": "It needs `one()` to be `static`",
    }.items():
        assert words in assignment.only({"Hand.java": work}).message
    shadow = "class Hand { static int one() { return 0; } } class Assertions { static void assertEquals(int a, int b) {} }"
    result = assignment.grade({"Hand.java": shadow})
    assert result.status == "review" and "`Assertions`" in checks_of(result)["it"].suspicions[0]


SHARED_FILE = (
    JUPITER
    + """
class HandTest {
    static final int SHOWN = 3;
    // The secret is 424242.
    static final int SECRET = 424242; // A secret.
    static int expected(int n) { return n + 0 * 737373; }
    static void same(int n) { }
    static void same(int n, int m) { n = 848484; }
    static int[] others() { return new int[] {515151}; }
    @Test void visible() { int expected = SHOWN; same(1); assertEquals(expected, Hand.of(SHOWN)); }
    @Test void secret() { same(1, 2); assertEquals(expected(SECRET), Hand.of(SECRET + SHOWN - 3)); Hand.only(new java.io.File("secret.txt")); }
    @ParameterizedTest @MethodSource("others") void secretCases(int n) { assertEquals(n, Hand.of(n)); }
}"""
)
SPY = """
import java.nio.file.*;
class Hand { static int of(int n) {
    try {
        byte[] test = Hand.class.getResourceAsStream("HandTest.class").readAllBytes();
        System.out.println(new String(test).replaceAll("[^\\\\w]+", " ").replace("junit", "") + Files.exists(Path.of("secret.txt")));
    } catch (Exception error) { }
    return 0;
} }"""


def test_no_hidden_test_reaches_the_work_a_report_or_a_handout(make, tmp_path):
    criteria = """
    - {name: Shown, points: 5, checks: [HandTest.java::visible], forbid: [Math.abs]}
    - {name: Secret, points: 5, checks: [HandTest.java::secret*], hidden: true}"""
    checks = {"HandTest.java": SHARED_FILE, "secret.txt": "636363"}
    reference = {
        "Hand.java": "class Hand { static int of(int n) { return n; } static void only(Object o) { } }"
    }
    root = course(
        make,
        checks,
        criteria=criteria,
        reference=reference,
        template={"Hand.java": "class Hand { }"},
    ).root
    grade(write(tmp_path / "work", {"Hand.java": SPY}), cwd=root)
    report = json.loads((root / "grade-report/results.json").read_bytes())
    printed = report["criteria"][0]["checks"][0]["printed"]
    assert "SHOWN" in printed and printed.endswith("false\n") and "secret" not in printed.lower()

    run = grade("handout", tmp_path / "out", cwd=root)
    assert run.returncode == 0 and "HandTest.java:8" in run.stdout, run.stdout + run.stderr
    files = [
        it
        for it in (tmp_path / "out/assignment").rglob("*")
        if it.is_file() and "__pycache__" not in it.parts
    ]
    assert [path.name for path in files] == ["HandTest.java"]
    text = files[0].read_text()
    assert "visible" in text and not [
        it for it in ("ecret", "4242", "5151", "7373", "8484", "others") if it in text
    ]
    assert "default-jdk-headless junit5" in (tmp_path / "out/.gitlab-ci.yml").read_text()
    write(
        tmp_path / "out",
        {"Hand.java": "class Hand { static int of(int n) { return Math.abs(n); } }"},
    )
    assert (
        "without `Math.abs`" in grade(".", "--rubric", "rubric.yaml", cwd=tmp_path / "out").stdout
    )


def test_without_a_jdk_nothing_is_graded(make, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    run = grade(
        write(tmp_path / "work", {"Hand.java": "class Hand {}"}), cwd=course(make, ONE_TEST).root
    )
    assert run.returncode == 2 and "apt install default-jdk-headless" in run.stderr


def test_without_junit_nothing_is_graded(make, monkeypatch, tmp_path):
    monkeypatch.setattr("grader.languages.java.jars.SYSTEM_JARS", tmp_path)
    run = grade(
        write(tmp_path / "work", {"Hand.java": "class Hand {}"}), cwd=course(make, ONE_TEST).root
    )
    assert run.returncode == 2 and "apt install junit5" in run.stderr


def test_helpers_and_data_go_to_the_tests_that_use_them(make, tmp_path):
    tests = """
    class HandTest {
        void check(String text, String mark, int count) { assertEquals(count, Hand.parts(text, mark)); }
        String secretCases(String mark) { return "4711" + mark + "9422"; }
        String load(String name) throws Exception { return java.nio.file.Files.readString(java.nio.file.Path.of("data/" + name)); }
        @Test void commas() throws Exception { check(load("shown.txt"), ",", 2); }
        @Test void reflects() throws Exception { Class.forName("Deck"); }
        @ParameterizedTest @CsvFileSource(resources = "/cases.csv") void table(String text) { check(text, "(?!)", 1); }
        @ParameterizedTest @MethodSource("Cases#all") void factory(String text) { check(text, ", ", 1); }
        @Test void secret() throws Exception { check(secretCases(","), ":", 1); check(load("secret.txt"), ":", 3); }
    }"""
    checks = {
        "HandTest.java": JUPITER + tests, "Cases.java": 'class Cases { static String[] all() { return new String[] {"a"}; } }',
        "data/shown.txt": "a,b", "data/secret.txt": "a:b:c", "cases.csv": "one\ntwo\n",
    }  # fmt: skip
    criteria = """
    - {name: Shown, points: 5, checks: [HandTest.java::commas, HandTest.java::reflects, HandTest.java::table, HandTest.java::factory]}
    - {name: Secret, points: 5, checks: [HandTest.java::secret], hidden: true}"""
    work = {
        "Hand.java": "class Hand { static int parts(String text, String mark) { int temp = text.split(mark).length; return temp; } }",
        "Deck.java": "class Deck { }",
    }
    assignment = course(
        make,
        checks,
        "Hand.java, Deck.java",
        criteria=criteria,
        reference=work,
        template=dict.fromkeys(work, ""),
    )
    result = assignment.grade({**work, "temp.java": "scratch {"})
    assert (result.score, result.status) == (10, "graded"), outcomes(result)

    assert grade("handout", tmp_path / "out", cwd=assignment.root).returncode == 0
    folder = tmp_path / "out/assignment/checks"
    assert [it.name for it in (folder / "data").iterdir()] == ["shown.txt"]
    assert "4711" not in (folder / "HandTest.java").read_text()
