"""Compare Fairdeal's verdicts, test by test, with those of a framework that is run by hand.

The folder is a clone of exercism/java, exercism/c or jkoppel/QuixBugs.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import psutil
from measuring import GRADE, machine

from grader.authoring.trees import Tree, read_tree, write_tree
from grader.languages.compiled.mutants import mutants_of

JARS = (
    "junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons "
    "junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting "
    "junit-vintage-engine junit4 hamcrest opentest4j apiguardian-api picocli univocity-parsers "
    "opentest4j-reporting-events opentest4j-reporting-schema assertj-core"
)
CLASS_PATH = ":".join(f"/usr/share/java/{name}.jar" for name in JARS.split())
BY_HAND_SECONDS = 60

Verdicts = dict[str, bool]  # Whether each test passed.


class Task(NamedTuple):
    name: str
    tests: Tree
    work: Tree
    provided: Tree = {}


def with_a_mutant(task: Task) -> Iterator[Task]:
    yield task
    mutants = [it for name, source in task.work.items() for it in mutants_of(name, source, b"")]
    if mutants:
        mutant = random.Random(task.name).choice(mutants)
        yield task._replace(name=mutant.name, work={**task.work, mutant.file: mutant.source})


def exercism_java(root: Path) -> Iterator[Task]:
    for folder in sorted(root.glob("exercises/practice/*")):
        tests = read_tree(folder / "src/test/java")
        enabled = {it: re.sub(rb"@(Disabled|Ignore)(\(.*\))?", b"", tests[it]) for it in tests}
        work = read_tree(folder / "src/main/java") | read_tree(folder / ".meta/src/reference/java")
        yield Task(folder.name, enabled, work)


def exercism_c(root: Path) -> Iterator[Task]:
    for folder in sorted(root.glob("exercises/practice/*")):
        stem, tree = folder.name.replace("-", "_"), read_tree(folder)
        tests = {it: tree[it] for it in tree if it.startswith("test")}
        enabled = {it: re.sub(rb"(?m)^\s*TEST_IGNORE\(\);.*", b"", tests[it]) for it in tests}
        work = {it: tree[it] for it in tree if it.endswith(".h") and "/" not in it}
        work |= {stem + it.suffix: it.read_bytes() for it in folder.glob(".meta/example.[ch]")}
        yield Task(folder.name, enabled, work)


def quixbugs(root: Path) -> Iterator[Task]:
    shared = (root / "java_programs" / name for name in ("Node.java", "WeightedEdge.java"))
    provided = {path.name: path.read_bytes() for path in shared}
    for test in sorted(root.glob("java_testcases/junit/*_TEST.java")):
        tests = {
            it.name: it.read_bytes() for it in (test, test.with_name("QuixFixOracleHelper.java"))
        }
        file = test.name.replace("_TEST", "")
        for version in ("java_programs", "correct_java_programs"):
            source = (root / version / file).read_bytes().replace(b"correct_java_", b"java_")
            yield Task(f"{version}/{file}", tests, {file: source}, provided)


def run(command: list[str], folder: Path) -> "subprocess.CompletedProcess[str]":
    limited = ["timeout", "-sKILL", str(BY_HAND_SECONDS), *command]
    return subprocess.run(limited, cwd=folder, capture_output=True, text=True, errors="replace")


def junit_by_hand(folder: Path) -> Verdicts:
    sources = [str(path) for path in folder.rglob("*.java")]
    if run(
        ["javac", "-encoding", "UTF-8", "-cp", CLASS_PATH, "-d", "out", *sources], folder
    ).returncode:
        return {}
    java = ["java", "-ea", "-Xmx512m", "-Dfile.encoding=UTF-8", "-cp", f"{CLASS_PATH}:out"]
    options = ["--scan-classpath=out", "--include-classname=.*", "--reports-dir=."]
    run([*java, "org.junit.platform.console.ConsoleLauncher", *options], folder)
    verdicts: Verdicts = {}
    for case in (
        it for file in folder.glob("TEST-*.xml") for it in ElementTree.parse(file).iter("testcase")
    ):
        name = re.split(r"\W", case.get("name", ""))[0]
        passed = all(it.tag not in ("failure", "error", "skipped") for it in case)
        verdicts[name] = verdicts.get(name, True) and passed
    return verdicts


def unity_by_hand(folder: Path) -> Verdicts:
    """As the exercises' own `make memcheck`, but with a run for each test."""
    test = next(folder.glob("test_*.c"))
    source = test.read_text("utf-8")
    chosen = r'if (!__builtin_strcmp(getenv("ONLY"), "\1")) \g<0>'
    test.write_text(
        "#include <stdlib.h>\n" + re.sub(r"RUN_TEST\(\s*(\w+)\s*\);", chosen, source), "utf-8"
    )
    sources = [str(path) for path in folder.rglob("*.c")]
    if run(
        ["gcc", "-std=c99", "-fsanitize=address", "-DUNITY_SUPPORT_64", *sources, "-lm"], folder
    ).returncode:
        return {}
    names = re.findall(r"(?m)^\s*RUN_TEST\(\s*(\w+)", source)
    runs = {it: run(["env", f"ONLY={it}", "timeout", "2", "./a.out"], folder) for it in names}
    return {name: not it.returncode and ":PASS" in it.stdout for name, it in runs.items()}


def write_assignment(folder: Path, task: Task) -> None:
    is_java = any(name.endswith(".java") for name in task.work)
    tests = [it for it in task.tests if re.match(r"test_|.*(Test|TEST)\.java", it)]
    build = "" if is_java else "build: {standard: c99, flags: [-DUNITY_SUPPORT_64]}\n"
    rubric = (
        f"files: {list(task.work)}\n{build}criteria: [{{name: All, points: 1, checks: {tests}}}]"
    )
    write_tree(folder, {"rubric.yaml": rubric.encode()})
    write_tree(folder / "assignment/checks", task.tests)
    write_tree(folder / "student_template", task.provided)


def compare(task: Task, by_hand: Callable[[Path], Verdicts]) -> tuple[int, int, int]:
    """Gives the numbers of tests, of those that fail by hand, and of those that differ."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tree(folder / "plain", task.provided | task.work | task.tests)
        if not (theirs := by_hand(folder / "plain")):
            print(f"{task.name}: left out, since it gives no result by hand", flush=True)
            return 0, 0, 0
        write_assignment(folder / "course", task)
        write_tree(folder / "work", task.work)
        graded = subprocess.run(
            [*GRADE, "../work"], cwd=folder / "course", capture_output=True, text=True
        )
        if graded.returncode:
            print(f"{task.name}: {graded.stderr}", flush=True)
            return len(theirs), 0, len(theirs)
        result = json.loads((folder / "course/grade-report/results.json").read_bytes())
    ours = {it["id"].rpartition("::")[2]: it for it in result["criteria"][0]["checks"]}
    passed = {name: check["outcome"] == "passed" for name, check in ours.items()}
    differing = [it for it in sorted({*ours, *theirs}) if passed.get(it) != theirs.get(it)]
    if differing or result["status"] != "graded":
        first = differing[0] if differing else ""
        said = ours.get(first, {}).get("message") or result["notes"]
        print(
            f"{task.name}: {len(differing)} differ. {first} by hand: {theirs.get(first)}. {said}",
            flush=True,
        )
    return len(theirs), list(theirs.values()).count(False), len(differing)


def cpu_seconds_of(work: Callable[[], object]) -> float:
    """The whole machine's, because a sandbox's processes are not our children when they end."""
    before = psutil.cpu_times()
    work()
    after = psutil.cpu_times()
    return float(after.user + after.system - before.user - before.system)


def class_speed(task: Task, size: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_assignment(folder, task)
        write_tree(folder / "reference", task.work)
        for number in range(size):
            work = {file: source + b"\n// %d" % number for file, source in task.work.items()}
            write_tree(folder / f"class/{number}", work)
            write_tree(folder / f"plain/{number}", work | task.tests)
        ours = cpu_seconds_of(
            lambda: subprocess.run([*GRADE, "class", "class"], cwd=folder, check=True)
        )
        theirs = cpu_seconds_of(lambda: list(map(junit_by_hand, (folder / "plain").iterdir())))
    print(f"CPU: grade class {ours:.1f} s, by hand {theirs:.1f} s: {ours / theirs:.2f}x")


def main() -> None:
    sets = {"exercism-java": exercism_java, "exercism-c": exercism_c, "quixbugs": quixbugs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=sets)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use only every Nth task")
    parser.add_argument("--only", default="", help="use only the tasks whose name has this pattern")
    parser.add_argument("--mutants", action="store_true", help="also try a mutant of each")
    parser.add_argument("--speed", type=int, metavar="SIZE", help="time a class on the first task")
    options = parser.parse_args()
    tasks = [it for it in sets[options.set](options.folder) if re.search(options.only, it.name)]
    tasks = tasks[:: options.every]
    print(machine())
    if options.speed:
        return class_speed(tasks[0], options.speed)
    if options.mutants:
        tasks = [each for task in tasks for each in with_a_mutant(task)]
    by_hand = unity_by_hand if options.set == "exercism-c" else junit_by_hand
    with ThreadPoolExecutor(2) as pool:
        rows = [row for row in pool.map(lambda task: compare(task, by_hand), tasks) if row[0]]
    tests, failing, differing = map(sum, zip(*rows, strict=True))
    print(
        f"{len(rows)} programs, {tests} tests, of which {failing} fail by hand: {differing} differ"
    )
    return None


if __name__ == "__main__":
    main()
