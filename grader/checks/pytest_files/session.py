"""One pytest session that collects and runs check files again and again.

Starting pytest costs more than grading a submission, and it offers no public way to reuse
a session. Every use of its private parts is in this file.
"""

import contextlib
import inspect
import itertools
import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
import pytest_timeout
from _pytest.config import _prepareconfig
from _pytest.mark.expression import Expression

from .asserts import failing_on_false
from .process_state import Discard

if sys.version_info < (3, 11):
    from exceptiongroup import BaseExceptionGroup

# These plugins only report, debug or cache.
_UNUSED_PLUGINS = (
    "cacheprovider", "debugging", "doctest", "faulthandler", "pastebin", "setuponly",
    "setupplan", "stepwise", "threadexception", "unraisableexception", "warnings",
)  # fmt: skip


# It gets each exception, the reason if that was a skip, and whether a fixture raised it.
OnException = Callable[[BaseException, str | None, bool], None]
WideScope = Callable[[], contextlib.AbstractContextManager[None]]


class _TemporaryFolders:
    """Temporary folders inside the working directory, so that the student's code can use them."""

    def __init__(self, workdir: Path) -> None:
        self._workdir = workdir

    @pytest.fixture
    def tmp_path(self) -> Path:
        paths = (self._workdir / f"tmp_path{number or ''}" for number in itertools.count())
        path = next(path for path in paths if not path.exists())
        path.mkdir()
        return path

    @pytest.fixture(scope="session")
    def tmp_path_factory(self, pytestconfig: pytest.Config) -> pytest.TempPathFactory:
        factory = pytest.TempPathFactory.from_config(pytestconfig, _ispytest=True)
        factory._basetemp = self._workdir / "tmp_paths"
        factory._basetemp.mkdir(exist_ok=True)
        return factory


class PytestSession:
    def __init__(self, checks: Path, workdir: Path, timeout: float, plugins: Sequence[str]) -> None:
        self._checks = checks
        self._timeout = timeout
        self._wide_scope: WideScope = contextlib.nullcontext
        self.on_wide_fixture: Callable[[Any], None] = lambda value: None
        self._on_exception: OnException = lambda *_: None
        # With this, no other settings file is read. A pytest that a check starts must not find it.
        settings = workdir.parent / f"settings-{os.getpid()}.ini"
        settings.write_text("[pytest]\nmarkers =\n hint\n weight\n")
        unused = [f"no:{name}" for name in _UNUSED_PLUGINS if name not in plugins]
        arguments = [
            *("-c", str(settings), "--rootdir", str(checks), "--noconftest", "--capture=no"),
            *("--assert=plain", "--disable-plugin-autoload", "-qq", "--tb=no", str(checks)),
            *(f"--timeout={timeout}", "--timeout-disable-debugger-detection"),
            *(word for name in (*unused, *plugins) for word in ("-p", name)),
        ]
        with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(Discard()):
            for name in [name for name in os.environ if name.startswith("PYTEST_")]:
                patch.delenv(name)
            self._config = _prepareconfig(arguments, [pytest_timeout, self])
            vars(self._config.option).update(trace=False, usepdb=False)
            self._config._do_configure()
            self._timer = pytest_timeout.get_env_settings(self._config)
        self._session = pytest.Session.from_config(self._config)
        self._config.hook.pytest_sessionstart(session=self._session)
        self._config.pluginmanager.register(_TemporaryFolders(workdir))
        self._known_conftests: set[str | None] = set()

    def close(self) -> None:
        self._config._ensure_unconfigure()

    @contextlib.contextmanager
    def for_file(self, wide_scope: WideScope) -> Iterator[None]:
        """Afterwards, every fixture and conftest that the file brought is torn down and forgotten.

        `wide_scope` is entered around the set-up of each fixture that is wider than one check.
        """
        self._wide_scope = wide_scope
        manager, plugins = self._session._fixturemanager, self._config.pluginmanager
        tables = {name: table for name, table in vars(manager).items() if type(table) is dict}
        saved = {name: _copied(table) for name, table in tables.items()}
        registered = plugins.get_plugins()
        try:
            yield
        finally:
            # Fixtures are left only if a crash cut the file short, and that is already recorded.
            with contextlib.suppress(Exception, pytest.fail.Exception, BaseExceptionGroup):
                self._session._setupstate.teardown_exact(None)
            for plugin in plugins.get_plugins() - registered:
                plugins.unregister(plugin)
            for name, table in tables.items():
                table.clear()
                table.update(saved[name])

    def add_conftest(self, module: ModuleType) -> None:
        if module.__file__ in self._known_conftests:  # An option can be declared only once.
            vars(module).pop("pytest_addoption", None)
        self._known_conftests.add(module.__file__)
        self._config.pluginmanager.register(module, f"fairdeal-conftest-{id(module)}")

    def import_file(self, file: str) -> pytest.Module:
        """Raises what the import raises."""
        module = pytest.Module.from_parent(self._session, path=self._checks / file, nodeid=file)
        try:
            module.obj  # noqa: B018
        except pytest.Collector.CollectError as error:
            raise error.__cause__ or error from None
        return module

    @contextlib.contextmanager
    def timed(self) -> Iterator[None]:
        """By itself pytest-timeout guards only running checks. This covers importing them."""
        self._config.hook.pytest_timeout_set_timer(item=self._session, settings=self._timer)
        try:
            yield
        finally:
            self._config.hook.pytest_timeout_cancel_timer(item=self._session)

    def collect(self, module: pytest.Module) -> dict[str, pytest.Item]:
        items = list(_items(module))
        self._config.hook.pytest_collection_modifyitems(
            session=self._session, config=self._config, items=items
        )
        for item in items:
            # pytest must not print a student's values, and nobody reads its tracebacks.
            vars(item).update(repr_failure=_no_traceback, _repr_failure_py=_no_traceback)
            # With a check's own shorter timeout, a busy machine would cost the student points.
            if item.get_closest_marker("timeout"):
                item.add_marker(pytest.mark.timeout(self._timeout), append=False)
        return {item.nodeid: item for item in items}

    def run(
        self, item: pytest.Item, next_item: pytest.Item | None, on_exception: OnException
    ) -> None:
        self._on_exception = on_exception
        if isinstance(item, pytest.Function) and not inspect.iscoroutinefunction(item.obj):
            item.obj = failing_on_false(item.obj)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=next_item)

    def reports_a_failure(self, must_fail: Callable[[], None]) -> bool:
        """Run a function as a check, with no fixtures."""
        item = pytest.Function.from_parent(self._session, name="test_control", callobj=must_fail)
        vars(item).update(repr_failure=_no_traceback, _repr_failure_py=_no_traceback)
        item.fixturenames = []
        errors: list[BaseException] = []
        self.run(item, None, lambda error, *_: errors.append(error))
        return any(type(error) is AssertionError for error in errors)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        if fixturedef.scope == "function":
            return (yield)
        with self._wide_scope():
            value = yield
        self.on_wide_fixture(value)
        return value

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not report.passed:
            error = call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr))
            reason = getattr(report, "wasxfail", None)
            if report.skipped and reason is None:
                reason = str(error)
            self._on_exception(error, reason if report.skipped else None, call.when != "call")
        return report


def keyword_matcher(expression: str) -> Callable[[str], bool]:
    """pytest's `-k`, for one text. Raises SyntaxError."""
    compiled = Expression.compile(expression)
    return lambda text: compiled.evaluate(lambda word, /, **_: word.lower() in text.lower())


def _items(collector: pytest.Collector) -> Iterator[pytest.Item]:
    for node in collector.collect():
        if isinstance(node, pytest.Item):
            yield node
        else:
            yield from _items(node)


def _copied(value: Any) -> Any:
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    return value[:] if type(value) is list else value


def _no_traceback(*args: Any, **kwargs: Any) -> str:
    return ""
