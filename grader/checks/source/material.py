"""Say what a set of checks may have. The sandbox, the handout and every export ask here.

They may have the statements that they reach, and the files that they are seen to open when they
run on the reference. Whatever is not shown to be theirs stays behind.
"""

import ast
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from grader.checks.kinds.doctest_files import as_ok_test
from grader.model.check import Check

from .cutting import only
from .paths import could_mean, texts_in
from .reach import Reach, reach_of
from .scopes import last_name
from .statements import DEFINITIONS, SELF, CheckFiles, Statement, root_of

# A statement that changes such a setting serves every check, whoever else uses its values.
_SETTINGS = re.compile(r"sys\.path|os\.environ|[\w.]+\.(seed|use|set_\w+|\w*filter\w*)\(")
_STARTS_SOMETHING = {"start", "enterContext", "enterClassContext", "enter_context", "__enter__"}
# Leaving out a call to one of these changes nothing for the other checks.
_MAKES_DATA = re.compile(
    r"[A-Z]\w*|read\w*|loads?|open|range|sorted|list|dict|set|tuple|str|int|float|len|zip|map"
    r"|enumerate|array|join|dirname|r?glob|split\w*|strip|format|append|extend|items|parametrize"
)
_LONGEST_INDEX = 100_000  # In bytes. A longer file is data, and no list of other files.


class Material(NamedTuple):
    """Each file is named by its path from the folder of checks."""

    code: dict[str, bytes]  # The checks, with their helpers, doctests and cases.
    data: list[str]
    in_doubt: list[str]  # Files that are left out, although the checks may need them.
    lacks_a_step: bool  # Whether something was cut out that may do more than make data.


class Audience:
    """Some checks, and the `secrets` of which they may have nothing."""

    def __init__(self, files: CheckFiles, checks: Iterable[Check], secrets: Iterable[Check]):
        self._files = files
        self._checks = list(checks)
        self._secrets = list(secrets)

    def material(self, opened: Collection[str] | None) -> Material:
        """`opened` has the files and folders that they use on the reference, if there is one."""
        code = self._code()
        data: list[str] = []
        in_doubt: list[str] = []
        for name in sorted(self._files.paths.keys() - code.keys() - self._secret_files):
            if opened is None:
                if self.names_exactly(name):
                    data.append(name)
                elif self.could_mean(name):
                    (in_doubt if self.secrets_could_mean(name) else data).append(name)
            elif (name in opened and not self._is_only_copied(name)) or self._is_plainly_theirs(
                name, opened
            ):
                data.append(name)
        return Material(code, data, in_doubt, self._lacks_a_step(code))

    def with_every_file(self) -> Material:
        """For the run on the reference that shows which files are opened."""
        return self.material(self._files.paths)

    def _is_plainly_theirs(self, name: str, opened: Collection[str]) -> bool:
        """The reference need not open a file that another right answer does, or does so in C."""
        folder = posixpath.dirname(name) or "."
        is_in_their_folder = folder in opened or (
            folder not in (".", "..") and self.names_exactly(folder)
        )
        may_need = (is_in_their_folder or not self._secrets) and self.could_mean(name)
        return (may_need or self.names_exactly(name)) and not self.secrets_could_mean(name)

    def _is_only_copied(self, name: str) -> bool:
        """A fixture that copies a whole folder opens the hidden checks' files too."""
        if "copytree" not in _calls_in(self._used):
            return False
        ours, theirs = self.texts - self._secret_texts, self._secret_texts - self.texts
        return self._could_mean(theirs, name) and not self._could_mean(ours, name)

    def entangled(self) -> list[tuple[Statement, str]]:
        """The variables that only secrets use, but that a statement which is needed makes too."""
        ours, theirs = (
            {pair for reach in self._reaches(checks) for pair in reach.names_used}
            for checks in (self._checks, self._secrets)
        )
        found = [(it, name) for it, name in theirs - ours if it in self._used and not it.imports]
        needed = {statement for statement, _ in ours}
        return sorted((pair for pair in found if pair[0] in needed), key=lambda pair: pair[1])

    def names_exactly(self, name: str) -> bool:
        return self._absolute(name) in self.texts

    def could_mean(self, name: str) -> bool:
        return self._could_mean(self.texts, name)

    def secrets_could_mean(self, name: str) -> bool:
        return name in self._secret_files or self._could_mean(self._secret_texts, name)

    def is_secret_code(self, name: str) -> bool:
        return name in self._secret_files

    def holds_secret_checks(self, file: str) -> bool:
        return any(check.source == file for check in self._secrets)

    def _could_mean(self, texts: Collection[str], name: str) -> bool:
        return could_mean(texts, self._absolute(name), self._files.folder.as_posix())

    def _absolute(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._files.folder.as_posix(), name))

    @cached_property
    def texts(self) -> set[str]:
        """The paths and the other strings that the checks build."""
        on_import = (it for first, it in self._effects.items() if not _only_defines(first))
        return self._texts_of([*self._reaches(self._checks), *on_import])

    @cached_property
    def _secret_texts(self) -> set[str]:
        """A file that a hidden check reads may hold the names of further ones."""
        texts = self._texts_of(self._reaches(self._secrets))
        for name, path in self._files.paths.items():
            is_short = not name.endswith(".py") and path.stat().st_size < _LONGEST_INDEX
            if is_short and not self.names_exactly(name) and self._could_mean(texts, name):
                words = set(re.findall(r"[\w.-]+", path.read_bytes().decode(errors="replace")))
                texts = texts | words.intersection(map(posixpath.basename, self._files.paths))
        return texts

    def _reaches(self, checks: list[Check]) -> list[Reach]:
        in_python = (check for check in checks if check.kind != "framework")
        return list(dict.fromkeys(reach_of(self._files, check) for check in in_python))

    def _texts_of(self, reaches: list[Reach]) -> set[str]:
        return {text for reach in reaches for text in texts_in(self._files, reach.statements)}

    @cached_property
    def _secret_files(self) -> set[str]:
        """Those that hold any code or case which only the secrets use."""
        own = {name for check in self._secrets for name in _files_of(check)}
        own -= {name for check in self._checks if check.program for name in _files_of(check)}
        return own | {statement.file for statement in self._secret_statements}

    @cached_property
    def _used(self) -> set[Statement]:
        return {each for reach in self._reaches(self._checks) for each in reach.statements}

    @cached_property
    def _secret_statements(self) -> set[Statement]:
        found: set[Statement] = set()
        for reach in self._reaches(self._secrets):
            found.update(reach.statements, reach.could_look_up())
        return {each for each in found - self._used if not self._imports_a_library(each)}

    def _imports_a_library(self, statement: Statement) -> bool:
        """The student's modules count as libraries here."""
        modules = (
            module
            for _, dotted in statement.imports
            for module in (dotted, dotted.rpartition(".")[0])
        )
        is_ours = any(self._files.find_module(module, statement.file) for module in modules)
        return statement.is_import and not is_ours

    def _code(self) -> dict[str, bytes]:
        reaches = [*self._reaches(self._checks), *self._effects.values()]
        kept = {statement for reach in reaches for statement in reach.statements}
        code = {}
        for file in sorted({file for reach in reaches for file in reach.loaded}):
            statements, source = self._files.statements_of(file), self._files.source_of(file)
            is_whole = not self._secrets or _is_whole(kept, statements, source)
            code[file] = source if is_whole else only(kept, statements, source)
        for check in self._checks:
            if check.examples and check.source in self._secret_files:
                cases = [each for each in self._checks if each.source == check.source]
                code[check.source] = as_ok_test(posixpath.basename(check.source)[:-3], cases)
            elif check.examples or check.program:
                code |= {name: self._files.paths[name].read_bytes() for name in _files_of(check)}
        return code

    @cached_property
    def _effects(self) -> dict[Statement, Reach]:
        """Statements that no check mentions, but which may matter and give away no secret."""
        effects: dict[Statement, Reach] = {}
        tried = set(self._used)
        pending = self._reaches(self._checks)
        for reach in pending:
            for statement in self._may_matter_to(reach):
                if statement in tried:
                    continue
                tried.add(statement)
                effect = Reach(self._files, reach.source).add([statement])
                if self._keeps(statement, effect):
                    effects[statement] = effect
                    pending.append(effect)
        return effects

    def _may_matter_to(self, reach: Reach) -> Iterator[Statement]:
        yield from reach.could_look_up()
        for statement in reach.statements:
            yield from (it for it in statement.members if not it.is_test and not it.asked_as)
        for file in reach.loaded:
            for statement in self._files.statements_of(file):
                # With no secrets the file goes whole, so all that it imports is needed.
                if not self._secrets or _runs_on_import(statement):
                    yield statement

    def _keeps(self, statement: Statement, effect: Reach) -> bool:
        if not self._secrets:
            return True
        if _is_docstring(statement) and not statement.owner:
            return statement.file not in self._secret_files
        if _only_defines(statement):
            return self._secret_statements.isdisjoint(effect.statements)
        if _is_setting(statement) or _calls_in([statement]) & _STARTS_SOMETHING:
            return True
        if statement in self._secret_statements:
            return False
        if self._changes_what_they_use(statement, effect):
            return True
        is_value = isinstance(statement.node, ast.Assign | ast.AnnAssign) and statement.names
        if is_value and not statement.owner and statement not in self._looked_up:
            return False  # Nothing uses it, and it may open a hidden file.
        return self._secret_statements.isdisjoint(effect.statements)

    @cached_property
    def _looked_up(self) -> set[Statement]:
        return {each for reach in self._reaches(self._checks) for each in reach.could_look_up()}

    def _changes_what_they_use(self, statement: Statement, effect: Reach) -> bool:
        if isinstance(statement.node, ast.Assert):
            return False
        changed = {name for each in effect.statements for name in each.changes}
        if any(map(_changes_a_parameter, effect.statements)):
            calls = (node for node in statement.nodes if isinstance(node, ast.Call))
            changed |= {root_of(call.args[0]) for call in calls if call.args}
        shared = self._used.intersection(effect.statements)
        return any(each.names & changed and not self._imports_a_library(each) for each in shared)

    def _lacks_a_step(self, code: Collection[str]) -> bool:
        for statement in self._secret_statements - self._effects.keys():
            would_run = statement.owner in self._used if statement.owner else statement.file in code
            if would_run and not _only_defines(statement):
                effect = Reach(self._files, statement.file).add([statement])
                own = {name for it in effect.statements if not it.is_import for name in it.names}
                calls = _calls_in(effect.statements.keys() - self._used) - own
                is_data = all(map(_MAKES_DATA.fullmatch, calls))
                if not is_data or self._changes_what_they_use(statement, effect):
                    return True
        return False


def _is_setting(statement: Statement) -> bool:
    return not statement.names and _SETTINGS.match(ast.unparse(statement.node)) is not None


def _calls_in(statements: Iterable[Statement]) -> set[str]:
    nodes = (node for statement in statements for node in statement.nodes)
    return {last_name(node.func) for node in nodes if isinstance(node, ast.Call)}


def _changes_a_parameter(statement: Statement) -> bool:
    parameters = {node.arg for node in statement.nodes if isinstance(node, ast.arg)}
    return not statement.changes.isdisjoint(parameters - set(SELF))


def _only_defines(statement: Statement) -> bool:
    return statement.is_import or isinstance(statement.node, DEFINITIONS)


def _is_docstring(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr) and isinstance(statement.node.value, ast.Constant)


def _runs_on_import(statement: Statement) -> bool:
    if not isinstance(statement.node, DEFINITIONS):
        return True
    # A decorator such as `@app.route` or `@cases.add` may put a function to use.
    return bool(statement.node.decorator_list) and not (statement.is_test or statement.is_fixture)


def _is_whole(kept: set[Statement], statements: list[Statement], source: bytes) -> bool:
    """Then the comments between the statements can stay too."""
    every = [each for statement in statements for each in statement.with_members()]
    lines = {statement.node.lineno for statement in statements}
    try:
        has_no_others = all(node.lineno in lines for node in ast.parse(source).body)
    except (SyntaxError, ValueError):
        return False
    return has_no_others and kept.issuperset(every)


def _files_of(check: Check) -> list[str]:
    return [f"{check.id}.in", f"{check.id}.out"] if check.program else [check.source]


def inseparable(files: CheckFiles, checks: Iterable[Check], secrets: Iterable[Check]) -> set[Check]:
    """The checks that come from the same code as a secret: one function, or one loop."""
    functions, scopes = set(), set()
    for secret in (each for each in secrets if each.kind == "pytest"):
        scope, _, name = secret.function.rpartition("::")
        functions.add(secret.function)
        if not any(name in each.names for each in reach_of(files, secret).statements):
            scopes.add(scope)  # No statement defines it, so we cannot tell which one makes it.
    return {
        it for it in checks if it.function in functions or it.function.rpartition("::")[0] in scopes
    }
