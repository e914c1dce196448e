"""Find the tests of a C or C++ file, and the declarations that they use."""

import re
from itertools import takewhile

from grader.languages.compiled.frameworks.parts import Part, Test, comment
from grader.languages.compiled.frameworks.suite import Reading

from .declarations import Declaration, declarations_in
from .descriptions import RUN_TEST, UNITY, Framework, makes_tests

# A framework calls these itself.
_HOOKS = {
    f"{it}&" for it in ("main", "setUp", "tearDown", "suiteSetUp", "suiteTearDown", "PrintTo")
}
_OF_A_FIXTURE = re.compile(r"(SetUp|TearDown)\w*|virtual|override|operator|~")


def read_test_file(file: str, source: bytes, framework: Framework | None) -> Reading:
    """Without a framework, it is a helper."""
    try:
        return _read(file, source, framework)
    except ValueError as error:
        return Reading([], [], str(error))


def _read(file: str, source: bytes, framework: Framework | None) -> Reading:
    tests, parts, comments = list[Test](), list[Part](), list[Part]()
    runs = _unity_runs(file, source) if framework is UNITY else {}
    for declaration in declarations_in(source):
        if not declaration.tokens:
            comments.append(comment(file, declaration.start, declaration.end))
        elif test := _test_of(declaration, _part(file, declaration), framework, runs):
            tests.append(test)
        elif framework and _hides_tests(declaration):
            line = source.count(b"\n", 0, declaration.start) + 1
            fix = f"Write each test with one of {framework.name}'s plain macros"
            raise ValueError(f"Fairdeal cannot tell which tests line {line} makes. {fix}")
        elif "Test" in declaration.tokens[:9] or "TestWithParam" in declaration.tokens[:9]:
            parts += _fixture_parts(file, source, declaration, comments)
        else:
            part, run = _part(file, declaration), {it for name in runs for it in (name, f"{name}&")}
            parts.append(part._replace(words=part.words - run))
    if unknown := runs.keys() - {test.name for test in tests}:
        raise ValueError(f"it runs {min(unknown)}, which it does not define. Move that here")
    return Reading(tests, parts, "", comments)


def _part(file: str, declaration: Declaration) -> Part:
    names = _names(declaration)
    is_data = declaration.tokens[-1] == ";" and "enum" not in declaration.tokens
    variables = names if is_data else frozenset()
    return Part(file, declaration.start, declaration.end, names, declaration.words, variables)


def _test_of(
    declaration: Declaration, part: Part, framework: Framework | None, runs: dict[str, list[Part]]
) -> Test | None:
    test = framework.test_of(declaration, part) if framework else None
    if test is None or framework is not UNITY:
        return test
    is_test = test.name in runs if runs else test.name.startswith(("test", "spec", "should"))
    return test._replace(parts=(part, *runs.get(test.name, ()))) if is_test else None


def _fixture_parts(
    file: str, source: bytes, fixture: Declaration, comments: list[Part]
) -> list[Part]:
    """Its helper methods and its constants can be left out. This adds to `comments`."""
    whole, opening = _part(file, fixture), source.find(b"{", fixture.start, fixture.end)
    if opening < 0 or fixture.tokens[0] not in ("class", "struct"):
        return [whole]
    members, name = list[Part](), fixture.tokens[1]
    for member in declarations_in(source, opening + 1, fixture.end - 1):
        if not member.tokens:
            comments.append(comment(file, member.start, member.end))
            continue
        part, head = _part(file, member), list(takewhile("{".__ne__, member.tokens))
        is_implicit = name in head[:2] or any(map(_OF_A_FIXTURE.fullmatch, head))
        is_only_named = member.tokens[-1] == "}" or {"const", "constexpr"} & set(head[:2])
        members.append(
            part if is_only_named and not is_implicit else part._replace(names=frozenset({name}))
        )
    heading = fixture._replace(tokens=fixture.tokens[: fixture.tokens.index("{")])
    return [whole._replace(words=heading.words, variables=frozenset()), *members]


def _unity_runs(file: str, source: bytes) -> dict[str, list[Part]]:
    """The RUN_TEST statements, by their test. One that is commented out does not count."""
    live = {word for it in declarations_in(source) if "RUN_TEST" in it.tokens for word in it.words}
    runs: dict[str, list[Part]] = {}
    for found in RUN_TEST.finditer(source):
        if (name := found[1].decode()) in live:
            runs.setdefault(name, []).append(Part(file, *found.span(), frozenset(), frozenset()))
    return runs


def _names(declaration: Declaration) -> frozenset[str]:
    """A part without a name is always kept."""
    macro, arguments = declaration.tokens[0], declaration.arguments
    if macro.startswith("INSTANTIATE_"):
        return frozenset(arguments[1:2])
    if macro.startswith("TYPED_TEST_"):
        return frozenset(arguments[:1])
    is_implicit = "operator" in declaration.tokens[:8] or declaration.names & _HOOKS
    return frozenset() if is_implicit else declaration.names


def _hides_tests(declaration: Declaration) -> bool:
    first = declaration.tokens[0]
    if first.startswith("#"):
        return bool(declaration.names) and makes_tests(declaration.words - declaration.names)
    return "RUN_TEST" not in declaration.tokens and makes_tests(frozenset(declaration.tokens))
