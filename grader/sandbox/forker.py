"""Student processes from the fork server."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .channel import NUMBER, Channel
from .launch import PACKAGE, START_SECONDS, Started, search_path, start_interpreter
from .limits import Limits, Stop
from .spool import Spool

if sys.platform != "win32":

    class Forker:
        """A warm, clean interpreter that forks and confines each process."""

        def __init__(self, folder: Path, limits: Limits, secrets: list[Path], mode: str) -> None:
            # Any installed copy of this package carries the bundled assignment's answers.
            copies = [Path(entry, PACKAGE.name) for entry in search_path()]
            hidden = [str(path.resolve()) for path in (*secrets, PACKAGE, *copies) if path.exists()]
            self._config = {"limits": limits, "secrets": hidden, "mode": mode}
            self._folder = folder
            self._start_server()

        def _start_server(self) -> None:
            self._control, theirs = socket.socketpair()
            self._control.settimeout(START_SECONDS)
            self._protections: dict[str, Any] | None = None
            self._spare: tuple[socket.socket, list[Spool]] | None = None
            self._spare_pid = 0
            with theirs:
                self._server = start_interpreter(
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
                    self._control.sendall(NUMBER.pack(pid))
                    return self._reply()

            return Started(pid, talk, spools, lambda: os.kill(pid, signal.SIGUSR2), end)

        def _order_spare(self) -> None:
            ours, theirs = socket.socketpair()
            spools = [Spool(self._folder.parent, in_memory=True) for _ in range(3)]
            self._spare, self._spare_pid = (ours, spools), 0
            with theirs:
                fds = [*(spool.fd for spool in spools), theirs.fileno()]
                socket.send_fds(self._control, [NUMBER.pack(0)], fds)

        def _await_spare(self) -> int:
            self._spare_pid = self._spare_pid or self._reply()
            return self._spare_pid

        def _reply(self) -> int:
            reply = self._control.recv(NUMBER.size)
            if not reply:
                raise ConnectionError
            return int(NUMBER.unpack(reply)[0])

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
