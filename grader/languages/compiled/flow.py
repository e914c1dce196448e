"""What each statement of C, C++ or Java sets and reads, and which loops cannot end."""

from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.slicing import Statement

from .syntax import functions_in, line_of, parse, text_of, walk, words_in

LOOPS = ("while_statement", "do_statement", "for_statement")
_BRANCHES = (*LOOPS, "if_statement", "switch_statement", "for_range_loop")
_JUMPS = (
    "return_statement",
    "break_statement",
    "continue_statement",
    "goto_statement",
    "throw_statement",
)
_SIMPLE = ("expression_statement", "declaration", "preproc_def", *_JUMPS)
_ONLY_READ = ("printf", "puts", "putchar", "fprintf", "fputs", "free")
_MOST_STATEMENTS = 600


def statements_in(file: str, source: bytes) -> list[Statement]:
    found: list[Statement] = []
    for node in parse(file, source).children:
        if node.type in _SIMPLE:
            _add(node, "", (), found)
    for name, function in functions_in(file, source):
        name, head = name.rpartition(".")[2], function.child_by_field_name("declarator") or function
        parameters = frozenset(words_in(head) - {name})
        found.append(Statement(_lines(head), name, parameters, frozenset(), (), True))
        _add(function.child_by_field_name("body") or head, name, (), found)
    return found if len(found) < _MOST_STATEMENTS else []


def _lines(node: Node) -> range:
    return range(line_of(node), node.end_point.row + 1 + bool(node.end_point.column))


def _add(node: Node, function: str, inside: tuple[int, ...], found: list[Statement]) -> None:
    if node.type in _SIMPLE:
        sets, reads = frozenset(changed_by(node)), frozenset(words_in(node))
        if sets or node.type != "declaration":
            found.append(
                Statement(_lines(node), function, sets, reads, inside, False, node.type in _JUMPS)
            )
        return
    inner = node.named_children
    if node.type in _BRANCHES:
        bodies = (node.child_by_field_name(it) for it in ("body", "consequence", "alternative"))
        inner = [it for it in bodies if it]
        head = [it for it in node.named_children if it not in inner] or [node]
        sets = frozenset(name for it in head for name in changed_by(it))
        reads = frozenset(word for it in head for word in words_in(it))
        found.append(Statement(_lines(head[0]), function, sets, reads, inside))
        inside = (*inside, len(found) - 1)
    for each in inner:
        _add(each, function, inside, found)


def root_of(node: Node | None) -> str:
    """The variable that an expression such as `rows[i].size` begins with."""
    names = (it for it in walk(node) if it.type == "identifier") if node else iter(())
    return text_of(next(names, None))


def changed_by(code: Node) -> Iterator[str]:
    for node in walk(code):
        field, kind = node.child_by_field_name, node.type
        if kind in ("assignment_expression", "update_expression", "init_declarator", "preproc_def"):
            yield root_of(node)
        elif (
            kind == "binary_expression"
            and text_of(field("operator")) == ">>"
            and root_of(node) == "cin"
        ):
            yield root_of(field("right"))
        elif kind == "pointer_expression" and text_of(node).startswith("&"):
            yield root_of(node)
        elif kind in ("call_expression", "method_invocation") and _changes_something(node):
            yield from (text_of(it) for it in walk(node) if it.type == "identifier")


def _changes_something(call: Node) -> bool:
    """A call that stands alone is there to do so, and so is one that reads input."""
    is_statement = call.parent is not None and call.parent.type == "expression_statement"
    name = root_of(call)
    return name in ("scanf", "fgets", "getline", "gets") or (
        is_statement and name not in _ONLY_READ
    )


def is_stuck(loop: Node) -> bool:
    """Any call could change what the loop tests, so it must make none but to print."""
    nodes, test = list(walk(loop)), loop.child_by_field_name("condition")
    calls = (it for it in nodes if it.type in ("call_expression", "method_invocation"))
    if not test or any(root_of(it) not in (*_ONLY_READ, "System") for it in calls):
        return False
    start = loop.child_by_field_name("initializer") or loop.child_by_field_name("init")
    changed = {name for it in loop.named_children if it != start for name in changed_by(it)}
    can_leave = any(it.type in _JUMPS and it.type != "continue_statement" for it in nodes)
    return (
        not can_leave and "*" not in text_of(test) and words_in(test).isdisjoint({*changed, "cin"})
    )
