"""Measure whether the first card of a report leads to the right line.

`mutants` puts one fault into a right program, so that its line is known. `wrong` grades real
wrong work, and counts the wrong outputs that get a printing line.
"""

import argparse
import ast
import gzip
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import native
import refactory
from measuring import ROOT

from grader.grading.grader import Grader
from grader.model.notebook import SUFFIX, as_python_file, cells_of
from grader.model.result import CheckResult, redacted
from grader.model.submission import Submission
from grader.reports.plain import describe_check
from grader.reports.problems import problems_of
from grader.rubric import read_rubric

REMOVAL = re.compile(r"-> (pass|;)( \(\d+\))?$")  # Such a fault has no line of its own.


class Course(NamedTuple):
    rubric: Path
    file: str
    right: list[bytes]
    wrong: list[bytes]


def courses(language: str, data: Path, root: Path) -> Iterator[Course]:
    if language == "notebook":
        yield Course(data / "rubric.yaml", read_rubric(data / "rubric.yaml").files[0], [], [])
        return
    for number, task in enumerate(json.loads(gzip.decompress(data.read_bytes()))):
        folder, file = root / str(number), "main.c" if language == "c" else "solution.py"
        if language == "c":
            native.write_task(folder, {**task, "submissions": []}, "fail")
        else:
            refactory.write_assignment(folder, task)
        right, wrong = (
            [
                f"{task.get('prelude', '')}\n{it['source']}".encode()
                for it in task["submissions"]
                if it["label"] == label
            ]
            for label in ("correct", "wrong")
        )
        yield Course(folder / "rubric.yaml", file, right, wrong)


def first_card(grader: Grader, file: str, source: bytes) -> CheckResult | None:
    cleaned = source if file.endswith(SUFFIX) else grader.template.cleaned(file, source)
    problems = problems_of(redacted(grader.grade(Submission("work", {file: cleaned}))))
    return problems[0].lead if problems else None


def as_mutants_are_written(file: str, source: bytes) -> bytes:
    """A mutant of Python is written out from its tree, so the original must be too."""
    if file.endswith(SUFFIX):
        cells = cells_of(source)
        texts = [
            ast.unparse(ast.parse(it.python)) if it.kind == "code" else it.python for it in cells
        ]
        return as_python_file(
            it._replace(python=text) for it, text in zip(cells, texts, strict=True)
        )
    return ast.unparse(ast.parse(source)).encode() if file.endswith(".py") else source


def faulty_line(original: bytes, mutant: bytes) -> int:
    pairs = enumerate(zip(original.split(b"\n"), mutant.split(b"\n"), strict=False), 1)
    return next((at for at, (one, other) in pairs if one != other and not one.startswith(b"#")), 0)


def try_mutants(course: Course, count: int, chance: random.Random, show: bool) -> Counter[str]:
    found: Counter[str] = Counter()
    with Grader(read_rubric(course.rubric)) as grader:
        file, language = course.file, grader.template.language
        sources = course.right or [grader.assignment.reference_files[file]]
        if not file.endswith(SUFFIX):
            sources = [grader.template.cleaned(file, it) for it in sources]
        sources = [
            as_mutants_are_written(file, it)
            for it in chance.sample(sources, min(count, len(sources)))
        ]
        mutants = [(it, mutant) for it in sources for mutant in language.mutants(file, it, b"")]
        for source, mutant in chance.sample(mutants, min(count, len(mutants))):
            card = first_card(grader, file, mutant.source)
            if card is None or card.label == "Does not compile" or card.title == "Hidden check":
                continue
            line, replay = faulty_line(source, mutant.source), card.replay
            led = [*replay.leading, *(it.line for it in replay.changes)] if replay else []
            shown = {it.number for it in (*card.trace, *led)}
            is_named = bool(card.trace) and card.trace[-1].number == line
            found.update({"cards": 1, "named": is_named, "shown": line in shown})
            if not REMOVAL.search(mutant.name):
                found.update({"cards for a changed line": 1, "changed line shown": line in shown})
            found.update(
                {
                    "lines shown": len(shown),
                    "lines": len(source.split(b"\n")) - source.split(b"\n").count(b""),
                }
            )
            if show:
                print(f"--- {mutant.name}", line, line in shown, describe_check(card), sep="\n")
    return found


def try_wrong_work(course: Course, count: int, chance: random.Random, show: bool) -> Counter[str]:
    found: Counter[str] = Counter()
    with Grader(read_rubric(course.rubric)) as grader:
        for source in chance.sample(course.wrong, min(count, len(course.wrong))):
            card = first_card(grader, course.file, source)
            if card and any(row.kind == "different" for row in card.transcript):
                found.update({"wrong outputs": 1, "with a printing line": card.replay is not None})
            if card and show:
                lines = enumerate(source.decode().split("\n"), 1)
                print(
                    "---",
                    *(f"{at} {line.rstrip()}" for at, line in lines if line.strip()),
                    sep="\n",
                )
                print(describe_check(card))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["mutants", "wrong"])
    parser.add_argument("language", choices=["python", "c", "notebook"])
    parser.add_argument("data", type=Path, nargs="?", default=ROOT / "examples" / "rainfall")
    parser.add_argument("--count", type=int, default=30, help="how many to try for each task")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each card")
    options = parser.parse_args()
    measure = try_mutants if options.what == "mutants" else try_wrong_work
    chance, found = random.Random(options.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        for course in courses(options.language, options.data, Path(name)):
            found.update(measure(course, options.count, chance, options.show))
    print(dict(found))


if __name__ == "__main__":
    main()
