"""Messages as bytes on a socket: "Encoding" in docs/protocol.md."""

import json
import os
import socket
import struct
import threading
from typing import Any, Protocol

PROTOCOL_VERSION = 1
PROTOCOL_FD = 3
# Up to this size, one copy is cheaper than several writes.
MAX_JOINED_BYTES = 1 << 16

Message = dict[str, Any]


def pack(message: object) -> list[bytes]:
    """The pieces to write, in order. Large bytes among them are the message's own."""
    parts = [b""]

    def refer(data: bytes) -> Message:
        parts.append(data)
        return {"$": "bytes", "part": len(parts) - 1}

    encoder = json.JSONEncoder(default=refer, separators=(",", ":"), allow_nan=False, check_circular=False)
    text = parts[0] = encoder.encode(message).encode()
    if len(parts) == 1:
        return [struct.pack(">II", 1, len(text)) + text]
    lengths = [len(part) for part in parts]
    pieces = [struct.pack(f">{len(parts) + 1}I", len(parts), *lengths), *parts]
    return [b"".join(pieces)] if sum(lengths) <= MAX_JOINED_BYTES else pieces


def assemble(parts: list[bytearray]) -> Any:
    def resolve(node: Message) -> Any:
        kind = node.get("$")
        if kind == "bytes":
            return parts[node["part"]]
        return json.loads(parts[node["part"]], object_hook=resolve) if kind == "json" else node

    return json.loads(parts[0].decode(), object_hook=resolve if len(parts) > 1 else None)


def without_none(**fields: object) -> Message:
    """The protocol leaves out a field that has no value."""
    return {key: value for key, value in fields.items() if value is not None}


class Sender(Protocol):
    def send(self, message: Message) -> None: ...
    def defer(self, message: Message) -> None: ...


class Link:
    """This process's end of its socket to the engine. Any thread may send, and one receives."""

    def __init__(self, descriptor: int = PROTOCOL_FD) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._socket.setblocking(True)
        self._stream = self._socket.makefile("rb")
        self._lock = threading.Lock()
        self._deferred = bytearray()
        #: How many messages have been sent.
        self.sent = 0
        #: The thread that is in the middle of a message, and must not be interrupted.
        self.sender: int | None = None
        # A forked child must neither speak for this process nor hide its end from the engine.
        os.register_at_fork(after_in_child=self._disown)

    def send(self, message: Message) -> None:
        self.sent += 1
        self._write(pack(message))

    def defer(self, message: Message) -> None:
        """For a small message that may wait for the next `send` or `flush`. Each write wakes the engine."""
        data = b"".join(pack(message))
        with self._lock:
            self._deferred += data
        if len(self._deferred) > MAX_JOINED_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._deferred:
            self._write([b""])

    def _write(self, pieces: list[bytes]) -> None:
        with self._lock:
            self.sender = threading.get_ident()
            try:
                if self._deferred:
                    pieces[0] = b"".join((self._deferred, pieces[0]))
                    self._deferred.clear()
                for piece in pieces:
                    self._socket.sendall(piece)
            finally:
                self.sender = None

    def receive(self) -> Message:
        """Raises EOFError once the engine is gone."""
        count, *lengths = struct.unpack(">II", self._read(8))
        if count > 1:
            lengths += struct.unpack(f">{count - 1}I", self._read(4 * (count - 1)))
        message: Message = assemble([self._read(length) for length in lengths])
        return message

    def _read(self, length: int) -> bytearray:
        """Writable, so that an array can take it as its memory."""
        data = bytearray(length)
        if self._stream.readinto(data) < length:
            raise EOFError
        return data

    def _disown(self) -> None:
        if self._socket.fileno() != -1:
            os.close(self._socket.detach())
