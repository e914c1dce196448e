"""C and C++'s implementation of `Explainer`."""

import re

from grader.languages.compiled.explainer import TreeExplainer
from grader.languages.protocol import Diagnosis
from grader.model.evidence import AbortReason, Call
from grader.model.result import Line

from . import slips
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
    "overflow": "Does each variable there have a value yet, and is its type wide enough?",
    "return": "Every way through the function needs a `return`.",
}
_READS_A_STRING = r"%s|\b(str(len|cpy|cat|cmp)|f?puts)\b"
_MISSING = (
    r"no member named '(\w+)'|'(\w+)' (?:was not declared|does not name|is not a member)"
    r"|undeclared identifier '(\w+)'|undefined reference to ['`]([\w:]+)"
)


class NativeExplainer(TreeExplainer):
    def find_slip(self, file: str, function: str) -> Diagnosis | None:
        return slips.behind_wrong_answer(self._files, file, function)

    def explain_abort(
        self, abort: AbortReason, general: Diagnosis, trace: list[Line], last_call: Call | None
    ) -> Diagnosis:
        if abort.cause == "no name":
            return self._with_guess(general, abort.detail)
        if abort.is_in_test:
            missing = re.search(_MISSING, abort.detail)
            name = missing.expand(r"\1\2\3\4").replace("::", ".") if missing else ""
            if name:  # The compiler would suggest changing the test.
                sentence = f"This test uses `{name}`, which it cannot find in your code."
                general = general._replace(sentence=sentence)
            return self._with_guess(general, name)
        if abort.cause == "compile":
            return self._explain_compile_error(abort, general, trace[-1] if trace else None)
        found = self._behind_stop(abort, trace) or Diagnosis(None, _ADVICE.get(abort.exception, ""))
        sentence = f"{general.sentence} {found.sentence}".strip()
        return general._replace(sentence=sentence, mistake=found.mistake or general.mistake)

    def _explain_compile_error(
        self, abort: AbortReason, general: Diagnosis, line: Line | None
    ) -> Diagnosis:
        if found := slips.behind_compile_error(self._files, abort.detail, line):
            assert found.place is not None
            at = f"{found.place.file}, line {found.place.line}"
            return general._replace(
                sentence=f"Your code does not compile. See {at}. {found.sentence}",
                place=found.place,
                mistake=found.mistake,
            )
        if plain := in_plain_words(abort.detail, line.text if line else ""):
            at = f" at {line.place}" if line else ""
            return general._replace(sentence=f"Your code does not compile{at}. {plain}")
        return general

    def _behind_stop(self, abort: AbortReason, trace: list[Line]) -> Diagnosis | None:
        if not trace:
            return None
        if abort.exception == "mismatch":
            return slips.destructor_not_virtual(self._files)
        if abort.exception in ("freed", "freed twice"):
            return slips.copied_without_its_memory(self._files)
        if abort.exception == "bounds" and re.search(_READS_A_STRING, trace[-1].text):
            return Diagnosis(None, "A string must fit in its array, and end with `'\\0'`.")
        if abort.cause == "finding":
            return slips.scanf_without_address(self._files, trace[-1].file, trace[-1].number)
        loops = [loop for line in trace for loop in self._loops_at(line)]
        return slips.failed_input(loops) if abort.cause in ("cpu", "output", "input") else None
