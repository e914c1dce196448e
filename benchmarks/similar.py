"""How well, and how fast, `grade class --similar` finds copies. docs/benchmarks.md has the method.

python benchmarks/similar.py precision PEERS_PYTHON DATA...
python benchmarks/similar.py scale DATA...
"""

import contextlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, groupby
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import fmean

from disguises import LEVELS, disguised_c, disguised_python
from measuring import machine
from refactory import Task, read_tasks

from grader.classroom.platforms.download import read_download
from grader.classroom.platforms.naming import Hints
from grader.classroom.run.similar import Comparison
from grader.rubric import read_rubric
from grader.similarity.findings import findings_of
from grader.similarity.ranking import Ranking, Work, rank
from grader.similarity.sources import sources_of
from grader.similarity.tokens import Provided

SEEDS = (1, 2, 3)  # The settings were chosen with seed 0.
ORIGINALS, COPIES = 100, 20
PEERS = ("copydetect", "compare50")
Scores = Iterable[tuple[str | int, str | int, float]]


def suffix(task: Task) -> str:
    return ".c" if "student" in task["submissions"][0] else ".py"


def attempts(task: Task) -> list[list[str]]:
    """Each student's attempts. Where students are not known, each right answer counts as one."""
    by_student = defaultdict(list)
    for each in task["submissions"]:
        if "student" in each or each["label"] == "correct":
            by_student[each.get("student", each["id"])].append(each["source"])
    return list(by_student.values())


def classes(task: Task, seed: int) -> Iterator[tuple[str, list[str]]]:
    """In each class, the work at ORIGINALS + n comes from the work at n."""
    random = Random(f"{task['task']}{seed}")
    disguised = disguised_c if suffix(task) == ".c" else disguised_python
    students = random.sample(attempts(task), len(attempts(task)))
    originals = [each[-1] for each in students[:ORIGINALS]]
    for kind, levels in (("mixed", LEVELS), ("all four", LEVELS[-1:])):
        copies = [
            disguised(originals[at], levels[at % len(levels)], random) for at in range(COPIES)
        ]
        yield kind, originals + copies
    students.sort(key=lambda each: each[0] == each[-1])
    if students[COPIES][0] != students[COPIES][-1]:
        last = [each[-1] for each in students[:ORIGINALS]]
        yield "own attempt", last + [each[0] for each in students[:COPIES]]


def is_copy(one: int, other: int) -> bool:
    return abs(one - other) == ORIGINALS


def average_precision(scores: Scores) -> float:
    """A pair that a tool leaves out scores 0, and pairs with equal scores are taken together."""
    table = dict.fromkeys(combinations(range(ORIGINALS + COPIES), 2), 0.0)
    for one, other, score in scores:
        table[min(int(one), int(other)), max(int(one), int(other))] = score
    seen, found, total = 0, 0, 0.0
    for _, tied in groupby(sorted(table, key=lambda pair: -table[pair]), table.get):
        hits = [is_copy(*pair) for pair in tied]
        seen, found = seen + len(hits), found + sum(hits)
        total += sum(hits) * found / seen
    return total / COPIES


def ranked(files: list[Path]) -> Ranking:
    sources = (sources_of({file.name: file.read_bytes()})[0] for file in files)
    return rank([Work((), each, team) for team, each in enumerate(sources)], Provided([]))


def write_class(folder: Path, sources: list[str], ending: str) -> list[Path]:
    folder.mkdir()
    files = [folder / f"{at}{ending}" for at in range(len(sources))]
    for file, source in zip(files, sources, strict=True):
        file.write_text(source, "utf-8")
    return files


def precision(python: str, tasks: list[Task], scratch: Path) -> None:
    precisions, seconds = defaultdict(list), dict.fromkeys(("Fairdeal", *PEERS), 0.0)
    listed = defaultdict(list)
    for task in tasks:
        made = {(kind, seed): each for seed in SEEDS for kind, each in classes(task, seed)}
        folders = [Path(tempfile.mkdtemp(dir=scratch), "class") for _ in made]
        for ((kind, _), sources), folder in zip(made.items(), folders, strict=True):
            files = write_class(folder, sources, suffix(task))
            start = time.process_time()
            ranking = ranked(files)
            seconds["Fairdeal"] += time.process_time() - start
            scores = [(pair.first, pair.second, pair.score) for pair in ranking.pairs]
            precisions[task["task"], kind, "Fairdeal"].append(average_precision(scores))
            hits = [is_copy(it.first, it.second) for it in findings_of(ranking).listed]
            listed[task["task"], kind].append((sum(hits), len(hits)))
        for peer in PEERS:
            # compare50 samples by Python's hash of strings, which otherwise changes in every run.
            command = ["env", "PYTHONHASHSEED=0"]
            command += [python, str(Path(__file__).with_name("similar_peers.py")), peer]
            output = subprocess.check_output(command, input="\n".join(map(str, folders)), text=True)
            for (kind, _), line in zip(made, output.splitlines(), strict=True):
                taken, scores = json.loads(line)
                seconds[peer] += taken
                precisions[task["task"], kind, peer].append(average_precision(scores))
    for (name, kind), counts in listed.items():
        figures = (f"{tool} {fmean(precisions[name, kind, tool]):.2f}" for tool in seconds)
        copies, pairs = map(fmean, zip(*counts, strict=True))
        print(f"{name}, {kind}:", *figures, f"| listed: {copies:.0f} copies in {pairs:.0f} pairs")
    for tool, taken in seconds.items():
        print(f"{tool}: {taken:.1f} s of CPU, {taken / seconds['Fairdeal']:.1f}x")


def compare(rubric_path: Path, folder: Path) -> tuple[float, float]:
    """CPU seconds and added megabytes for reading the class, ranking it and making the page."""
    rubric, before = read_rubric(rubric_path), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with contextlib.ExitStack() as stack:
        start = time.process_time()
        Comparison(rubric, read_download(folder, Hints(rubric.files), (), stack).students).files()
        taken = time.process_time() - start
    return taken, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1000


def scale(tasks: list[Task], scratch: Path) -> None:
    """No real class is so large, so each submission joins disguised answers to the Python tasks."""
    random = Random(1)
    pools = [attempts(task) for task in tasks if suffix(task) == ".py"]
    rubric = scratch / "rubric.yaml"
    rubric.write_text("files: [work.py]\ncriteria: [{name: All, points: 1, checks: [test_it.py]}]")
    answers = [
        disguised_python(random.choice(random.choice(pools))[-1], 4, random) for _ in range(12_000)
    ]
    for size in (200, 2000):
        sources = ["".join(random.sample(answers, 8)) for _ in range(size)]
        write_class(scratch / str(size), sources, ".py")
        with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
            taken, megabytes = fresh.submit(compare, rubric, scratch / str(size)).result()
        lines = fmean(source.count("\n") for source in sources)
        print(f"{size} submissions of {lines:.0f} lines: {taken:.1f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    print(machine())
    mode, *arguments = sys.argv[1:]
    peers_python = arguments.pop(0) if mode == "precision" else ""
    all_tasks = [task for path in arguments for task in read_tasks(Path(path))]
    with tempfile.TemporaryDirectory() as temporary:
        if peers_python:
            precision(peers_python, all_tasks, Path(temporary))
        else:
            scale(all_tasks, Path(temporary))
