"""Starts ipykernel, and relays its ZeroMQ messages as lines of JSON: see engine/notebook/jupyter/messages.ts."""

import importlib.util
import json
import os
import select
import signal
import subprocess
import sys
import threading
from typing import Any

COMMANDS_FD = 3
EVENTS_FD = 4
#: With the ipc transport, a port is the ending of a socket's file.
PORTS = {"shell": 1, "iopub": 2, "stdin": 3, "control": 4, "hb": 5}
MAX_PIECE_CHARACTERS = 1 << 16
GREETING_MS = 200


def serve(launcher: str, folder: str, workspace: str, max_bytes: str) -> None:
    """`folder` is for the sockets, and only this user may enter it."""
    if importlib.util.find_spec("ipykernel") is None:
        _tell("no_ipykernel", {})
        return
    # An interrupt goes to the whole process group. SIG_IGN would be inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    connection = {
        "transport": "ipc",
        "ip": os.path.join(folder, "k"),
        "key": os.urandom(32).hex(),
        "signature_scheme": "hmac-sha256",
        **{f"{channel}_port": port for channel, port in PORTS.items()},
    }
    file = os.path.join(folder, "connection.json")
    with open(file, "w") as written:
        json.dump(connection, written)
    # With a parent named, ipykernel ends when that does, and prints no advice for a terminal.
    env = {**os.environ, "JPY_PARENT_PID": str(os.getpid())}
    kernel = subprocess.Popen([sys.executable, launcher, file, workspace, "ipykernel"], env=env)
    _Relay(connection, int(max_bytes)).run(kernel)


class _Relay:
    def __init__(self, connection: dict[str, Any], max_bytes: int) -> None:
        import zmq
        from jupyter_client.session import Session

        self._max_bytes = max_bytes
        self._session: Any = Session(key=connection["key"].encode())
        self._poller = zmq.Poller()
        self._sockets: dict[str, Any] = {}
        self._unread = bytearray()
        self._ready = False
        context: Any = zmq.Context()
        for channel in ("shell", "iopub", "stdin", "control"):
            socket = context.socket(zmq.SUB if channel == "iopub" else zmq.DEALER)
            # The kernel asks for input from the identity that asked it to run.
            socket.identity = self._session.bsession
            socket.linger = 0
            socket.rcvhwm = 0
            socket.reconnect_ivl = 20
            if channel == "iopub":
                socket.subscribe(b"")
            socket.connect(f"ipc://{connection['ip']}-{PORTS[channel]}")
            self._poller.register(socket, zmq.POLLIN)
            self._sockets[channel] = socket

    def run(self, kernel: "subprocess.Popen[bytes]") -> None:
        ended, ending = os.pipe()

        def wait() -> None:
            kernel.wait()
            os.close(ending)

        threading.Thread(target=wait, daemon=True).start()
        self._poller.register(ended, select.POLLIN)
        self._poller.register(COMMANDS_FD, select.POLLIN)
        while True:
            readable = dict(self._poller.poll(None if self._ready else GREETING_MS))
            sockets = [socket for socket in self._sockets.values() if socket in readable]
            for socket in sockets:
                self._receive(socket)
            if COMMANDS_FD in readable:
                self._obey()
            if ended in readable and not sockets:
                code = kernel.returncode
                _tell("exit", {"signal": signal.Signals(-code).name} if code < 0 else {"code": code})
                return
            if not readable:
                # What is published before the subscription has arrived is lost, so ask until an answer is heard.
                self._session.send(self._sockets["shell"], "kernel_info_request", {})

    def _receive(self, socket: Any) -> None:
        _, message = self._session.recv(socket)
        kind, content = message["msg_type"], message["content"]
        parent = message["parent_header"].get("msg_id")
        if not self._ready and kind == "status" and parent:
            self._ready = True
            _tell("ready", {})
        if kind != "stream":
            _tell(kind, content, parent, self._max_bytes)
            return
        text = content["text"]
        for start in range(0, len(text), MAX_PIECE_CHARACTERS):
            _tell(kind, {**content, "text": text[start : start + MAX_PIECE_CHARACTERS]}, parent)

    def _obey(self) -> None:
        data = os.read(COMMANDS_FD, 1 << 16)
        if not data:
            os.killpg(0, signal.SIGKILL)
        *lines, self._unread = (self._unread + data).split(b"\n")
        for request in map(json.loads, lines):
            if request["type"] == "interrupt":
                os.killpg(0, signal.SIGINT)
                continue
            message = self._session.msg(request["type"], request["content"])
            message["header"]["msg_id"] = request["id"]
            self._session.send(self._sockets[request["channel"]], message)


def _tell(kind: str, content: object, parent: str | None = None, max_bytes: int | None = None) -> None:
    line = json.dumps({"type": kind, "content": content, "parent": parent}, default=str)
    if max_bytes is not None and len(line) > max_bytes:
        line = json.dumps({"type": "too_large", "content": {"bytes": len(line)}, "parent": parent})
    with open(EVENTS_FD, "w", closefd=False) as events:
        events.write(f"{line}\n")
