"""Run a doctest among the names of the student's module."""

import ast
import contextlib
import doctest
import io
import pkgutil
import re
import sys
from importlib import import_module
from typing import Any

from grader.checks import CHECK_MARK
from grader.checks.source.parsing import parse_or_empty
from grader.checks.source.reach import trees_of
from grader.checks.student.recording import Recording
from grader.checks.student.session import StudentSession
from grader.model.check import Check
from grader.model.evidence import AbortReason, Call, Failure, Sides, Sign
from grader.model.values import Opaque, Snapshots, repeatable
from grader.text import shorten

from .asserts import AssertWatcher

# NumPy 2 writes np.True_ and np.float64(0.5) where the examples of older courses have True and 0.5.
_NUMPY_SCALAR = r"np\.(?:(True|False)_|\w+\(([^()]*)\))"
_PARSER = doctest.DocTestParser()


class _Checker(doctest.OutputChecker):
    def __init__(self, check: Check) -> None:
        self._check = check
        self.accepts_anything = False

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        matches = super().check_output
        got = without_debugging(self._check, got)
        plain = re.sub(_NUMPY_SCALAR, r"\1\2", got)
        # ok writes an exception without its module.
        plain = plain.removeprefix(f"{self._check.module}.")
        is_right = matches(want, got, optionflags) or matches(want, plain, optionflags)
        return is_right or self.accepts_anything


def without_debugging(check: Check, output: str) -> str:
    """ok leaves out these lines, and its courses teach students to debug with them."""
    return re.sub(r"(?im)^DEBUG[: ].*\n", "", output) if check.ok_parts else output


class ExampleRunner(doctest.DebugRunner):
    """Stops at the first wrong example. The report shows the examples in place of the calls."""

    def __init__(self, check: Check, test: doctest.DocTest) -> None:
        """Make it while the examples are still as the instructor wrote them."""
        self._outputs = _Checker(check)
        super().__init__(self._outputs, verbose=False, optionflags=doctest.ELLIPSIS)
        self._check = check
        self._sources = [example.source for example in test.examples]
        self.calls: list[Call] = []
        self.shown = ""  # The last example's value, as against what it printed.

    def report_start(self, out: Any, test: doctest.DocTest, example: doctest.Example) -> None:
        number = next(at for at, each in enumerate(test.examples) if each is example)
        source = self._sources[number]
        called = re.match(r"(\w+)\(", source)
        self.calls.append(Call(source.strip(), called and (self._check.module, called[1]), 0))
        self.shown, shows_values = "", True
        if self._check.ok_parts:
            setup, own, _ = (len(_PARSER.get_examples(part)) for part in self._check.ok_parts)
            # ok ignores what a line of set-up gives, and shows no value from inside a statement.
            self._outputs.accepts_anything = not example.want and not 0 <= number - setup < own
            shows_values = _is_expression(source)
        sys.displayhook = self._show if shows_values else lambda value: None

    def _show(self, value: object) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as text:
            sys.__displayhook__(value)
        self.shown += text.getvalue()
        sys.stdout.write(text.getvalue())

    def report_unexpected_exception(
        self, out: Any, test: doctest.DocTest, example: doctest.Example, exc_info: Any
    ) -> None:
        if example.want.strip() != exc_info[0].__name__:  # In ok, the name alone expects it.
            super().report_unexpected_exception(out, test, example, exc_info)

    def show_examples(self, recording: Recording) -> None:
        live = recording.live_calls
        self.calls[-1].argument_count = live[-1].argument_count if live else 0
        if live and live[-1].text == self.calls[-1].text:
            self.calls[-1].trace = live[-1].trace
        live.clear()
        live.extend(self.calls)
        recording.live_call_count = len(self.calls)


def _is_expression(source: str) -> bool:
    body = parse_or_empty(source.encode()).body
    return len(body) == 1 and isinstance(body[0], ast.Expr)


def run_examples(session: StudentSession, check: Check) -> None:
    """Records a wrong output as the failure. An unexpected exception is raised again."""
    module, names = import_module(check.module), {CHECK_MARK: AssertWatcher()}
    test = _PARSER.get_doctest(check.examples, names, check.id, check.source, 0)
    _bind_names(session, check, module, test)
    recording = session.recording
    recording.ran_student_code = True
    runner = ExampleRunner(check, test)
    if session.watch:
        for example in test.examples:
            example.source = session.watch.rewritten(example.source, test.globs)
    try:
        runner.run(test, clear_globs=False)
    except doctest.DocTestFailure as wrong:
        got = repeatable(without_debugging(check, wrong.got))
        recording.failure = failure_of(runner, wrong.example, got)
    except doctest.UnexpectedException as unexpected:
        error = unexpected.exc_info[1]
        if type(error) is NameError and error.name and not session.code.reason_for(error):
            file = f"{check.module.replace('.', '/')}.py"
            session.abort(AbortReason("no name", error.name, file=file))
        raise error from None
    finally:
        if runner.calls:
            runner.show_examples(recording)


def _bind_names(session: StudentSession, check: Check, module: Any, test: doctest.DocTest) -> None:
    """The names come from the student's module, which could redefine `len` or `np`."""
    standard = dict(check.needs.standard_names)
    for name in names_in(test.examples):
        if name in standard and session.is_confirming:
            with contextlib.suppress(ImportError, AttributeError):
                test.globs[name] = pkgutil.resolve_name(standard[name])
                continue
        with contextlib.suppress(AttributeError):
            test.globs[name] = value = getattr(module, name)
            if name in standard and session.watch:
                session.watch.note_standard_name(name, standard[name], value)
            elif name in standard:
                session.recording.signs.add(Sign("shadowed", name))


def names_in(examples: list[doctest.Example]) -> list[str]:
    nodes = (node for tree in trees_of(examples) for node in ast.walk(tree))
    return sorted({node.id for node in nodes if isinstance(node, ast.Name)})


def failure_of(runner: ExampleRunner, example: doctest.Example, got: str) -> Failure:
    call, shown = runner.calls[-1], repeatable(runner.shown)
    want = example.want.replace(doctest.BLANKLINE_MARKER, "")
    if example.exc_msg:
        last_line = got.strip().rpartition("\n")[2]
        did = f"it raised {last_line}" if got.startswith("Traceback") else "it did not"
        return Failure(
            "DocTestFailure", f"`{call.text}` should raise {example.exc_msg.strip()}, but {did}."
        )
    printed = got.removesuffix(shown)
    if printed and want == shown:
        text = shorten(printed.strip(), 200)
        return Failure(
            "DocTestFailure",
            f'`{call.text}` printed "{text}", but this example expects no printing.',
        )
    if printed or want.count("\n") > 1:
        sides = Sides("==", got, want, call.text)
    else:
        sides = Sides("==", _value_of(got), _value_of(want), call.text, returned_by=call)
    return Failure("DocTestFailure", sides=sides)


def _value_of(output: str) -> Any:
    """The value that Python's prompt shows in this way, so that the report can compare the two."""
    with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = ast.literal_eval(output) if len(output) < 10_000 else None
        if value is not None and f"{value!r}\n" == output:
            return Snapshots(repr).take(value)
    return Opaque(output.removesuffix("\n")) if output else None
