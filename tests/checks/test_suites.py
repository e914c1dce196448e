"""Each suite in tests/suites gets the same verdicts from `grade` as from plain pytest.

`work.py` is the reference, and `student.py` is a right solution that is written differently.
For the wrong solution, each line of the reference that ends in `# wrong: CODE` becomes CODE.
No verdict may depend on the way that a check runs, on a reference, or on the order of the checks.
"""

import re
import subprocess
import sys

import pytest
from support import ROOT, checks_of, write

SUITES = sorted(path.name for path in (ROOT / "tests" / "suites").iterdir() if path.is_dir())
PLAIN_PYTEST = "-m pytest -rA -q --tb=no --disable-plugin-autoload --rootdir ."
PLUGINS = "-p pytest_asyncio.plugin -p pytest_mock"

# The isolation, whether there is a reference, and the seed that shuffles the checks, if any.
# With "auto", each check runs apart unless it cannot.
ROUTES = [("auto", True, 0), ("auto", False, 1), ("together", True, 2)]
# The checks of a class keep their order, because they may share a fixture on purpose.
SHUFFLE = """
def pytest_collection_modifyitems(items):
    from hashlib import sha1
    items.sort(key=lambda item: sha1(f"%d {item.cls.__name__ if item.cls else item.name}".encode()).digest())
"""

pytestmark = pytest.mark.slow


def plain_verdicts(folder):
    command = [sys.executable, *PLAIN_PYTEST.split(), *PLUGINS.split()]
    shown = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    verdicts = {}
    for word, name in re.findall(
        r"^(PASSED|FAILED|ERROR|SUBFAILED).*? test_it.py::(\S+)", shown, re.M
    ):
        verdicts[name] = verdicts.get(name, "passed") if word == "PASSED" else "failed"
    return verdicts


def verdict_of(check):
    """A check that is left for review agrees with nothing."""
    return check.outcome if check.outcome in ("passed", "error", "skipped") else "failed"


@pytest.mark.parametrize("name", SUITES)
def test_the_verdicts_are_those_of_plain_pytest(name, make, tmp_path):
    folder = ROOT / "tests" / "suites" / name
    paths = [path for path in folder.rglob("*.*") if path.suffix in (".py", ".txt")]
    files = {path.relative_to(folder).as_posix(): path.read_text() for path in paths}
    checks = {it: files.pop(it) for it in ("test_it.py", "conftest.py", "data.txt") if it in files}
    student, source = files.pop("student.py"), files["work.py"]
    reference = {**files, "work.py": re.sub("  # wrong: .*", "", source)}
    right = {**files, "work.py": student}
    wrong = {**files, "work.py": re.sub(r"(?m)^( *)\S.*  # wrong: (.*)$", r"\1\2", source)}
    expected = {
        is_right: plain_verdicts(write(tmp_path / str(is_right), {**checks, **work}))
        for is_right, work in ((False, wrong), (True, right))
    }
    assert "failed" in expected[False].values() and set(expected[True].values()) == {"passed"}

    for isolation, has_reference, seed in ROUTES:
        assignment = make(
            {**checks, "conftest.py": checks.get("conftest.py", "") + SHUFFLE % seed}
            if seed
            else checks,
            reference=reference if has_reference else None,
            files=", ".join(files),
            isolation=isolation,
        )
        for work in (wrong, right):
            result = assignment.grade(work)
            found = checks_of(result)
            said = [(it, each.message, each.suspicions) for it, each in found.items()]
            about = (isolation, has_reference, seed, [it for it in said if it[1] or it[2]])
            assert {it: verdict_of(each) for it, each in found.items()} == expected[
                work is right
            ], about
            assert result.status == "graded", about
