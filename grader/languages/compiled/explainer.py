"""The part of `Explainer` that needs only a syntax tree."""

from tree_sitter import Node

from grader.languages.protocol import Definition, Diagnosis, Loop, Reading, Slice
from grader.languages.slicing import slice_of
from grader.model.evidence import Origin, Trace
from grader.model.limits import Place
from grader.model.result import Line
from grader.model.submission import Files
from grader.text import closest

from . import flow
from .syntax import (
    functions_in,
    holds_line,
    line_of,
    name_of,
    parse,
    sources_in,
    text_of,
    tokens_of,
    walk,
)

_PARAMETERS = ("parameter_declaration", "formal_parameter")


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

    def loops_around(self, line: Line) -> list[Loop]:
        return [Loop(line_of(it), flow.is_stuck(it)) for it in self._loops_at(line)]

    def _loops_at(self, line: Line) -> list[Node]:
        nodes = walk(parse(line.file, self._files.get(line.file, b"")))
        return [it for it in nodes if it.type in flow.LOOPS and holds_line(it, line.number)]

    def slice_for(self, line: Line) -> Slice:
        return slice_of(flow.statements_in(line.file, self._files[line.file]), line.number)

    def find_slip(self, file: str, function: str) -> Diagnosis | None:
        return None

    def uses_of_chance(self, file: str) -> list[int]:
        nodes = walk(parse(file, self._files.get(file, b"")))
        return sorted(
            {line_of(it) for it in nodes if not it.children and text_of(it) in ("rand", "srand")}
        )

    def why_silent(self, file: str) -> Diagnosis | None:
        return None

    def read_step(self, trace: Trace, index: int) -> Reading | None:
        """A trace of compiled code has only what each line printed."""
        return Reading(trace.steps[index].line, {}, "", False, None)

    def _with_guess(self, diagnosis: Diagnosis, wanted: str) -> Diagnosis:
        """Add the function of the student's whose name is nearly the one that is wanted."""
        given = {name for it in self._stubs.items() for name, _ in functions_in(*it)}
        own = {
            name if "." in wanted else name.rpartition(".")[2]: Place(file, line_of(node), "")
            for file, source in self._files.items()
            for name, node in functions_in(file, source)
            if name not in given
        }
        if not (guess := closest(wanted, own.keys() - {"main", wanted})):
            return diagnosis
        sentence = f"{diagnosis.sentence} It has `{guess}`. The name must be exactly `{wanted}`."
        return diagnosis._replace(sentence=sentence, place=own[guess])


def _find(files: Files, name: str) -> tuple[str, Node] | None:
    names = (name, f"{name}.{name}")  # A class's name stands for its constructor.
    found = ((file, it) for file in files for it in functions_in(file, files[file]))
    return next(((file, node) for file, (each, node) in found if each in names), None)


def _body(function: Node) -> list[str]:
    """A constructor may do all its work in the list of initializers."""
    parts = (it for it in function.children if it.type == "field_initializer_list")
    body = function.child_by_field_name("body") or function
    return [token for part in (*parts, body) for token in tokens_of(part)]
