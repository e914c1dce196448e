"""The jars that an assignment's tests need: its own in assignment/lib/, or else the system's."""

import re
from collections.abc import Collection
from typing import NamedTuple

from grader.errors import UsageError

from .jdk import SYSTEM_JARS


class Library(NamedTuple):
    name: str
    used: bytes  # It matches the tests that need it.
    own_jar: str  # It matches the name of a jar that has it.
    system_jars: str
    package: str  # Debian's.


JUNIT5 = Library(
    "JUnit5",
    rb"org\.junit\.jupiter",
    "junit-(jupiter|platform)",
    "junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons "
    "junit-platform-engine junit-platform-launcher opentest4j apiguardian-api univocity-parsers",
    "junit5",
)
JUNIT4 = Library(
    "JUnit4",
    rb"org\.junit\.(?!jupiter|platform)|junit\.framework",
    r"junit-?(4|\.jar)|junit-platform-console-standalone",
    "junit4 hamcrest",
    "junit4",
)
_OTHERS = (
    Library("AssertJ", rb"org\.assertj", "assertj", "assertj-core", "libassertj-core-java"),
    Library(
        "Hamcrest",
        rb"org\.hamcrest",
        "hamcrest|junit-platform-console-standalone",
        "hamcrest",
        "libhamcrest-java",
    ),
)
_FOR_TESTS = re.compile("junit|opentest|apiguardian|hamcrest|assertj|mockito|byte-buddy|objenesis")


def is_for_tests(jar: str) -> bool:
    """These are loaded once. Any other jar is loaded anew for each test, as the work is."""
    return _FOR_TESTS.search(jar.lower()) is not None


def lacking(tests: bytes, own_jars: Collection[str]) -> list[Library]:
    """The libraries that these tests use, and that the assignment does not bring."""
    used = (it for it in (JUNIT5, JUNIT4, *_OTHERS) if re.search(it.used, tests))
    return [it for it in used if not any(re.search(it.own_jar, jar.lower()) for jar in own_jars)]


def system_jars(tests: bytes, own_jars: Collection[str]) -> list[str]:
    """Raises UsageError if one is not installed."""
    found: list[str] = []
    for library in lacking(tests, own_jars):
        paths = [SYSTEM_JARS / f"{name}.jar" for name in library.system_jars.split()]
        if not all(path.is_file() for path in paths):
            raise UsageError(
                f"The checks need {library.name}, which is not in {SYSTEM_JARS}. Install it, "
                f"as with `sudo apt install {library.package}`, or put its jars in "
                "assignment/lib/. Nothing was graded."
            )
        found += map(str, paths)
    return list(dict.fromkeys(found))
