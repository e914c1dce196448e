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
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .channel import Channel
from .limits import Limits, Stop
from .spool import Spool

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
    spools: list[Spool]  # its standard input, output and error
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
    config = {"path": search_path(), "folder": str(folder), **config}
    return subprocess.Popen(
        [python, "-S", "-X", "utf8", "-c", _BOOT, str(_PACKAGE.parent), json.dumps(config)],
        cwd=folder.parent,  # `-c` puts it on the path, so it must hold nothing of a student's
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

    def start(self) -> Started:
        spools = [Spool(self._folder.parent) for _ in range(3)]
        token = os.urandom(16).hex()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            process = _interpreter(
                {"port": listener.getsockname()[1]},
                self._folder,
                {"FAIRDEAL_TOKEN": token},
                stdin=spools[0].fd,
                stdout=spools[1].fd,
                stderr=spools[2].fd,
            )
            try:
                talk, lifeline = (_accept(listener, token, process) for _ in range(2))
            except BaseException:
                _end_tree(process)
                for spool in spools:
                    spool.close()
                raise
        talk.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def end() -> int:
            status = _end_tree(process)
            lifeline.close()
            return status

        return Started(process.pid, talk, spools, lambda: lifeline.sendall(b"?"), end)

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
            self._spare: tuple[socket.socket, list[Spool]] | None = None
            self._spare_pid = 0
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

        def start(self) -> Started:
            """Hand out the process that was forked ahead, and have the next one forked."""
            if self._control.fileno() < 0 or self._server.poll() is not None:
                self.close()
                self._start_server()
            self.protections()
            server = self._server
            with self._talking():
                if self._spare is None:
                    self._order_spare()
                assert self._spare is not None
                pid, (talk, spools) = self._await_spare(), self._spare
                self._order_spare()

            def end() -> int:
                if server is not self._server:
                    raise Stop("fault", "the sandbox's server was lost")
                with self._talking():
                    self._await_spare()
                    self._control.sendall(pid.to_bytes(_NUMBER_SIZE, sys.byteorder))
                    return self._reply()

            return Started(pid, talk, spools, lambda: os.kill(pid, signal.SIGUSR2), end)

        def _order_spare(self) -> None:
            ours, theirs = socket.socketpair()
            spools = [Spool(self._folder.parent) for _ in range(3)]
            self._spare, self._spare_pid = (ours, spools), 0
            with theirs:
                fds = [*(spool.fd for spool in spools), theirs.fileno()]
                socket.send_fds(self._control, [bytes(_NUMBER_SIZE)], fds)

        def _await_spare(self) -> int:
            self._spare_pid = self._spare_pid or self._reply()
            return self._spare_pid

        def _reply(self) -> int:
            reply = self._control.recv(_NUMBER_SIZE)
            if not reply:
                raise ConnectionError
            return int.from_bytes(reply, sys.byteorder, signed=True)

        @contextlib.contextmanager
        def _talking(self) -> Iterator[None]:
            try:
                yield
            except BaseException as error:  # also when interrupted: the replies are out of step
                self.close()
                if isinstance(error, OSError):
                    raise Stop("fault", "the sandbox's server was lost") from error
                raise

        def close(self) -> None:
            self._control.close()  # the server then ends its children, and itself
            spare, self._spare = self._spare, None
            if spare:
                spare[0].close()
                for spool in spare[1]:
                    spool.close()
            try:
                self._server.wait(5)
            except subprocess.TimeoutExpired:
                self._server.kill()
                self._server.wait()
