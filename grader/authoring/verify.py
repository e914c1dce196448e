"""Find the faults of an assignment before a student does."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import yaml

from grader.checks.kinds.patterns import check_files
from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.intake import read_submission
from grader.model.evidence import CheckEvidence, Run
from grader.model.limits import Limits
from grader.model.result import Result
from grader.model.submission import Files
from grader.model.suffixes import KINDS
from grader.reports import words
from grader.rubric import Rubric
from grader.text import decode, listing, shorten, with_plain_spaces

_LIMIT_KEYS = {
    "cpu": "cpu_seconds", "wall": "wall_seconds", "memory": "memory_mb", "output": "output_kb",
    "disk": "disk_mb",
}  # fmt: skip
Trial = tuple[Files, Run]  # Some work of the instructor's, and how the checks went on it.


def read_mapping(path: Path, form: str) -> dict[str, str]:
    """Read a YAML file of "key: value" lines. An error shows `form` as the line to write."""
    if not path.is_file():
        return {}
    try:
        mapping = yaml.load(with_plain_spaces(decode(path.read_bytes())), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {error}\nWrite each line as {form}.") from None
    if type(mapping) is not dict or not all(type(it) is str and it for it in mapping.values()):
        raise UsageError(f"Cannot use {path}. Write each line as {form}.")
    return mapping


def _failure_lines(result: Result, excused: Collection[str] = ()) -> list[str]:
    messages = {
        check.id: check.message for check in words.failed_checks(result) if check.id not in excused
    }
    return [f"\n  {name}: {shorten(message, 300)}" for name, message in messages.items()]


def reference_faults(grader: Grader, trials: dict[str, Trial]) -> Iterator[str]:
    """This adds to `trials`, as `sample_faults` does."""
    if grader.reference is None:
        yield f"There is no solution. Put {listing(grader.rubric.files)} in reference/."
        return
    graded, evidence = grader.gather(grader.reference, is_instructors=True)
    trials["The reference"] = graded.files, evidence.checks
    result = grader.result_of(graded, evidence, is_instructors=True)
    measures = {
        it.id for it, found in evidence.checks.items() if found.is_good_enough_for_reference
    }
    if _failure_lines(result, measures) or result.status != "graded":
        yield shortfall(result)


def shortfall(reference: Result) -> str:
    details = _failure_lines(reference) or [f"\n  {note}" for note in reference.notes]
    return f"The reference is short of full marks: {words.score(reference)}.{''.join(details)}"


def grade_template(grader: Grader) -> Result | None:
    """Grade the stubs, if there are any, without the rule that an untouched template gets 0."""
    if not grader.template.stubs:
        return None
    stubs = read_submission(grader.rubric.template_folder, grader.template)
    return grader.grade(stubs, is_instructors=True)


def template_faults(grader: Grader) -> Iterator[str]:
    result = grade_template(grader)
    if result and result.score:
        checks = [check for each in result.criteria if each.score for check in each.checks]
        free = listing(dict.fromkeys(check.id for check in checks if check.outcome == "passed"))
        yield (
            f"The template earns {result.score} points, by passing {free}. "
            "Make each of these also check something that needs real work."
        )


def sample_paths(rubric: Rubric) -> dict[str, Path]:
    paths = sorted(rubric.checks_folder.with_name("samples").glob("[!._]*"))
    suffixes = (".zip", *KINDS)
    return {path.name: path for path in paths if path.is_dir() or path.suffix in suffixes}


def sample_faults(
    grader: Grader, trials: dict[str, Trial], samples: Iterable[tuple[str, Path]]
) -> Iterator[str]:
    """`samples` are the items of `sample_paths`."""
    where = "assignment/samples/expected.yaml"
    expected = read_mapping(grader.rubric.root / where, "NAME: SCORE")
    for name in expected.keys() - sample_paths(grader.rubric).keys():
        yield f'{where} lists "{name}", which is not there. Add the sample, or remove the line.'
    for name, path in samples:
        graded, evidence = grader.gather(read_submission(path, grader.template))
        trials[f"Sample {name}"] = graded.files, evidence.checks
        result = grader.result_of(graded, evidence)
        if name not in expected:
            yield (
                f"Sample {name} has no expected score. It gets {result.score}: "
                f'if that is right, add "{name}: {result.score}" to {where}.'
            )
        elif _number(expected[name]) != result.score or result.status != "graded":
            got = result.score if result.status == "graded" else f"{result.score} and needs review"
            details = "".join(_failure_lines(result)[:5])
            yield f"Sample {name} should get {expected[name]}, but gets {got}.{details}"


def _number(text: str) -> float | None:
    try:
        return round(float(text), 2)
    except ValueError:
        return None


def uncounted_checks(grader: Grader) -> list[str]:
    folder = grader.rubric.checks_folder
    counted = {check.id for check in grader.checks}
    sources = {check.source for check in grader.checks}
    found = [path.relative_to(folder).as_posix()[:-3] for path in sorted(folder.rglob("*.in"))]
    found = [name for name in found if (folder / f"{name}.out").is_file()]
    doctests = {check.source for check in grader.checks if check.examples}
    for file in sorted(set(check_files(folder)) - doctests):
        if file in sources or Path(file).name.startswith("test") or file.endswith("_test.py"):
            try:
                found += [check.id for check in grader.worker.list_file(file)]
            except KeyboardInterrupt:
                raise
            except BaseException:  # A broken file that the rubric lists was reported earlier.
                found.append(file)
    if frameworks := grader.worker.runtime.frameworks:
        for file in frameworks.files:
            try:
                found += [check.id for check in frameworks.list_file(file)]
            except ValueError:
                found.append(file)
    return [name for name in found if name not in counted]


def coverage_faults(grader: Grader) -> Iterator[str]:
    for name in uncounted_checks(grader):
        yield f"{name} belongs to no criterion. List it in the rubric, or remove it."


def with_half_limits(rubric: Rubric) -> Rubric:
    cpu, wall, memory, output, disk = rubric.limits
    half = Limits(cpu / 2, wall / 2, memory // 2, max(1, output // 2), max(1, disk // 2))
    return rubric._replace(limits=half)


def run_reference_and_template(grader: Grader) -> list[Run]:
    """Both are run, because a flaky check may vary on only one of them."""
    assert grader.reference is not None
    return [grader.run(files) for files in (grader.reference.files, grader.template.stubs)]


def _inputs(evidence: CheckEvidence) -> list[str]:
    typed = evidence.dialogue.typed if evidence.dialogue else []
    # The random names that `tempfile` chooses do not make a check flaky.
    calls = [re.sub(r"tmp\w{8}", "", call.text) for call in evidence.calls]
    return [*calls, *typed]


def second_run_faults(first: list[Run], halved: list[Run]) -> Iterator[str]:
    """Find flaky checks, and checks in which the reference needs over half of a limit."""
    faults: dict[str, str] = {}
    for is_reference, one, other in zip((True, False), first, halved, strict=True):
        for check, before in one.items():
            again = other[check]
            if key := _LIMIT_KEYS.get(again.abort.cause if again.abort else ""):
                if is_reference and before.passed:
                    faults[check.id] = (
                        f"The reference comes near a limit in {check.id}: it needs over half of "
                        f'"{key}". Raise that, or make the check lighter.'
                    )
            elif how := _difference(before, again):
                faults.setdefault(check.id, f"Two runs differ: {check.id} {how}")
    yield from faults.values()


def _difference(one: CheckEvidence, other: CheckEvidence) -> str:
    if one.passed != other.passed:
        return "passed once and failed once. Take chance and the clock out of it."
    if _inputs(one) != _inputs(other):
        return "gives different input each time, so students would not be graded alike. Seed it."
    return ""
