"""The kinds of source file that Fairdeal knows, by the suffixes of their names."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

LanguageName = Literal["notebook", "python", "native", "java"]


class FileKind(NamedTuple):
    language: LanguageName
    syntax: str  # This is Pygments' name for it.
    is_header: bool = False


# If an assignment has files of several languages, the first one here is the assignment's.
KINDS = {
    ".ipynb": FileKind("notebook", "python"),
    ".py": FileKind("python", "python"),
    ".java": FileKind("java", "java"),
    ".c": FileKind("native", "c"),
    ".cpp": FileKind("native", "cpp"),
    ".cc": FileKind("native", "cpp"),
    ".h": FileKind("native", "cpp", is_header=True),
    ".hpp": FileKind("native", "cpp", is_header=True),
}
HEADER_SUFFIXES = tuple(suffix for suffix, kind in KINDS.items() if kind.is_header)


def suffixes_of(*languages: LanguageName) -> tuple[str, ...]:
    return tuple(suffix for suffix, kind in KINDS.items() if kind.language in languages)


PYTHON_SUFFIXES = suffixes_of("python", "notebook")
NATIVE_SUFFIXES = suffixes_of("native")
JAVA_SUFFIXES = suffixes_of("java")


def syntax_of(file: str) -> str | None:
    kind = KINDS.get(PurePosixPath(file).suffix)
    return kind.syntax if kind else None


def language_name(files: Iterable[str]) -> LanguageName:
    """The language of an assignment with these files. Checks can read any file, as Python's do."""
    suffixes = {PurePosixPath(file).suffix for file in files}
    return next((kind.language for suffix, kind in KINDS.items() if suffix in suffixes), "python")


def why_not_runnable(program: str, files: Iterable[str]) -> str:
    """Why an assignment with these files cannot run this program. It is empty if it can."""
    language = language_name(files)
    suffixes = PYTHON_SUFFIXES if language in ("python", "notebook") else suffixes_of(language)
    if program.endswith(suffixes):
        return ""
    if syntax_of(program):
        return f"{program} is in another language than the rest of this assignment"
    return f"{program} is in no language that Fairdeal runs ({', '.join(KINDS)})"
