"""C and C++'s implementation of `Explainer`."""

from tree_sitter import Node

from grader.languages.compiled.syntax import (
    functions_in,
    holds_line,
    line_of,
    name_of,
    parse,
    sources_in,
    tokens_of,
    walk,
)
from grader.languages.protocol import Definition, Diagnosis, Reading
from grader.model.evidence import AbortReason, Call, Origin, Trace
from grader.model.result import Line
from grader.model.submission import Files
from grader.text import closest

from .compile_errors import in_plain_words

_ADVICE = {
    "bounds": "With n items, the indexes go from 0 to n - 1.",
    "freed": "Memory must not be used after `free` or `delete`.",
    "scope": "A local variable ends with its block, so no pointer to it may be kept.",
    "null": "Check that a pointer is not null before you follow it.",
    "recursion": "Does every call get closer to a case that stops?",
    "stack": "Is a local array too large?",
    "overflow": "A wider type, such as `long long`, holds larger numbers.",
    "return": "Every way through the function needs a `return`.",
}
_LOOPS = ("while_statement", "do_statement", "for_statement")


class NativeExplainer:
    def __init__(self, files: Files, stubs: Files, reference: Files) -> None:
        self._files = sources_in(files)
        self._stubs = sources_in(stubs)
        self._reference = sources_in(reference)  # It only shows what a stub is, and is never shown.

    def definition(self, origin: Origin) -> Definition | None:
        found = _find(self._files, origin[1])
        if found is None:
            return None
        file, node = found
        declarator = node.child_by_field_name("declarator") or node
        parameters = [name_of(it) for it in walk(declarator) if "parameter_decl" in it.type]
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

    def explain_abort(
        self, abort: AbortReason, general: Diagnosis, trace: list[Line], last_call: Call | None
    ) -> Diagnosis:
        sentence, addition = general.sentence, ""
        if abort.cause == "compile":
            at = f" at {trace[-1].file}, line {trace[-1].number}" if trace else ""
            if plain := in_plain_words(abort.detail, trace[-1].text if trace else ""):
                sentence = f"Your code does not compile{at}. {plain}"
        elif abort.cause == "finding":
            addition = _ADVICE.get(abort.exception, "")
        elif abort.cause == "no name":
            addition = self._misspelt(abort.detail)
        return general._replace(sentence=f"{sentence} {addition}".strip())

    def _misspelt(self, wanted: str) -> str:
        given = {name for it in self._stubs.items() for name, _ in functions_in(*it)}
        own = {name for it in self._files.items() for name, _ in functions_in(*it)} - given
        guess = closest(wanted, own - {"main"})
        return f"It has `{guess}`. The name must be exactly `{wanted}`." if guess else ""


def _find(files: Files, name: str) -> tuple[str, Node] | None:
    names = (name, f"{name}.{name}")  # A class's name stands for its constructor.
    found = ((file, it) for file in files for it in functions_in(file, files[file]))
    return next(((file, node) for file, (each, node) in found if each in names), None)


def _body(function: Node) -> list[str]:
    return tokens_of(function.child_by_field_name("body") or function)
