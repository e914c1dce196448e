"""The sandboxes of a C or C++ assignment, and what all its submissions have in common."""

import ast
import re
from functools import cached_property
from typing import Any

from grader.checks.source.parsing import imported_names
from grader.checks.source.statements import CheckFiles
from grader.checks.student.protocol import StudentCode
from grader.checks.student.runtime import Runtime
from grader.checks.student.session import StudentSession
from grader.languages.compiled.syntax import module_of, sources_in
from grader.languages.compiled.tools import require_linux
from grader.languages.native.running.binary_sandbox import BinarySandbox
from grader.languages.protocol import Setup
from grader.model.check import Check
from grader.model.submission import Files

from .building.cache import Builds
from .building.toolchain import Toolchain
from .calling.adapters import adapters_for
from .calling.declarations import Declarations
from .frameworks.suite import NativeSuite
from .running.code import NativeCode


class NativeRuntime(Runtime):
    can_trace = True
    together = None

    def __init__(self, setup: Setup) -> None:
        """Raises UsageError if this machine cannot build the assignment."""
        require_linux("C and C++")
        self.setup = setup
        self.check_files = CheckFiles(setup.checks, {})
        checks = self.check_files.sources.values()
        self._words = set(re.findall(r"\w+", b"\n".join(checks).decode()))
        stems = set(map(module_of, sources_in(dict.fromkeys(setup.expected_files, b""))))
        self.modules = stems.intersection(name for it in checks for name in imported_names(it))
        self.declarations = Declarations(setup.template, setup.reference or {})
        self.adapters = adapters_for(self.declarations, self._words if self.modules else ())
        self.frameworks = self._suite = NativeSuite(self, self.check_files)
        self.toolchain = Toolchain(setup, self._suite.files)
        self.binaries = BinarySandbox(setup, self.toolchain)
        self.sandboxes = [self.binaries.sandbox, self.toolchain.tools.sandbox]
        try:
            self.toolchain.prepare(self.binaries.can_start)
        except BaseException:
            for sandbox in self.sandboxes:
                sandbox.close()
            raise
        self.builds = Builds(setup, self.toolchain, self.adapters)

    @cached_property
    def reference_binaries(self) -> BinarySandbox:
        """The reference needs one of its own, or the student's code could read its binary."""
        binaries = BinarySandbox(self.setup, self.toolchain)
        self.sandboxes.append(binaries.sandbox)
        return binaries

    # The rest implements `Runtime`.

    @property
    def tools(self) -> str:
        return self.toolchain.identity

    @property
    def system_packages(self) -> list[str]:
        compiler = self.setup.build.compiler.replace("clang++", "clang").replace("gcc", "g++")
        return [compiler or "g++", *self._suite.system_packages]

    @property
    def placeholders(self) -> Files:
        return self.setup.template

    def prepare_check_file(self, tree: ast.Module) -> dict[str, Any]:
        if "assert_like_reference" in self._words and self.setup.reference:
            self.reference_binaries  # noqa: B018  It must start now, to outlive each fork.
        return {}

    def code_for(self, session: StudentSession) -> StudentCode:
        return NativeCode(self, session)

    def with_needs(self, checks: list[Check]) -> list[Check]:
        return checks
