"""Keep the student's own modules and data, which lie beside the files that were asked for."""

import re

from grader.model.notebook import SUFFIX
from grader.model.submission import Submission
from grader.text import listing

from .entries import Entry
from .template import Template

MAX_SOURCE_BYTES = 1024**2
MAX_KEPT_BYTES = 32 * 1024**2
MAX_KEPT_FILES = 500
NEVER_USED = re.compile(
    r"(conftest|sitecustomize|usercustomize)\.py|pytest\.ini|rubric\.yaml|.*\.(py[cdo]|pth|so)",
    re.I,
)
_UNWRITABLE = re.compile(
    r'[\0-\x1f<>:"|?*\\\ud800-\udfff]|[. ](/|$)|(^|/)(con|nul|aux|prn)(\.|/|$)', re.I
)
_MAX_PATH_BYTES = 200


def keep_helpers(
    submission: Submission, entries: list[Entry], roots: list[tuple[str, ...]], template: Template
) -> None:
    """Add the entries under `roots`, as far as they fit and replace no file of the assignment."""
    beside = {
        "/".join(entry.parts[len(root) :]): entry
        for root in reversed(roots)
        for entry in entries
        if entry.parts[: len(root)] == root
    }
    for name in sorted(beside.keys() & template.provided.keys()):
        if _is_changed(name, beside[name], template):
            submission.notes.append(
                f"{name} is provided with the assignment, so the original was used, not your copy."
            )
    kept, left_out = _choose(beside, template)
    for name, entry in beside.items():  # Reading a compressed tar out of order would be slow.
        if name in kept:
            submission.files[name] = template.cleaned(name, entry.read())
            submission.paths[name] = entry.path
    if left_out:
        submission.notes.append(
            f"Left out, for size, number or an unusable name: {listing(sorted(left_out))}."
        )


def _is_changed(name: str, entry: Entry, template: Template) -> bool:
    original = template.provided[name].split()
    return entry.size > MAX_KEPT_BYTES or template.cleaned(name, entry.read()).split() != original


def _choose(entries: dict[str, Entry], template: Template) -> tuple[set[str], list[str]]:
    """The names to keep, and those that would have been kept if they had fitted."""
    files = {name.casefold() for name in template.known}
    folders = {folder for name in files for folder in _folders(name)}
    is_source = template.language.is_source
    kept: set[str] = set()
    left_out, room = [], MAX_KEPT_BYTES
    # Modules come first and then the smallest files, so that a video cannot crowd out a helper.
    for name in sorted(entries, key=lambda name: (not is_source(name), entries[name].size, name)):
        size, folded = entries[name].size, name.casefold()
        if NEVER_USED.fullmatch(entries[name].parts[-1]) or _clashes(folded, files, folders):
            continue
        most = min(room, MAX_SOURCE_BYTES) if is_source(name) else room
        is_unusable = _UNWRITABLE.search(name) or len(name.encode()) > _MAX_PATH_BYTES
        if is_unusable or size > most or len(kept) == MAX_KEPT_FILES:
            left_out.append(name)
        else:
            room -= size
            kept.add(name)
            files.add(folded)
            folders.update(_folders(folded))
    return kept, left_out


def _clashes(name: str, files: set[str], folders: set[str]) -> bool:
    """Whether it could be taken for a file, a folder, a module or a notebook that is there."""
    is_notebook = name.endswith(SUFFIX) or f"{name.removesuffix('.py')}{SUFFIX}" in files
    is_inside_a_file = any(it in files or f"{it}.py" in files for it in _folders(name))
    return name in files or name in folders or is_notebook or is_inside_a_file


def _folders(path: str) -> list[str]:
    return [path[:at] for at, character in enumerate(path) if character == "/"]
