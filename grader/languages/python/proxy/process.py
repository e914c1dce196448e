"""The grader's end of the conversation with a student's process. Nothing received is trusted."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, Protocol

from msgspec import ValidationError

from grader.languages.python.exceptions import Raised
from grader.languages.python.wire.decode import SharedProxies
from grader.languages.python.wire.lending import is_mock
from grader.languages.python.wire.peer import CALLS, Peer, apply, is_operation
from grader.model.limits import Place, Usage
from grader.model.values import repeatable
from grader.sandbox.channel import MAX_MESSAGE
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.interpreter import Started
from grader.sandbox.process import SandboxProcess
from grader.sandbox.sandbox import Sandbox, can_fork

from .stack_dump import places_in

_RAISED = "__fairdeal_raised__"
_OPEN_PRIVATE_NAMES = ("_fields", "_asdict", "_replace", "__name__", "__qualname__", "__doc__")
_MAX_RECEIVED_BYTES = 8 * MAX_MESSAGE


def raised_by_student(error: BaseException) -> Raised | None:
    return object.__getattribute__(error, "__dict__").get(_RAISED)  # type: ignore[no-any-return]


class Console(Protocol):
    """The screen and keyboard of a student's process."""

    def write(self, text: str, is_error: bool) -> None: ...

    def read_line(self, places: list[Place]) -> str: ...

    def on_replaced_call(self, name: str, ran_out: bool, places: list[Place]) -> None: ...


class Owner(Protocol):
    """Whoever started the process."""

    shared_proxies: SharedProxies

    @property
    def usage(self) -> Usage: ...

    def operate(
        self, perform: Callable[..., Any], name: str, target: Any, /, *args: Any, **keywords: Any
    ) -> Any:
        """Every operation on a proxy passes through here. `perform` carries it out."""

    def stopped(self, stop: ProcessStopped) -> NoReturn: ...


class StudentProcess(Peer):
    def __init__(
        self,
        sandbox: Sandbox,
        compiled: bytes,
        owner: Owner,
        console: Console,
        stdin: bytes = b"",
        start: Callable[[], Started] | None = None,
    ) -> None:
        """Raises ProcessStopped if the process cannot start. The owner gets any later one."""
        self._owner = owner
        self._sandbox = sandbox
        self._folder = str(sandbox.workdir.path)
        self._compiled = compiled
        self.console = console
        self.imported: set[str] = set()
        self.services: dict[str, Callable[..., Any]] = {}  # Further requests that it may make.
        self.stop: ProcessStopped | None = None
        self._process = SandboxProcess(
            sandbox, lambda: self._owner.usage, lambda *it: self.console.write(*it), stdin, start
        )
        super().__init__(self._process.channel, owner.shared_proxies)

    def hand_to(self, owner: Owner, console: Console) -> "StudentProcess":
        """Only plain values may have crossed so far."""
        self._owner, self.console = owner, console
        super().__init__(self._process.channel, owner.shared_proxies)
        return self

    def can_be_copied(self) -> bool:
        return can_fork() and self._process.can_be_copied()

    def open_files(self) -> set[str]:
        return self._process.open_files()

    def fork(self) -> "StudentProcess":
        """A copy of the process, under the same condition. Raises ProcessStopped."""
        start = partial(self._process.start_copy, self.encoder.message(("fork", 0.0)))
        copy = StudentProcess(self._sandbox, b"", self._owner, self.console, start=start)
        try:
            copy.channel.receive()  # It answers the request too.
        except (EOFError, ProcessStopped) as error:
            raise copy._halt(error) from None
        return copy

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive

    def end(self) -> None:
        self._process.end()

    def operate(self, operation: str, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._owner.operate(super().operate, operation, target, *args, **kwargs)

    def request(self, operation: str, *parts: Any) -> Any:
        if not self.is_alive:
            detail = "an object was kept after its check had ended"
            self._owner.stopped(self.stop or ProcessStopped("uncrossable", detail))
        try:
            kind, value = self._final_reply(operation, parts)
        except (EOFError, ProcessStopped) as error:
            self._owner.stopped(self.stop or self._halt(error))
        except BaseException:  # The conversation was cut off, and cannot be taken up again.
            self.end()
            raise
        if kind == "raised":
            raise value
        return value

    def _halt(self, error: EOFError | ProcessStopped) -> ProcessStopped:
        stop = self.stop = self._process.halt(error)
        stop.places = stop.places or places_in(stop.stack_dump, self._folder)
        return stop

    def send(self, kind: str, *parts: Any) -> None:
        started = time.process_time()
        try:
            data = self.encoder.message((kind, 0.0, *parts))
        except ProcessStopped as stop:
            is_too_large = stop.cause == "oversized"
            detail = f"it passes a value that is {stop.detail}" if is_too_large else stop.detail
            raise ProcessStopped("uncrossable", detail) from None
        if len(data) > MAX_MESSAGE:
            raise ProcessStopped("uncrossable", "it passes a value that is too large")
        if self._compiled:  # The process expects the compiled files as its first message.
            self._process.send(self._compiled)
            self._compiled = b""
        self._process.send(data)
        self._owner.usage.excuse(time.process_time() - started)

    def receive(self) -> tuple[Any, ...]:
        data = self._process.receive()
        started = time.process_time()
        message = self.decoder.message(data)
        self._owner.usage.excuse(time.process_time() - started)
        if type(message) is not tuple or tuple(map(type, message[:2])) != (str, float):
            raise ProcessStopped("garbled")
        if self.channel.received > _MAX_RECEIVED_BYTES:  # The check may be keeping all of it.
            raise ProcessStopped("oversized", "too large")
        self._process.account_for_message(message[1])
        return message

    def _final_reply(self, operation: str, parts: tuple[Any, ...]) -> tuple[str, Any]:
        kind, reply = self.exchange(operation, *parts)
        if kind == "returned" and len(reply) == 1:
            return kind, reply[0]
        shape = (kind, *map(type, reply))
        if shape == ("argument", int) and operation in CALLS and 0 <= reply[0] < len(parts[1]):
            return kind, parts[1][reply[0]]
        if shape[2:] == (str, tuple, tuple) and kind == "raised" and _is_exception(reply[0]):
            error, text, places, variables = reply
            is_ours = self.table.is_ours(self.table.number_of(error) or 0)
            if not (is_ours and isinstance(error, AssertionError)):  # A callback's assert.
                name, text = type(error).__name__[:200], repeatable(text[:2000])
                raised = Raised(name, text, _places(places), _variables(variables))
                object.__getattribute__(error, "__dict__")[_RAISED] = raised
            return kind, error
        if shape == ("stopped", str, str, tuple):
            cause: Any = (
                reply[0] if reply[0] in ("memory", "oversized", "uncrossable") else "garbled"
            )
            stop = ProcessStopped(cause, reply[1][:200])
            stop.places = _places(reply[2])
            raise stop
        raise ProcessStopped("garbled")

    def answer(self, operation: str, parts: tuple[Any, ...]) -> tuple[Any, ...]:
        shape = (operation, *map(type, parts))
        if shape == ("read", tuple):
            return ("returned", self.console.read_line(_places(parts[0])))
        if shape == ("script", str, bool, tuple):
            self.console.on_replaced_call(parts[0], parts[1], _places(parts[2]))
            return ("returned", None)
        if operation in self.services:
            try:
                return ("returned", self.services[operation](*parts))
            except (TypeError, ValueError, LookupError, RecursionError, ValidationError) as error:
                raise ProcessStopped("garbled") from error
        if shape[2:] != (tuple, tuple) or not is_operation(operation):
            raise ProcessStopped("garbled")
        target, args, keywords = parts
        number = self.table.number_of(target)
        if number not in self.table.lent or not self.table.is_ours(number):
            raise ProcessStopped("garbled")
        if is_mock(target) and not operation.startswith("__"):
            raise ProcessStopped("uncrossable", "a mock object is used for more than a call")
        try:
            if operation.endswith("attr"):
                _require_public(target, args[0])
            value = apply(operation, target, args, keywords)
        except ProcessStopped:
            raise
        except Exception as error:
            return ("raised", error)
        return ("returned", value)


def _is_exception(value: Any) -> bool:
    return issubclass(type(value), BaseException)


def _places(raw: tuple[Any, ...]) -> list[Place]:
    if any(type(item) is not tuple or tuple(map(type, item)) != (str, int, str) for item in raw):
        raise ProcessStopped("garbled")
    return [Place(file.replace("\\", "/"), line, name[:100]) for file, line, name in raw[-40:]]


def _variables(raw: tuple[Any, ...]) -> dict[str, str]:
    if any(type(item) is not tuple or tuple(map(type, item)) != (str, str) for item in raw):
        raise ProcessStopped("garbled")
    return {name: text[:200] for name, text in raw[:60]}


def _require_public(target: Any, name: Any) -> None:
    """Private attributes lead from any object to the grader's modules."""
    if type(name) is not str:
        raise TypeError("attribute name must be a string")
    if name.startswith("_") and name not in _OPEN_PRIVATE_NAMES:
        if name in getattr(target, "__dict__", ()):
            raise ProcessStopped(
                "uncrossable", f"the private attribute {name} of its object is used"
            )
        raise AttributeError(f"{type(target).__name__!r} object has no attribute {name!r}")
