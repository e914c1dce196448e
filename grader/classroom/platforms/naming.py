"""Tell from its name whose each item of a download is. docs/class.md has examples of the names."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

import yaml

from grader.errors import UsageError
from grader.intake import kinds
from grader.intake.entries import Refusal, is_clutter
from grader.text import decode

from . import classroom50
from .items import Item

_CANVAS_FILE = r"(?:\d+_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_{_CANVAS_FILE}"
)
_CANVAS_AFTER_NAME = re.compile(rf"_(?P<late>(?:LATE|late)_)?(?P<id>\d+)_{_CANVAS_FILE}")
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_BLACKBOARD = re.compile(
    r"(?P<who>.+_.+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
# Some sites add a student number, and some write no space between the name and the dash.
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?:(?P<number>\S*\d\S*) - )?(?P<name>.+?) ?- "
    r"(?P<time>(?:(?!- ).)+?\d{3,4}(?:\s?[AP]M)?)(?: - (?P<file>.+))?"
)
# A name like this is a platform's, and not a student's, even if the rest of it is not understood.
_OF_A_PLATFORM = re.compile(r"^\d+-\d+ - |_assignsubmission_|_attempt_\d{4}-")
_BRIGHTSPACE_TIMES = (
    "%b %d, %Y %I%M %p",
    "%d %b, %Y %I%M %p",
    "%b %d, %Y %H%M",
    "%d %b %Y %H%M",
    "%d %b, %Y %H%M",
)
_GRADESCOPE_INDEX = "submission_metadata.yml"
_KNOWN_EXTENSION = re.compile(r"(\.py)?\.(py|py\.txt|zip|tar|tgz|tar\.(gz|bz2|xz))$", re.I)


class Upload(NamedTuple):
    item: Item
    id: str
    name: str
    file: str = ""  # This is the student's name for the file, if the platform renamed it.
    time: str = ""  # Times sort as text. The uploads of one attempt have the same time.
    late: bool | None = None
    aliases: tuple[str, ...] = ()
    is_receipt: bool = False
    origin: str = ""  # This tells apart two submissions that have the same id.
    time_as_written: str = ""  # This is kept for a time in a language that we cannot read.
    why_no_time: str = ""  # This is for a platform that usually gives a time.


class Hints(NamedTuple):
    wanted: Collection[str]  # These are the rubric's files.
    ids: Collection[str] = ()  # These are all the cells of the gradebook.
    platform: str = ""  # If the instructor names one, no other is tried.


def _is_in_canvas_name(character: str) -> bool:
    """Canvas keeps accents, vowel signs and joiners, which Python does not count as letters."""
    return character in "_-\u200c\u200d" or unicodedata.category(character)[0] in "LMN"


def _canvas(items: list[Item], hints: Hints) -> Iterator[Upload]:
    for item in (item for item in items if not item.is_folder):
        if found := _CANVAS_ANONYMOUS.fullmatch(item.name):
            name = found["name"]
        else:
            # A name such as team_1 can be split from the id in several ways. Prefer an id that
            # is in the gradebook, and then one of at least three digits.
            ends = range(len(list(takewhile(_is_in_canvas_name, item.name))))
            readings = filter(None, (_CANVAS_AFTER_NAME.fullmatch(item.name, at) for at in ends))
            found = min(
                readings,
                key=lambda each: (each["id"] not in hints.ids, len(each["id"]) < 3),
                default=None,
            )
            name = item.name[: found.start()] if found else ""
        if found:
            file = found["file"] or found["entry"]
            yield Upload(item, found["id"], name, file, late=bool(found["late"]), origin=name)


def _moodle(items: list[Item], _: Hints) -> Iterator[Upload]:
    for item in items:
        if found := _MOODLE.fullmatch(item.name):
            name = found["name"]
            yield Upload(item, found["id"] or name, name, found["file"], origin=name)


def _text_of(item: Item) -> str:
    try:
        return decode(item.entries()[0].read())
    except (Refusal, OSError, IndexError):
        return ""


def _blackboard(items: list[Item], _: Hints) -> Iterator[Upload]:
    matches = [(item, found) for item in items if (found := _BLACKBOARD.fullmatch(item.name))]
    people, true_names, title = {}, {}, ""
    for item, found in matches:
        if not found["file"]:
            receipt = _text_of(item)
            # A student's comment comes later in the receipt, and could imitate these lines.
            person = re.match(r"Name: (.*) \((.+)\)", receipt)
            if person and found["who"].endswith(f"_{person[2]}"):
                people[found["who"]] = (person[2], person[1])
                title = found["who"].removesuffix(person[2])
            for true, given in re.findall(r"Original filename: (.+)\n\s*Filename: (.+)", receipt):
                if given.startswith(item.name.removesuffix(".txt")):
                    true_names[given.strip()] = re.split(r"[/\\]", true.strip())[-1]
    for item, found in matches:
        who = found["who"]
        has_title = title and who.startswith(title)
        guess = who.removeprefix(title) if has_title else who.partition("_")[2]
        user, name = people.get(who, (guess, guess))
        time = "{}-{}-{} {}:{}:{}".format(*found["time"].split("-"))
        file = true_names.get(item.name, found["file"] or "")
        yield Upload(item, user, name, file, time, is_receipt=not found["file"])


def _brightspace_time(text: str) -> str:
    # Without a colon, "114 PM" could be 11:4 as well as 1:14.
    padded = re.sub(r"\b(\d{3})(?=\s?[AP]M$|$)", r"0\1", re.sub(r"\s*([AP]M)$", r" \1", text))
    for form in _BRIGHTSPACE_TIMES:
        for spelling in (form, form.replace("%b", "%B")):
            with contextlib.suppress(ValueError):
                return datetime.strptime(padded, spelling).strftime("%Y-%m-%d %H:%M")
    return ""


def _brightspace(items: list[Item], _: Hints) -> Iterator[Upload]:
    for item in items:
        if found := _BRIGHTSPACE.fullmatch(item.name):
            file, written = found["file"] or "", found["time"]
            time = _brightspace_time(written)
            upload = Upload(item, found["id"], found["name"], file, time, time_as_written=written)
            yield upload._replace(aliases=(found["number"],) if found["number"] else ())


def brightspace_folder(name: str) -> str | None:
    """The start of an upload's name, up to the end of its time."""
    found = _BRIGHTSPACE.fullmatch(name)
    return name[: found.end("time")] if found else None


def _gradescope(items: list[Item], _: Hints) -> Iterator[Upload]:
    index = next((item for item in items if item.name == _GRADESCOPE_INDEX), None)
    if index is None:
        return
    text = re.sub(r"(?m)^(\.\.\.|---)\s*$", "", _text_of(index))
    try:
        listed = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        yield Upload(index, "", "", is_receipt=True)
        # A student whose folder is missing gets an empty one, and so needs review.
        missing = listed.keys() - {item.name for item in items}
        for item in (*items, *(Item(name, True, list, list) for name in missing)):
            about = listed.get(item.name, {})
            time = re.sub(r"\.\d+", "", about.get(":created_at", ""))
            for person in about.get(":submitters", ()):  # Each member of a group gets the grade.
                name, sid, email = (person.get(key, "") for key in (":name", ":sid", ":email"))
                ids = tuple(each for each in (sid, email) if each not in ("", "null", "~"))
                best_id = ids[0] if ids else item.name
                yield Upload(item, best_id, name, time=time, aliases=ids, origin=name)
    except (yaml.YAMLError, AttributeError, TypeError):
        raise UsageError(
            f"{_GRADESCOPE_INDEX} cannot be read. Export the submissions again."
        ) from None


def _classroom50(items: list[Item], _: Hints) -> Iterator[Upload]:
    found = list(classroom50.repositories(items))
    scores = [item for item in items if found and item.name == classroom50.SCORES]
    unlisted = f"{classroom50.SCORES} has no submission of the commit that was cloned."
    for item, owner, name, email, time, late in found:
        aliases, why = (email,) if email else (), unlisted if scores and not time else ""
        yield Upload(item, owner, name, time=time, late=late, aliases=aliases, why_no_time=why)
    yield from (Upload(item, "", "", is_receipt=True) for item in scores)


def _plain(items: list[Item], hints: Hints) -> Iterator[Upload]:
    extensions = {name.rpartition(".")[2] for name in hints.wanted}
    for item in items:
        is_one_students = item.is_folder and _MOODLE.fullmatch(item.name)
        if _OF_A_PLATFORM.search(item.name) and not is_one_students and hints.platform != "folder":
            continue
        name = item.name if item.is_folder else _KNOWN_EXTENSION.sub("", item.name)
        if not item.is_folder and name == item.name:
            name, _, extension = name.rpartition(".")
            is_document = kinds.kind_by_name(item.name) not in (None, "a web page", "a picture")
            if extension not in extensions and not is_document:
                continue
        if name and "/" not in name and not is_clutter((name,), ()):
            yield Upload(item, name, name, origin=item.name)


PLAIN = "a folder of submissions"
_READERS: dict[str, Callable[[list[Item], Hints], Iterator[Upload]]] = {
    "Gradescope": _gradescope,
    "Classroom50": _classroom50,
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
    "Canvas": _canvas,  # It comes last, because its pattern fits the most names.
}


SECTIONS = "sections"
PLATFORM_CHOICES = [*(name.lower() for name in _READERS), "folder", SECTIONS]


def recognise(items: list[Item], hints: Hints) -> tuple[str, list[Upload]]:
    for platform, reader in _READERS.items():
        if hints.platform not in ("", SECTIONS, platform.lower()):
            continue
        uploads = list(reader(items, hints))
        if uploads and hints.platform == platform.lower():
            return platform, uploads
        ids, people = {each.id for each in uploads}, {(each.id, each.name) for each in uploads}
        # Names like ada_2026_1_stats.py fit Canvas's pattern, but would give everyone one id.
        is_distinct = platform != "Canvas" or len(ids) >= 0.9 * len(people)
        is_most = platform == "Gradescope" or 2 * len(uploads) >= len(items)
        if uploads and is_distinct and is_most:
            return platform, uploads
    return PLAIN, list(_plain(items, hints))
