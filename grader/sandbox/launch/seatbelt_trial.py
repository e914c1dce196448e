"""Try Seatbelt on one process. It counts as protection only if that process passes every point."""

import os
import site
import socket
import subprocess
import sys
from collections.abc import Callable, Collection
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from grader.model.limits import Limits
from grader.sandbox.channel import Channel
from grader.sandbox.errors import ProcessStopped, is_refused
from grader.sandbox.workdir import new_workdir

from .interpreter import START_SECONDS, ChildProgram
from .spawner import Spawner

_PASSED = b"passed"


def passes_trial(
    library: str, packages: Collection[str], secrets: list[Path], scratch: Path
) -> bool:
    """The process starts as every other does. Only our own files and our own socket are tried."""
    folder = new_workdir(scratch).path
    outside = folder.with_name("outside")
    outside.write_text("")
    python = Path(sys.executable)
    readable = (python.parent, python.resolve(), Path(sys.prefix, "pyvenv.cfg"))
    try:
        with socket.create_server(("127.0.0.1", 0)) as server:
            options = {"outside": str(outside), "port": server.getsockname()[1]}
            options |= {"packages": sorted(packages), "python": str(python)}
            variables = {"MPLBACKEND": "Agg", "PYTHONUSERBASE": site.getuserbase()}
            program = ChildProgram(__name__, options, variables, "", True, (*map(str, readable),))
            return _reports_success(
                Spawner(program, Limits(), folder, [*secrets, scratch], library)
            )
    except (OSError, EOFError, ProcessStopped):
        return False


def _reports_success(spawner: Spawner) -> bool:
    def give_up() -> None:
        if next(waits, None) is None:
            raise EOFError

    waits = iter(range(START_SECONDS))
    try:
        started = spawner.start()
    finally:
        spawner.close()
    try:
        started.socket.settimeout(1)
        channel = Channel(started.socket, give_up)
        channel.receive()  # It says that it is ready.
        return channel.receive() == _PASSED and started.streams[1].take(100).endswith("printed")
    finally:
        started.end()
        started.socket.close()
        for stream in started.streams:
            stream.close()


def prepare(folder: str, options: dict[str, Any], line: socket.socket) -> Callable[[], NoReturn]:
    """See `ChildProgram`. Any exception ends the process, and so fails the trial."""
    installed = [name for name in options["packages"] if name != "grader" and find_spec(name)]
    forbidden: list[Callable[[], Any]] = [
        lambda: open(options["outside"]).close(),
        lambda: open(__file__).close(),  # This is a secret, which may lie among the packages.
        lambda: open(options["outside"], "a").close(),
        lambda: socket.create_connection(("127.0.0.1", options["port"]), 5).close(),
        lambda: os.symlink(options["outside"], "link"),
    ]

    def run() -> NoReturn:
        if all(map(is_refused, forbidden)):
            Path("inside").write_text("written")
            socket.socketpair()  # asyncio needs one.
            subprocess.run([options["python"], "-c", ""], check=True)
            for name in installed:
                import_module(name)
            print("printed", end="", flush=True)
            Channel(line).send(_PASSED)
        os._exit(0)

    return run
