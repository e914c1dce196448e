"""Read doctests from the instructor's files: docstrings, plain text, and ok or Otter tests."""

import ast
import doctest
from collections.abc import Iterator
from pathlib import Path
from pprint import pformat
from textwrap import dedent
from typing import Any

from grader.model.check import Check
from grader.text import decode, python_as_utf8


def read_doctests(folder: Path, file: str, module: str) -> list[Check]:
    """Nothing in the file is run. Raises ValueError, with what to mend."""
    data = (folder / file).read_bytes()
    whole = Check(file, f"Examples in {file}", file, "doctest", module=module)
    try:
        if not file.endswith(".py"):
            found = [whole._replace(examples=decode(data))]
        elif "test" in (literals := literals_in(tree := ast.parse(python_as_utf8(data)[0]))):
            found = list(_ok_cases(literals["test"], "OK_FORMAT" in literals, whole))
            if not found and any(suite["cases"] for suite in literals["test"]["suites"]):
                return []  # It only asks questions, or has no suite that is scored.
        elif "OK_FORMAT" in literals:
            raise ValueError("its Otter tests are functions. Write them as pytest checks.")
        else:
            found = list(_docstrings(tree, whole, ""))
        checks = [check for check in found if _has_examples(check)]
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno} is not Python ({error.msg}). Mend it.") from None
    except (KeyError, TypeError, AttributeError):
        shape = '{"suites": [{"cases": [{"code": ...}]}]}'
        raise ValueError(f"its `test` must be written out as {shape}.") from None
    if not checks:
        raise ValueError("it holds no example. Begin each with >>>.")
    return checks


def as_ok_test(name: str, checks: list[Check]) -> bytes:
    """A file with only these cases of an ok test."""
    suites = []
    for check in checks:
        setup, code, teardown = check.ok_parts or ("", check.examples, "")
        case = {"code": code, "points": check.weight, "failure_message": check.hint}
        suites.append({"setup": setup, "cases": [{**case, "hidden": False}], "teardown": teardown})
    return written_test({"name": name, "suites": suites}, checks[0].ok_parts is None).encode()


def written_test(test: dict[str, Any], is_otter: bool) -> str:
    head = "OK_FORMAT = True\n\n" if is_otter else ""
    return f"{head}test = {pformat(test, sort_dicts=False, width=100)}\n"


def _has_examples(check: Check) -> bool:
    examples = doctest.DocTestParser().get_examples(check.examples, check.id)
    return any(not example.options.get(doctest.SKIP) for example in examples)


def _docstrings(node: Any, whole: Check, name: str) -> Iterator[Check]:
    text = ast.get_docstring(node) or ""
    if name:
        yield whole._replace(id=f"{whole.id}::{name}", title=f"Examples of {name}", examples=text)
    else:
        yield whole._replace(examples=text)
    for inner in node.body:
        if isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from _docstrings(inner, whole, f"{name}.{inner.name}".lstrip("."))


def literals_in(tree: ast.Module) -> dict[str, Any]:
    """What a file of ok tests assigns. Raises TypeError if its test has to be computed."""
    found = {}
    for node in tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id="OK_FORMAT")]):
                found["OK_FORMAT"] = True
            case ast.Assign(targets=[ast.Name(id="test")], value=ast.Dict()):
                try:
                    found["test"] = ast.literal_eval(node.value)
                except ValueError:
                    raise TypeError from None
    return found


def _ok_cases(test: dict[str, Any], is_otter: bool, whole: Check) -> Iterator[Check]:
    """ok's other kinds of suite, such as "concept", are questions for unlocking, not for points.

    Unlike ok, Otter scores every suite, and hides a case unless that says otherwise.
    """
    cases = [
        (suite, case)
        for suite in test["suites"]
        if suite.get("type", "doctest") == "doctest" and (is_otter or suite.get("scored", True))
        for case in suite["cases"]
    ]
    name = test.get("name", whole.id)
    weights = ok_weights(test.get("points"), [case.get("points") for _, case in cases])
    for number, ((suite, case), weight) in enumerate(zip(cases, weights, strict=True), 1):
        if case.get("locked"):
            raise ValueError(f"case {number} is locked. Use the copy that has the answers.")
        texts = (suite.get("setup", ""), case["code"], suite.get("teardown", ""))
        setup, code, teardown = (dedent(text).strip() for text in texts)
        yield whole._replace(
            id=f"{whole.id}::{number}",
            title=f"{name}, case {number}",
            examples="\n\n".join((setup, code, teardown)),
            ok_parts=None if is_otter else (setup, code, teardown),
            hidden=bool(case.get("hidden", is_otter)),
            hint=case.get("failure_message") or "",
            weight=weight,
            until=(f'grader.check("{name}")',),
        )


def ok_weights(total: Any, own: list[Any]) -> list[float]:
    """As in Otter, cases without points of their own share what is left of the test's."""
    if isinstance(total, list):
        if len(total) != len(own):
            raise ValueError(f"it has points for {len(total)} of {len(own)} cases. Even them out.")
        total, own = None, total
    given = sum(each for each in own if each is not None)
    if total is None:
        total = given or 1
    share = max(0, total - given) / (own.count(None) or 1)
    return [float(share if each is None else each) for each in own]
