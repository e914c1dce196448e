"""The student's own lines. A traceback shows these and no others."""

from collections.abc import Mapping, Sequence

from ..checks.syntax import definition_in
from ..intake import Template
from ..results import Line
from ..sandbox.limits import Limits, Place
from ..sandbox.wire.names import Origin
from ..text import shorten

_MAX_TRACE = 8


class Sources:
    def __init__(self, files: Mapping[str, bytes], template: Template, limits: Limits) -> None:
        self.files = files
        self.template = template
        self.limits = limits
        self._lines: dict[str, list[str]] = {}

    def line(self, file: str, number: int, function: str = "") -> Line | None:
        if file not in self.files:
            return None
        if file not in self._lines:
            self._lines[file] = self.files[file].decode(errors="replace").split("\n")
        lines = self._lines[file]
        if not 0 < number <= len(lines):
            return None
        name = "" if function.startswith("<") else function
        return Line(file, number, shorten(lines[number - 1].strip(), 200), name)

    def definition(self, called: Sequence[Origin], programs: Sequence[str]) -> Line | None:
        for module, name in called:
            file = f"{module.replace('.', '/')}.py"
            if node := definition_in(self.files.get(file, b""), name):
                return self.line(file, node.lineno)
        return next(filter(None, (self.line(program, 1) for program in programs)), None)

    def trace(self, places: Sequence[Place]) -> list[Line]:
        """Outermost first; a recursion's repeats are shown once."""
        unique = reversed(dict.fromkeys(reversed(places)))
        return [line for place in unique if (line := self.line(*place))][-_MAX_TRACE:]
