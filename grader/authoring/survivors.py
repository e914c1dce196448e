"""Mutation testing: put small bugs in the reference, and find those that no check catches."""

import random
from collections.abc import Iterable, Iterator

from grader.grading.grader import Grader
from grader.languages.protocol import Mutant

MAX_MUTANTS = 400
ACCEPTED_FILE = "assignment/equivalent.yaml"


def all_mutants(grader: Grader) -> list[Mutant]:
    assert grader.reference is not None
    files, language = grader.reference.files, grader.template.language
    mutants = [
        mutant
        for name in grader.rubric.files
        if language.is_source(name) and name in files
        for mutant in language.mutants(name, files[name], grader.template.stubs.get(name, b""))
    ]
    kept = set(random.Random(0).sample(mutants, min(len(mutants), MAX_MUTANTS)))
    return [mutant for mutant in mutants if mutant in kept]


def find_survivors(grader: Grader, mutants: Iterable[Mutant], slowest: float) -> Iterator[Mutant]:
    """`slowest` is the CPU time, in seconds, of the reference's slowest check."""
    assert grader.reference is not None
    limits = grader.rubric.limits
    # Many mutants loop forever, so stop them at ten times what the reference needs.
    limits = limits._replace(cpu_seconds=min(limits.cpu_seconds, max(0.25, 10 * slowest)))
    scored = {criterion.name for criterion in grader.rubric.criteria if criterion.points}
    checks = [check for check, names in grader.checks.items() if scored & set(names)]
    sources = sorted({check.source for check in checks})
    for mutant in mutants:
        files = {**grader.reference.files, mutant.file: mutant.source}
        for source in sources:
            group = [check for check in checks if check.source == source]
            run = grader.run(files, group, limits, until_failure=True)
            if not all(evidence.is_good_enough_for_reference for evidence in run.values()):
                # The next mutant is close to this one, so the same checks will probably catch it.
                sources = [source, *(other for other in sources if other != source)]
                break
        else:
            yield mutant
