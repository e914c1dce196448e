"""The student's side: import their modules, run their programs, and answer requests."""

import builtins
import contextlib
import faulthandler
import io
import mmap
import os
import random
import signal
import site
import socket
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from time import process_time
from traceback import walk_stack
from typing import Any, NoReturn

from grader.languages.python.wire.names import find
from grader.languages.python.wire.peer import CALLS, Peer, apply
from grader.model.limits import MEGABYTE
from grader.sandbox.channel import MAX_MESSAGE, Channel
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.launch.copying import fork_on_request

from . import program
from .precompiled import Precompiled
from .tracebacks import Places, Tracebacks, error_text
from .tracer import Tracer

_REAL_BUILTINS = dict(vars(builtins))


class _Keyboard(io.RawIOBase):
    """Standard input that asks for one line at a time, so each is echoed where it is read."""

    def __init__(self, peer: "Child") -> None:
        self._peer = peer
        self._pending = b""

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        if not self._pending:
            line = self._peer.request("read", self._peer.running_places())
            self._pending = line.encode("utf-8", "surrogateescape")
        taken, self._pending = self._pending[: len(buffer)], self._pending[len(buffer) :]
        buffer[: len(taken)] = taken
        return len(taken)


class Child(Peer):
    def __init__(self, sock: socket.socket, folder: str) -> None:
        super().__init__(Channel(sock), None)
        self._socket = sock
        self._copies: list[int] = []
        self.folder = folder + os.sep
        self._tracebacks = Tracebacks(self._file_of)
        self._tracer: Tracer | None = None
        self._precompiled = Precompiled(folder)
        sys.meta_path.insert(0, self._precompiled)
        # It is held while this side may talk, so that a student's threads wait for their turn.
        self._turn = threading.RLock()
        # This is freed when memory runs out, to leave room for reporting that. It is a private
        # mapping, because all the children of the fork server would share any other kind.
        self._reserve = mmap.mmap(-1, 8 * MEGABYTE, access=mmap.ACCESS_COPY)
        self._streams = [
            open(fd, "w", 1, "utf-8", "backslashreplace", "\n", closefd=False)  # noqa: SIM115
            for fd in (1, 2)
        ]
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__ = self._streams  # type: ignore[misc]
        self._attach_stdin(_Keyboard(self))

    def _attach_stdin(self, raw: io.RawIOBase) -> None:
        stream = io.TextIOWrapper(io.BufferedReader(raw), "utf-8", "surrogateescape")
        sys.stdin = sys.__stdin__ = stream  # type: ignore[misc]

    def serve(self) -> NoReturn:
        try:
            self._turn.acquire()
            self._seed()
            self._precompiled.load(self.channel.receive())
            os.chdir(self.folder)  # It is a new folder if unconfined code removed the last one.
            sys.path.insert(0, self.folder[:-1])
            while True:
                message = self.receive()
                self._turn.release()
                reply = self.answer(message[0], message[2:])
                self._turn.acquire()
                self.send(*reply)
        except EOFError:
            os._exit(0)
        except BaseException as error:
            self._give_up(error)

    def _seed(self) -> None:
        random.seed(0)  # Code that sets no seed then does the same on every run.
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed()  # It was preloaded, and a real import would have seeded it anew.

    def receive(self) -> tuple[Any, ...]:
        message: tuple[Any, ...] = self.decoder.message(self.channel.receive())
        return message

    def _give_up(self, error: BaseException) -> NoReturn:
        """Report why no proper reply can be sent, in a message that needs no shared state."""
        try:
            self._reserve.close()
            if isinstance(error, ProcessStopped):
                cause, detail = str(error.cause), error.detail
            elif isinstance(error, MemoryError):
                cause, detail = "memory", ""
            else:
                cause, detail = "garbled", f"{type(error).__name__}: {error}"
            places = self._tracebacks.places_of(error)
            self.table.agreed.clear()
            self.send("stopped", cause, detail, places)
        finally:
            os._exit(1)

    def send(self, kind: str, *parts: Any) -> None:
        for stream in (sys.stdout, sys.stderr, *self._streams):
            try:  # noqa: SIM105  `suppress` would take a tenth of the time of a small call.
                stream.flush()
            except Exception:  # It may have been closed or replaced.
                pass
        data = self.encoder.message((kind, process_time(), *parts))
        if len(data) > MAX_MESSAGE:
            raise ProcessStopped("oversized", "too large")
        self.channel.send(data)

    def request(self, operation: str, *parts: Any) -> Any:
        with self._turn:
            try:
                kind, (value, *_) = self.exchange(operation, *parts)
            except BaseException as error:
                self._give_up(error)
        if kind == "raised":
            raise value
        return value

    def answer(self, operation: str, parts: tuple[Any, ...]) -> tuple[Any, ...]:
        try:
            if command := getattr(self, f"_do_{operation}", None):
                value = command(*parts)
            else:
                value = apply(operation, *parts)
        except (MemoryError, ProcessStopped) as error:
            self._give_up(error)
        except BaseException as error:
            return (
                "raised",
                error,
                error_text(error).replace(self.folder, ""),
                self._tracebacks.places_of(error),
                self._tracebacks.variables(error),
            )
        if operation in CALLS:
            # Immutable values cross as copies, so say when the result is an argument itself.
            for position, argument in enumerate(parts[1]):
                if argument is value:
                    return ("argument", position)
        return ("returned", value)

    def running_places(self) -> Places:
        return self._tracebacks.places(reversed(list(walk_stack(sys._getframe()))))

    def _file_of(self, path: str) -> str:
        return path[len(self.folder) :] if path.startswith(self.folder) else ""

    def _do_fork(self) -> None:
        state = random.getstate()  # Python seeds it anew in a fork.
        if fork_on_request(self._socket, self._copies):
            random.setstate(state)

    def _do_patch_builtin(self, name: str, value: Any) -> None:
        setattr(builtins, name, _REAL_BUILTINS[name] if value is None else value)

    def _do_set_random_state(self, state: Any) -> None:
        random.setstate(state)

    def _do_set_numpy_state(self, state: Any) -> None:
        import_module("numpy.random").set_state(state)

    def _do_copy_tables(self) -> None:
        self.table.copies_tables = True

    def _do_keep_identity(self) -> None:
        self.table.keeps_identity = True

    def _do_import(self, module: str, again: bool) -> None:
        if again:
            sys.modules.pop(module, None)
        import_module(module)

    def _do_names(self, module: str) -> tuple[str, ...]:
        namespace = vars(import_module(module))
        public = (
            name for name in namespace if name[0] != "_" and type(namespace[name]) is not type(os)
        )
        return tuple(namespace.get("__all__") or public)

    def _do_lookup(self, module: str, name: str) -> Any:
        value = getattr(import_module(module), name)
        if callable(value) and not isinstance(value, type):
            self.encoder.aliases.setdefault(id(value), ((module, name), value))
        return value

    def _do_assign(self, module: str, name: str, *value: Any) -> None:
        if value:
            setattr(import_module(module), name, *value)
        else:
            delattr(import_module(module), name)

    def _do_invoke(self, module: str, name: str, args: Any) -> Any:
        return find((module, name))(*args)

    def _do_start_trace(self, *_: Any) -> None:
        self._do_end_trace()
        self._tracer = Tracer(self._file_of)

    def _do_end_trace(self, *_: Any) -> str:
        tracer, self._tracer = self._tracer, None
        return tracer.finish() if tracer else ""

    def _do_pickle(self, value: Any, *_: Any) -> str:
        import pickle

        return pickle.dumps(value).hex()

    def _do_program(self, file: str, args: Any, seed: Any, scripts: Any, echo: bool) -> int:
        if not echo:
            self._attach_stdin(io.FileIO(0, closefd=False))
        return program.run(
            self._precompiled.code_of(self.folder + file), args, seed, scripts, self._report_script
        )

    def _report_script(self, name: str, ran_out: bool) -> None:
        self.request("script", name, ran_out, self.running_places())


def prepare(folder: str, options: dict[str, Any], line: socket.socket) -> Callable[[], NoReturn]:
    """See `ChildProgram`."""
    child = Child(line, folder)
    set_up_interpreter(folder, options["preload"])
    return child.serve


def set_up_interpreter(folder: str, preload: list[str]) -> None:
    """Make this interpreter look like one that the student started."""
    sys.dont_write_bytecode = True
    # The interpreter runs without `site`, but beginners call exit() and quit().
    site.setquit()
    site.sethelper()
    # The default stack is 8 MB, all of which would count against the memory limit.
    threading.stack_size(2 * MEGABYTE)
    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":  # The grader sends this on a timeout. It works in a C call too.
        faulthandler.register(signal.SIGUSR2, 2, all_threads=True)
    compile("pass", "", "exec")  # The first call sets up the compiler, which takes milliseconds.
    _preload(preload, folder)


def _preload(names: list[str], folder: str) -> None:
    """This runs unconfined, so the libraries must not see the student's folder as their home."""
    home, variables = os.path.join(os.path.dirname(folder), "home"), dict(os.environ)
    os.makedirs(home, exist_ok=True)
    os.environ.update({name: home for name, value in variables.items() if value == folder})
    for name in names:
        with contextlib.suppress(Exception):  # If it matters, the student's own import reports it.
            import_module(name)
    os.environ.update(variables)
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = None
