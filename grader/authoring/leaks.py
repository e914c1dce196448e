"""Search a handout for the reference, the samples and the hidden checks."""

import contextlib
from collections.abc import Iterator
from typing import Any

from grader.grading.grader import Grader
from grader.languages import language_of
from grader.languages.notebook.reading import raw_cells
from grader.languages.protocol import Language, Unreadable
from grader.model.notebook import SUFFIX
from grader.model.suffixes import PYTHON_SUFFIXES
from grader.text import decode

from .trees import Tree, read_tree

_MIN_LENGTH = 40  # A shorter text could match by chance.


def _normalised(text: str) -> str:
    """Drop spaces and comment marks, so that a wrapped or commented-out copy still matches."""
    return "".join(text.replace("#", "").replace("//", "").split())


def _pieces(
    name: str, content: bytes, language: Language, whole_functions: bool
) -> Iterator[tuple[str, str]]:
    """A label and a text to search for, for the whole file and for each of its functions."""
    yield name, _normalised(decode(content))
    if name.endswith(".py"):  # The checks are Python, whatever the students write.
        language = language_of([name])
    if language.is_source(name):
        for function, whole, body in language.functions_in(
            name, language.read_source(name, content)[0]
        ):
            is_enough = not whole_functions and len(_normalised(body)) >= _MIN_LENGTH
            yield f"{function} of {name}", _normalised(body if is_enough else whole)


def _cells(name: str, content: bytes) -> list[dict[str, Any]]:
    with contextlib.suppress(Unreadable):
        return raw_cells(content) if name.endswith(SUFFIX) else []
    return []


def _strings(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict):
        yield from _strings(list(node.values()))
    elif isinstance(node, list):
        for each in node:
            yield from _strings(each)


def _text_of(name: str, content: bytes) -> str:
    """A notebook's JSON hides its text behind escapes. Its saved outputs count too."""
    return "".join(_strings(_cells(name, content))) or decode(content)


def _saved_answers(handout: Tree, secrets: Tree) -> Iterator[str]:
    """A cell whose solution was taken out may still show what that solution gave."""
    for name, content in handout.items():
        solved = {cell["source"] for cell in _cells(name, secrets.get(f"reference/{name}", b""))}
        for number, cell in enumerate(_cells(name, content) if solved else [], 1):
            shown = [it for it in cell.get("outputs") or () if it.get("output_type") != "error"]
            if shown and cell["source"] not in solved:
                yield f"cell {number} of {name} has a saved output, which may be the answer"


def find_leaks(grader: Grader, handout: Tree) -> list[str]:
    rubric, language = grader.rubric, grader.template.language
    checks = read_tree(rubric.checks_folder, "assignment/checks/")
    secrets = {
        **read_tree(rubric.reference_folder, "reference/"),
        **read_tree(rubric.checks_folder.with_name("samples"), "assignment/samples/"),
        **{name: content for name, content in checks.items() if handout.get(name) != content},
    }
    texts = {name: _normalised(_text_of(name, content)) for name, content in handout.items()}
    template = read_tree(rubric.template_folder)
    cases = {text for name, text in texts.items() if name.endswith((".in", ".out"))}
    leaks = list(_saved_answers(handout, secrets))
    for name, content in secrets.items():
        # A solution repeats the code that its stub provides, and that code is no secret.
        stubs = [each for each in template if name not in checks and name.endswith(f"/{each}")]
        given = {
            piece for each in stubs for _, piece in _pieces(each, template[each], language, False)
        }
        if name in checks:  # Its hidden checks were taken out, and the rest is handed out.
            given = {piece for _, piece in _pieces(name, handout.get(name, b""), language, True)}
            given |= {_normalised(decode(content))} if name in handout else set()
        if name.startswith("reference/") and name.removeprefix("reference/") in rubric.files:
            # A stub that equals the whole solution is a leak all the same, unless it only declares.
            is_compiled = language.is_source(name) and not name.endswith(PYTHON_SUFFIXES)
            if not is_compiled or any(language.functions_in(name, content)):
                given.discard(_normalised(decode(content)))
        leaks += [
            f"{where} holds {what}"
            for what, piece in _pieces(name, content, language, whole_functions=name in checks)
            # A hidden case may have the same input or output as a visible one.
            if len(piece) >= _MIN_LENGTH and piece not in given | cases
            for where, text in texts.items()
            if piece in text
        ]
    return leaks
