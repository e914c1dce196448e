"""The command `grade verify`."""

import json
from collections.abc import Iterable
from pathlib import Path

import click

from grader.authoring import verify
from grader.authoring.isolation import describe_isolation, mode_differences
from grader.authoring.lint import lint_checks
from grader.authoring.survivors import ACCEPTED_FILE, all_mutants, find_survivors
from grader.grading.grader import Grader
from grader.reports.terminal import say
from grader.text import count, one_line, printable

from .progress import with_progress
from .shared import choose_rubric, open_grader, rubric_option

_FAULT = click.style("FAULT", fg="red", bold=True)
_WARNING = click.style("warn ", fg="yellow", bold=True)
_NOTE = click.style("note ", bold=True)
_OK = click.style("ok   ", fg="green")


def _step(success: str, found: Iterable[str], label: str = _FAULT) -> int:
    """Print the faults, or the `success` line if there are none, and return their number."""
    faults = list(found)
    for fault in faults:
        say(f"{label}  {printable(fault)}")
    if not faults:
        say(f"{_OK}  {success}")
    return len(faults)


def _mutate(grader: Grader, slowest_seconds: float, accepted: dict[str, str]) -> int:
    """Print the mutants that survive, and return the number of warnings."""
    mutants = all_mutants(grader)
    survivors = list(find_survivors(grader, with_progress(mutants, "mutants"), slowest_seconds))
    unexplained = [mutant for mutant in survivors if mutant.name not in accepted]
    say(
        f"{_WARNING if unexplained else _OK}  "
        f"{count(len(mutants), 'mutant')} of the reference: {len(survivors)} survived, "
        f"{len(survivors) - len(unexplained)} accepted as equivalent."
    )
    for mutant in unexplained:
        name = one_line(json.dumps(mutant.name, ensure_ascii=False))
        say(f"       reference/{mutant.file}, line {mutant.line}: {name}")
    if unexplained:
        say("       Each is a bug that would earn full marks. Add a check that catches it. If it")
        say(f'       is no bug, add its name to {ACCEPTED_FILE}, as "NAME": the reason.')
    stale = accepted.keys() - {mutant.name for mutant in survivors}
    for name in sorted(stale):
        say(f'{_WARNING}  {ACCEPTED_FILE} lists "{one_line(name)}": no survivor. Remove it.')
    return len(unexplained) + len(stale)


@click.command()
@rubric_option
def command(rubric_path: Path | None) -> int:
    """Test the checks: on the reference and its mutants, the template and the samples."""
    rubric = choose_rubric(rubric_path)
    accepted = verify.read_mapping(rubric.root / ACCEPTED_FILE, '"NAME": the reason')
    with open_grader(rubric, []) as grader:
        trials: dict[str, verify.Trial] = {}
        first = verify.run_reference_and_template(grader) if grader.reference else []
        faults = _step("The reference earns full marks.", verify.reference_faults(grader, trials))
        reference_passes = faults == 0
        faults += _step("The template earns nothing.", verify.template_faults(grader))
        faults += _step("Every check belongs to a criterion.", verify.coverage_faults(grader))
        warnings = _step("No check has a common mistake.", lint_checks(grader), _WARNING)
        samples = count(len(verify.sample_paths(rubric)), "sample")
        paths = with_progress(verify.sample_paths(rubric).items(), "samples")
        faults += _step(
            f"{samples}: each gets its expected score.", verify.sample_faults(grader, trials, paths)
        )
        for is_well, text in describe_isolation(grader):
            say(f"{_OK if is_well else _NOTE}  {printable(text)}")
        differences = mode_differences(
            grader, with_progress(trials.items(), "solutions in both ways")
        )
        warnings += _step("Running apart changes no verdict.", differences, _WARNING)
        if grader.reference:
            with open_grader(verify.with_half_limits(rubric), [], warn=False) as halved:
                second = verify.run_reference_and_template(halved)
            differences = verify.second_run_faults(first, second)
            faults += _step("A second run, with half the limits, gives the same.", differences)
            if reference_passes:  # If it failed a check, every mutant would seem to be caught.
                slowest = max(evidence.cpu_seconds for evidence in first[0].values())
                warnings += _mutate(grader, slowest, accepted)
    say(f"{count(faults, 'fault')}, {count(warnings, 'warning')}.")
    return int(faults > 0)
