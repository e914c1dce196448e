"""One submission's C or C++ code, as a `StudentCode`."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from grader.checks.student import guard
from grader.checks.student.console import CallConsole
from grader.checks.student.protocol import Answer, AskReference
from grader.checks.student.recording import Recording
from grader.checks.student.session import StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.compiled.syntax import module_of
from grader.languages.native.calling.operators import expression, symbol_of
from grader.languages.native.calling.types import Function
from grader.languages.native.calling.values import Unfit
from grader.model.evidence import AbortReason, Call
from grader.model.limits import Usage
from grader.model.values import LONGEST_TEXT, describe
from grader.sandbox.errors import ProcessStopped

from .built import BuiltSubmission, Failed
from .calls import Instance, Thrown
from .modules import Modules
from .shared import Shared

_NO_SANITIZERS = (
    "This machine's compiler has no working sanitizers, so a mistake such as reading past the end "
    "of an array may have gone unnoticed."
)


_UNSET_BYTE = r"\xfe"  # So the sandbox spells this byte, which is no text.


class NativeCode:
    def __init__(self, shared: Shared, session: StudentSession) -> None:
        self.shared = shared
        self.session = session
        self._modules = Modules(shared, session, self.call)
        self._console = CallConsole(session, lambda: False)

    @cached_property
    def _built(self) -> BuiltSubmission:
        """It is built on first use, since listing the checks needs no build."""
        session = self.session
        return BuiltSubmission(
            self.shared,
            self.shared.binaries,
            session.files,
            lambda: session.usage,
            self._modules.class_for,
        )

    @property
    def _is_built(self) -> bool:
        return "_built" in vars(self)

    def call(self, functions: list[Function], arguments: tuple[Any, ...]) -> Any:
        """Make a check's call, and record it. `functions` are the overloads of one name."""
        session, function = self.session, functions[0]
        session.sharing.note_lasting_use()
        session.hand_over(arguments)
        session.workdir.hand_over_all()
        recording = Recording() if session.is_secret else session.recording
        origin = (module_of(function.file), function.dotted_name)
        session.recording.ran_student_code = True
        session.recording.reached.definitions.add(origin)
        shown = arguments[1:] if function.kind in ("method", "get", "set") else arguments
        call = Call(_spelled(function, arguments), origin, len(shown), args=shown)
        try:
            result = recording.record(
                call, partial(self._built.call, functions, arguments, self._console)
            )
        except Failed as failed:
            session.abort(failed.reason)
        except Unfit as unfit:
            session.abort(
                AbortReason("uncrossable", f"`{function.text}` cannot be called: {unfit}")
            )
        if isinstance(result, Instance) and not result._label:
            vars(result)["_label"] = recording.name_result(call)
        return result

    # The rest implements `StudentCode`.

    @property
    def has_crashed(self) -> bool:
        return self._is_built and self._built.has_crashed

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        guard.install()
        with self._modules.installed():
            yield

    def begin_check(self, function: Any) -> None:
        self._console.reads_at_end = 0

    def end_check(self) -> None:
        if self._is_built:
            found = [_NO_SANITIZERS] if self.shared.toolchain.lacks_sanitizers else []
            found += [*self._built.build.warnings, *self._built.take_warnings()]
            recording = self.session.recording
            recording.unset = self._built.build.unset
            is_filled = self.shared.setup.build.sanitize == "fail"
            output = recording.dialogue.output if recording.dialogue else recording.printed
            recording.printed_unset_memory = is_filled and _UNSET_BYTE in output
            warnings = self.session.recording.warnings
            warnings += [each for each in found if each not in warnings]

    def end_process(self) -> None:
        if self._is_built:
            self._built.end()

    def run_program(self, run: ProgramRun, terminal: Terminal) -> int | AbortReason:
        if run.replace:
            return AbortReason("uncrossable", "`replace` works only for Python programs")
        terminal.dialogue.command = " ".join([f"./{Path(run.file).stem}", *run.args])
        self.session.workdir.hand_over_all()
        try:
            return self._built.run_program(run, terminal, self.session.is_traced)
        except Failed as failed:
            return failed.reason

    def reason_for(self, error: BaseException) -> AbortReason | None:
        if not isinstance(error, Thrown):
            return None
        places = self._built.places_at(error.binary, error.addresses)
        return AbortReason("exception", str(error), places, error.cpp_name)

    def owns(self, value: Any) -> bool:
        return isinstance(value, Instance)

    @contextlib.contextmanager
    def describing(self, compared: list[Any]) -> Iterator[Callable[[Any], str]]:
        yield partial(describe, most=LONGEST_TEXT)

    def recorded(self, function: Any) -> Any:
        return function  # A proxy records every call.

    @contextlib.contextmanager
    def reference_for(self, function: Any) -> Iterator[AskReference]:
        functions, shared = getattr(function, "functions", None), self.shared
        if functions is None:
            raise TypeError(
                "assert_like_reference needs a function imported from the student's file"
            )
        if shared.setup.reference is None:
            self.session.abort(AbortReason("fault", "it needs a solution in reference/"))
        usage, binaries = [Usage(shared.setup.limits)], shared.reference_binaries
        binaries.sandbox.wait_until_ready()
        binaries.sandbox.workdir.reset(shared.setup.reference)
        work = BuiltSubmission(
            shared, binaries, shared.setup.reference, lambda: usage[0], self._modules.class_for
        )

        def answer(arguments: tuple[Any, ...]) -> Answer:
            usage[0], arguments = Usage(shared.setup.limits), copy.deepcopy(arguments)
            try:
                return Answer(
                    work.call(functions, arguments, Terminal(ProgramRun("", []))), arguments
                )
            except Thrown as error:
                return Answer(None, arguments, type(error).__name__)
            except (Failed, Unfit) as error:
                raise ProcessStopped("fault", f"the reference could not answer ({error})") from None

        try:
            yield answer
        finally:
            work.end()


def _spelled(function: Function, arguments: tuple[Any, ...]) -> str:
    texts = [describe(each) for each in arguments]
    match function.kind:
        case "get":
            return f"{texts[0]}.{function.name}"
        case "set":
            return f"{texts[0]}.{function.name} = {texts[1]}"
        case "get global":
            return function.dotted_name
        case "set global":
            return f"{function.dotted_name} = {texts[0]}"
        case "print":
            return f"cout << {texts[0]}"
        case "operator":
            return expression(symbol_of(function), texts)
        case "method":
            return f"{texts[0]}.{function.name}({', '.join(texts[1:])})"
    return f"{function.dotted_name}({', '.join(texts)})"
