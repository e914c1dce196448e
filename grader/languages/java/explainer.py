"""Java's implementation of `Explainer`."""

import re

from grader.languages.compiled.explainer import TreeExplainer
from grader.languages.compiled.syntax import parse, tokens_of
from grader.languages.protocol import Diagnosis
from grader.model.evidence import AbortReason, Call
from grader.model.result import Line

from .compile_errors import in_plain_words

_INDEXES = "With n items, the indexes go from 0 to n - 1."
_ADVICE = {
    "ArrayIndexOutOfBoundsException": _INDEXES,
    "StringIndexOutOfBoundsException": _INDEXES,
    "IndexOutOfBoundsException": _INDEXES,
    "NullPointerException": "Something there is `null`, which stands for no object at all.",
    "StackOverflowError": "Does every call get closer to a case that stops?",
    "InputMismatchException": "The next thing in the input is not of the type that this reads.",
    "NumberFormatException": "That text is not a number of this type.",
    "ConcurrentModificationException": "A collection must not change while a loop goes through it.",
}


class JavaExplainer(TreeExplainer):
    def explain_abort(
        self, abort: AbortReason, general: Diagnosis, trace: list[Line], last_call: Call | None
    ) -> Diagnosis:
        sentence, addition = general.sentence, ""
        if abort.cause == "compile" and (plain := in_plain_words(abort.detail, abort.is_in_test)):
            at = f" at {trace[-1].place}" if trace else ""
            subject = (
                "This test does not compile with your code"
                if abort.is_in_test
                else "Your code does not compile"
            )
            sentence = f"{subject}{at}. {plain}"
            if not trace and (missing := re.search(r"symbol: method (\w+)", abort.detail)):
                return self._with_guess(general._replace(sentence=sentence), missing[1])
        elif abort.cause == "exception":
            addition = _ADVICE.get(abort.exception, "")
        elif abort.cause == "input":
            addition = self._several_scanners()
        return general._replace(sentence=f"{sentence} {addition}".strip())

    def _several_scanners(self) -> str:
        code = " ".join(" ".join(tokens_of(parse(*each))) for each in self._files.items())
        if code.count("new Scanner ( System . in )") < 2:
            return ""
        return "It makes several `Scanner`s, and one may take input that another needs."
