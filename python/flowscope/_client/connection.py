"""The engine's process, and requests to it.

Only threads of its own touch the socket. Ctrl-C therefore interrupts a caller's wait, and never half a message.
"""

import contextlib
import itertools
import os
import socket
import subprocess
import threading
from pathlib import Path
from queue import SimpleQueue

from flowscope._client.errors import RunError
from flowscope._client.installation import NODE_VARIABLE, find_node
from flowscope._link import PROTOCOL_VERSION, Link, Message


class Connection:
    def __init__(self, entry: Path) -> None:
        self._entry = entry
        #: Why it can take no more requests.
        self.failure: str | None = None
        self._numbers = itertools.count(1)
        self._waiting: dict[int, SimpleQueue[Message | None]] = {}
        self._outbox: SimpleQueue[Message | None] = SimpleQueue()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._process = _spawn(entry, theirs)
            self._link = Link(ours.detach())
        threading.Thread(target=self._read, name="flowscope-client", daemon=True).start()

    def request(self, message: Message) -> Message:
        number = next(self._numbers)
        inbox: SimpleQueue[Message | None] = SimpleQueue()
        try:
            # Before `failure` is read, since whoever sets that wakes only those who are listed.
            self._waiting[number] = inbox
            self._outbox.put({**message, "id": number})
            reply = None if self.failure else inbox.get()
        finally:
            self._waiting.pop(number, None)
        if reply is None:
            raise RunError(self.failure)
        return reply

    def _read(self) -> None:
        try:
            self._greet()
            threading.Thread(target=self._write, name="flowscope-client", daemon=True).start()
            while True:
                self._deliver(self._link.receive())
        except (EOFError, OSError):
            self._fail(
                f"Flowscope's engine ({self._entry}) ended with status {self._process.wait()} before it answered. Runs go on without it, and the next call starts another."
            )
        except Exception as error:
            self._fail(str(error) or repr(error))

    def _greet(self) -> None:
        self._link.send({"t": "hello", "protocol": PROTOCOL_VERSION, "runtime": "python"})
        version = self._link.receive().get("protocol")
        if version != PROTOCOL_VERSION:
            package = self._entry.parent.parent
            raise RunError(
                f"The engine in {package} speaks version {version} of Flowscope's protocol, and this Python package version {PROTOCOL_VERSION}. Install the package that came with it: pip install {package / 'python'}"
            )

    def _deliver(self, reply: Message) -> None:
        inbox = self._waiting.get(reply["id"])
        if inbox:
            inbox.put(reply)

    def _write(self) -> None:
        # The reader reports an engine that is gone.
        with contextlib.suppress(OSError):
            for message in iter(self._outbox.get, None):
                self._link.send(message)

    def _fail(self, reason: str) -> None:
        self.failure = reason
        self._outbox.put(None)
        for inbox in self._waiting.copy().values():
            inbox.put(None)
        self._process.kill()
        self._process.wait()


def _spawn(entry: Path, end: socket.socket) -> "subprocess.Popen[bytes]":
    node = find_node()
    try:
        # In a session of its own, which a terminal's or Jupyter's Ctrl-C does not reach.
        return subprocess.Popen(
            [node, str(entry)],
            stdin=end.fileno(),
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise RunError(
            f"Flowscope's engine cannot be started with {node}: {error.strerror}. Set {NODE_VARIABLE} to Node's path."
        ) from None


class Connections:
    """One for each copy of the engine, which nearly always is one in all."""

    def __init__(self) -> None:
        self._reset()
        # A forked child has neither the threads nor the socket.
        os.register_at_fork(after_in_child=self._reset)

    def to(self, entry: Path) -> Connection:
        with self._lock:
            if entry not in self._open or self._open[entry].failure:
                self._open[entry] = Connection(entry)
            return self._open[entry]

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[Path, Connection] = {}


connections = Connections()
