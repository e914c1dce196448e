"""The keys of rubric.yaml. Validation and its suggested fixes both come from here."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from grader.model.build import Sanitize
from grader.model.check import Isolation
from grader.model.limits import Limits

_DEFAULT = Limits()
Name = Annotated[str, Meta(min_length=1)]


def _about(description: str, example: object, **bounds: Any) -> Meta:
    return Meta(description=description, examples=[example], **bounds)


_ISOLATION = _about(
    "auto, apart (checks stay out of the sandbox) or together (they run inside it)",
    "apart",
)


class LimitKeys(Struct, forbid_unknown_fields=True):
    cpu_seconds: Annotated[
        float, _about("a number of seconds of CPU time, above 0 and up to 3600", 2, gt=0, le=3600)
    ] = _DEFAULT.cpu_seconds
    wall_seconds: Annotated[
        float,
        _about(
            "a number of seconds running or asleep, above 0 and up to 36000", 10, gt=0, le=36000
        ),
    ] = _DEFAULT.wall_seconds
    memory_mb: Annotated[
        int, _about("a whole number of megabytes, from 16 to 1000000", 512, ge=16, le=1_000_000)
    ] = _DEFAULT.memory_mb
    output_kb: Annotated[
        int, _about("a whole number of kilobytes, from 1 to 65536", 1024, ge=1, le=65536)
    ] = _DEFAULT.output_kb
    disk_mb: Annotated[
        int, _about("a whole number of megabytes, from 1 to 1000000", 32, ge=1, le=1_000_000)
    ] = _DEFAULT.disk_mb


class BuildKeys(Struct, forbid_unknown_fields=True):
    sources: Annotated[
        list[Name],
        _about("a list of the files in student_template/ to compile with the work", ["main.cpp"]),
    ] = []
    compiler: Annotated[
        str,
        _about(
            "gcc or clang, with a version or without",
            "clang-18",
            pattern=r"^(gcc|g\+\+|clang(\+\+)?)(-\d+)?$",
        ),
    ] = ""
    standard: Annotated[
        str, _about("a version of C or C++", "c++17", pattern=r"^(c|gnu)(\+\+)?\d\w$")
    ] = ""
    flags: Annotated[
        list[Name], _about("a list of the compiler's options", ["-Wall", "-Werror"])
    ] = []
    sanitize: Annotated[
        Sanitize, _about("fail, warn or off, for mistakes such as an index out of range", "warn")
    ] = "fail"


class LateKeys(Struct, forbid_unknown_fields=True):
    deduct: Annotated[
        str | float | dict[str, str | float],
        _about("points or a percentage: once, for each length of time, or in steps", "10% per day"),
    ]
    of: Annotated[
        Literal["total", "earned"], _about("total or earned: what a percentage is of", "earned")
    ] = "total"
    grace: Annotated[str, _about("how late work may be without a penalty", "15m")] = ""
    cap: Annotated[str | float, _about("the largest penalty", "50%")] = ""
    cutoff: Annotated[str, _about("how late work may be and still earn points", "5d")] = ""
    free_days: Annotated[
        int, _about("a whole number of days for the term, from 0 to 366", 3, ge=0, le=366)
    ] = 0


class ItemKeys(Struct, forbid_unknown_fields=True):
    text: Annotated[str, _about("the words that students see", "Unclear names", min_length=1)]
    points: Annotated[
        float,
        _about("a number of points to add, or to take off", -1, ge=-1_000_000, le=1_000_000),
    ]


class CriterionKeys(Struct, forbid_unknown_fields=True):
    name: Annotated[str, _about("a short name that students see", "Median", min_length=1)]
    points: Annotated[float, _about("a number from 0 to 1000000", 2.5, ge=0, le=1_000_000)]
    checks: Annotated[
        list[Name],
        _about(
            "a list of files or patterns of test ids, under assignment/checks/",
            ["test_stats.py::test_median*"],
            min_length=1,
        ),
    ] = []
    doctests: Annotated[
        list[Name],
        _about(
            "a list of files of doctests or ok tests, under assignment/checks/",
            ["examples.py"],
            min_length=1,
        ),
    ] = []
    module: Annotated[
        str, _about("the module among whose names the doctests run", "stats", min_length=1)
    ] = ""
    until: Annotated[
        str,
        _about(
            "how the cell begins before which a notebook is checked", "Question 2", min_length=1
        ),
    ] = ""
    program: Annotated[str, _about("the file that the cases run", "main.py", min_length=1)] = ""
    cases: Annotated[
        str,
        _about("a folder of NAME.in and NAME.out, under assignment/checks/", "runs", min_length=1),
    ] = ""
    match: Annotated[
        Literal["lenient", "exact"],
        _about("exact, or lenient to forgive line ends and trailing white space", "exact"),
    ] = "lenient"
    tolerance: Annotated[
        float, _about("how far a printed number may be off, from 0 to below 1", 0.001, ge=0, lt=1)
    ] = 0
    forbid: Annotated[
        list[Name], _about("a list of names whose use scores this criterion 0", ["sorted", "sort"])
    ] = []
    hidden: Annotated[bool, _about("true to show students only the points, or false", True)] = False
    all_or_nothing: Annotated[
        bool, _about("true to give points only if every check passes, or false", True)
    ] = False
    extra_credit: Annotated[
        bool, _about("true to add to the score but not to its maximum, or false", True)
    ] = False
    isolation: Annotated[Isolation, _ISOLATION] = "auto"
    hint: Annotated[
        str, _about("a nudge, shown when one of its checks fails", "Sort first.", min_length=1)
    ] = ""
    by_hand: Annotated[bool, _about("true if a person gives the points, or false", True)] = False
    items: Annotated[
        list[ItemKeys],
        _about(
            "a list of the remarks that a marker chooses from",
            [{"text": "Unclear names", "points": -1}],
            min_length=1,
        ),
    ] = []
    graded_later: Annotated[
        bool, _about("true in a handout, for points whose checks are kept back, or false", True)
    ] = False


class RubricKeys(Struct, forbid_unknown_fields=True):
    files: Annotated[
        list[Name], _about("a list of the files that students hand in", ["stats.py"], min_length=1)
    ]
    criteria: Annotated[
        list[CriterionKeys],
        _about(
            "a list of what earns points",
            [{"name": "Median", "points": 6, "checks": ["test_stats.py"]}],
            min_length=1,
        ),
    ]
    title: Annotated[str, _about("the assignment's name", "Statistics", min_length=1)] = ""
    isolation: Annotated[Isolation, _ISOLATION] = "auto"
    seed: Annotated[
        int, _about("the seed that a notebook gets before each cell", 42, ge=0, lt=2**32)
    ] = 0
    seed_variable: Annotated[
        str, _about("a variable that gets the seed, in place of random and NumPy", "rng_seed")
    ] = ""
    due: Annotated[
        str, _about("the deadline, with its time zone", "2026-10-02 23:59 America/Los_Angeles")
    ] = ""
    late: Annotated[LateKeys, _about("the late policy", {"deduct": "10% per day"})] = field(
        default_factory=lambda: LateKeys(deduct="0")
    )
    limits: Annotated[LimitKeys, _about("what each check may use", {"cpu_seconds": 2})] = field(
        default_factory=LimitKeys
    )
    build: Annotated[BuildKeys, _about("how C or C++ is compiled", {"standard": "c++17"})] = field(
        default_factory=BuildKeys
    )
