"""Python's implementation of `Language`."""

import ast
from collections.abc import Collection, Iterable, Sequence

from grader.checks.source.parsing import parse_or_empty
from grader.checks.student.runtime import Runtime
from grader.languages.protocol import Explainer, Mutant, Setup
from grader.languages.python.source.syntax import is_same_code
from grader.model.evidence import CheckEvidence, Offence
from grader.model.submission import Files
from grader.text import python_as_utf8

from .source.explainer import PythonExplainer
from .source.forbid import find_offences
from .source.mutants import mutants_of


class Python:
    name = "Python"

    def is_source(self, file: str) -> bool:
        return file.endswith(".py")

    def read_source(self, file: str, data: bytes) -> tuple[bytes, str | None]:
        return python_as_utf8(data)

    def is_same_code(self, one: bytes, other: bytes) -> bool:
        return is_same_code(one, other)

    def start(self, setup: Setup) -> Runtime:
        from .runtime import PythonRuntime

        return PythonRuntime(setup)

    def find_forbidden(
        self, files: Files, forbidden: Collection[str], checks: Sequence[CheckEvidence]
    ) -> list[Offence]:
        used = {origin for check in checks for origin in check.reached.definitions}
        members = {member for check in checks for member in check.reached.members}
        programs = {program for check in checks for program in check.reached.programs}
        if not used:  # The checks called nothing, so they ran the file by importing it.
            programs.update(file for check in checks for file in check.reached.imported)
        return find_offences(files, forbidden, used, members, programs)

    def explainer(self, files: Files, stubs: Files, reference: Files) -> Explainer:
        return PythonExplainer(files, stubs, reference)

    def functions_in(self, file: str, source: bytes) -> Iterable[tuple[str, str, str]]:
        lines = source.decode().split("\n")
        for node in ast.walk(parse_or_empty(source)):
            if isinstance(node, ast.FunctionDef):
                body = node.body if ast.get_docstring(node) is None else node.body[1:] or node.body
                starts = (node.lineno, body[0].lineno)
                whole, inner = ("\n".join(lines[at - 1 : node.end_lineno]) for at in starts)
                yield node.name, whole, inner

    def mutants(self, file: str, source: bytes, stub: bytes) -> Iterable[Mutant]:
        return mutants_of(file, source, stub)
