"""Compile those of a submission's files that a program or a test file needs."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from grader.languages.compiled.frameworks.suite import BuildError
from grader.languages.compiled.syntax import included_by, module_of, used_by
from grader.languages.protocol import Setup
from grader.model.evidence import AbortReason
from grader.model.limits import Place
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped
from grader.text import shorten

from .jars import is_for_tests
from .jdk import Jdk
from .jvm import JvmSandbox
from .packages import moved

# A class of the student's with one of these names would change what a test means.
STANDARD_NAMES = {
    "Test", "Assert", "Assertions", "Assume", "Assumptions", "Math", "Arrays", "Objects", "String",
    "Integer", "Double", "System", "Collections",
}  # fmt: skip
_ERROR = re.compile(
    r"^(?:\./)?(.+\.java):(\d+): error: (.*)\n((?:(?!\S+\.java:\d+: |\d+ errors?$).*\n)*)",
    re.MULTILINE,
)
_REFLECTION = re.compile(rb"\b(forName|loadClass)\b")  # With these, any class may be meant.
_MAX_OUTPUT = 4000


class Shared(Protocol):
    """What all the submissions of an assignment have in common."""

    setup: Setup
    jdk: Jdk
    jvm: JvmSandbox
    jars: Files
    packages: dict[str, str]


class Build(NamedTuple):
    classes: Files
    errors: list[BuildError]
    work: Files  # The files that were compiled, without the tests.
    notes: list[str]


def build(
    shared: Shared, files: Files, roots: list[str], tests: Files, system_jars: list[str]
) -> Build:
    """`roots` are needed besides what the `tests` name. Raises ProcessStopped."""
    setup = shared.setup
    work = _one_of_each_name(files, setup, taken=tests)
    named = (it for test in tests for it in used_by(test, {**work, **tests}) if it in work)
    roots = [
        *roots,
        *(it for it in named if it in setup.expected_files or module_of(it) not in STANDARD_NAMES),
    ]
    if any(_REFLECTION.search(source) for source in tests.values()):
        roots += [it for it in setup.expected_files if it in work]
    work = {name: work[name] for root in roots for name in included_by(root, work)}
    provided = set(setup.expected_files) - set(setup.wanted)
    own, notes = moved({it: work[it] for it in work if it not in provided}, shared.packages)
    work |= own

    jars = {name: it for name, it in shared.jars.items() if tests or not is_for_tests(name)}
    classes, output = shared.jdk.compile({**work, **tests}, jars, system_jars)
    if classes is not None:
        return Build(classes, [], work, notes)
    absent = [file for file in setup.wanted if file not in files]
    errors = [_error(found, own, tests, absent) for found in _ERROR.finditer(output)]
    if not errors:
        is_too_large = "OutOfMemoryError" in output or "StackOverflowError" in output
        raise ProcessStopped(
            "memory" if is_too_large else "fault", f"javac failed ({shorten(output.strip(), 200)})"
        )
    # An error in the work comes first, since those in the tests may only follow from it.
    return Build({}, [it for it in errors if not it.in_tests][:1] or errors, work, notes)


def _one_of_each_name(files: Files, setup: Setup, taken: Iterable[str]) -> dict[str, bytes]:
    """The assignment's own files come first, and then the nearest."""
    names, chosen = set(map(module_of, taken)), {}
    for file in sorted(files, key=lambda it: (it not in setup.expected_files, it.count("/"), it)):
        if file.endswith(".java") and module_of(file) not in names:
            names.add(module_of(file))
            chosen[file] = files[file]
    return chosen


def _error(found: re.Match[str], own: Files, tests: Files, absent: list[str]) -> BuildError:
    file, line, message = found[1], int(found[2]), found[3]
    # javac quotes the line, points at the place, and may then say more.
    quoted, more = found[4].partition("\n")[0], found[4].splitlines()[2:]
    detail = "; ".join([message, *(" ".join(it.split()) for it in more if it.strip())])
    place, output = (
        Place(file, line, ""),
        shorten(found[0].removeprefix("./").rstrip(), _MAX_OUTPUT),
    )
    in_tests = place if file in tests else None
    unknown = re.search(r"symbol: (?:class|variable) (\w+)|package (\w+) does not exist", detail)
    names = re.findall(r"\w+", quoted if "import " in quoted else unknown[0] if unknown else "")
    if missing := [it for it in absent if module_of(it) in names]:
        return BuildError(AbortReason("no file", file=missing[0]), in_tests)
    if in_tests and re.match(r"package (org|com|net|io|edu)\.\S+ does not exist", message):
        return BuildError(
            AbortReason("fault", f"the test needs a jar in assignment/lib/ ({message})"), place
        )
    if in_tests:
        return BuildError(AbortReason("compile", detail, output=output, is_in_test=True), place)
    places = [place] if file in own else []
    return BuildError(AbortReason("compile", detail, places, importing=file, output=output))
