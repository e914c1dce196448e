"""Length-prefixed messages over a socket, with a hook that runs while we wait."""

import socket
import struct
from collections.abc import Callable

from .limits import MEGABYTE, Stop

MAX_MESSAGE = 16 * MEGABYTE
_HEADER = struct.Struct("!4sI")
# A process's first message: it is confined, and has used this much CPU time.
READY = struct.Struct("d")
# To the fork server: a process to end, or 0 with descriptors for a batch of new ones.
# It answers with the exit status, or with each new process's id.
NUMBER = struct.Struct("q")
BATCH = 8
_MARK = b"fdl1"


class Channel:
    def __init__(self, sock: socket.socket, on_wait: Callable[[], None] = lambda: None) -> None:
        """`on_wait` runs before each socket call, so a slow trickle is policed like silence."""
        self._socket = sock
        self._on_wait = on_wait
        self._buffer = bytearray()
        self._queued = b""
        self.received = 0

    def queue(self, data: bytes) -> None:
        """Send this with the next message, so that the other side wakes only once."""
        self._queued += _HEADER.pack(_MARK, len(data)) + data

    def send(self, data: bytes) -> None:
        self.queue(data)
        rest, self._queued = memoryview(self._queued), b""
        while rest:
            self._on_wait()
            try:
                rest = rest[self._socket.send(rest) :]
            except TimeoutError:
                continue
            except OSError as error:
                raise EOFError from error

    def receive(self) -> bytes:
        mark, size = _HEADER.unpack(self._take(_HEADER.size))
        if mark != _MARK:
            raise Stop("garbled")
        if size > MAX_MESSAGE:
            raise Stop("oversized", "too large")
        self.received += size
        return self._take(size)

    def _take(self, size: int) -> bytes:
        while len(self._buffer) < size:
            self._on_wait()
            try:
                chunk = self._socket.recv(65536)
            except TimeoutError:
                continue
            except OSError as error:
                raise EOFError from error
            if not chunk:
                raise EOFError
            self._buffer += chunk
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def close(self) -> None:
        self._socket.close()
