"""Java's implementation of `Language`."""

from grader.checks.student.runtime import Runtime
from grader.languages.compiled.language import CompiledLanguage
from grader.languages.protocol import Explainer, Setup
from grader.model.submission import Files
from grader.model.suffixes import JAVA_SUFFIXES

from .explainer import JavaExplainer
from .runtime import JavaRuntime


class Java(CompiledLanguage):
    name = "Java"
    suffixes = JAVA_SUFFIXES

    def start(self, setup: Setup) -> Runtime:
        return JavaRuntime(setup)

    def explainer(self, files: Files, stubs: Files, reference: Files) -> Explainer:
        return JavaExplainer(files, stubs, reference)
