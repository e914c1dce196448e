"""Search a handout for the reference, the samples and the hidden checks."""

import ast
from collections.abc import Iterator

from ..checks.syntax import parse
from ..grading import Grader
from ..intake.source import normalised
from ..text import decode
from .trees import Tree, read_tree

# Anything shorter turns up by chance.
_LEAST_LENGTH = 40


def _squeezed(text: str) -> str:
    """So that indenting or wrapping a copy does not hide it."""
    return "".join(text.split())


def _pieces(name: str, content: bytes, whole_functions: bool) -> Iterator[tuple[str, str]]:
    """The file and each of its functions, with what to call it."""
    yield name, _squeezed(decode(content))
    source = normalised(content)[0] if name.endswith(".py") else b""
    lines = source.decode().split("\n")
    for node in ast.walk(parse(source) or ast.Pass()):
        if isinstance(node, ast.FunctionDef):
            body = node.body[ast.get_docstring(node) is not None :] or node.body
            text = _squeezed("".join(lines[body[0].lineno - 1 : node.end_lineno]))
            if whole_functions or len(text) < _LEAST_LENGTH:
                text = _squeezed("".join(lines[node.lineno - 1 : node.end_lineno]))
            yield f"{node.name} of {name}", text


def find_leaks(grader: Grader, handout: Tree) -> list[str]:
    rubric = grader.rubric
    checks = read_tree(rubric.checks_folder, "assignment/checks/")
    secrets = {
        **read_tree(rubric.reference_folder, "reference/"),
        **read_tree(rubric.checks_folder.with_name("samples"), "assignment/samples/"),
        **{name: content for name, content in checks.items() if name not in handout},
    }
    texts = {name: _squeezed(decode(content)) for name, content in handout.items()}
    # Provided code is in the reference too, and a hidden case may share a file with a visible one.
    public = [text for name, text in texts.items() if name.startswith("student_template/")]
    cases = {text for name, text in texts.items() if name.endswith((".in", ".out"))}
    return [
        f"{where} holds {what}"
        for name, content in secrets.items()
        for what, piece in _pieces(name, content, whole_functions=name in checks)
        if len(piece) >= _LEAST_LENGTH
        and piece not in cases
        and not any(piece in each for each in public)
        for where, text in texts.items()
        if piece in text
    ]
