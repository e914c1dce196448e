"""The class folder. A student's record is written last, so a record implies complete reports."""

import contextlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.classroom.platforms.students import Student
from grader.errors import UsageError
from grader.files import write_whole
from grader.grading import fingerprint
from grader.model.result import Result
from grader.model.submission import Submission

_LAST_RUN = "staff/.last-run"


class Checked(msgspec.Struct):
    """What the checks gave for one attempt."""

    key: str  # This comes from `key_of`. It is empty if the result must not be reused.
    result: Result  # It includes the hidden checks, but no marks, penalty or adjustment.
    inputs: dict[str, str] = {}  # These are the digests of other files that the checks read.
    # The criteria in doubt, and the notes about each. Given if nothing else causes the `review`.
    notes_by_criterion: dict[str, list[str]] = {}


class Record(Checked, kw_only=True):
    """What staff/ keeps about a student, so that a regrade can skip them.

    The fields of `Checked` are those of the attempt that counts.
    """

    published: str  # This and `for_staff` are digests of what else the reports show.
    score: int | float
    status: str
    format: int = 1
    for_staff: str = ""
    all_attempts: list[Checked] = []  # Given if there are several.
    baselines: dict[str, int | float] = {}  # What the checks gave when each change was made.

    @property
    def attempts(self) -> list[Checked]:
        return self.all_attempts or [self]


class Graded(NamedTuple):
    """All that is stored about one student."""

    record: Record
    student_files: dict[str, bytes]
    staff_report: bytes
    report_error: str = ""  # If this is set, the reports give only the score.


class LastRun(msgspec.Struct, rename={"scores": "standings"}):
    """The scores that the last finished run showed the instructor, by each student's folder."""

    title: str = ""
    scores: dict[str, str] = {}
    format: int = 1


def key_of(submission: Submission, setting: str) -> str:
    """A digest of the submission, and of the assignment and grader that `setting` stands for."""
    doubts = submission.notes, submission.needs_review, sorted(submission.undecided)
    about = ascii((setting, submission.name, doubts, list(submission.files)))
    return fingerprint.digest([about.encode(), *submission.files.values()])


def digest_of(data: object) -> str:
    return fingerprint.digest([ascii(data).encode()])


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def _record_path(self, folder: str) -> Path:
        return self.root / "staff" / f"{folder}.json"

    def report_path(self, folder: str) -> Path:
        return self.root / "students" / folder / "report.html"

    def load(self, folder: str) -> Record | None:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._record_path(folder).read_bytes(), type=Record)
        return None

    def has_reports(self, folder: str, record: Record, digests: tuple[str, str]) -> bool:
        """Whether all of the student's reports exist, and are up to date."""
        report = self.report_path(folder)
        files = [report, report.with_name("results.json")]
        files.append(self._record_path(folder).with_suffix(".html"))
        is_current = (record.published, record.for_staff) == digests
        return is_current and all(path.is_file() for path in files)

    def save(self, folder: str, graded: Graded) -> str:
        """Gives why a report is missing, if one is. The record is saved all the same."""
        path = self._record_path(folder)
        # If the run is killed midway, the old record must not vouch for the new reports.
        if old := self.load(folder):
            write_whole(path, msgspec.json.encode(msgspec.structs.replace(old, published="")))
        beside = self.report_path(folder).with_name
        reports = {beside(name): content for name, content in graded.student_files.items()}
        record, problem = graded.record, graded.report_error
        for target, content in (reports | {path.with_suffix(".html"): graded.staff_report}).items():
            try:
                write_whole(target, content)
            except UsageError as error:
                record, problem = msgspec.structs.replace(record, published=""), str(error)
        write_whole(path, msgspec.json.encode(record))
        return problem

    def load_last_run(self) -> LastRun:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self.root / _LAST_RUN).read_bytes(), type=LastRun)
        return LastRun()

    def save_last_run(self, run: LastRun) -> None:
        write_whole(self.root / _LAST_RUN, msgspec.json.encode(run, order="sorted"))

    def remove_partial_files(self) -> None:
        """Remove what a killed run was in the middle of writing."""
        for pattern in (".*.tmp", "staff/**/.*.tmp", "students/*/.*.tmp"):
            for path in self.root.glob(pattern):
                path.unlink(missing_ok=True)

    def folders_other_than(self, students: list[Student]) -> list[str]:
        found = {path.name for path in self.root.glob("students/*")}
        return sorted(found - {student.folder for student in students})
