"""Java programs, and the example that ships."""

import json
import shutil

import pytest
from support import ROOT, checks_of, grade, outcomes

pytestmark = pytest.mark.slow

CHECKS = """
    from grader import assert_transcript, run_program
    def test_typed(): assert_transcript(run_program("Main.java", [3]), "N? 3\\nZo\u00eb 0.333\\n")
    def test_status(): assert run_program("Main.java", [7]).exit_status == 7
    def test_too_little(): run_program("Main.java")
    def test_throws(): run_program("Main.java", [0])
    def test_confined(): assert "denied" in run_program("Main.java", [9]).output
"""
MAIN = """public class Main {
    public static void main(String[] args) {
        System.out.print("N? ");
        int n = new java.util.Scanner(System.in).nextInt();
        if (n == 7) System.exit(n);
        if (n == 9 && new java.io.File("/").list() == null) System.out.println("denied");
        System.out.println("Zo\u00eb " + (1.0 / n + 0 / n));
    }
}"""


def test_a_program_is_typed_to_and_its_start_is_free(make):
    criteria = """
    - {name: Typed, points: 5, checks: [test_it.py], tolerance: 0.001}
    - {name: Piped, points: 5, program: Main.java, cases: runs}"""
    checks = {"test_it.py": CHECKS, "runs/one.in": "2", "runs/one.out": "N? Zoë 0.5"}
    assignment = make(
        checks, files="Main.java, Other.java", criteria=criteria, limits="{cpu_seconds: 0.5}"
    )
    result = assignment.grade({"Main.java": MAIN, "Other.java": "class Other { broken"})
    failed = {name: it for name, it in outcomes(result).items() if it != "passed"}
    assert failed == {"test_too_little": "failed", "test_throws": "crashed"}
    found = checks_of(result)
    assert "asked for more input at Main.java, line 4" in found["test_too_little"].message
    assert "ArithmeticException at Main.java, line 7" in found["test_throws"].message


def test_a_class_of_the_examples_samples(tmp_path):
    example = shutil.copytree(ROOT / "examples/war-java", tmp_path / "course")
    run = grade("class", "assignment/samples", "--similar", "--out", tmp_path / "out", cwd=example)
    assert run.returncode == 0, run.stderr
    paths = (tmp_path / "out/students").glob("*/results.json")
    scores = {path.parent.name: json.loads(path.read_bytes())["score"] for path in paths}
    assert scores == {"past-the-end": 32.5, "misnamed-method": 27.5}
