"""An assignment as it is on disk: its rubric, its template and its reference."""

from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.files import files_under
from grader.intake import Template, read_submission, read_template
from grader.languages.protocol import Setup
from grader.model.submission import Files, Submission
from grader.rubric import Rubric
from grader.text import decode


class Assignment(NamedTuple):
    rubric: Rubric
    template: Template
    reference: Submission | None

    def with_provided(self, files: Files) -> dict[str, bytes]:
        return {**files, **self.template.provided}

    @property
    def reference_files(self) -> Files:
        return self.reference.files if self.reference else {}

    def read_checks(self) -> bytes:
        """The text of all the checks and of the cases' input, to search in."""
        paths = files_under(self.rubric.checks_folder)
        return b"\n".join(path.read_bytes() for path in paths if path.suffix in (".py", ".in"))

    def is_untouched(self, submission: Submission) -> bool:
        """Whether every file that was handed in is untouched, and the reference's are not."""

        def is_template(work: Submission) -> bool:
            names = [name for name in self.template.wanted if name in work.files]
            return all(self.template.is_untouched(name, work.files) for name in names)

        return is_template(submission) and not (self.reference and is_template(self.reference))

    def setup(self, scratch: Path, secrets: list[Path]) -> Setup:
        requirements = self.rubric.requirements_file
        return Setup(
            checks=self.rubric.checks_folder.resolve(),
            wanted=self.template.wanted,
            expected_files=self.template.known,
            template=self.with_provided(self.template.stubs),
            reference=self.with_provided(self.reference.files) if self.reference else None,
            requirements=decode(requirements.read_bytes()) if requirements.is_file() else "",
            limits=self.rubric.limits,
            build=self.rubric.build,
            seed=self.rubric.seed,
            scratch=scratch,
            secrets=[self.rubric.root, self.rubric.copied_from or self.rubric.root, *secrets],
        )


def read_assignment(rubric: Rubric) -> Assignment:
    template = read_template(rubric.template_folder, rubric.files)
    if not rubric.reference_folder.is_dir() or not rubric.files:
        return Assignment(rubric, template, None)
    reference = read_submission(rubric.reference_folder, template)
    if reference.undecided:
        raise UsageError(f"Cannot use {rubric.reference_folder}: {' '.join(reference.notes)}")
    return Assignment(rubric, template, reference if reference.files else None)
