"""Note which files are missing or untouched, and whether an unused file may hold that work."""

import re
from pathlib import Path

from grader.model.submission import Submission
from grader.model.suffixes import JAVA_SUFFIXES
from grader.text import listing

from . import kinds
from .entries import Entry, Refusal
from .helpers import MAX_KEPT_BYTES, NEVER_USED
from .matching import candidates
from .template import Template
from .unpacking import Unpacker


def _without_handout(entries: list[Entry]) -> list[Entry]:
    """A clone of the handout holds the assignment's own files, which are not the student's work."""
    handed_out = re.compile("(^|/)(assignment/checks|student_template)/")
    return [entry for entry in entries if not handed_out.search(entry.path)]


def loose_sources(entries: list[Entry], template: Template) -> list[Entry]:
    """The source files that could be the student's work under another name."""
    provided = {name.rpartition("/")[2] for name in template.provided}
    return [
        entry
        for entry in entries
        if template.language.is_source((name := entry.parts[-1].lower()).removesuffix(".txt"))
        and not name.startswith(("test_", "__init__"))
        and entry.parts[-1] not in provided
        and not NEVER_USED.fullmatch(name)
    ]


def note_unused(
    submission: Submission, others: list[Entry], template: Template, unpacker: Unpacker
) -> None:
    """`others` are the files that were not taken for one that the rubric asks for."""
    others = _without_handout(others)
    _note_missing_work(submission, others, template, unpacker)
    _note_other_versions(submission, _unimported_sources(submission, others, template), template)


def _note_missing_work(
    submission: Submission, others: list[Entry], template: Template, unpacker: Unpacker
) -> None:
    present = {*submission.files, *submission.undecided}
    absent = [name for name in template.wanted if name not in present]
    untouched = [name for name in template.wanted if template.is_untouched(name, submission.files)]
    if not absent and not untouched:
        return
    if len(absent) == len(template.wanted):
        if others or not submission.notes:
            arrived = (
                f"What arrived is {_described(others)}" if others else "The submission is empty"
            )
            submission.review(f"{arrived}. Expected {listing(absent)}, as plain files or in a zip.")
        return
    suspects = _lookalikes(others, absent + untouched, template)
    suspects += [entry for entry in others if kinds.is_unsupported_archive(entry.path)]
    packed = unpacker.archives_among(others)
    if _may_hold_work(packed, submission, untouched, template, unpacker):
        suspects += packed
    unused = _unimported_sources(submission, others, template)
    unused += [entry for entry in dict.fromkeys(suspects) if entry not in unused]
    note = " ".join(
        [f"{name} was not handed in." for name in absent]
        + [f"{name} is the untouched template." for name in untouched if unused]
    )
    if unused:
        submission.review(
            f"{note} If that work is in {_described(unused)}, rename, unpack or convert it."
        )
    elif note:
        submission.notes.append(note)


def _may_hold_work(
    packed: list[Entry],
    submission: Submission,
    untouched: list[str],
    template: Template,
    unpacker: Unpacker,
) -> bool:
    """Look into archives that were left closed because every wanted file seemed to be there."""
    try:
        inside = unpacker.unpack(packed, fully=True)
        copies = {name: candidates(inside, name, template.known) for name in template.wanted}
        named = {entry.parts for entries in copies.values() for entry in entries}
        rest = [entry for entry in _without_handout(inside) if entry.parts not in named]
        return bool(
            _unimported_sources(submission, rest, template)
            or _lookalikes(rest, untouched, template)
            or any(
                entry.size > MAX_KEPT_BYTES
                or not template.is_untouched(name, {name: template.cleaned(name, entry.read())})
                for name in untouched
                for entry in copies.get(name, ())
            )
        )
    except Refusal:
        return True


def _note_other_versions(submission: Submission, unused: list[Entry], template: Template) -> None:
    """`stats.py` is graded, but the student is told in case they meant `stats_final.py`."""
    for wanted in (name for name in template.wanted if name in submission.paths):
        stem = Path(wanted).stem
        if versions := [
            entry.path
            for entry in unused
            if re.match(rf"(?i:{re.escape(stem)})(?![a-z]|.?[Tt]est)", entry.parts[-1])
        ]:
            submission.notes.append(
                f"{submission.paths[wanted]} was graded, and not {listing(versions)}."
            )


def _unimported_sources(
    submission: Submission, others: list[Entry], template: Template
) -> list[Entry]:
    code = template.source_of(submission)
    return [
        entry
        for entry in loose_sources(others, template)
        if not re.search(
            (
                rb"\b%s\b"
                if entry.path.endswith(JAVA_SUFFIXES)
                else rb"(import|from|include)\b.*\b%s\b"
            )
            % re.escape(Path(entry.parts[-1]).stem.encode(errors="replace")),
            code,
        )
    ]


def _lookalikes(entries: list[Entry], wanted: list[str], template: Template) -> list[Entry]:
    """The files that have a wanted file's name with another extension, such as stats.ipynb."""
    stems = {Path(name).stem.casefold() for name in wanted}
    return [
        entry
        for entry in entries
        if entry.parts[-1].partition(".")[0].casefold() in stems
        and not any(candidates([entry], name, template.known) for name in template.provided)
    ]


def _described(entries: list[Entry]) -> str:
    return listing(
        f"{entry.path} ({kind})" if (kind := kinds.kind_by_name(entry.path)) else entry.path
        for entry in entries
    )
