"""Make mutants: copies of the reference, each with one bug that a student might write."""

from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.protocol import Mutant
from grader.text import shorten

from .syntax import functions_in, line_of, text_of, tokens_of, walk

_SWAPS = {
    "+": "-", "-": "+", "*": "+", "/": "%", "%": "/", "&&": "||", "||": "&&", "<": "<=", "<=": "<",
    ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+=": "-=", "-=": "+=", "++": "--", "--": "++",
}  # fmt: skip


def mutants_of(file: str, source: bytes, stub: bytes) -> Iterator[Mutant]:
    """A function that the template provides is left alone, because students do not write it."""
    provided = [tokens_of(node) for _, node in functions_in(file, stub)]
    seen: Counter[str] = Counter()
    for function, definition in functions_in(file, source):
        body = definition.child_by_field_name("body")
        if not body or tokens_of(definition) in provided:
            continue
        for node in walk(body):
            for new in _changes(node, function):
                name = f"{file} {function}: {_short(text_of(node))} -> {_short(new)}"
                seen[name] += 1
                if seen[name] > 1:
                    name += f" ({seen[name]})"
                mutated = source[: node.start_byte] + new.encode() + source[node.end_byte :]
                yield Mutant(file, line_of(node), name, mutated)


def _changes(node: Node, function: str) -> Iterator[str]:
    text = text_of(node)
    operator = next((child for child in node.children if child.type in _SWAPS), None)
    is_operation = node.type in ("binary_expression", "assignment_expression", "update_expression")
    if is_operation and operator:
        yield "".join(
            f" {_SWAPS[it.type]} " if it == operator else text_of(it) for it in node.children
        )
    elif node.type in ("number_literal", "decimal_integer_literal") and text.isdigit():
        is_exit_status = function == "main" and text_of(node.parent).startswith("return")
        if not is_exit_status:
            yield str(int(text) + 1)
    elif node.type in ("true", "false"):
        yield "false" if node.type == "true" else "true"
    elif (
        node.type in ("expression_statement", "break_statement", "continue_statement")
        and text != ";"
    ):
        yield ";"


def _short(text: str) -> str:
    return shorten(" ".join(text.split()), 70)
