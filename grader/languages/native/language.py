"""C and C++'s implementation of `Language`."""

from grader.checks.student.runtime import Runtime
from grader.languages.compiled.language import CompiledLanguage
from grader.languages.protocol import Explainer, Setup
from grader.model.submission import Files
from grader.model.suffixes import NATIVE_SUFFIXES

from .runtime import NativeRuntime
from .source.explainer import NativeExplainer


class Native(CompiledLanguage):
    name = "C or C++"
    suffixes = NATIVE_SUFFIXES

    def start(self, setup: Setup) -> Runtime:
        return NativeRuntime(setup)

    def explainer(self, files: Files, stubs: Files, reference: Files) -> Explainer:
        return NativeExplainer(files, stubs, reference)
