"""Find the tests of a C or C++ file, and the declarations that they use."""

from grader.languages.compiled.frameworks.parts import Part, Test
from grader.languages.compiled.frameworks.suite import Reading

from .declarations import Declaration, declarations_in
from .descriptions import RUN_TEST, UNITY, Framework, makes_tests

# A framework calls these itself.
_HOOKS = {"main", "setUp", "tearDown", "suiteSetUp", "suiteTearDown", "PrintTo"}


def read_test_file(file: str, source: bytes, framework: Framework | None) -> Reading:
    """Without a framework, it is a helper."""
    tests: list[Test] = []
    parts: list[Part] = []
    runs = _unity_runs(file, source) if framework is UNITY else {}
    for declaration in declarations_in(source):
        part = Part(
            file, declaration.start, declaration.end, _names(declaration), declaration.words
        )
        try:
            test = framework.test_of(declaration, part) if framework else None
        except ValueError as error:
            return Reading([], [], str(error))
        if test and framework is UNITY:
            is_test = (
                test.name in runs if runs else test.name.startswith(("test", "spec", "should"))
            )
            test = test._replace(parts=(part, *runs.get(test.name, ()))) if is_test else None
        if test:
            tests.append(test)
        elif "main" in declaration.names:
            parts.append(part._replace(words=part.words.difference(runs)))
        elif framework and _hides_tests(declaration):
            line = source.count(b"\n", 0, declaration.end) + 1
            fix = f"Write each test with one of {framework.name}'s plain macros"
            return Reading([], [], f"Fairdeal cannot tell which tests line {line} makes. {fix}")
        else:
            parts.append(part)
    if unknown := runs.keys() - {test.name for test in tests}:
        return Reading([], [], f"it runs {min(unknown)}, which it does not define. Move that here")
    return Reading(tests, parts)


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
