"""A project for ok: a .ok file names the students' files and the tests."""

import ast
import doctest
import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from textwrap import dedent
from typing import Any

from grader.checks.kinds.doctest_files import literals_in, written_test
from grader.errors import UsageError
from grader.text import decode, listing, python_as_utf8

from .draft import Draft, Paths, paths_under

Test = dict[str, Any]

_QUESTIONS = ("concept", "wwpp")
_KNOWN_SETTINGS = {"name", "src", "tests", "default_tests", "endpoint", "protocols"}
_KNOWN_IN_TEST = {"name", "points", "suites", "disabled"}


def read(path: Path, draft: Draft) -> None:
    config, beside = json.loads(decode(path.read_bytes())), paths_under(path.parent)
    draft.title, draft.files = str(config.get("name") or draft.title), list(config["src"])
    if others := [name for name in draft.files if not name.endswith(".py")]:
        raise UsageError(f"Only ok's Python projects can be converted, and {path} has {others[0]}.")
    draft.template = {name: beside[name].read_bytes() for name in draft.files if name in beside}
    draft.may_be_solved = True
    draft.left_out += [f'The setting "{key}".' for key in sorted(config.keys() - _KNOWN_SETTINGS)]
    tests = dict(_tests_of(config["tests"], beside, draft))
    chosen = config.get("default_tests") or list(tests)
    for name in chosen:
        if name in tests:
            _add_test(draft, name, tests[name])
        else:
            draft.left_out.append(f"The test {name}, which was not found.")
    if rest := [name for name in tests if name not in chosen]:
        draft.left_out.append(f'Tests that are not among "default_tests": {listing(rest)}.')

    lines = re.findall(r">>> ((?:import|from) .*)", json.dumps(tests).replace("\\n", "\n"))
    sources = [*draft.template.values(), *(line.rstrip('",}] ').encode() for line in lines)]
    draft.template |= draft.modules_used_by(sources, beside)
    code = b"\n".join([*sources, *draft.template.values()])
    for name, file in beside.items():
        if re.search(rb"['\"]" + re.escape(name.encode()) + rb"['\"]", code) and name != "ok":
            draft.template.setdefault(name, file.read_bytes())
        elif name not in ("ok", path.name) and not name.startswith("tests/"):
            draft.unused[name] = None


def _tests_of(listed: dict[str, str], beside: Paths, draft: Draft) -> Iterator[tuple[str, Test]]:
    for entry, kind in listed.items():
        pattern, _, function = entry.partition(":")
        for name in (it for it in beside if fnmatchcase(it, pattern) and "__init__" not in it):
            if kind not in ("ok_test", "doctest"):
                draft.left_out.append(f'{name}, whose tests are of the kind "{kind}".')
                continue
            tree = ast.parse(python_as_utf8(beside[name].read_bytes())[0])
            if kind == "ok_test":
                yield Path(name).stem, literals_in(tree)["test"]
            else:
                module = name.removesuffix(".py").replace("/", ".")
                found = _doctests_in(tree, module, "")
                yield from (pair for pair in found if function in ("", pair[0]))


def _doctests_in(node: Any, module: str, prefix: str) -> Iterator[tuple[str, Test]]:
    """ok gives a point for the examples of each function and class."""
    for inner in node.body:
        if isinstance(inner, ast.FunctionDef | ast.ClassDef):
            examples = doctest.DocTestParser().get_examples(ast.get_docstring(inner) or "")
            code = "".join(
                ">>> " + it.source.rstrip("\n").replace("\n", "\n... ") + f"\n{it.want}"
                for it in examples
            )
            suite = {
                "setup": f">>> from {module} import *",
                "cases": [{"code": code}] if code else [],
            }
            yield prefix + inner.name, {"name": prefix + inner.name, "points": 1, "suites": [suite]}
        if isinstance(inner, ast.ClassDef):
            yield from _doctests_in(inner, module, f"{prefix}{inner.name}.")


def _add_test(draft: Draft, stem: str, test: Test) -> None:
    """ok shares a test's points evenly among its scored suites, and a suite must pass whole."""
    name = str(test.get("name", stem))
    if any(each["name"].partition(",")[0] == name for each in draft.criteria):
        name = f"{name} ({stem})"
    if test.get("disabled"):
        draft.left_out.append(f"{name}, which is disabled.")
        return
    draft.left_out += [f'The setting "{key}" of {name}.' for key in test.keys() - _KNOWN_IN_TEST]
    scored = sum(bool(suite.get("scored", True)) for suite in test["suites"])
    for number, suite in enumerate(test["suites"], 1):
        points = test.get("points", 0) / scored if suite.get("scored", True) else 0
        title = f"{name}, part {number}" if len(test["suites"]) > 1 else name
        if not (runnable := _runnable(draft, title, suite, points)):
            continue
        file = re.sub(r"\W", "_", f"q{stem}_{number}") + ".py"
        draft.checks[file] = written_test({"name": title, "suites": [runnable]}, False).encode()
        keys = {"doctests": [file], "all_or_nothing": True}
        draft.criteria.append({"name": title, "points": points, **keys})


def _runnable(draft: Draft, title: str, suite: Test, points: float) -> Test | None:
    kind = suite.get("type", "doctest")
    if kind in _QUESTIONS or (kind == "doctest" and not suite["cases"]):
        if suite["cases"] and not points:
            draft.left_out.append("The questions that ok asks to unlock tests.")
        if not points:
            return None
        draft.left_out.append(f"{title} has nothing to run. As in ok, any work gets its points.")
        return {"cases": [{"code": ">>> True\nTrue"}]}
    if kind != "doctest" or any(case.get("locked") for case in suite["cases"]):
        why = "is locked, so its answers are not known" if kind == "doctest" else f'is "{kind}"'
        draft.left_out.append(f'{title}, which {why}. It is "graded_later" for now.')
        draft.criteria.append({"name": title, "points": points, "graded_later": True})
        return None
    cases = [
        {"code": dedent(case["code"]).strip(), "hidden": bool(case.get("hidden"))}
        for case in suite["cases"]
    ]
    around = {key: dedent(suite[key]).strip() for key in ("setup", "teardown") if suite.get(key)}
    return {**around, "cases": cases}
