"""Notebooks' implementation of `Language`. All that reads source is Python's."""

import ast
from collections.abc import Iterable

from grader.checks.source.parsing import parse_or_empty
from grader.checks.student.runtime import Runtime
from grader.languages.protocol import Mutant, Setup
from grader.languages.python.language import Python
from grader.languages.python.source.mutants import mutants_of
from grader.model.notebook import SUFFIX, as_python_file, cells_of
from grader.model.suffixes import PYTHON_SUFFIXES

from .reading import read_cells


class Notebook(Python):
    name = "a notebook"

    def is_source(self, file: str) -> bool:
        return file.endswith(PYTHON_SUFFIXES)

    def read_source(self, file: str, data: bytes) -> tuple[bytes, str | None]:
        if file.endswith(SUFFIX):
            return as_python_file(read_cells(data)), None
        return super().read_source(file, data)

    def is_same_code(self, one: bytes, other: bytes) -> bool:
        broken = [[it.source for it in cells_of(each) if not it.is_valid] for each in (one, other)]
        return broken[0] == broken[1] and super().is_same_code(one, other)

    def start(self, setup: Setup) -> Runtime:
        from .runtime import NotebookRuntime

        return NotebookRuntime(setup)

    def functions_in(self, file: str, source: bytes) -> Iterable[tuple[str, str, str]]:
        """Most answers in a notebook are plain cells, so each cell counts as a function too."""
        yield from super().functions_in(file, source)
        for cell in cells_of(source):
            yield f"cell {cell.number}", cell.source, cell.source

    def mutants(self, file: str, source: bytes, stub: bytes) -> Iterable[Mutant]:
        if not file.endswith(SUFFIX):
            yield from super().mutants(file, source, stub)
        cells = cells_of(source)
        for at, cell in enumerate(cells):
            python = cell.python.encode()
            if all(isinstance(it, ast.Expr) for it in parse_or_empty(python).body):
                continue  # It only shows values.
            for mutant in mutants_of(f"{file} cell {cell.number}", python, stub):
                changed = cell._replace(
                    source=mutant.source.decode(), python=mutant.source.decode()
                )
                mutated = as_python_file([*cells[:at], changed, *cells[at + 1 :]])
                yield Mutant(file, mutant.line, mutant.name, mutated)
