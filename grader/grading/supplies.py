"""Remember what each check uses on the reference, and give it that much in the sandbox."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from grader.checks.request import Given
from grader.checks.source.statements import CheckFiles
from grader.errors import UsageError
from grader.model.check import Check, Plan, criteria_by_check, secrets_of
from grader.model.evidence import CheckEvidence
from grader.text import listing

if TYPE_CHECKING:
    from grader.checks.source.material import Audience, Material

Group = tuple[Check, ...]  # Checks of one file that may see each other.


def doubt_about(names: list[str]) -> str:
    return (
        f"{listing(names)} may be meant for other checks, which are hidden. Add a solution in "
        "reference/, which shows the files that each check opens. Or name each file in full, as "
        'in Path(__file__).parent / "small.csv", or give the hidden ones a folder of their own.'
    )


class Supplies:
    def __init__(self, files: CheckFiles, plan: Plan, has_reference: bool) -> None:
        self._files = files
        self._plan = plan
        self._has_reference = has_reference
        self._audiences: dict[Group, Audience] = {}
        self._given: dict[Group, Given] = {}
        self._in_doubt: dict[Group, list[str]] = {}
        self.pass_with_every_file: set[Check] = set()
        self.opened: dict[Check, set[str]] = {}  # In the sandbox, by name from the checks' folder.
        self.reads: dict[bool, set[str]] = {False: set(), True: set()}  # See `ReadLimits`.

    def to_observe(self, checks: list[Check]) -> dict[Check, Given]:
        """Those that must first run on the reference, each with all the files that it may open."""
        if not self._has_reference:
            return {}
        observed: dict[Check, Given] = {}
        for group in self._groups([check for check in checks if check not in self.opened]):
            material = self._audience(group).with_every_file()
            if material.data:
                observed |= dict.fromkeys(group, self._as_given(group, material))
            else:
                self.opened |= {check: set() for check in group}
        return observed

    def note_opened(self, found: Mapping[Check, CheckEvidence]) -> None:
        """A file that is opened on import serves the whole group, so each check gets all."""
        self.pass_with_every_file.update(check for check in found if found[check].passed)
        for group in self._groups(list(found)):
            if not any(_is_fault(found[check]) for check in group):
                names = {name for check in group for name in found[check].opened}
                self.opened |= dict.fromkeys(group, names)

    def note_reads(self, found: Mapping[Check, CheckEvidence]) -> None:
        for check, evidence in found.items():
            for each in filter(None, (evidence, evidence.confirmation)):
                self.reads[check.hidden] |= each.reads

    def paths_opened_by(self, check: Check) -> set[str]:
        names = self.opened.get(check, ())
        return {str((self._files.folder / name).resolve()) for name in names}

    def given_to(self, checks: list[Check]) -> dict[Check, Given]:
        given = {check: Given({}, problem=_problem_with(check)) for check in checks}
        for group in self._groups(checks):
            if self._has_reference and any(check not in self.opened for check in group):
                problem = "the files that it needs could not be found out"
                given |= dict.fromkeys(group, Given({}, problem=problem))
                continue
            if group not in self._given:
                opened = {name for check in group for name in self.opened.get(check, ())}
                material = self._audience(group).material(opened if self._has_reference else None)
                self._given[group] = self._as_given(group, material)
                self._in_doubt[group] = material.in_doubt
            given |= dict.fromkeys(group, self._given[group])
        return given

    def refuse_doubts(self, checks: list[Check]) -> None:
        """Without a file, a loop over a folder could pass everyone. Raises UsageError."""
        if self._has_reference:
            return
        self.given_to(checks)
        for group in self._groups(checks):
            if names := self._in_doubt[group]:
                raise UsageError(
                    f"Nothing was graded. The checks of {group[0].source} run beside the student's "
                    f"code, which can read their files, and {doubt_about(names)}"
                )

    def _groups(self, checks: list[Check]) -> Iterator[Group]:
        """A check that cannot be separated from a secret is in none."""
        criteria = criteria_by_check(self._plan) if checks else {}
        groups: dict[tuple[str, ...], list[Check]] = {}
        for check in checks:
            groups.setdefault(
                (check.source, *(criteria[check] if check.hidden else ())), []
            ).append(check)
        for members in groups.values():
            from grader.checks.source.material import inseparable

            mixed = inseparable(self._files, members, secrets_of(members[0], self._plan))
            if group := tuple(check for check in members if check not in mixed):
                yield group

    def _audience(self, group: Group) -> "Audience":
        from grader.checks.source.material import Audience

        if group not in self._audiences:
            self._audiences[group] = Audience(self._files, group, secrets_of(group[0], self._plan))
        return self._audiences[group]

    def _as_given(self, group: Group, material: "Material") -> Given:
        # A doctest's examples and a case's input come with the check, so they need no file.
        sources = {group[0].source} if group[0].examples or group[0].program else set()
        files = {
            name: it
            for name, it in material.code.items()
            if name.endswith(".py") and name not in sources
        }
        names = {PurePosixPath(text).name for text in self._audience(group).texts}
        students = {PurePosixPath(file).name for file in self._files.students.values()}
        return Given(
            files | {name: self._files.paths[name].read_bytes() for name in material.data},
            names_the_work=not names.isdisjoint(students),
            may_lack_a_step=material.lacks_a_step and not self._has_reference,
            has_secret_setup=self._audience(group).holds_secret_checks(group[0].source),
        )


def _is_fault(evidence: CheckEvidence) -> bool:
    return evidence.abort is not None and evidence.abort.cause == "fault"


def _problem_with(check: Check) -> str:
    return (
        f"{check.function} must run together, but the same code also makes hidden checks, which "
        "would be exposed. Give those a function or a file of their own"
    )
