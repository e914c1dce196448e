"""The times in a Moodle worksheet. They are in the zone of the teacher who downloaded it.

The worksheet does not name that zone. But its status says how late Moodle finds each submission,
and only some zones agree with that.
"""

import contextlib
import re
import zoneinfo
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import NamedTuple

from grader.intake.archives import written_at
from grader.rubric.times import time_between

_FORMS = ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M")
_MINUTES = {"year": 365 * 24 * 60, "day": 24 * 60, "hour": 60, "min": 1, "sec": 0}
_LENGTH = rf"(\d+) ({'|'.join(_MINUTES)})[a-z]* "
# Moodle gives the largest unit and the next one, and rounds down. This much may be missing.
_MINUTES_DROPPED = {"year": 24 * 60 - 1, "day": 59}


class Count(NamedTuple):
    """How late Moodle's status says that the work is, in whole minutes."""

    least: timedelta = timedelta()
    most: timedelta = timedelta()


class Times(NamedTuple):
    """What one row says. The times have no zone."""

    handed_in: datetime | None
    due: datetime | None  # The worksheet has this column only if someone has an override.
    extension: datetime | None
    late: Count | None
    is_on_time: bool

    def deadline(self, due: datetime, zone: tzinfo) -> datetime:
        """The rubric's `due`, unless Moodle gives this student longer."""
        own = [time.replace(tzinfo=zone) for time in (self.due, self.extension) if time]
        return max([due, *own], key=datetime.timestamp).astimezone(due.tzinfo)


def read_times(status: str, handed_in: str, due: str) -> Times:
    """Only English is read."""
    extension = re.search(r"extension granted until: (.+?)(?: - |$)", status)
    late = _count(rf"(?:{_LENGTH})+(?=late\b)", status)
    is_on_time = status.startswith(("submitted", "draft")) and not re.search(r"\blate\b", status)
    until = _time(extension[1]) if extension else None
    return Times(_time(handed_in), _time(due), until, late, is_on_time)


def _count(pattern: str, text: str) -> Count | None:
    if not (found := re.search(pattern, f"{text} ")):
        return None
    parts = re.findall(_LENGTH, found[0])
    least = timedelta(minutes=sum(int(number) * _MINUTES[unit] for number, unit in parts))
    return Count(least, least + timedelta(minutes=_MINUTES_DROPPED.get(parts[0][1], 0)))


def has_the_same_deadline(cells: Iterable[str], download: Path, due: datetime) -> bool:
    """Whether Moodle's deadline is `due`: the zip's time less "overdue by" must give it.

    The zip's time is the server's, which is usually in UTC or in the zone of the course.
    """
    if not (written := written_at(download)):
        return False
    zones = timezone.utc, due.tzinfo
    ages = [time_between(due, written.replace(second=0, tzinfo=zone)) for zone in zones]
    counts = filter(None, (_count(rf"overdue by: (?:{_LENGTH})+", cell) for cell in cells))
    return any(count.least <= age <= count.most for count in counts for age in ages)


def _time(text: str) -> datetime | None:
    for form in _FORMS:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def possible_zones(rows: Collection[Times], due: datetime, is_same_deadline: bool) -> list[tzinfo]:
    """The zone of `due` if it fits, or else all that fit. If none does, any is possible.

    A deadline that was moved by some hours looks like another zone, so unless that is ruled out,
    the zone of `due` remains possible.
    """
    assert due.tzinfo is not None
    if _fits(due.tzinfo, rows, due):
        return [due.tzinfo]
    days = {time.date() for row in rows for time in (row.handed_in, row.due, row.extension) if time}
    noons = [datetime(day.year, day.month, day.day, 12) for day in (due.date(), *days)]
    # Zones that agree on all of these days need to be tried only once.
    zones: dict[tuple[timedelta | None, ...], tzinfo] = {}
    for zone in map(zoneinfo.ZoneInfo, sorted(zoneinfo.available_timezones())):
        zones.setdefault(tuple(map(zone.utcoffset, noons)), zone)
    fitting = [zone for zone in zones.values() if _fits(zone, rows, due)] or list(zones.values())
    return fitting if is_same_deadline else [*fitting, due.tzinfo]


def _fits(zone: tzinfo, rows: Collection[Times], due: datetime) -> bool:
    """Whether the deadline in Moodle is `due`, if the worksheet is in this zone."""
    if deadlines := {row.due for row in rows if row.due}:
        return due.astimezone(zone).replace(tzinfo=None) in deadlines
    for row in rows:
        if row.handed_in and row.late and not row.extension:
            late_by = time_between(due, row.handed_in.replace(tzinfo=zone))
            if not row.late.least <= late_by <= row.late.most:
                return False
    return True
