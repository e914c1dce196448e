"""Helpers that the tests share."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent
from unittest import mock

import psutil
import pytest

from grader.cli import dispatch
from grader.grading.grader import Grader
from grader.intake import read_submission
from grader.rubric import read_rubric

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "assignment" / "samples"
GRADE = [sys.executable, "-m", "grader"]
WORST_CONTRAST = """element => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(v => (v /= 255) <= .04 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4);
        return .2126 * r + .7152 * g + .0722 * b + .05;
    };
    let worst = 21;
    for (const each of element.querySelectorAll("h1, h4, p, td, dt, mark, a, .tag, .sign, .source span")) {
        let behind = each;
        while (getComputedStyle(behind).backgroundColor.startsWith("rgba")) behind = behind.parentElement;
        const [a, b] = [light(getComputedStyle(each).color), light(getComputedStyle(behind).backgroundColor)];
        worst = Math.min(worst, Math.max(a, b) / Math.min(a, b));
    }
    return worst;
}"""


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def notebook(text, **extras):
    """Cells begin at lines like `# %% markdown`. `c2={...}` gives the second cell more keys."""
    parts = re.split(r"(?m)^# %% ?(.*)\n", dedent(text))[1:]
    cells = [
        {"cell_type": kind or "code", "metadata": {}, "source": body.strip("\n").splitlines(True)}
        | ({} if kind else {"execution_count": None, "outputs": []})
        | extras.get(f"c{number}", {})
        for number, (kind, body) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1)
    ]
    content = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1, ensure_ascii=False).encode()


def tiny_course(language):
    """The files of a two-point assignment, and work that earns one. The examples take far longer."""
    name, source = {
        "cpp": ("work.cpp", lambda value: f"int f(int x) {{ return {value}; }}"),
        "notebook": ("work.ipynb", lambda value: notebook(f"# %%\ndef f(x): return {value}")),
    }[language]
    course = {
        "rubric.yaml": f"title: T\nfiles: [{name}]\ncriteria: [{{name: A, points: 2, checks: [test_it.py]}}]",
        "assignment/checks/test_it.py": "from work import f\ndef test_1(): assert f(1) == 1\ndef test_2(): assert f(2) == 2",
        f"student_template/{name}": source("0"),
        f"reference/{name}": source("x"),
    }
    return course, {name: source("1")}


def grade(*arguments, cwd):
    """Run the command in this process, which saves most of a second.

    Use `grade_in_subprocess` if the assignment has a check file with the same name as one of our
    test files, such as test_generated.py. One process cannot import both.
    """
    out, errors = io.StringIO(), io.StringIO()
    with (
        pytest.MonkeyPatch.context() as patch,
        mock.patch.dict(os.environ),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(errors),
    ):
        patch.chdir(cwd)
        status = dispatch.run(list(map(str, arguments)))
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), errors.getvalue())


def grade_in_subprocess(*arguments, cwd, command=GRADE, env=(), **options):
    return subprocess.run(
        [*command, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **dict(env)},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=280,
        **options,
    )


def is_running(process):
    """A zombie has ended. In a container it may stay for good, so waiting for it would not do."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def all_end_within(seconds, processes):
    deadline = time.monotonic() + seconds
    while any(map(is_running, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(is_running, processes))


def skip_unless_ci(reason):
    """What a developer's machine may lack, CI must have."""
    if os.environ.get("FAIRDEAL_REQUIRE_TOOLS"):
        pytest.fail(reason)
    pytest.skip(reason)


def grader_for(rubric_path):
    return Grader(read_rubric(rubric_path))


@contextlib.contextmanager
def real_browser():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
    program = os.environ.get("FAIRDEAL_BROWSER") or next(
        filter(None, map(shutil.which, names)), None
    )
    if not program:
        skip_unless_ci("no browser found: install Chromium, or set FAIRDEAL_BROWSER")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with (
        sync_playwright() as playwright,
        contextlib.closing(
            playwright.chromium.launch(executable_path=program, args=quiet)
        ) as browser,
    ):
        yield browser


def checks_of(result):
    return {
        check.id.partition("::")[2] or check.id: check
        for criterion in result.criteria
        for check in criterion.checks
    }


def outcomes(result):
    return {name: check.outcome for name, check in checks_of(result).items()}


def as_files(work, name):
    return work if isinstance(work, dict) else {name: work}


class Assignment:
    """A bare string is test_it.py, or work.py."""

    def __init__(
        self,
        root,
        stack,
        checks,
        reference=None,
        template=None,
        criteria=None,
        files="work.py",
        limits="{}",
        isolation="auto",
    ):
        self.root, self._stack, self._grader, self._count = root, stack, None, 0
        criteria = criteria or "- {name: All, points: 10, checks: [test_*.py]}"
        rubric = f"title: T\nfiles: [{files}]\nlimits: {limits}\ncriteria:\n{dedent(criteria)}"
        write(root, {"rubric.yaml": f"{rubric}\nisolation: {isolation}\n"})
        write(root / "assignment" / "checks", as_files(checks, "test_it.py"))
        for folder, work in (("reference", reference), ("student_template", template)):
            if work is not None:
                write(root / folder, as_files(work, "work.py"))

    @property
    def grader(self):
        if self._grader is None:
            self._grader = self._stack.enter_context(grader_for(self.root / "rubric.yaml"))
        return self._grader

    def hand_in(self, work):
        self._count += 1
        return write(
            self.root.with_name(f"{self.root.name}-work{self._count}"), as_files(work, "work.py")
        )

    def grade(self, work):
        return self.grader.grade(read_submission(self.hand_in(work), self.grader.template))

    def only(self, work):
        (check,) = checks_of(self.grade(work)).values()
        return check
