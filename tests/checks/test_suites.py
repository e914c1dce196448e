"""Each suite in tests/suites gets the same verdicts from `grade` as from plain pytest.

`work.py` is the reference, and `student.py` is a right solution that is written differently.
For the wrong solution, each line of the reference that ends in `# wrong: CODE` becomes CODE.
"""

import re
import subprocess
import sys

import pytest
from support import ROOT, checks_of, write

SUITES = sorted(path.name for path in (ROOT / "tests" / "suites").iterdir() if path.is_dir())
PLAIN_PYTEST = "-m pytest -rA -q --tb=no --disable-plugin-autoload --rootdir ."
PLUGINS = "-p pytest_asyncio.plugin -p pytest_mock"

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
    assignments = [make(checks, reference=it, files=", ".join(files)) for it in (reference, None)]
    # Here every pass is confirmed apart or watched, and none of that may ask for a person.
    confirmed = make(checks, reference=reference, files=", ".join(files), isolation="together")
    for work in (wrong, right):
        expected = plain_verdicts(write(tmp_path / str(work is right), {**checks, **work}))
        assert expected and ("failed" in expected.values()) == (work is wrong), expected
        for assignment in assignments + [confirmed] * (work is right):
            result = assignment.grade(work)
            found = checks_of(result)
            messages = [f"{it}: {check.message}" for it, check in found.items() if check.message]
            messages += [
                f"{it}: {check.suspicions}" for it, check in found.items() if check.suspicions
            ]
            about = "\n".join([f"reference: {bool(assignment.grader.reference)}", *messages])
            assert {it: verdict_of(check) for it, check in found.items()} == expected, about
            assert result.status == "graded", about
