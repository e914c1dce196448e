"""The part of `Explainer` that needs only a syntax tree."""

from tree_sitter import Node

from grader.languages.protocol import Definition, Diagnosis, Reading
from grader.model.evidence import Origin, Trace
from grader.model.result import Line
from grader.model.submission import Files
from grader.text import closest

from .syntax import (
    functions_in,
    holds_line,
    line_of,
    name_of,
    parse,
    sources_in,
    tokens_of,
    walk,
)

_PARAMETERS = ("parameter_declaration", "formal_parameter")
_LOOPS = ("while_statement", "do_statement", "for_statement")


class TreeExplainer:
    def __init__(self, files: Files, stubs: Files, reference: Files) -> None:
        self._files = sources_in(files)
        self._stubs = sources_in(stubs)
        self._reference = sources_in(reference)  # It only shows what a stub is, and is never shown.

    def definition(self, origin: Origin) -> Definition | None:
        found = _find(self._files, origin[1])
        if found is None:
            return None
        file, node = found
        head = node.child_by_field_name("declarator") or node.child_by_field_name("parameters")
        parameters = [name_of(it) for it in walk(head or node) if it.type.endswith(_PARAMETERS)]
        given, solved = (_find(files, origin[1]) for files in (self._stubs, self._reference))
        body = _body(node)
        is_placeholder = body == ["{", "}"] or bool(given and solved and body == _body(given[1]))
        is_stub = is_placeholder and not (solved and body == _body(solved[1]))
        return Definition(file, line_of(node), parameters, is_stub)

    def loop_around(self, line: Line) -> int | None:
        nodes = walk(parse(line.file, self._files.get(line.file, b"")))
        loops = (it for it in nodes if it.type in _LOOPS and holds_line(it, line.number))
        return max(map(line_of, loops), default=None)

    def why_silent(self, file: str) -> Diagnosis | None:
        return None

    def read_step(self, trace: Trace, index: int) -> Reading | None:
        return None

    def _misspelt(self, wanted: str) -> str:
        given = {name for it in self._stubs.items() for name, _ in functions_in(*it)}
        own = {name for it in self._files.items() for name, _ in functions_in(*it)} - given
        if "." not in wanted:
            own |= {name.rpartition(".")[2] for name in own}
        guess = closest(wanted, own - {"main", wanted})
        return f"It has `{guess}`. The name must be exactly `{wanted}`." if guess else ""


def _find(files: Files, name: str) -> tuple[str, Node] | None:
    names = (name, f"{name}.{name}")  # A class's name stands for its constructor.
    found = ((file, it) for file in files for it in functions_in(file, files[file]))
    return next(((file, node) for file, (each, node) in found if each in names), None)


def _body(function: Node) -> list[str]:
    """A constructor may do all its work in the list of initializers."""
    parts = (it for it in function.children if it.type == "field_initializer_list")
    body = function.child_by_field_name("body") or function
    return [token for part in (*parts, body) for token in tokens_of(part)]
