"""For each framework: how its tests are written, built, chosen and reported."""

import hashlib
import re
from collections.abc import Callable
from typing import NamedTuple

from grader.languages.compiled.frameworks.endings import Ending
from grader.languages.compiled.frameworks.parts import Part, Test

from . import reports
from .declarations import Declaration

CONTROL = "fairdeal_control"  # This test must fail.
REPORT = "fairdeal-report.xml"
RUN_TEST = re.compile(rb"\bRUN_TEST\s*\(\s*(\w+)[^;]*;")

_GOOGLE_MACROS = ("TEST", "TEST_F", "TEST_P", "TYPED_TEST", "GTEST_TEST")
_CATCH_MACROS = re.compile(r"(CATCH_)?(TEMPLATE_(\w+_)?)?(TEST_CASE|SCENARIO)(_METHOD)?(_SIG)?")


class Framework(NamedTuple):
    name: str
    header: re.Pattern[bytes]  # It matches the line that includes the framework.
    own_files: re.Pattern[
        str
    ]  # It matches the framework's files, where they lie beside the checks.
    test_of: Callable[[Declaration, Part], Test | None]
    main: str  # This is built once, after the line that includes the framework.
    control: str  # This is put at the end of the test file.
    arguments: Callable[[str], list[str]]  # They run the test with this selector.
    read_report: Callable[[str, str, str], tuple[Ending | None, str]]  # See `reports`.
    libraries: tuple[str, ...]  # Each is linked if the system has it.
    packages: tuple[str, ...]  # Debian's.


def _google_test(declaration: Declaration, part: Part) -> Test | None:
    if declaration.tokens[0] not in _GOOGLE_MACROS or len(declaration.arguments) != 2:
        return None
    suite, name = declaration.arguments
    selector = f"{suite}.{name}:{suite}.{name}/*:*/{suite}.{name}/*:{suite}/*.{name}"
    is_disabled = any(it.startswith("DISABLED_") for it in (suite, name))
    return Test(f"{suite}.{name}", f"{suite}.{name}", selector, (part,), is_disabled)


def _catch_test(declaration: Declaration, part: Part) -> Test | None:
    macro = declaration.tokens[0]
    if not _CATCH_MACROS.fullmatch(macro):
        return None
    # Strings that stand side by side are one string.
    joined = re.sub(
        r'(?<!\\)"\0"', "", "\0".join(declaration.tokens[: declaration.tokens.index("{")])
    )
    texts = [re.sub(r"\\(.)", r"\1", it[1:-1]) for it in joined.split("\0") if it.startswith('"')]
    if not texts or not texts[0].strip():
        raise ValueError(f"a {macro} has no name in quotes. Give it one")
    name = ("Scenario: " if "SCENARIO" in macro else "") + texts[0].strip()
    # Catch2 reads a name as a pattern and ignores capitals, so one name could choose two tests.
    # `as_compiled` puts this unique mark into the name instead.
    selector = f"fairdeal-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    is_disabled = bool(re.search(r"\[(\.|!hide)", "".join(texts[1:])))
    return Test(name, name, selector, (part,), is_disabled)


def _unity_test(declaration: Declaration, part: Part) -> Test | None:
    """If the file has a `main`, its RUN_TEST lines decide instead."""
    head = " ".join(declaration.tokens[:7])
    found = re.match(r"(?:static )?void (\w+) \( (?:void )?\) \{", head)
    return Test(found[1], found[1], found[1], (part,)) if found else None


GOOGLE_TEST = Framework(
    "GoogleTest",
    re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*[<"][^\n>"]*\bg(test|mock)\.h[>"]'),
    re.compile(r"(.*/)?(g(test|mock)[\w-]*\.\w+|(google|g)(test|mock)/.*)"),
    _google_test,
    "__attribute__((weak)) int main(int count, char **arguments) {\n"
    "  testing::InitGoogleTest(&count, arguments);\n  return RUN_ALL_TESTS();\n}\n",
    f"TEST({CONTROL}, fails) {{ EXPECT_EQ(1, 2); }}",
    lambda selector: [
        f"--gtest_filter={selector}{'.*' if selector == CONTROL else ''}",
        f"--gtest_output=xml:{REPORT}",
    ],
    reports.of_google_test,
    ("gmock", "gtest"),
    ("libgtest-dev", "libgmock-dev"),
)
CATCH2 = Framework(
    "Catch2",
    re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*[<"][^\n>"]*\bcatch(_\w+)?\.hpp[>"]'),
    re.compile(r"(.*/)?(catch(_\w+)?\.[ch]pp|catch2/.*)"),
    _catch_test,
    "",  # Version 2 has its `main` in its header, and version 3 in a library or in its source.
    f'TEST_CASE("{CONTROL}") {{ REQUIRE(1 == 2); }}',
    lambda selector: [f"*{selector}*", "--reporter", "xml", "--out", REPORT],
    reports.of_catch2,
    ("Catch2Main", "Catch2"),
    ("catch2",),
)
UNITY = Framework(
    "Unity",
    re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*[<"][^\n>"]*\bunity(_fixture)?\.h[>"]'),
    re.compile(r"(.*/)?unity(_\w+)?\.[ch]"),
    _unity_test,
    "__attribute__((weak)) void setUp(void) {}\n__attribute__((weak)) void tearDown(void) {}\n",
    f"static void {CONTROL}(void) {{ TEST_ASSERT_EQUAL_INT(1, 2); }}",
    lambda selector: [],
    reports.of_unity,
    ("unity",),
    (),
)


def framework_of(source: bytes) -> Framework | None:
    return next((it for it in (GOOGLE_TEST, CATCH2, UNITY) if it.header.search(source)), None)


def is_frameworks_own(file: str) -> bool:
    return any(it.own_files.fullmatch(file) for it in (GOOGLE_TEST, CATCH2, UNITY))


def makes_tests(words: frozenset[str]) -> bool:
    macros = (*_GOOGLE_MACROS, "TYPED_TEST_P", "RUN_TEST")
    return any(word in macros or _CATCH_MACROS.fullmatch(word) for word in words)
