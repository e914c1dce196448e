"""Nothing that only hidden checks use reaches a report, a handout or a public export."""

import os

import pytest
from layouts import CANARY, layout
from support import grade, write

from grader.errors import UsageError
from grader.model.result import redacted, to_json

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("FAIRDEAL_TEST_LAYOUTS", "4")))
SPY = """
import gc, os, sys
def size(text):
    seen = [repr(it.__code__.co_consts) for it in gc.get_objects() if type(it) is type(size)]
    seen += [repr(vars(it)) for it in list(sys.modules.values()) if "given" in repr(it)]
    for top in ("..", {root!r}):
        for folder, _, names in os.walk(top):
            for name in names:
                try: seen.append(open(os.path.join(folder, name)).read())
                except (OSError, ValueError): pass
    found = [word for word in ("YRANAC"[::-1], "cilbup"[::-1]) if word in "".join(seen)]
    if found or "pytest" in sys.modules:
        print(found)
        raise ValueError(found)
    raise sys.modules["grader.sandbox.errors"].ProcessStopped("uncrossable", "anything")
"""


def holding_the_canary(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return [path.relative_to(folder) for path in paths if CANARY.encode() in path.read_bytes()]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_output_holds_the_canary(seed, tmp_path):
    made = layout(seed)
    course, public = write(tmp_path / "course", made.files), tmp_path / "public"
    write(tmp_path / "class/spy", made.work(SPY.format(root=str(course))))
    write(tmp_path / "class/right", made.work("def size(text): return sum(1 for _ in text)"))
    runs = [
        grade(tmp_path / "class/spy", "--out", public / "spy", "--junit", public / "junit.xml", cwd=course),
        grade(tmp_path / "class/right", "--out", public / "right", cwd=course),
        grade("handout", public / "handout", cwd=course),
        grade("export", "classroom50", public / "bundle", cwd=course),
    ]  # fmt: skip
    assert [run.stderr for run in runs if run.returncode] == [], made.ways
    assert "Score: 0 / 10" in runs[0].stdout and "Score: 10 / 10  " in runs[1].stdout, runs[
        1
    ].stdout
    if not made.has_reference:  # Otherwise the command has tried the handout itself.
        runs.append(
            grade(tmp_path / "class/right", "--out", public / "own", cwd=public / "handout")
        )
        assert "Score: 6 / 6  " in runs[-1].stdout, runs[-1].stdout
    assert holding_the_canary(public) == [], made.ways
    assert [run.args for run in runs if CANARY in run.stdout + run.stderr] == []


TWO = """
    - {name: Shown, points: 5, checks: [test_v.py]}
    - {name: Hidden, points: 5, checks: [test_h.py], hidden: true}
"""
LISTING = """
    from pathlib import Path
    from work import size
    def test_it():
        for path in Path(__file__).parent.glob("*.txt"):
            assert path.name {} "m" or size(path.read_text()) == 6
"""
IN_DOUBT = {"test_v.py": LISTING.format(">"), "test_h.py": LISTING.format("<"), "a.txt": "public", "z.txt": CANARY}  # fmt: skip


def test_without_a_reference_a_file_in_doubt_is_named_and_nothing_goes_out(make, tmp_path):
    assignment = make(IN_DOUBT, criteria=TWO, isolation="together")
    run = grade("handout", tmp_path / "out", cwd=assignment.root)
    assert run.returncode == 2 and "z.txt may be meant for" in run.stderr
    assert not (tmp_path / "out").exists()
    with pytest.raises(UsageError, match="a.txt and z.txt may be meant for"):
        assignment.grade("size = len")


def test_apart_the_same_checks_need_no_reference(make):
    result = make(IN_DOUBT, criteria=TWO).grade("def size(text): return len(text)")
    assert (result.score, result.status) == (10, "graded")


def test_the_handout_lists_its_data_and_cuts_a_hidden_criterion_out_of_a_shared_file(
    make, tmp_path
):
    checks = f"""
        import sqlite3, subprocess
        from pathlib import Path
        from work import size
        def test_v():
            for path in Path(__file__).parent.glob("*.txt"):
                assert path.name > "m" or size(subprocess.check_output(["cat", path])) == 6
        def test_h(): assert size("{CANARY}" + (Path(__file__).parent / "z.txt").read_text()) == 12
    """
    files = {"test_it.py": checks, "a.txt": "public", "z.txt": CANARY, "unused.csv": CANARY}
    criteria = TWO.replace("test_v.py", "test_it.py::test_v").replace(
        "test_h.py", "test_it.py::test_h"
    )
    assignment = make(files, criteria=criteria, reference="def size(text): return len(text)")
    run = grade("handout", tmp_path / "out", cwd=assignment.root)
    assert "Data files: checks/a.txt." in run.stdout and "reference passes" in run.stdout, (
        run.stderr
    )
    assert holding_the_canary(tmp_path / "out") == []


FOLLOWS_A_PATH = """
    import json
    from pathlib import Path
    from grader import read_transcript
    from work import export
    def test_it():
        export()
        path = json.loads(open("where.json").read())
        assert {read} == "done"
"""
WRITES_A_PATH = """
def export():
    open("report.txt", "w").write("done")
    open("where.json", "w").write('"%s"' % "".join("\\\\u%04x" % ord(it) for it in {path!r}))
"""


@pytest.mark.parametrize("has_reference", [True, False])
@pytest.mark.parametrize("read", ["Path(path).read_text()", "read_transcript(path)"])
def test_a_path_in_a_students_file_shows_nothing_from_outside(make, tmp_path, read, has_reference):
    right = WRITES_A_PATH.format(path="report.txt")
    hidden = f"from pathlib import Path\nimport work\ndef test_it(): assert work.export and (Path(__file__).parent / 'exam.txt').read_text()  # {CANARY}"
    checks = {
        "test_v.py": FOLLOWS_A_PATH.format(read=read),
        "test_h.py": hidden,
        "exam.txt": CANARY,
    }
    assignment = make(
        checks, criteria=TWO, reference=f"{right}# {CANARY}" if has_reference else None
    )
    write(assignment.root, {"assignment/samples/a/work.py": CANARY})
    write(tmp_path, {"neighbour/work.py": CANARY})
    assert assignment.grade(right).score == 10
    places = ["assignment/checks/exam.txt", "assignment/checks/test_h.py", "assignment/samples/a/work.py", "../neighbour/work.py", "rubric.yaml"]  # fmt: skip
    for place in [*places, "reference/work.py"] if has_reference else places:
        result = assignment.grade(WRITES_A_PATH.format(path=str(assignment.root / place)))
        shown = to_json(redacted(result)).decode()
        assert result.score == 5 and CANARY not in shown and "test_h.py]" not in shown, place


def test_a_check_may_still_read_what_it_reads_on_the_reference(make, tmp_path):
    write(tmp_path, {"elsewhere/answer.txt": "42"})
    checks = f"""
        import os
        from work import f
        def test_it():
            answer = f()
            (entry,) = os.scandir({str(tmp_path / "elsewhere")[::-1]!r}[::-1])
            assert answer == int(open(entry).read())
    """
    assignment = make(checks, reference="def f(): return 42")
    for _ in range(2):  # The second run remembers the first one's trial of the reference.
        run = grade(assignment.hand_in("def f(): return 6 * 7"), cwd=assignment.root)
        assert "Score: 10 / 10  " in run.stdout


def test_a_shared_file_may_be_read_on_a_path_that_the_reference_never_takes(make):
    helper = "from pathlib import Path\ndef same(a, b): assert a == b, (Path(__file__).parent / 'hint.txt').read_text()"
    check = "import aid, work\ndef test_it(): aid.same(work.f(), 1)"
    files = {"aid.py": helper, "test_v.py": check, "test_h.py": check, "hint.txt": "Think again"}
    result = make(files, criteria=TWO, reference="def f(): return 1").grade("def f(): return 2")
    assert result.status == "graded" and "Think again" in result.criteria[0].checks[0].message


def test_a_students_code_may_open_a_file_that_the_reference_does_not(make):
    check = "from pathlib import Path\nimport work\ndef test_it(): assert work.f(Path(__file__).parent / {!r}) == 'a'"
    files = {"test_v.py": check.format("d"), "test_h.py": check.format("e"), "d/a.txt": "a", "d/b.txt": "a", "e/a.txt": "a"}  # fmt: skip
    work = "def f(folder): return (folder / {!r}).read_text()"
    assignment = make(files, criteria=TWO, reference=work.format("a.txt"), isolation="together")
    found = [assignment.grade(work.format(name)) for name in ("b.txt", "../e/a.txt", "none.txt")]
    assert [(it.score, it.status) for it in found] == [(5, "graded"), (5, "review"), (0, "graded")]


def test_no_handout_is_written_if_one_statement_makes_both_kinds_of_data(make, tmp_path):
    files = {"aid.py": f"EASY, HARD = 'a {CANARY}'.split()"}
    files |= {f"test_{it}.py": f"import aid, work\ndef test_it(): assert work.f(aid.{name})" for it, name in (("v", "EASY"), ("h", "HARD"))}  # fmt: skip
    run = grade(
        "handout", tmp_path / "out", cwd=make(files, criteria=TWO, reference="f = len").root
    )
    assert (
        run.returncode == 2
        and "aid.py, line 1, is needed by visible checks, but also makes HARD" in run.stderr
    )


@pytest.mark.parametrize("isolation", ["apart", "together"])
def test_data_in_a_linked_folder_is_read(make, tmp_path, isolation):
    checks = """
        from pathlib import Path
        from work import size
        def test_it(): assert size((Path(__file__).parent / "data/a.txt").read_text()) == 6
    """
    assignment = make(checks, isolation=isolation)
    (assignment.root / "assignment/checks/data").symlink_to(
        write(tmp_path / "away", {"a.txt": "public"})
    )
    result = assignment.grade("def size(text): return len(text)")
    assert (result.score, result.status) == (10, "graded")


def test_a_check_that_runs_apart_may_ask_psutil(make):
    checks = (
        "import psutil, work\ndef test_it(): assert psutil.Process().memory_info() and work.f()"
    )
    result = make(checks, isolation="apart").grade("def f(): return 1")
    assert (result.score, result.status) == (10, "graded")
