"""Read what a framework reports of one test.

Each function gets the test's selector, the report's file and the standard output. It gives the
ending, or None if the test has no result, and what the student's code printed.
"""

import re
from xml.etree import ElementTree

from grader.languages.compiled.frameworks.endings import Ending
from grader.model.limits import Place

Read = tuple[Ending | None, str]

_EQUALITY = re.compile(
    r"Expected equality of these values:\n  (.*)(?:\n    Which is: (.*))?"
    r"\n  (.*)(?:\n    Which is: (.*))?(?:\nWith diff:(?s:.*))?((?s:.*))"
)
_TRUTH = re.compile(r"Value of: (.*)\n  Actual: (.*)\nExpected: (.*)((?s:.*))")
_CONSTANT = re.compile(
    r"""(?:std::\w+(?:<.*>)?\s*)?[({]?\s*(?:[-+]?\.?\d|["']|true|false|nullptr|NULL)[^(]*|expected\w*"""
)


def _elements(report: str, tag: str) -> list[ElementTree.Element]:
    try:
        return list(ElementTree.fromstring(report).iter(tag))
    except ElementTree.ParseError:
        return []


def _place(file: str, line: str | int) -> Place:
    return Place(file.removeprefix("./"), int(line), "")


def _compared(ending: Ending, left: tuple[str, str], right: tuple[str, str], remark: str) -> Ending:
    """Each side is its code and its value. These frameworks do not say which one is expected."""
    is_constant = [bool(_CONSTANT.fullmatch(code.strip())) for code, _ in (left, right)]
    if is_constant.count(True) != 1:
        return ending
    wanted, got = (left, right) if is_constant[0] else (right, left)
    return ending._replace(message=remark.strip(), values=(wanted[1], got[1]), subject=got[0])


def of_google_test(selector: str, report: str, output: str) -> Read:
    shown = re.search(
        r"\[ RUN {6}\] .*\n((?s:.*?))(\S*:\d+: (Failure|Skipped)|unknown file:|\[ {2}|\Z)", output
    )
    printed = shown[1] if shown else ""
    cases = [it for it in _elements(report, "testcase") if it.get("status") == "run"]
    failures = _elements(report, "failure")
    if not failures:
        is_skipped = any(it.get("result") == "skipped" for it in cases)
        ending = Ending("skipped", "it skips itself") if is_skipped else Ending("passed")
        return ending if cases else None, printed
    where, _, message = (failures[0].text or "").partition("\n")
    file, _, line = where.rpartition(":")
    ending = Ending("failed", message, _place(file, line) if line.isdigit() else None)
    if thrown := re.match(
        r'(?:Unknown )?C\+\+ exception (?:with description "(.*)" )?thrown', message
    ):
        ending = ending._replace(message=thrown[1] or "", exception="an exception")
    elif equal := _EQUALITY.fullmatch(message):
        left, right = (equal[1], equal[2] or equal[1]), (equal[3], equal[4] or equal[3])
        ending = _compared(ending, left, right, equal[5])
    elif truth := _TRUTH.fullmatch(message):
        values = truth[3], truth[2]
        ending = ending._replace(message=truth[4].strip(), values=values, subject=truth[1])
    return ending, printed


def of_catch2(selector: str, report: str, output: str) -> Read:
    printed = output + "".join((it.text or "").strip() for it in _elements(report, "StdOut"))
    results = _elements(report, "OverallResult")
    if not results:
        return None, printed
    if all(it.get("success") == "true" for it in results):
        is_skipped = bool(_elements(report, "Skip"))
        return Ending("skipped", "it skips itself") if is_skipped else Ending("passed"), printed
    kinds = ("Exception", "Failure", "FatalErrorCondition")
    found = (it for case in _elements(report, "TestCase") for it in case.iter())
    first = next((it for it in found if it.tag in kinds or it.get("success") == "false"), None)
    if first is None or not first.get("line"):
        return Ending("failed", "Catch2 reports a failure."), printed
    place = _place(first.get("filename", ""), first.get("line", 0))
    if (thrown := next(first.iter("Exception"), None)) is not None:
        return Ending(
            "failed", (thrown.text or "").strip(), place, exception="an exception"
        ), printed
    if first.tag != "Expression":
        return Ending("failed", (first.text or "").strip(), place), printed
    code, values = (first.findtext(tag, "").strip() for tag in ("Original", "Expanded"))
    ending = Ending(
        "failed", f"`{first.get('type')}({code})` did not hold. It became `{values}`.", place
    )
    sides = [re.split(r"\s==\s", text) for text in (code, values)]
    if first.get("type") in ("REQUIRE", "CHECK") and list(map(len, sides)) == [2, 2]:
        left, right = zip(*sides, strict=True)
        ending = _compared(ending, left, right, "")
    return ending, printed


def of_unity(selector: str, report: str, output: str) -> Read:
    plain = re.sub(r"\x1b\[[\d;]*m", "", output)
    results = list(re.finditer(rf"\./([^\s:]+):(\d+):{selector}:(PASS|FAIL|IGNORE):? ?(.*)", plain))
    if not results:
        return None, plain
    # The student's code may print such a line too, so a failure comes before a pass.
    result = next((it for it in results if it[3] != "PASS"), results[-1])
    printed, message = plain[: result.start()], result[4].strip()
    if result[3] != "FAIL":
        ending = (
            Ending("passed")
            if result[3] == "PASS"
            else Ending("skipped", message or "it is ignored")
        )
        return ending, printed
    ending = Ending("failed", message, _place(result[1], result[2]))
    if values := re.fullmatch(r"(.*?)Expected ('.*'|\S+) Was ('.*'|\S+?)(\. .*)?", message):
        remark = message if values[1] or values[4] else ""
        ending = ending._replace(message=remark, values=(values[2], values[3]))
    return ending, printed
