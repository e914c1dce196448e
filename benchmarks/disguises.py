"""Machine-made disguises of a program. They share no code with the comparison that they test.

Each level adds to the one before: 1 new layout and comments, 2 new names, 3 functions in another
order, 4 dead statements.
"""

import ast
import re
from collections.abc import Iterator
from random import Random

import tree_sitter
import tree_sitter_c

LEVELS = (1, 2, 3, 4)
_DEAD_SHARE = 0.3  # The chance that a dead statement is put before each statement.
_NAMES = """a b c i j k m n p q r t v w x y z acc amount answer aux cnt col count cur data elem
    found idx index item items num number out pos res result row size tally temp tmp total val
    value"""
_COMMENTS = ("check the value", "main loop", "now the next one", "keep the result", "special case")
_DEAD_PYTHON = (
    "{0} = {1}", "{0} = []", "{0} = {1} * 2 + 1", "pass", "assert True", "if False:\n print({1})",
    "for {0} in range(0):\n pass",
)  # fmt: skip
_DEAD_C = (
    "int {0} = {1};", "(void) {1};", "{{ float {0} = {1}; {0}++; }}", 'if (0) printf("%d", {1});',
    "while (0) {{ }}",
)  # fmt: skip
_C = tree_sitter.Parser(tree_sitter.Language(tree_sitter_c.language()))


def _unused_names(source: str, random: Random) -> Iterator[str]:
    """Everyday names, since a name that nobody else has would be easy to discount."""
    used = set(re.findall(r"\w+", source))
    for suffix in ("", *map(str, range(1, 99))):
        names = [name + suffix for name in _NAMES.split() if name + suffix not in used]
        yield from random.sample(names, len(names))


def _with_comments(source: str, form: str, random: Random) -> str:
    lines = []
    for line in source.splitlines():
        if random.random() < 0.15:
            lines += ["", form.format(random.choice(_COMMENTS))]
        lines.append(line)
    return "\n".join(lines) + "\n"


def disguised_python(source: str, level: int, random: Random) -> str:
    tree, names = ast.parse(source), _unused_names(source, random)
    nodes = list(ast.walk(tree))
    if level >= 2:  # The functions keep their names, because the checks call them.
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        new = dict(zip(sorted(own), names, strict=False))
        for node in nodes:
            if isinstance(node, ast.Name):
                node.id = new.get(node.id, node.id)
            elif isinstance(node, ast.arg):
                node.arg = new[node.arg]
    if level >= 3:
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        others = [node for node in tree.body if node not in functions]
        tree.body = [*reversed(functions), *others]
    if level >= 4:
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
                for at in reversed(range(len(node.body))):
                    if random.random() < _DEAD_SHARE:
                        dead = random.choice(_DEAD_PYTHON).format(next(names), random.randrange(10))
                        node.body[at:at] = ast.parse(dead).body
    return _with_comments(ast.unparse(tree), "# {}", random)


def _walk(node: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    yield node
    for child in node.children:
        yield from _walk(child)


def disguised_c(source: str, level: int, random: Random) -> str:
    """The result is not compiled, so a function that has moved gets no prototype."""
    data, names = source.encode(), _unused_names(source, random)
    root = _C.parse(data).root_node

    def text(node: tree_sitter.Node) -> str:
        return data[node.start_byte : node.end_byte].decode()

    declared = (
        child
        for node in _walk(root)
        for field in ("declarator", "name")
        for child in node.children_by_field_name(field)
    )
    own = {text(node) for node in declared if node.type == "identifier"} - {"main"}
    new = dict(zip(sorted(own), names, strict=False)) if level >= 2 else {}

    def written(node: tree_sitter.Node) -> str:
        if node.type == "comment":
            return ""
        if not node.children or node.type.endswith("_literal"):
            return new.get(text(node), text(node)) + "\n" * (node.type in ("{", "}"))
        children = node.children
        if node == root and level >= 3:
            functions = [child for child in children if child.type == "function_definition"]
            children = [*(child for child in children if child not in functions), *functions[::-1]]
        parts = []
        for child in children:
            is_statement = node.type == "compound_statement" and child.is_named
            if is_statement and level >= 4 and random.random() < _DEAD_SHARE:
                parts.append(
                    random.choice(_DEAD_C).format(next(names), random.randrange(10)) + "\n"
                )
            parts.append(written(child) + "\n" * (is_statement or node == root))
        return " ".join(parts)

    return _with_comments(re.sub(r"\n\s+", "\n", written(root)), "/* {} */", random)
