"""The files of a new assignment: the small starter, or a copy of a bundled example."""

from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.rubric import read_rubric
from grader.rubric.locate import bundled_rubrics
from grader.rubric.schema import RubricKeys
from grader.text import listing

from .trees import Tree, assignment_tree, read_tree

SCHEMA_NAME = "rubric.schema.json"


def json_schema() -> bytes:
    draft = "https://json-schema.org/draft/2020-12/schema"
    schema = {"$schema": draft, **msgspec.json.schema(RubricKeys)}
    return msgspec.json.format(msgspec.json.encode(schema), indent=2) + b"\n"


def new_assignment(example: str | None) -> Tree:
    tree = _example(example) if example else read_tree(Path(__file__).with_name("starter"))
    return _with_settings(tree)


def converted(source: Path, reference: Path | None) -> tuple[Tree, list[str]]:
    """Also gives what could not be carried over."""
    from .importers.convert import convert

    draft = convert(source, reference)
    return _with_settings(draft.tree()), list(dict.fromkeys(draft.left_out))


def _with_settings(tree: Tree) -> Tree:
    return {**tree, SCHEMA_NAME: json_schema(), ".gitignore": b"__pycache__/\ngrade-report/\n"}


def _example(name: str) -> Tree:
    examples = bundled_rubrics()
    if not examples:
        raise UsageError("This copy of Fairdeal has no example. Leave out --example.")
    if name not in examples:
        raise UsageError(f'There is no example "{name}". Use --example {listing(examples, "or")}.')
    return assignment_tree(read_rubric(examples[name]))
