"""Find the student's work among the files that were handed in, and note each assumption."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path

from grader.languages.protocol import Unreadable
from grader.model.notebook import SUFFIX
from grader.model.submission import Submission
from grader.model.suffixes import JAVA_SUFFIXES
from grader.text import listing

from . import archives, kinds
from .entries import Entry, Refusal, file_entry, folder_entries
from .helpers import MAX_KEPT_BYTES, MAX_KEPT_FILES, MAX_SOURCE_BYTES, keep_helpers
from .matching import candidates, is_in_place
from .template import Template
from .unpacking import Unpacker
from .unused import loose_sources, note_unused

_MAX_NOTEBOOK_BYTES = 200 * 1024**2
_ENCODING_NAMES = {"cp1252": "Windows-1252", "latin_1": "Latin-1"}


def read_submission(path: Path, template: Template, skip: Collection[Path] = ()) -> Submission:
    """`skip` names folders inside `path` that are the instructor's or the grader's."""
    name = path.resolve().name
    try:
        with contextlib.ExitStack() as stack:
            return from_entries(name, _list_path(path, skip, stack), template, Unpacker(template))
    except Refusal as refusal:
        return refused(name, str(refusal), template)
    except OSError as error:
        where = Path(error.filename or path).name
        return refused(name, f"{where} could not be read ({error.strerror})", template)


def holds_any(path: Path, names: tuple[str, ...]) -> bool:
    """Whether a file with one of these names, or a near one, was handed in."""
    with contextlib.suppress(Refusal, OSError), contextlib.ExitStack() as stack:
        entries = Unpacker(Template(names, {}, {})).unpack(_list_path(path, (), stack))
        return any(candidates(entries, name, names) for name in names)
    return False


def _list_path(path: Path, skip: Collection[Path], stack: contextlib.ExitStack) -> list[Entry]:
    if path.is_dir():
        return folder_entries(path, skip)
    entry = file_entry(path, (path.name,))
    # A Word document is a zip too, so the name is looked at first.
    members = None if kinds.kind_by_name(path.name) else archives.open_file(path, stack)
    return [entry] if members is None else archives.entries_of(members)


def refused(name: str, reason: str, template: Template) -> Submission:
    submission = Submission(name, undecided=set(template.wanted))
    submission.review(
        f"This submission was refused because {reason}. "
        f"Hand in {listing(template.wanted)}, as ordinary files or in a plain zip."
    )
    return submission


def from_entries(
    name: str, entries: list[Entry], template: Template, unpacker: Unpacker
) -> Submission:
    entries = unpacker.unpack(entries)
    submission = Submission(name)
    roots: list[tuple[str, ...]] = []  # The student's helper files are looked for in these folders.
    placed: set[tuple[str, ...]] = set()
    for wanted in template.wanted:
        found = candidates(entries, wanted, template.known)
        if not found and wanted.endswith(SUFFIX):
            found = candidates(entries, wanted.removesuffix(SUFFIX) + ".py", template.known)
        found = found or _only_choice(entries, template)
        placed.update(entry.parts for entry in found)
        if chosen := _choose(submission, wanted, found, template):
            folders = wanted.split("/")[:-1]
            depth = 1 + len(folders) if is_in_place(chosen, folders) else 1
            roots.append(chosen.parts[:-depth])
    others = [entry for entry in entries if entry.parts not in placed]
    keep_helpers(submission, others, roots, template)
    _add_named_classes(submission, others, template)
    note_unused(submission, others, template, unpacker)
    return submission


def _add_named_classes(submission: Submission, entries: list[Entry], template: Template) -> None:
    """In an IDE's project, the classes that the work names may lie in other folders."""
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        if (
            entry.path.endswith(JAVA_SUFFIXES)
            and entry.parts[-1].removesuffix(".java").isidentifier()
        ):
            by_name.setdefault(entry.parts[-1], []).append(entry)
    for file in (*submission.files, *template.known):
        by_name.pop(file.rpartition("/")[2], None)
    while by_name and len(submission.files) < MAX_KEPT_FILES:
        code = template.source_of(submission).decode(errors="replace")
        named = by_name.keys() & {f"{word}.java" for word in re.findall(r"\w+", code)}
        if not named:
            return
        _choose(submission, min(named), by_name.pop(min(named)), template)


def _only_choice(entries: list[Entry], template: Template) -> list[Entry]:
    """Where one source file is wanted and one arrived, its name does not matter."""
    if len(template.wanted) > 1 or not template.language.is_source(template.wanted[0]):
        return []
    loose = loose_sources(entries, template)
    return loose if len(loose) == 1 else []


def _choose(
    submission: Submission, wanted: str, found: list[Entry], template: Template
) -> Entry | None:
    """Add the wanted file to the submission. If several versions differ, ask for a review."""
    language = template.language
    is_source = language.is_source(wanted)
    is_notebook = wanted.endswith(SUFFIX)  # Its saved pictures can make it very large.
    most = _MAX_NOTEBOOK_BYTES if is_notebook else MAX_SOURCE_BYTES if is_source else MAX_KEPT_BYTES
    if len(found) > MAX_KEPT_FILES:
        raise Refusal(f"it holds {len(found)} files named like {wanted}")
    versions: dict[bytes, tuple[Entry, str | None]] = {}
    for entry in found:
        if entry.size > most:
            raise Refusal(f"{entry.path} is larger than {most // 1024**2} MB")
        data = entry.read()
        try:
            if is_source and (kind := kinds.kind_by_content(data)):
                raise Unreadable(f"{kind}, not {language.name}")
            content, encoding = language.read_source(wanted, data) if is_source else (data, None)
        except Unreadable as error:
            fix = (
                "Save it from Jupyter as .ipynb."
                if is_notebook
                else "Save your code as plain text."
            )
            submission.review(f"{entry.path} is {error}. {fix}")
            continue
        if content not in versions or entry.path == wanted:
            versions[content] = (entry, encoding)
        if len(versions) > 5:
            break
    for copy in _untouched_copies(wanted, versions, template):
        unchanged = versions.pop(copy)[0].path
        if unchanged != f"student_template/{wanted}":
            submission.notes.append(f"{unchanged} is the untouched template, so it was set aside.")
    if len(versions) > 1:
        names = listing(entry.path for entry, _ in versions.values())
        submission.review(
            f"{names} differ, and each could be your {wanted}. None was graded: "
            "tell your instructor which one counts, or hand in only that one."
        )
        submission.undecided.add(wanted)
    if len(versions) != 1:
        return None
    ((content, (entry, encoding)),) = versions.items()
    submission.files[wanted], submission.paths[wanted] = content, entry.path
    if entry.path != wanted:
        submission.notes.append(f"{entry.path} was graded as {wanted}.")
    if encoding:
        name = _ENCODING_NAMES.get(encoding) or encoding[:6].upper().replace("_", "-")
        submission.notes.append(f"{entry.path} is not saved as UTF-8. It was read as {name}.")
    return entry


def _untouched_copies(wanted: str, versions: Collection[bytes], template: Template) -> list[bytes]:
    """The versions that can be set aside, because another one holds the student's work."""
    if len(versions) < 2:
        return []
    untouched = [each for each in versions if template.is_untouched(wanted, {wanted: each})]
    if len(untouched) < len(versions):
        return untouched
    # They differ only in comments, so those may be the work.
    return [each for each in untouched if each == template.stubs[wanted]]
