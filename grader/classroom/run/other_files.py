"""The files of a submission that its report would not show, for the staff's copy."""

from grader.intake.entries import Entry, is_clutter
from grader.model.submission import Submission
from grader.model.suffixes import syntax_of
from grader.reports.html import OtherFile
from grader.text import decode, printable

_MAX_FILE_BYTES = 100_000
_MAX_SHOWN_BYTES = 500_000


def other_files(entries: list[Entry], submission: Submission) -> list[OtherFile]:
    """Each is listed. Its text is shown too, while there is room."""
    shown = {path for name, path in submission.paths.items() if syntax_of(name)}
    files, room = [], _MAX_SHOWN_BYTES
    for entry in sorted(entries, key=lambda entry: entry.path):
        if entry.path not in shown and not is_clutter(entry.parts, ()):
            fits = entry.size <= min(room, _MAX_FILE_BYTES)
            files.append(
                OtherFile(printable(entry.path), entry.size, _text(entry) if fits else None)
            )
            room -= entry.size if fits else 0
    return files


def _text(entry: Entry) -> str | None:
    try:
        data = entry.read()
        text = decode(data)
    except Exception:  # A file that was not graded must not stop the class.
        return None
    return None if "\0" in text or data.startswith(b"%PDF") else printable(text)
