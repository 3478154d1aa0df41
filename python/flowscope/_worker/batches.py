"""Short tasks that come in one message: "Batches" in docs/protocol.md.

What a task prints reaches the engine through other pipes than its result does. So a batch goes on only after a task
that has written nothing at all, and whatever the engine reads is from the last task that began.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator

from flowscope._link import Link, Message

#: Linux counts here what a process writes, with its threads, native code and the children that it has waited for.
IO_COUNTERS = "/proc/self/io"

_to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


def jobs_in(message: Message) -> Iterator[tuple[int, Message]]:
    """The number and the work of each task that follows the message's own."""
    code = message["work"].get("code")
    for job, row in enumerate(message["batch"]["jobs"], message["job"] + 1):
        uid, name, attempt, execution, args, arrivals, definition, _ = row
        work = {"type": "task", "uid": uid, "name": name, "attempt": attempt, "execution": execution}
        yield job, work | {"args": args, "arrivals": arrivals, "code": code | {"name": definition}}


def in_time(message: Message) -> bool:
    """Not by `time.monotonic`, which libraries that fake the time replace."""
    deadline: float = message["batch"]["deadline"]
    return time.clock_gettime(time.CLOCK_MONOTONIC) * 1000 < deadline


class Batches:
    """What a worker needs to take them."""

    def __init__(self, link: Link, results: int, counters: int) -> None:
        self._link = link
        self._results = results
        self._counters = counters

    @classmethod
    def open(cls, link: Link, hello: Message) -> Batches | None:
        """None without a results file, or where writes are not counted."""
        if "resultsFd" not in hello:
            return None
        try:
            os.set_inheritable(hello["resultsFd"], False)
            batches = cls(link, hello["resultsFd"], os.open(IO_COUNTERS, os.O_RDONLY))
            # A sandbox may have the file, and never count in it.
            before = batches.written()
            with open(os.devnull, "wb") as nowhere:
                nowhere.write(b"0")
        except OSError:
            return None
        return None if batches.written() == before else batches

    def written(self) -> object:
        """Equal to an earlier one only if this process has neither written nor sent anything since."""
        try:
            _, wchar, _ = os.pread(self._counters, 128, 0).split(b"\n", 2)
        except (OSError, ValueError):
            return object()
        # A forked child that returns from the task must not answer for it.
        return self._link.sent, wchar, os.getpid()

    def put(self, result: Message) -> bool:
        """False if it has to go as a message: it holds bytes, or the disk is full."""
        try:
            line = f"{_to_json([result['at'], result['took'], result['value']])}\n".encode()
            return os.write(self._results, line) == len(line)
        except (TypeError, OSError):
            return False
