"""An assignment while it is being made from another grader's files."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from grader.authoring.trees import Tree
from grader.checks.source.parsing import imported_names
from grader.files import files_under
from grader.text import decode, python_as_utf8

_NOT_NEEDED = {"otter", "otter-grader", "nbgrader", "okpy", "IPython", "pytest", "google", "grader"}

Paths = dict[str, Path]  # Files by their relative names. Only those that are needed get read.


def paths_under(folder: Path) -> Paths:
    found = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
    return {name: path for name, path in found.items() if "/." not in f"/{name}"}


@dataclass
class Draft:
    title: str
    solutions: Tree = field(default_factory=dict)  # What `--reference` names.
    files: list[str] = field(default_factory=list)  # Those that students hand in.
    template: Tree = field(default_factory=dict)
    reference: Tree = field(default_factory=dict)
    checks: Tree = field(default_factory=dict)
    criteria: list[dict[str, Any]] = field(default_factory=list)
    # The old graders allow far more time than our default does.
    settings: dict[str, Any] = field(default_factory=lambda: {"limits": {"cpu_seconds": 10}})
    requirements: list[str] = field(default_factory=list)  # Those that the source lists.
    imports: set[str] = field(default_factory=set)  # The dotted names that its code imports.
    may_be_solved: bool = False  # Whether the source leaves open if its files are stubs.
    unused: dict[str, None] = field(default_factory=dict)  # The source's other files, in order.
    left_out: list[str] = field(default_factory=list)  # What could not be carried over.

    def note_imports(self, source: bytes) -> set[str]:
        """Gives the files that this Python source imports, if they lie beside it."""
        names = set(imported_names(python_as_utf8(source)[0]))
        self.imports |= names
        parts = (PurePosixPath(*name.split(".")) for name in names if not name.startswith("."))
        paths = {str(path) for each in parts for path in (each, *each.parents[:-1])}
        return {file for path in paths for file in (f"{path}.py", f"{path}/__init__.py")}

    def modules_used_by(self, sources: Iterable[bytes], available: Paths) -> Tree:
        """Those of the available files that the sources import, directly or not."""
        found: Tree = {}
        pending = list(sources)
        for source in pending:
            for name in sorted(self.note_imports(source) & available.keys() - found.keys()):
                found[name] = available[name].read_bytes()
                pending.append(found[name])
        return found

    def add_requirements(self, path: Path) -> None:
        if path.is_file():
            self.requirements += decode(path.read_bytes()).splitlines()

    def solution_for(self, name: str) -> bytes | None:
        """One file may have any name. In a folder, the nearest of that name counts."""
        if len(self.solutions) == len(self.files) == 1:
            return next(iter(self.solutions.values()))
        found = [it for it in self.solutions if f"/{it}".endswith(f"/{name}")]
        return self.solutions[min(found, key=len)] if found else None

    def tree(self) -> Tree:
        criteria = [{**each, "points": _plain(each["points"])} for each in self.criteria]
        rubric = {"title": self.title, "files": self.files, **self.settings, "criteria": criteria}
        return {
            "rubric.yaml": yaml.safe_dump(rubric, sort_keys=False, allow_unicode=True).encode(),
            "requirements.txt": "".join(f"{line}\n" for line in self._requirements()).encode(),
            **{f"reference/{name}": content for name, content in self.reference.items()},
            **{f"student_template/{name}": content for name, content in self.template.items()},
            **{f"assignment/checks/{name}": content for name, content in self.checks.items()},
        }

    def missing_packages(self) -> list[str]:
        return sorted(self._packages() - metadata.packages_distributions().keys())

    def _packages(self) -> set[str]:
        paths = (PurePosixPath(name) for name in (*self.files, *self.template, *self.checks))
        own = {part for path in paths for part in path.with_suffix("").parts}
        packages = {name.partition(".")[0] for name in self.imports}
        return packages - sys.stdlib_module_names - _NOT_NEEDED - own - {""}

    def _requirements(self) -> list[str]:
        listed = {_package_of(line): line.strip() for line in self.requirements}
        installed = metadata.packages_distributions()
        for package in sorted(self._packages() & installed.keys()):
            listed.setdefault(_package_of(installed[package][0]), installed[package][0])
        return [line for name, line in listed.items() if name and name not in _NOT_NEEDED]


def _package_of(requirement: str) -> str:
    """A line that names no package, such as an option or an address, stands for itself."""
    found = re.match(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[<>=!~;\[#]|$)", requirement)
    return found[1].lower().replace("_", "-") if found else requirement.partition("#")[0].strip()


def _plain(points: float) -> float:
    return int(rounded) if (rounded := round(points, 6)) == int(rounded) else rounded
