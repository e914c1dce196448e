"""An assignment while it is being made from a master."""

import ast
from dataclasses import dataclass, field
from typing import Any

from grader.checks.source.parsing import parse_or_empty
from grader.languages.notebook.lifting import standing_alone
from grader.languages.notebook.reading import cell_from

RawCell = dict[str, Any]


def new_cell(kind: str, source: str) -> RawCell:
    """It has no output, and none of the other grader's metadata."""
    unrun: RawCell = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True), **unrun}


def tree_of(source: str) -> ast.Module:
    return parse_or_empty(cell_from({"cell_type": "code", "source": source}).python.encode())


@dataclass
class Draft:
    module: str
    reference: list[RawCell] = field(default_factory=list)
    template: list[RawCell] = field(default_factory=list)
    criteria: list[dict[str, Any]] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)  # By file.
    files: list[str] = field(default_factory=list)  # The files and folders that the master lists.
    left_out: list[str] = field(default_factory=list)  # What could not be carried over.

    def add(self, kind: str, solved: str, stub: str | None = None) -> None:
        self.reference.append(new_cell(kind, solved))
        self.template.append(new_cell(kind, solved if stub is None else stub))

    def reference_trees(self) -> list[ast.Module]:
        sources = ("".join(it["source"]) for it in self.reference if it["cell_type"] == "code")
        return list(map(tree_of, sources))

    def add_check(
        self, file: str, name: str, title: str, body: ast.Module, weight: float = 1
    ) -> str:
        """Make a pytest check of a cell that must not raise. Gives the check's id."""
        function: Any = ast.parse(f"def test_{name}(): {title!r}").body[0]
        function.body += standing_alone(body, self.reference_trees(), self.module)
        mark = "" if weight == 1 else f"@pytest.mark.weight({weight:g})\n"
        head = (
            "import pytest\n" if mark and "import pytest\n" not in self.checks.get(file, "") else ""
        )
        self.checks[file] = (
            f"{head}{self.checks.get(file, '')}\n\n{mark}{ast.unparse(function)}\n".lstrip()
        )
        return f"{file}::test_{name}"
