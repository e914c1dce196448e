"""Read times and lengths of time as people and platforms write them."""

import contextlib
import re
import zoneinfo
from datetime import datetime, timedelta, timezone, tzinfo
from fractions import Fraction

from grader.text import closest

_TIME = re.compile(
    r"(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})"
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::[0-5]\d(?:\.\d+)?)?(?: ?(?P<half>[AP]M)\b)?)?"
    r" ?(?P<zone>[A-Z+-]\S*)?",
    re.I,
)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", re.I)
_LENGTH = r"(\d+(?:\.\d+)?)? ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?![a-z]) ?"
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
_NEAR = timedelta(days=75)


def read_time(text: str, due: datetime | None = None, is_deadline: bool = False) -> datetime:
    """The minute that `text` names, by default in the zone of `due`.

    Raises ValueError, with a sentence that says what to write.
    """
    found = _TIME.fullmatch(" ".join(text.split()))
    form = "Write it like 2026-10-04 23:59" + ("." if due else " America/Los_Angeles.")
    if not found or not (found["hour"] or is_deadline) or not (found["zone"] or due):
        raise ValueError(form)
    zone = read_zone(found["zone"]) if found["zone"] or not due else due.tzinfo
    hour, minute = int(found["hour"] or 23), int(found["minute"] or 59)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].upper() == "PM" else 0)
    times = set()
    for year, month, day in _dates(found["date"]):
        with contextlib.suppress(ValueError):
            times.add(datetime(year, month, day, hour, minute, tzinfo=zone))
    if len(times) > 1 and due:
        times = {time for time in times if abs(time - due) < _NEAR}
    if len(times) != 1:
        raise ValueError(form)
    # When the clocks change, a time can have two readings. The student gets the better one.
    (time,) = times
    choose = max if is_deadline else min
    return choose(time, time.replace(fold=1), key=datetime.timestamp)


def _dates(text: str) -> list[tuple[int, int, int]]:
    """A spreadsheet saves a date in its own order, so 10/4/2026 has two readings."""
    first, second, third = map(int, re.split(r"[-/.]", text))
    if first > 1900:
        return [(first, second, third)]
    year = third if third > 1900 else third + 2000
    return (
        [(year, second, first)] if "." in text else [(year, second, first), (year, first, second)]
    )


def read_zone(name: str) -> tzinfo:
    if name.upper() in ("Z", "UTC", "GMT"):
        return timezone.utc
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if "/" in name:  # A name such as EST would be an hour off for half of the year.
        with contextlib.suppress(KeyError, ValueError, OSError):
            return zoneinfo.ZoneInfo(name)
    guess = closest(name, zoneinfo.available_timezones(), 0.8) if "/" in name else None
    fix = f'Did you mean "{guess}"?' if guess else "Name one like America/New_York, UTC or +01:00."
    raise ValueError(f'"{name}" is not a known time zone. {fix}')


def read_length(text: str) -> timedelta:
    """Such as "15m", "day" or "1 day 3 hours". Raises ValueError."""
    words = " ".join(text.lower().split())
    if words == "0":
        return timedelta()
    if not re.fullmatch(f"({_LENGTH})+", words) or re.search(r"\d{6}", words):
        raise ValueError("Write a length of time like 15m, 3h or 5d.")
    parts = re.findall(_LENGTH, words)
    return timedelta(minutes=float(sum(Fraction(n or 1) * _MINUTES[unit[0]] for n, unit in parts)))


def time_between(earlier: datetime, later: datetime) -> timedelta:
    """The time that passed. Plain subtraction in one zone would ignore a change of the clocks."""
    return timedelta(seconds=later.timestamp() - earlier.timestamp())
