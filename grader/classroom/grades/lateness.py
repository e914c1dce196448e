"""How late each attempt is, and how many free days its student still has."""

import contextlib
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

import msgspec

from grader.classroom.platforms.download import Download
from grader.classroom.platforms.groups import plain_name
from grader.classroom.platforms.roster import id_key
from grader.classroom.platforms.students import Student
from grader.classroom.platforms.worksheet_times import Count, possible_zones
from grader.errors import UsageError
from grader.files import write_whole
from grader.rubric import Rubric
from grader.rubric.times import read_time, time_between
from grader.scoring.late import (
    Lateness,
    costs_the_same,
    free_days_wanted,
    lateness_of,
    length_in_words,
)
from grader.text import count, listing

from .adjustments import Adjustments

_LEDGER = "staff/.free-days"
_SUPPLY = 'The instructor can give the time in the column "submitted" of adjustments.csv.'
_NAME_THE_ZONE = (
    "The instructor can name the time zone of Moodle's worksheet with --worksheet-zone."
)


class Spent(msgspec.Struct):
    """The free days that one student used on one assignment."""

    id: str
    name: str
    days: int | None  # It is None if their lateness is not settled.


class Clock:
    def __init__(
        self,
        rubric: Rubric,
        download: Download,
        adjustments: Adjustments,
        earlier: Sequence[Path],
        worksheet_zone: tzinfo | None = None,
        is_moodles_deadline: bool = False,
    ) -> None:
        self._due, self._policy, self._adjustments = rubric.due, rubric.late, adjustments
        self._total = rubric.class_points
        self._students = {student.id: student for student in download.students}
        self._is_moodle = download.platform == "Moodle"
        self._free_days = rubric.late.free_days if rubric.late else 0
        if earlier and not self._free_days:
            raise UsageError('--earlier counts free days. Add "free_days" to the rubric\'s "late".')
        self._ledgers = {folder: self._read_ledger(folder) for folder in earlier}
        self._untimed: set[str] = set()
        self._by_moodle: set[str] = set()
        rows = [student.worksheet for student in download.students if student.worksheet]
        self._is_zone_given = worksheet_zone is not None
        self._zones = [worksheet_zone] if worksheet_zone else []
        if rubric.due and not worksheet_zone:
            self._zones = possible_zones(rows, rubric.due, is_moodles_deadline)

    def submitted(self, attempt: Student) -> str:
        """It is in the zone of the deadline, unless a worksheet's zone is not settled."""
        if self._due is None:
            return attempt.submitted
        times = {self._time_of(attempt, zone) for zone in self._zones}
        time = times.pop() if len(times) == 1 else None
        if time and (attempt.worksheet or time in self._adjustments.submitted.get(attempt.id, ())):
            return f"{time.astimezone(self._due.tzinfo):%Y-%m-%d %H:%M}"
        return attempt.submitted

    def _time_of(self, attempt: Student, zone: tzinfo) -> datetime | None:
        """A supplied time is the newest attempt's, and no other attempt is later than that."""
        supplied, own = self._adjustments.submitted.get(attempt.id, ()), None
        with contextlib.suppress(ValueError):
            own = read_time(attempt.submitted, self._due)
        if own and attempt.worksheet:
            own = own.replace(tzinfo=zone)
        is_newest = attempt.submitted == self._students[attempt.id].submitted
        times = [*supplied] if supplied and is_newest else [*supplied, own]
        return min(filter(None, times), key=datetime.timestamp, default=None)

    def lateness(self, attempt: Student) -> Lateness | None:
        """None if there is no deadline, or nothing is known about when the work came."""
        if self._due is None or attempt.is_absent:
            return None
        lateness = self._settled(attempt, self._due)
        if not lateness or not self._policy or not free_days_wanted(self._policy, lateness.late_by):
            return lateness
        used = [self._used(self._students[id]) for id in (attempt.id, *attempt.partners)]
        if unsettled := [name for _, folders in used for name in folders]:
            return lateness._replace(
                doubt=f"{lateness.story} It is not known how many free days were used in "
                f"{listing(dict.fromkeys(unsettled))}. The instructor must settle that first, "
                "or give a score in adjustments.csv."
            )
        left = [max(0, self._free_days - days) for days, _ in used]
        return lateness._replace(free_days_left=min(left), days_kept_back=left[0] - min(left))

    def _settled(self, attempt: Student, due: datetime) -> Lateness | None:
        """The least that the work can be late by. It is in doubt if the most would cost more."""
        if len(supplied := self._adjustments.submitted.get(attempt.id, ())) > 1:
            times = listing(sorted(f"{time:%Y-%m-%d %H:%M}" for time in supplied))
            return Lateness(
                doubt=f"adjustments.csv says that this work was handed in at {times}. "
                "The instructor must leave only one of those times."
            )
        zones = self._zones if attempt.worksheet else self._zones[:1]
        readings = [each for zone in zones for each in self._readings(attempt, due, zone)]
        if not readings:
            return self._without_time(attempt)
        least, most = (choose(readings, key=lambda each: each.late_by) for choose in (min, max))
        if len({each.extended_to for each in readings}) > 1:
            least = least._replace(extended_to="the date in Moodle")
        policy = self._policy
        if policy and not costs_the_same(policy, least.late_by, most.late_by, self._total):
            fix = _NAME_THE_ZONE if len(zones) > 1 else _SUPPLY
            return least._replace(doubt=f"It is not known exactly how late this is. {fix}")
        return least

    def _readings(self, attempt: Student, usual: datetime, zone: tzinfo) -> list[Lateness]:
        """How late the work may be, if a worksheet's times are in this zone."""
        row, time = attempt.worksheet, self._time_of(attempt, zone)
        due = self._adjustments.due.get(attempt.id) or (row.deadline(usual, zone) if row else usual)
        readings = [lateness_of(time, due)] if time else []
        counted = row and (Count() if row.is_on_time else row.late)
        if attempt.id in self._adjustments.submitted or time_between(usual, due) < timedelta():
            counted = None
        # Moodle knows of deadlines that its worksheet does not show.
        if counted is not None and (not readings or readings[0].late_by > counted.most):
            if len(self._zones) == 1:
                self._by_moodle.add(attempt.label)
            story = f"Moodle counts this as {length_in_words(counted.least)} late."
            readings = [Lateness(late_by, story) for late_by in counted]
            if counted.most and attempt.id in self._adjustments.due:
                readings.append(Lateness())  # Moodle has not heard of this extension.
        extended_to = f"{due:%Y-%m-%d %H:%M %Z}" if time_between(usual, due) > timedelta() else ""
        return [each._replace(extended_to=extended_to) for each in readings]

    def _without_time(self, attempt: Student) -> Lateness | None:
        if attempt.late == "yes":
            return Lateness(doubt=f"This is late, but it is not known by how much. {_SUPPLY}")
        if written := attempt.submitted or attempt.uploads[0].time_as_written:
            return Lateness(doubt=f'The time "{written}" cannot be read. {_SUPPLY}')
        if why := attempt.uploads[0].why_no_time:
            return Lateness(doubt=f"It is not known when this was handed in: {why} {_SUPPLY}")
        if attempt.late == "no":
            return Lateness()
        self._untimed.add(attempt.id)
        return None

    def _key(self, person: Student | Spent) -> str:
        """Moodle gives a student another id for each assignment."""
        return plain_name(person.name) if self._is_moodle else id_key(person.id)

    def _read_ledger(self, folder: Path) -> dict[str, list[Spent]]:
        if not (folder / "grades.csv").is_file():
            raise UsageError(f"{folder} is not a class folder. Name one that `grade class` wrote.")
        if not (folder / _LEDGER).exists():  # That assignment had no free days.
            return {}
        try:
            listed = msgspec.json.decode((folder / _LEDGER).read_bytes(), type=list[Spent])
        except (OSError, msgspec.DecodeError):
            raise UsageError(f"Cannot read {folder / _LEDGER}. Grade that class again.") from None
        ledger: dict[str, list[Spent]] = {}
        for spent in listed:
            ledger.setdefault(self._key(spent), []).append(spent)
        return ledger

    def _used(self, student: Student) -> tuple[int, list[str]]:
        """The days used so far, and the folders in which that is unsettled or namesakes differ."""
        used, unsettled = 0, []
        for folder, ledger in self._ledgers.items():
            days = {spent.days for spent in ledger.get(self._key(student), ())}
            if None in days or len(days) > 1:
                unsettled.append(folder.name)
            else:
                used += sum(filter(None, days))
        return used, unsettled

    def save(self, folder: Path, spent: Iterable[Spent]) -> None:
        if self._free_days:
            write_whole(folder / _LEDGER, msgspec.json.encode(list(spent)))
        else:
            (folder / _LEDGER).unlink(missing_ok=True)

    def warnings(self) -> list[str]:
        lines = []
        if self._policy and self._untimed:
            source = "your worksheet in English with --gradebook, or " if self._is_moodle else ""
            lines.append(
                f"No time is known for {count(len(self._untimed), 'submission')}, so nothing was "
                f'deducted. Give {source}times in the column "submitted" of adjustments.csv.'
            )
        if self._due and not self._is_zone_given and self._zones != [self._due.tzinfo]:
            offsets = {f"UTC{self._due.astimezone(zone):%z}" for zone in self._zones}
            taken = f"The times were read as {offsets.pop()}. " if len(offsets) == 1 else ""
            lines.append(
                "By Moodle's own count of lateness, either the worksheet is not in the time zone "
                f'of the rubric\'s "due", or Moodle has another deadline. {taken}To be sure, give '
                "the zone of your Moodle profile with --worksheet-zone."
            )
        if self._policy:
            lines += [
                f"{label}: Moodle's own count was used, as it allows for extensions there."
                for label in sorted(self._by_moodle)
            ]
        if self._free_days and not self._ledgers:
            lines.append(
                f"Everyone began with {count(self._free_days, 'free day')}. Unless this is the "
                "first assignment, name the others with --earlier."
            )
        keys = {self._key(student) for student in self._students.values()}
        for folder, ledger in self._ledgers.items():
            if not keys & ledger.keys():
                why = "no student of this class is in it" if ledger else "it was graded without any"
                lines.append(f"No free days were counted from {folder.name}, because {why}.")
        return lines
