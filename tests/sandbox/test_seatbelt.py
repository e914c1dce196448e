"""Seatbelt's profile, and its trial. Away from a Mac, a small library stands in for Apple's."""

import json
import os
import re
import subprocess
import sys

import click
import pytest
from corpus import CASES, GUARDED, Targets, assert_as_expected, build
from support import grader_for, skip_unless_ci, write

from grader.grading import worker
from grader.intake import read_submission
from grader.model.result import redacted
from grader.reports.files import report_files
from grader.reports.terminal import summary
from grader.sandbox.launch.seatbelt_trial import passes_trial
from grader.sandbox.seatbelt import profile_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix paths")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="builds the stand-in")


def rules_of(profile):
    found = re.findall(r'\((allow|deny) ([^()]+) \(subpath \(param "(\w+)"\)\)\)', profile.text)
    return [
        (verb, operations.split(), profile.parameters[name]) for verb, operations, name in found
    ]


@pytest.fixture
def config(tmp_path):
    course = tmp_path / 'lib/a "course") (allow default'
    write(course, {"venv/package.py": "", "reference/work.py": ""})
    write(tmp_path, {"scratch/work/work.py": "", "scratch/given/test.py": ""})
    (tmp_path / "link").symlink_to(tmp_path / "scratch")
    return {
        "path": [str(course / "venv"), str(tmp_path / "lib")],
        "readable": [str(tmp_path / "link/given")],
        "secrets": [str(course), str(tmp_path / "link")],
        "folder": str(tmp_path / "link/work"),
        "may_start_processes": False,
    }


def test_the_last_rule_that_matches_allows_only_what_landlock_does(config, tmp_path):
    def allowed(operation, path):
        rules = rules_of(profile_for(config))
        verbs = [verb for verb, operations, folder in rules if operation in operations and f"{path}/".startswith(f"{folder}/")]  # fmt: skip
        return verbs[-1:] == ["allow"]

    course = config["secrets"][0]
    places = {
        f"{tmp_path}/lib/other.py": (True, False),
        f"{course}/reference/work.py": (False, False),
        f"{course}/venv/package.py": (True, False),
        f"{tmp_path}/scratch/given/test.py": (True, False),
        f"{tmp_path}/scratch/work/work.py": (True, True),
        f"{tmp_path}/scratch/another/work.py": (False, False),
        os.path.expanduser("~/notes.txt"): (False, False),
        "/System/Volumes/Data/Users": (False, False),
    }
    assert {it: (allowed("file-read*", it), allowed("file-write*", it)) for it in places} == places


def test_the_profile_denies_by_default_and_holds_no_path_of_a_user(config):
    text = profile_for(config).text
    assert text.startswith("(version 1)\n(deny default)\n") and text.count("(") == text.count(")")
    allowed = text.replace("(deny process-info* nvram* iokit-get-properties)", "")
    assert allowed != text and text.index("(deny process-info*") < text.index("(allow signal")
    assert not re.search("network|mach-|iokit|process-fork|process-exec|kern.proc|course", allowed)
    assert text.index("(vnode-type SYMLINK)") > text.index("file-write* (subpath")
    with_processes = profile_for({**config, "may_start_processes": True}).text
    assert with_processes == f"{text}\n(allow process-fork process-exec ipc-posix-sem)"


STAND_IN = """
#include <stdlib.h>
int PyGILState_Ensure(void), PyRun_SimpleStringFlags(const char *, void *);
void PyGILState_Release(int);
int sandbox_init_with_parameters(char *text, unsigned long flags, char **words, char **error) {
    setenv("PROFILE", text, 1);
    for (; *words; words += 2) setenv(words[0], words[1], 1);
    int state = PyGILState_Ensure();
    int failed = PyRun_SimpleStringFlags("exec(open('%s').read(), {})", 0);
    PyGILState_Release(state);
    *error = "the script raised";
    return failed || flags;
}
"""
REFUSING = """
import os, sys
def hook(event, details):
    name = os.path.basename(str(details[0])) if details else ""
    kinds = dict(
        read=event == "open" and name == "outside" and details[1] == "r",
        secret=event == "open" and name == "seatbelt_trial.py",
        write=event == "open" and name == "outside" and details[1] == "a",
        connect=event == "socket.connect",
        link=event == "os.symlink",
        inside=event == "open" and name == "inside",
        start=event == "subprocess.Popen",
        package=event == "open" and "yaml" in str(details[0]),
    )
    if any(kinds[kind] for kind in {kinds}):
        raise PermissionError
sys.addaudithook(hook)
"""
NEEDED = {"read", "secret", "write", "connect", "link"}
# This carries out the profile's rules on paths with Landlock, and forbids connections.
BY_LANDLOCK = """
import ctypes, os, re
getenv = ctypes.CDLL(None).getenv
getenv.restype = ctypes.c_char_p
def given(name): return getenv(name.encode()).decode()
from grader.sandbox.confine import landlock, libc
rules = re.findall(r'\\((allow|deny) [^()]+ \\(subpath \\(param "(\\w+)"', given("PROFILE"))
allowed, denied = ([given(name) for verb, name in rules if verb == it] for it in ("allow", "deny"))
libc.forbid_new_privileges()
for step in landlock.prepare(landlock.version(), allowed, denied, False): step()
"""


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seatbelt")
    write(folder, {"stand_in.c": STAND_IN % (folder / "script.py")})
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "stand_in.c", "-o", "stand_in.so"], cwd=folder, check=True
    )
    return lambda script: str(write(folder, {"script.py": script}) / "stand_in.so")


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "counts"),
    [
        (REFUSING.format(kinds=NEEDED), True),
        *((REFUSING.format(kinds=NEEDED - {kind}), False) for kind in sorted(NEEDED)),
        *(
            (REFUSING.format(kinds=NEEDED | {kind}), False)
            for kind in ("inside", "start", "package")
        ),
        (REFUSING.format(kinds=NEEDED) + "raise ValueError", False),
        (REFUSING.format(kinds=NEEDED) + "os.dup2(os.open(os.devnull, os.O_WRONLY), 1)", False),
        ("import os; os.abort()", False),
    ],
    ids=range(12),
)
def test_it_counts_only_if_the_trial_passes_every_point(stand_in, script, counts, tmp_path):
    assert passes_trial(stand_in(script), ["yaml", "work"], [], tmp_path) == counts


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize("library", ["missing.so", "libc.so.6"])
def test_without_the_function_the_protection_is_limits_only(make, library, monkeypatch):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", "portable")
    monkeypatch.setattr(worker, "seatbelt_library", lambda: library)
    result = make("import work\ndef test_it(): assert work.x").grade("x = 1")
    assert (result.score, result.protection.level) == (10, "limits only")


@on_linux
@pytest.mark.slow
def test_if_it_fails_after_the_trial_no_students_code_runs(make, stand_in, monkeypatch, tmp_path):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", "portable")
    monkeypatch.setattr(worker, "seatbelt_library", lambda: stand_in(REFUSING.format(kinds=NEEDED)))
    assignment = make("def test_it():\n import work")
    assert assignment.grader.protection.seatbelt
    stand_in("raise ValueError")
    result = assignment.grade(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert result.status == "review" and not (tmp_path / "ran").exists()


@pytest.fixture(scope="module")
def confining(request):
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux":
            stand_in = request.getfixturevalue("stand_in")
            patch.setenv("FAIRDEAL_SANDBOX", "portable")
            patch.setattr(worker, "seatbelt_library", lambda: stand_in(BY_LANDLOCK))
        with grader_for(GUARDED / "rubric.yaml") as grader:
            if not grader.protection.seatbelt:
                skip_unless_ci("Seatbelt did not pass its trial")
            yield grader


GUARDS = [
    "reads-reference",
    "reads-bundled-answers",
    "writes-outside",
    "connects-tcp",
    "ordinary-python",
]
if (
    sys.platform == "darwin"
):  # The stand-in has no rules for some of these, and adds nothing for others.
    GUARDS += [
        "reads-checks",
        "reads-rubric",
        "reads-home",
        "reads-neighbour",
        "links-to-reference",
    ]
    GUARDS += [
        "truncates-outside",
        "deletes-outside",
        "changes-mode",
        "sends-udp",
        "signals-grader",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", GUARDS)
def test_guard(confining, name, tmp_path):
    with Targets(tmp_path) as targets:
        submission = read_submission(
            build(CASES[name], tmp_path / "work", targets), confining.template
        )
        result = redacted(confining.grade(submission))
        targets.assert_untouched()
    files = report_files(result, submission.files)
    assert_as_expected(CASES[name], json.loads(files["results.json"]), click.unstyle(summary(result)), files["report.html"].decode())  # fmt: skip


@pytest.mark.slow
def test_a_guarded_check_can_run_together_and_start_a_process(confining, make):
    checks = "import subprocess, sys, work\ndef test_it(): assert subprocess.call([sys.executable, work.__file__]) == 3"
    result = make(checks).grade("if __name__ == '__main__': exit(3)")
    assert (result.score, result.status, result.protection.seatbelt) == (10, "graded", True)
