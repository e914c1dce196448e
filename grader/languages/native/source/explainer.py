"""C and C++'s implementation of `Explainer`."""

import re

from grader.languages.compiled.explainer import TreeExplainer
from grader.languages.protocol import Diagnosis
from grader.model.evidence import AbortReason, Call
from grader.model.result import Line

from .compile_errors import in_plain_words

_ADVICE = {
    "bounds": "With n items, the indexes go from 0 to n - 1.",
    "freed": "Memory must not be used after `free` or `delete`.",
    "freed twice": "Do two pointers share it, as after copying an object that holds one?",
    "leak": "Each `malloc` needs a `free`, and each `new` a `delete`.",
    "scope": "A local variable ends with its block, so no pointer to it may be kept.",
    "null": "Check that a pointer is not null before you follow it.",
    "recursion": "Does every call get closer to a case that stops?",
    "stack": "Is a local array too large?",
    "overflow": "A wider type, such as `long long`, holds larger numbers.",
    "return": "Every way through the function needs a `return`.",
}
_MISSING = (
    r"no member named '(\w+)'|'(\w+)' (?:was not declared|does not name|is not a member)"
    r"|undeclared identifier '(\w+)'|undefined reference to ['`]([\w:]+)"
)


class NativeExplainer(TreeExplainer):
    def explain_abort(
        self, abort: AbortReason, general: Diagnosis, trace: list[Line], last_call: Call | None
    ) -> Diagnosis:
        sentence, addition = general.sentence, ""
        if abort.is_in_test:
            if missing := re.search(_MISSING, abort.detail):
                name = missing.expand(r"\1\2\3\4").replace("::", ".")
                addition = self._misspelt(name)
        elif abort.cause == "compile":
            at = f" at {trace[-1].file}, line {trace[-1].number}" if trace else ""
            if plain := in_plain_words(abort.detail, trace[-1].text if trace else ""):
                sentence = f"Your code does not compile{at}. {plain}"
        elif abort.cause == "finding":
            addition = _ADVICE.get(abort.exception, "")
        elif abort.cause == "no name":
            addition = self._misspelt(abort.detail)
        return general._replace(sentence=f"{sentence} {addition}".strip())
