"""Name the mistakes in C and C++ that the source shows, and that the tools' messages hide."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.compiled import syntax
from grader.languages.compiled.flow import changed_by, root_of
from grader.languages.compiled.syntax import line_of, name_of, parse, text_of, walk, words_in
from grader.languages.protocol import Diagnosis
from grader.model.limits import Place
from grader.model.result import Line
from grader.model.submission import Files
from grader.model.suffixes import HEADER_SUFFIXES

_PRINTING = {"cout", "cerr", "printf", "puts", "putchar", "fprintf"}
_ADDING = {"push_back", "pop_back", "clear", "erase", "insert", "append"}
_PLAIN_TYPES = re.compile(
    r"(unsigned |signed |long |short )*(int|long|short|double|float|char|bool|unsigned)"
    r"|(std::)?(string|vector<.*>)"
)


def _found(mistake: str, sentence: str, file: str = "", line: int = 0) -> Diagnosis:
    return Diagnosis(None, sentence, mistake=mistake, place=Place(file, line, "") if file else None)


def behind_compile_error(files: Files, message: str, line: Line | None) -> Diagnosis | None:
    """Each of these has a place, which is not where the compiler noticed it."""
    if defined := re.match(r"multiple definition of ['`](?:\w+::)*(\w+)", message):
        return next(_defined_in_a_header(files, defined[1]), None)
    if line is None and message.startswith(("undefined", "multiple")):
        return None
    if line is None or re.search(
        "end of input|function.definition is not allowed|nested|expected '}'", message
    ):
        return next(_unclosed_braces(files), None)
    return next(_outside_any_function(files, line), None)


def _unclosed_braces(files: Files) -> Iterator[Diagnosis]:
    for file, source in files.items():
        opened: list[Node] = []
        for token in walk(parse(file, source)):
            if token.type == "{" and not token.is_missing:
                opened.append(token)
            elif token.type == "}" and not token.is_missing and opened:
                opened.pop()
        if opened:
            sentence = "What begins there has a `{` with no matching `}`."
            yield _found("Lacks a `}`", sentence, file, line_of(opened[0]))


def _outside_any_function(files: Files, line: Line) -> Iterator[Diagnosis]:
    is_statement = re.match(r"(do|if|for|while|printf|scanf|(std::)?(cout|cin))\b", line.text)
    above = files[line.file].split(b"\n")[: line.number - 1]
    if is_statement and b"{" not in b"".join(above):
        sentence = "That statement stands outside any function. A program starts in `main`."
        yield _found("Has no `main`", sentence, line.file, line.number)


def _defined_in_a_header(files: Files, name: str) -> Iterator[Diagnosis]:
    for file in (it for it in files if it.endswith(HEADER_SUFFIXES)):
        for node in walk(parse(file, files[file])):
            is_variable = node.type == "declaration" and "(" not in text_of(node).partition("=")[0]
            is_definition = node.type == "function_definition" or (
                is_variable and "extern" not in text_of(node)
            )
            if is_definition and name_of(node).rpartition("::")[2] == name:
                sentence = (
                    f"`{name}` is defined in this header, so each file that includes it has a "
                    "copy. A header should only declare it, and one source file define it."
                )
                yield _found("Defines something in a header", sentence, file, line_of(node))


def destructor_not_virtual(files: Files) -> Diagnosis | None:
    nodes = [(file, it) for file in files for it in walk(parse(file, files[file]))]
    bases = {word for _, it in nodes if it.type == "base_class_clause" for word in words_in(it)}
    for file, node in nodes:
        name, body = text_of(node.child_by_field_name("name")), node.child_by_field_name("body")
        is_root = node.type in syntax.CLASSES and all(
            it.type != "base_class_clause" for it in node.children
        )
        if is_root and body and name in bases and not re.search(r"virtual\s+~", text_of(body)):
            return _found(
                "Lacks a virtual destructor",
                f"`{name}`, at {file}, line {line_of(node)}, has no virtual destructor. Without "
                "one, an object of a derived class cannot be deleted through a pointer to it.",
            )
    return None


def copied_without_its_memory(files: Files) -> Diagnosis | None:
    """A class that frees memory when it ends, and leaves the copying to C++."""
    code = " ".join(" ".join(syntax.tokens_of(parse(*each))) for each in files.items())
    for name in re.findall(r"~ (\w+) \( \) \{", code):
        copying = {
            "copy constructor": rf"\b{name} \( (const )?{name} (const )?& ",
            "`operator=`": rf"operator = \( (const )?{name}\b",
        }
        if lacking := [what for what, pattern in copying.items() if not re.search(pattern, code)]:
            return _found(
                "Lets copies share their memory",
                f"`{name}` has a destructor, but no {lacking[0]}. So if one is copied, both have "
                "the same pointers.",
            )
    return None


def scanf_without_address(files: Files, file: str, line: int) -> Diagnosis | None:
    for _, function in syntax.functions_in(file, files.get(file, b"")):
        values = _plain_variables(function)
        for call in walk(function):
            is_here = syntax.holds_line(call, line)
            if call.type == "call_expression" and root_of(call) == "scanf" and is_here:
                for name in values.intersection(
                    map(text_of, call.named_children[-1].named_children)
                ):
                    sentence = (
                        f"`scanf` on line {line_of(call)} gets the value of `{name}`. It needs "
                        "its address, which is written with `&`."
                    )
                    return _found("Gives `scanf` no address", sentence, file, line_of(call))
    return None


def _plain_variables(function: Node) -> set[str]:
    """Those that are no pointer, array or reference."""
    names = set()
    for node in walk(function):
        if node.type in ("declaration", "parameter_declaration") and _PLAIN_TYPES.fullmatch(
            text_of(node.child_by_field_name("type"))
        ):
            declarators = (
                it.child_by_field_name("declarator") if it.type == "init_declarator" else it
                for it in node.children_by_field_name("declarator")
            )
            names |= {text_of(it) for it in declarators if it and it.type == "identifier"}
    return names


def failed_input(loops: list[Node]) -> Diagnosis | None:
    for loop in loops:
        code = " ".join(syntax.tokens_of(loop))
        tests_it = re.search(r"cin \. (clear|fail|good|eof)|[(!] (std :: )?cin\b", code)
        if "cin >>" in code and not tests_it:
            return _found(
                "Goes on after `cin` has failed",
                "Once `cin >>` meets input that does not fit, or the end of the input, it fails "
                f"and reads no more. The loop on line {line_of(loop)} never tests for that.",
            )
    return None


def behind_wrong_answer(files: Files, file: str, function: str) -> Diagnosis | None:
    """Without a `function`, any that the program calls may be behind it."""
    for name, node in syntax.functions_in(file, files.get(file, b"")):
        is_called = files[file].count(name.rpartition(".")[2].encode()) > 1 or name == "main"
        is_used = name == function or (not function and is_called)
        found = _passed_by_value(file, name, node) or _getline_after_extraction(file, node)
        if is_used and found:
            return found
    return None


def _passed_by_value(file: str, name: str, function: Node) -> Diagnosis | None:
    """A function that gives nothing, prints nothing, and changes only its own copies."""
    head, body = (function.child_by_field_name(it) for it in ("declarator", "body"))
    if not head or not body or text_of(function.child_by_field_name("type")) != "void":
        return None
    calls = [it.children[0] for it in walk(body) if it.type == "call_expression"]
    methods = {text_of(it).rpartition(".")[2] for it in calls}
    changed = set(changed_by(body))
    if words_in(body) & _PRINTING or methods - _ADDING - {"size", "length", "at"}:
        return None
    if not changed <= _plain_variables(function) or not (
        copies := changed & _plain_variables(head)
    ):
        return None
    sentence = (
        f"`{name}`, on line {line_of(function)}, gets `{min(copies)}` by value. So it changes "
        "only its own copy, and the caller's stays as it was."
    )
    return _found("Changes a parameter that is passed by value", sentence, file, line_of(function))


def _getline_after_extraction(file: str, function: Node) -> Diagnosis | None:
    """Only where one follows the other in the same block, with no read between them."""
    for block in (it for it in walk(function) if it.type == "compound_statement"):
        reads = [it for it in block.named_children if "cin" in words_in(it)]
        for first, second in zip(reads, reads[1:], strict=False):
            one, other = (" ".join(syntax.tokens_of(it)) for it in (first, second))
            is_extraction = re.match(r"(std :: )?cin >>", one) and "ws" not in words_in(first)
            getline = re.match(r"(std :: )?getline \( (std :: )?cin , (\w+)", other)
            is_thrown_away = getline and text_of(function).count(getline[3]) < 3
            if is_extraction and getline and not is_thrown_away:
                sentence = (
                    f"`>>` on line {line_of(first)} leaves the end of its line unread. So "
                    f"`getline` on line {line_of(second)} gets only the rest of that line."
                )
                return _found("Uses `getline` straight after `>>`", sentence, file, line_of(second))
    return None
