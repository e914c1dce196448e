"""Which checks each criterion counts. This is settled once, before any student's code runs."""

from collections.abc import Iterator

from grader.model.check import Check, Plan
from grader.model.submission import Files
from grader.rubric import Criterion, Problem, Rubric, RubricError

from .runner import Runner
from .student.runtime import Runtime


def make_plan(rubric: Rubric, runner: Runner, files: Files) -> Plan:
    """Checks are listed against `files`, the reference's if there is one. Raises RubricError."""
    plan: Plan = {}
    problems = list(rubric.problems)
    for criterion in rubric.criteria:
        found = [each for kind in runner.kinds.values() for each in kind.find(criterion, files)]
        checks = list(dict.fromkeys(each for each in found if isinstance(each, Check)))
        checks = _with_gradescopes_weights(checks)
        problems += [each for each in found if isinstance(each, Problem)]
        problems += _problems_with(criterion, checks, runner.runtime)
        plan[criterion.name] = [_as_part_of(criterion, it, runner.runtime) for it in checks]
    problems += _hidden_checks_shown(rubric, plan)
    if problems:
        raise RubricError(rubric.path, problems)
    _refuse_shared_data(plan, runner.runtime)
    return plan


def cannot_run_apart(check: Check, reason: str) -> str:
    return (
        f"{check.function} cannot run apart, because {reason}. "
        'Give its criterion "isolation: auto", or change the check.'
    )


def _refuse_shared_data(plan: Plan, runtime: Runtime) -> None:
    """Raises UsageError if it is not known which data files only hidden tests may open."""
    tests = [it for checks in plan.values() for it in checks if it.kind == "framework"]
    hidden = [it for it in tests if it.hidden]
    if runtime.frameworks and hidden:
        runtime.frameworks.material_for([it for it in tests if not it.hidden], hidden)


def _with_gradescopes_weights(checks: list[Check]) -> list[Check]:
    if all(check.weight_from != "gradescope" for check in checks):
        return checks
    return [it._replace(weight=0) if it.weight_from == "nowhere" else it for it in checks]


def _problems_with(
    criterion: Criterion, checks: list[Check], runtime: Runtime
) -> Iterator[Problem]:
    for check in checks:
        needs = check.needs
        if criterion.isolation == "apart" and needs.reason and needs.strength != "guess":
            yield Problem(criterion.line, cannot_run_apart(check, needs.reason))
    are_frameworks = all(check.kind == "framework" for check in checks)
    if criterion.isolation == "together" and runtime.together is None and not are_frameworks:
        text = 'Checks of this language cannot run together. Remove "isolation".'
        yield Problem(criterion.line, text)
    if criterion.until and not all(runtime.has_place(it, criterion.until) for it in checks):
        text = f'No cell of the template and the reference begins with "{criterion.until}".'
        yield Problem(criterion.line, f'{text} Correct "until", or remove it.')


def _as_part_of(criterion: Criterion, check: Check, runtime: Runtime) -> Check:
    return check._replace(
        until=(criterion.until, *check.until) if criterion.until else check.until,
        hidden=criterion.hidden or check.hidden,
        exact=criterion.exact,
        tolerance=criterion.tolerance,
        isolation=criterion.isolation if runtime.together else "apart",
    )


def _hidden_checks_shown(rubric: Rubric, plan: Plan) -> Iterator[Problem]:
    visible = {check.id: name for name in plan for check in plan[name] if not check.hidden}
    for criterion in rubric.criteria:
        shared = [
            check.id for check in plan[criterion.name] if check.hidden and check.id in visible
        ]
        if shared:
            yield Problem(
                min(criterion.patterns.values(), default=criterion.line),
                f'"{criterion.name}" is hidden, but "{visible[shared[0]]}" would show its check '
                f"{shared[0]}. Narrow the pattern of one of them.",
            )
