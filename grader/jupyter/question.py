"""Run the checks of one question on the notebook's live variables, and print how they went."""

import contextlib
import doctest
import io
import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from grader.checks.pytest_files.asserts import failing_on_false
from grader.checks.pytest_files.examples import ExampleRunner, failure_of, without_debugging
from grader.checks.pytest_files.imports import CheckImporter, CompiledChecks
from grader.model.check import Check
from grader.text import count, listing

from .wording import about_error, about_sides

QUESTIONS = ".fairdeal/questions.json"
LIBRARIES = ".fairdeal/libraries.zip"
_NOT_THE_GRADE = (
    "This is not your grade. Grading runs the whole notebook again from the top, and may have "
    "more checks."
)


class Ending(NamedTuple):
    label: str
    message: str = ""


_PASSED = Ending("Passed")


def run(handout: Path, name: str) -> None:
    questions = json.loads((handout / QUESTIONS).read_text("utf-8"))
    if name not in questions:
        print(f'There is no question "{name}". There is {listing(questions, most=50)}.')
        return
    question, notebook = questions[name], sys.modules["__main__"]
    checks = [Check(**fields) for fields in question["checks"]]
    sys.modules[question["module"]] = notebook
    endings = {it.id: _run_doctest(it, vars(notebook)) for it in checks if it.kind == "doctest"}
    if ids := [check.id for check in checks if check.kind == "pytest"]:
        endings |= _run_with_pytest(handout, ids, vars(notebook))
    passed = sum(endings[check.id] == _PASSED for check in checks)
    print(f"{name}: {passed} of {count(len(checks), 'check')} passed.")
    for check in checks:
        label, message = endings[check.id]
        if message:
            hint = check.hint or question["hint"]
            lines = [*message.split("\n"), *([f"Hint: {hint}"] if hint else [])]
            print(f"\n{label}: {check.title}", *(f"  {line}" for line in lines), sep="\n")
    print(f"\n{_NOT_THE_GRADE}")


def _run_doctest(check: Check, names: dict[str, Any]) -> Ending:
    """As in doctest, the examples get a copy of the names."""
    test = doctest.DocTestParser().get_doctest(check.examples, names, check.id, check.source, 0)
    runner = ExampleRunner(check, test)
    try:
        runner.run(test, clear_globs=False)
    except doctest.DocTestFailure as wrong:
        failure = failure_of(runner, wrong.example, without_debugging(check, wrong.got))
        return Ending("Failed", about_sides(failure.sides) if failure.sides else failure.text)
    except doctest.UnexpectedException as unexpected:
        example = unexpected.example.source.strip()
        return Ending("Failed", about_error(unexpected.exc_info[1], names, example))
    return _PASSED


def _run_with_pytest(handout: Path, ids: list[str], names: dict[str, Any]) -> dict[str, Ending]:
    if str(handout / LIBRARIES) not in sys.path:  # They come last, so that installed ones win.
        sys.path.append(str(handout / LIBRARIES))
    import pytest

    folder = (handout / "assignment" / "checks").resolve()
    endings: dict[str, Ending] = {}

    class Recorder:
        def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
            items[:] = [item for item in items if item.nodeid in ids]

        def pytest_exception_interact(self, node: Any, call: Any) -> None:
            error = call.excinfo.value
            error = error.__cause__ if isinstance(error, pytest.Collector.CollectError) else error
            for id in ids:
                if id == node.nodeid or id.startswith(f"{node.nodeid}::"):
                    endings[id] = Ending("Failed", about_error(error or call.excinfo.value, names))

        @pytest.hookimpl(hookwrapper=True)
        def pytest_pyfunc_call(self, pyfuncitem: Any) -> Generator[None, Any, None]:
            pyfuncitem.obj = failing_on_false(pyfuncitem.obj)
            yield

        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            if report.passed and report.when == "call":
                endings.setdefault(report.nodeid, _PASSED)

    files = dict.fromkeys(str(folder / id.partition("::")[0]) for id in ids)
    options = ["--assert=plain", "--capture=sys", "--tb=no", f"--rootdir={folder}"]
    options += ["-c", str(handout / "pytest.ini"), "-pno:cacheprovider", "-pno:faulthandler"]
    importer = CheckImporter(folder, CompiledChecks(Path.cwd(), lambda tree: {}), None)
    with (
        mock.patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"),
        contextlib.redirect_stdout(io.StringIO()),
        importer.installed(together=True),
    ):
        pytest.main([*options, *files], [Recorder()])
    return dict.fromkeys(ids, Ending("Not run", "Only the grader can run this check.")) | endings
