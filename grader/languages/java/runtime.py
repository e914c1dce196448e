"""The sandboxes of a Java assignment, and what all its submissions have in common."""

import ast
from typing import Any

from grader.checks.source.statements import CheckFiles
from grader.checks.student.protocol import StudentCode
from grader.checks.student.runtime import Runtime
from grader.checks.student.session import StudentSession
from grader.languages.compiled.tools import require_linux
from grader.languages.protocol import Setup
from grader.model.check import Check
from grader.model.submission import Files

from .jars import lacking
from .jdk import Jdk
from .junit import JUnitSuite
from .jvm import JvmSandbox
from .packages import expected_packages
from .programs import JavaCode


class JavaRuntime(Runtime):
    """It is also the `Shared` of `building`."""

    can_trace = False
    together = None

    def __init__(self, setup: Setup) -> None:
        """Raises UsageError if this machine cannot build the assignment."""
        require_linux("Java")
        self.setup = setup
        self.check_files = CheckFiles(setup.checks, {})
        paths = sorted(setup.checks.with_name("lib").glob("*.jar"))
        self.jars: Files = {path.name: path.read_bytes() for path in paths}
        self.frameworks = self._suite = JUnitSuite(self, self.check_files)
        self.packages = expected_packages(setup, self._suite.sources)
        self.jdk = Jdk(setup)
        self.jvm = JvmSandbox(setup, self.jdk, self.jars)
        self.sandboxes = [self.jvm.sandbox, self.jdk.tools.sandbox]
        try:
            self._launcher = self.jdk.launcher("Program", {}, [])
        except BaseException:
            for sandbox in self.sandboxes:
                sandbox.close()
            raise

    @property
    def tools(self) -> str:
        return self.jdk.identity

    @property
    def system_packages(self) -> list[str]:
        libraries = lacking(b"\n".join(self._suite.sources.values()), self.jars)
        return ["default-jdk-headless", *(library.package for library in libraries)]

    @property
    def placeholders(self) -> Files:
        return self.setup.template

    def prepare_check_file(self, tree: ast.Module) -> dict[str, Any]:
        return {}

    def code_for(self, session: StudentSession) -> StudentCode:
        return JavaCode(self, self._launcher, session)

    def with_needs(self, checks: list[Check]) -> list[Check]:
        return checks
