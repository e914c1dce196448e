"""Start and end student processes: by a fork server where there is fork, otherwise anew."""

import contextlib
import hmac
import json
import os
import signal
import site
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from .channel import Channel
from .limits import Limits, Stop

_PACKAGE = Path(__file__).resolve().parent.parent
_BOOT = (
    "import sys; sys.path[:] = [*filter(None, sys.path), sys.argv.pop(1)];"
    " from grader.sandbox.server import main; main()"
)
_START_SECONDS = 120
_NUMBER_SIZE = 8


class Started(NamedTuple):
    pid: int
    socket: socket.socket
    dump_stack: Callable[[], None]
    end: Callable[[], int]  # kills whatever is left, and gives the exit status


def search_path() -> list[str]:
    """The interpreter's own folders. Not `sys.path`: an editable install puts a project there."""
    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    standard = [sysconfig.get_path(name, vars=base) for name in ("stdlib", "platstdlib")]
    extensions = [entry for entry in sys.path if Path(entry).name in ("lib-dynload", "DLLs")]
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    in_use = [entry for entry in sys.path if entry in packages and entry != sys.prefix]
    return list(dict.fromkeys([*standard, *extensions, *in_use]))


def _interpreter(
    config: dict[str, Any], folder: Path, variables: dict[str, str], **options: Any
) -> "subprocess.Popen[bytes]":
    environment = {
        **{
            name: os.environ[name]
            for name in ("SYSTEMROOT", "LD_LIBRARY_PATH")
            if name in os.environ
        },
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(folder)),
        # Numeric libraries reserve memory for each core, and malloc for each thread.
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "Agg",
        **variables,
    }
    # On Windows a virtual environment's python.exe only launches the real one.
    python = getattr(sys, "_base_executable", "") if sys.platform == "win32" else sys.executable
    config = {"path": search_path(), **config}
    return subprocess.Popen(
        [python, "-S", "-X", "utf8", "-c", _BOOT, str(_PACKAGE.parent), json.dumps(config)],
        cwd=folder,
        env=environment,
        start_new_session=True,  # Ctrl-C is for the grader, which then cleans up
        **options,
    )


class Spawner:
    """A new interpreter for each process, reached over the loopback interface."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def protections(self) -> dict[str, Any]:
        return {}

    def start(self, streams: list[int]) -> Started:
        token = os.urandom(16).hex()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            process = _interpreter(
                {"port": listener.getsockname()[1]},
                self._folder,
                {"FAIRDEAL_TOKEN": token},
                **dict(zip(("stdin", "stdout", "stderr"), streams, strict=True)),
            )
            try:
                talk, lifeline = (_accept(listener, token, process) for _ in range(2))
            except BaseException:
                _end_tree(process)
                raise
        talk.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def end() -> int:
            status = _end_tree(process)
            lifeline.close()
            return status

        return Started(process.pid, talk, lambda: lifeline.sendall(b"?"), end)

    def close(self) -> None:
        pass


def _accept(
    listener: socket.socket, token: str, process: "subprocess.Popen[bytes]"
) -> socket.socket:
    listener.settimeout(1)
    for _ in range(_START_SECONDS):
        with contextlib.suppress(TimeoutError):
            connection = listener.accept()[0]
            connection.settimeout(_START_SECONDS)
            if hmac.compare_digest(connection.recv(len(token)), token.encode()):
                return connection
            connection.close()
        if process.poll() is not None:
            break
    raise Stop("fault", "a new Python process did not start")


def _end_tree(process: "subprocess.Popen[bytes]") -> int:
    import psutil

    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(process.pid).children(recursive=True):
            descendant.kill()
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    return process.wait()


if sys.platform != "win32":

    class Forker:
        """A warm, clean interpreter that forks and confines each process."""

        def __init__(self, folder: Path, limits: Limits, secrets: list[Path], mode: str) -> None:
            # Any installed copy of this package carries the bundled assignment's answers.
            copies = [Path(entry, _PACKAGE.name) for entry in search_path()]
            hidden = [
                str(path.resolve()) for path in (*secrets, _PACKAGE, *copies) if path.exists()
            ]
            self._config = {"limits": limits, "secrets": hidden, "mode": mode}
            self._folder = folder
            self._start_server()

        def _start_server(self) -> None:
            self._control, theirs = socket.socketpair()
            self._control.settimeout(_START_SECONDS)
            self._protections: dict[str, Any] | None = None
            with theirs:
                self._server = _interpreter(
                    {**self._config, "control": theirs.fileno()},
                    self._folder,
                    {},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                )

        def protections(self) -> dict[str, Any]:
            if self._protections is None:
                try:
                    self._protections = json.loads(Channel(self._control).receive())
                except EOFError:
                    raise Stop("fault", "the sandbox did not start") from None
            return self._protections

        def start(self, streams: list[int]) -> Started:
            if self._server.poll() is not None or self._control.fileno() < 0:
                self.close()
                self._start_server()
            self.protections()
            ours, theirs = socket.socketpair()
            with theirs:
                pid = self._ask(0, [*streams, theirs.fileno()])
            server = self._server

            def end() -> int:
                if server is not self._server:
                    raise Stop("fault", "the sandbox's server was lost")
                return self._ask(pid, [])

            return Started(pid, ours, lambda: os.kill(pid, signal.SIGUSR2), end)

        def _ask(self, pid: int, fds: list[int]) -> int:
            reply = b""
            try:
                request = pid.to_bytes(_NUMBER_SIZE, sys.byteorder)
                socket.send_fds(self._control, [request], fds) if fds else self._control.send(
                    request
                )
                reply = self._control.recv(_NUMBER_SIZE)
            except OSError:
                pass
            finally:
                if not reply:  # also when interrupted: the next reply would be this one's
                    self.close()
            if not reply:
                raise Stop("fault", "the sandbox's server was lost")
            return int.from_bytes(reply, sys.byteorder, signed=True)

        def close(self) -> None:
            self._control.close()  # the server then ends its children, and itself
            try:
                self._server.wait(5)
            except subprocess.TimeoutExpired:
                self._server.kill()
                self._server.wait()
