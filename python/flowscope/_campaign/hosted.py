"""The workers of `inline` and `threads`, which are threads of the campaign's process."""

from __future__ import annotations

import asyncio
import sys
import threading
from typing import Any, TextIO

from flowscope._calls import Calls
from flowscope._context import current_scope
from flowscope._link import PROTOCOL_VERSION, Link, Message
from flowscope._worker.invoker import Invoker
from flowscope._worker.provenance import Provenance
from flowscope._worker.worker import Worker


class HostedLink:
    def __init__(self, link: Link, worker: int) -> None:
        self._link = link
        self._worker = worker

    def send(self, message: Message) -> None:
        self._link.send({"t": "worker", "worker": self._worker, "message": message})

    def defer(self, message: Message) -> None:
        self._link.defer({"t": "worker", "worker": self._worker, "message": message})

    def output(self, stream: str, text: str) -> None:
        data = text.encode("utf-8", "backslashreplace")
        self._link.send({"t": "output", "worker": self._worker, "stream": stream, "data": data})


class RoutedStream:
    """Sends what a task in this process prints to that task's output."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._stream: TextIO = getattr(sys, name)

    def write(self, text: str) -> int:
        scope = current_scope.get()
        if not (scope and isinstance(scope.calls.link, HostedLink)):
            return self._stream.write(text)
        scope.calls.link.output(self._name, text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class HostedWorkers:
    def __init__(
        self, link: Link, loop: asyncio.AbstractEventLoop, calls: Calls, provenance: Provenance
    ) -> None:
        self._link = link
        self._loop = loop
        self._calls = calls
        self._provenance = provenance
        self._workers: dict[int, Worker] = {}
        for name in ("stdout", "stderr"):
            setattr(sys, name, RoutedStream(name))

    def receive(self, envelope: Message) -> None:
        number, message = envelope["worker"], envelope["message"]
        if message is None:
            self._workers.pop(number).stop()
        elif message["t"] != "hello":
            self._workers[number].receive(message)
        else:
            link = HostedLink(self._link, number)
            invoker = Invoker(message["run"]["dir"], shared_loop=self._loop if envelope["inline"] else None)
            worker = Worker(link, message, self._calls.root, invoker, self._provenance)
            worker.calls.is_hosted = self._calls.is_hosted
            self._workers[number] = worker
            link.send({"t": "hello", "protocol": PROTOCOL_VERSION, "runtime": "python"})
            threading.Thread(target=worker.serve, daemon=True).start()
