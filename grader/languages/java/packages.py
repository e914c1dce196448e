"""Put each of the student's classes in the package that the assignment expects.

An IDE adds a `package` line unasked, and a student may drop one. Neither is a fault in the work.
"""

import re
from collections.abc import Mapping

from tree_sitter import Node

from grader.languages.compiled.syntax import module_of, parse, text_of, words_in
from grader.languages.protocol import Setup
from grader.model.submission import Files


def _declaration(file: str, source: bytes) -> Node | None:
    return next(
        (it for it in parse(file, source).children if it.type == "package_declaration"), None
    )


def package_of(file: str, source: bytes) -> str:
    declaration = _declaration(file, source)
    return "".join(text_of(declaration.named_children[-1]).split()) if declaration else ""


def qualified(file: str, source: bytes, name: str) -> str:
    return ".".join(filter(None, (package_of(file, source), name)))


def expected_packages(setup: Setup, tests: Files) -> dict[str, str]:
    """For each file to hand in. Without a template or a reference, the tests show it."""
    known = {**setup.template, **(setup.reference or {})}
    wanted = (file for file in setup.wanted if file.endswith(".java"))
    return {
        it: package_of(it, known[it]) if known.get(it) else _from_tests(it, tests) for it in wanted
    }


def _from_tests(file: str, tests: Files) -> str:
    name = module_of(file)
    for test, source in tests.items():
        if full := re.search(rf"(?<![\w.])([a-z][\w.]*)\.{re.escape(name)}\b", source.decode()):
            return full[1]
        if name in words_in(parse(test, source)):
            return package_of(test, source)
    return ""


def moved(own: Files, expected: Mapping[str, str]) -> tuple[Files, list[str]]:
    """The student's files, and a note on each that was asked for. No line changes its number."""
    found = {file: package_of(file, source) for file, source in own.items()}
    wrong = [file for file in expected if found.get(file, expected[file]) != expected[file]]
    if not wrong:
        return own, []
    # The helpers follow, since no package can import from the unnamed one.
    targets = {file: expected.get(file, expected[wrong[0]]) for file in own}
    notes = [
        f"{file} is in {_named(found[file])}. It was graded as if in {_named(expected[file])}."
        for file in wrong
    ]
    packages = {found[file]: targets[file] for file in own if found[file]}
    return {it: _in_package(it, own[it], targets[it], packages) for it in own}, notes


def _named(package: str) -> str:
    return f"the package {package}" if package else "no package"


def _in_package(file: str, source: bytes, package: str, moves: Mapping[str, str]) -> bytes:
    if old := _declaration(file, source):
        line_ends = b"\n" * (old.end_point.row - old.start_point.row)
        source = source[: old.start_byte] + line_ends + source[old.end_byte :]

    def new_import(found: re.Match[bytes]) -> bytes:
        target = moves.get(found[2].decode())
        if target is None:
            return found[0]
        return found[1] + target.encode() + found[3] if target else b""

    source = re.sub(
        rb"(\bimport +(?:static +)?)([a-z][\w.]*?)(\.[A-Z*][\w.*]* *;)", new_import, source
    )
    return f"package {package}; ".encode() + source if package else source
