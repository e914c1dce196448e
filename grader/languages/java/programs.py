"""One submission's Java code, as a `StudentCode`. A check in Python can only run its programs."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NoReturn

from grader.checks.student import guard
from grader.checks.student.session import StudentSession
from grader.console.terminal import ProgramRun, Terminal
from grader.languages.compiled.frameworks.suite import BuildError
from grader.languages.compiled.syntax import module_of
from grader.languages.compiled.tools import why_stopped
from grader.model.evidence import AbortReason
from grader.model.submission import Files
from grader.model.suffixes import why_not_runnable
from grader.model.values import LONGEST_TEXT, describe
from grader.sandbox.errors import ProcessStopped

from .building import Build, Shared, build
from .jvm import Jvm, Launch, places_in, reason_for_exception, reason_for_stop
from .packages import qualified


class JavaCode:
    has_crashed = False

    def __init__(self, shared: Shared, launcher: Files, session: StudentSession) -> None:
        self._shared = shared
        self._launcher = launcher
        self._session = session
        self._build_of = cache(self._build)

    def _build(self, file: str) -> Build:
        try:
            return build(self._shared, self._session.files, [file], {}, [])
        except ProcessStopped as stop:
            return Build({}, [BuildError(why_stopped(stop))], {}, [])

    def run_program(self, run: ProgramRun, terminal: Terminal) -> int | AbortReason:
        if problem := why_not_runnable(run.file, self._shared.setup.wanted):
            return AbortReason("uncrossable", problem)
        if run.replace or run.seed is not None:
            detail = "`seed` and `replace` do not work for Java. Give the program a seed in `args`"
            return AbortReason("uncrossable", detail)
        name = module_of(run.file)
        terminal.dialogue.command = " ".join(["java", name, *run.args])
        if run.file not in self._session.files:
            return AbortReason("no file", file=run.file)
        classes, errors, work, notes = self._build_of(run.file)
        self._session.recording.warnings += notes
        if errors:
            return replace(errors[0].reason)
        main = qualified(run.file, work[run.file], name)
        if f"{main.replace('.', '/')}.class" not in classes:
            return AbortReason("no name", f"class {name}", file=run.file)
        arguments = (main, "piped" if terminal.is_piped else "typed", *run.args)
        stdin = terminal.input.encode(errors="replace") if terminal.is_piped else b""
        return self._run(
            Launch("Program", self._launcher, classes, [], arguments, stdin), terminal, work
        )

    def _run(self, launch: Launch, terminal: Terminal, work: Files) -> int | AbortReason:
        usage = self._session.usage
        try:
            jvm = Jvm(self._shared.jvm, launch, terminal)
            message = jvm.exchange(None, usage)
        except ProcessStopped as stop:
            return reason_for_stop(stop, work, usage.limits)
        jvm.end()
        match message:
            case ["no main"]:
                main = "public static void main(String[] args)"
                return AbortReason("no name", main, file=terminal.dialogue.file)
            case ["threw", "java.util.NoSuchElementException", _, frames, "Scanner"] if (
                terminal.has_run_out
            ):
                return AbortReason("input", places=places_in(frames, work))
            case ["threw", name, text, frames, _]:
                return reason_for_exception(name, text, places_in(frames, work))
        return AbortReason("garbled")

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        guard.install()
        yield

    @contextlib.contextmanager
    def describing(self, compared: list[Any]) -> Iterator[Callable[[Any], str]]:
        yield partial(describe, most=LONGEST_TEXT)

    def reference_for(self, function: Any) -> NoReturn:
        raise TypeError("assert_like_reference does not work for Java. Use a JUnit test")

    # No object or exception of the student's reaches a check, so the rest has nothing to do.

    def begin_check(self, function: Any) -> None:
        return

    def end_check(self) -> None:
        return

    def end_process(self) -> None:
        return

    def reason_for(self, error: BaseException) -> None:
        return

    def owns(self, value: Any) -> bool:
        return False

    def recorded(self, function: Any) -> Any:
        return function
