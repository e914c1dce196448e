"""What the source of the checks shows: what each needs, and what it uses of the student's."""

import ast
import builtins
import doctest
from collections.abc import Iterable
from functools import cached_property, partial

from grader.checks.source.reach import Reach, trees_of
from grader.checks.source.scopes import scope_of
from grader.checks.source.statements import DEFINITIONS, CheckFiles, Statement
from grader.model.check import Check, Needs
from grader.model.evidence import ANY_MEMBER, CheckEvidence, Origin
from grader.model.submission import Files

from .needs import SAFE_APART, NeedsFinder
from .parsing import parse_or_empty
from .resolved import Bindings, ResolvedNodes, running_nodes
from .shared_state import fills_a_collection, shares_state


class Analysis:
    def __init__(self, files: CheckFiles, template: Files, reference: Files | None) -> None:
        self._files = files
        self._modules = files.students
        self._instructors = reference or template
        self._finder = NeedsFinder(files.students, reference is not None)
        self._on_import: dict[str, list[Statement]] = {}
        self._bindings: dict[str, Bindings] = {}
        self._code_by_function: dict[str, ResolvedNodes] = {}

    def _loaded_with(self, file: str) -> list[Statement]:
        """The statements of this file, of its conftests, and of the helpers that those import."""
        if file not in self._on_import:
            reach = Reach(self._files, file).add_all()
            self._on_import[file] = list(reach.statements)
        return self._on_import[file]

    def _reached(self, check: Check, with_assignments: bool) -> list[Statement]:
        """`with_assignments` adds all that is computed on import, whether it is used or not."""
        top = (each for each in self._loaded_with(check.source) if not each.owner)
        computed = [it for it in top if not it.is_import and not isinstance(it.node, DEFINITIONS)]
        reach = Reach(self._files, check.source).add_check(check)
        reach.add(each for each in computed if with_assignments or not each.names)
        # A member that nothing mentions may still run, as a line of `setUp` does.
        members = (it for each in list(reach.statements) for it in each.members)
        return list(reach.add(it for it in members if _runs_with_its_owner(it)).statements)

    def _code(self, statements: Iterable[Statement], file: str) -> ResolvedNodes:
        if file not in self._bindings:
            every_node = (node for each in self._loaded_with(file) for node in each.nodes)
            self._bindings[file] = Bindings(every_node, self._modules, self._exported)
        nodes = (node for each in statements for node in running_nodes(each))
        return ResolvedNodes(nodes, self._bindings[file])

    @cached_property
    def _exported(self) -> set[str]:
        """The dotted names that the instructor's version of the student's modules defines."""
        return {
            f"{module}.{name}"
            for module, file in self._modules.items()
            for name in scope_of(parse_or_empty(self._instructors.get(file, b"")), "")
        }

    def _code_of(self, check: Check) -> ResolvedNodes:
        if check.kind == "doctest":
            trees = trees_of(doctest.DocTestParser().get_examples(check.examples))
            nodes = [node for tree in trees for node in ast.walk(tree)]
            star = ast.ImportFrom(check.module, [ast.alias("*")], 0)
            return ResolvedNodes(nodes, Bindings([star, *nodes], self._modules, self._exported))
        if check.function not in self._code_by_function:
            statements = self._reached(check, with_assignments=False)
            self._code_by_function[check.function] = self._code(statements, check.source)
        return self._code_by_function[check.function]

    def _calls_student(self, file: str, statement: Statement) -> bool:
        code = self._code([statement], file)
        called = (node.func for node in code.nodes if isinstance(node, ast.Call))
        return any(self._finder.is_students(name) for it in called for name in code.dotted(it))

    def _reaches_student(self, file: str, statements: Iterable[Statement]) -> bool:
        """A fixture may also start the student's program, or load their file, by its name."""
        code = self._code(Reach(self._files, file).add(statements).statements, file)
        words = {word.rpartition("/")[2] for text in code.strings for word in text.split()}
        names = {*self._modules, *(it.rpartition("/")[2] for it in self._modules.values())}
        # `run_program` leaves nothing running, so it is no reason.
        starts_it = not words.isdisjoint(names) and "grader.run_program" not in code.loaded
        return starts_it or any(map(self._finder.is_students, code.loaded))

    def with_needs(self, checks: list[Check]) -> list[Check]:
        """The checks must all be of one file."""
        if not checks or checks[0].examples:
            return [check._replace(needs=self._needs_of_doctest(check)) for check in checks]
        source = checks[0].source
        needs: dict[str, Needs] = {}
        reached: set[Statement] = set()
        for function, check in {check.function: check for check in checks}.items():
            statements = self._reached(check, with_assignments=True)
            code = self._code(statements, source)
            needs[function] = self._finder.needs_of(code, self._loaded_with(source))
            reached.update(statements)
        calls, reaches = (
            partial(self._calls_student, source),
            partial(self._reaches_student, source),
        )
        is_shared = shares_state(list(reached), calls, reaches)
        fills = not is_shared and fills_a_collection(list(reached))
        needs = {
            function: it._replace(shares_state=is_shared or fills, shares_only_data=fills)
            for function, it in needs.items()
        }
        return [check._replace(needs=needs[check.function]) for check in checks]

    def _needs_of_doctest(self, check: Check) -> Needs:
        code = self._code_of(check)
        used = {node.id for node in code.nodes if isinstance(node, ast.Name)}
        standard = self._standard_names(self._modules.get(check.module, ""))
        names = tuple((name, standard[name]) for name in sorted(used & standard.keys()))
        # A confirmation binds those names itself, and so runs what they do in the grader.
        imports = [ast.Import([ast.alias(dotted, name)]) for name, dotted in names]
        confirming = self._finder.needs_of(
            ResolvedNodes(code.nodes, Bindings([*imports, *code.nodes])), []
        )
        needs = self._finder.needs_of(code, [])
        has_library = any(not dotted.startswith("builtins.") for _, dotted in names)
        if has_library and used & {"type", "isinstance"} and not needs.reason:
            # Apart, an array is a copy, but the student's `np.ndarray` is only a proxy.
            reason = "it may compare a type with a library's"
            needs = needs._replace(reason=reason, strength="guess")
        if any(isinstance(node, ast.alias) and node.name == "*" for node in code.nodes):
            # A name may come from that other module, so the student's need not have it.
            needs = needs._replace(required=tuple(sorted(self._exported & {*needs.required})))
        return needs._replace(standard_names=names, is_safe_apart=confirming.is_safe_apart)

    def _standard_names(self, file: str) -> dict[str, str]:
        """The builtins and the libraries' names, as the instructor's version of a file has them."""
        source = self._instructors.get(file, b"")
        if not source:  # Nothing shows whether the task is to write, say, `abs`.
            return {}
        names = {name: f"builtins.{name}" for name in vars(builtins) if name[0] != "_"}
        for name, imported in scope_of(parse_or_empty(source), "").items():
            names.pop(name, None)
            if len(imported) == 1 and min(imported).partition(".")[0] in SAFE_APART:
                names[name] = min(imported)
        return names

    def _origins(self, code: ResolvedNodes) -> set[Origin]:
        # If a module is named in a string, we cannot tell which attributes belong to it.
        names = code.loaded | {
            f"{it}.{name}" for it in code.strings & self._modules.keys() for name in code.attributes
        }
        pairs = (name.rpartition(".") for name in names)
        return {(module, name) for module, _, name in pairs if module in self._modules}

    def note_what_is_used(self, check: Check, evidence: CheckEvidence) -> None:
        """For `forbid`. The student's code could forge whatever the sandbox said about this."""
        code = self._code_of(check)
        evidence.reached.definitions, evidence.reached.members = (
            self._origins(code),
            code.attributes,
        )
        if any(name.startswith("doctest.") for name in code.loaded):
            evidence.reached.members = {
                ANY_MEMBER
            }  # The student's own examples may use any of them.
        words = {word.rpartition("/")[2] for text in code.strings for word in text.split()}
        runs_modules = "-m" in words or "run_module" in code.attributes
        for module, file in self._modules.items():
            if file.rpartition("/")[2] in words or (runs_modules and module in words):
                evidence.reached.programs.add(file)
        imported = {
            name.name for it in code.nodes if isinstance(it, ast.Import) for name in it.names
        }
        evidence.reached.imported = {
            self._modules[name] for name in imported & self._modules.keys()
        }

    def modules_imported_by(self, file: str) -> set[str]:
        """The student's modules that this file of checks, or a helper of it, imports anywhere."""
        dotted = {name for each in self._loaded_with(file) for _, name in each.imports}
        return {
            it for it in self._modules if any(f"{name}.".startswith(f"{it}.") for name in dotted)
        }

    def may_ask_reference(self, check: Check, function: Origin) -> bool:
        code = self._code_of(check)
        return "grader.assert_like_reference" in code.loaded and function in self._origins(code)


def _runs_with_its_owner(member: Statement) -> bool:
    return not isinstance(member.node, DEFINITIONS)
