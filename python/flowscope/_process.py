"""What is common to every process that the engine starts: a worker, or a campaign's."""

import faulthandler
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from flowscope._context import Process, current_scope, current_task
from flowscope._link import PROTOCOL_VERSION, Link, Message
from flowscope._values.encode import describe
from flowscope._worker.kept_sources import KeptSources

#: The engine's word on where users' code is. It is in the environment so that spawned children have it too.
SETUP_VARIABLE = "FLOWSCOPE_PYTHON_WORKER"
# The codec takes several frames for each of a value's 500 levels.
MIN_RECURSION_LIMIT = 4000

Serve = Callable[[Link, Message, KeptSources], None]


def setup() -> Message:
    given: Message = json.loads(os.environ[SETUP_VARIABLE])
    return given


def join_run() -> KeptSources:
    """Also for a process that `multiprocessing` has spawned, which must import the same sources."""
    Process.in_run = True
    sources = KeptSources(setup())
    sources.install()
    return sources


def run(serve: Serve) -> None:
    """Greets the engine, and calls `serve` with its greeting."""
    faulthandler.enable()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MIN_RECURSION_LIMIT))
    os.register_at_fork(after_in_child=_leave_job)
    link = Link()
    link.send({"t": "hello", "protocol": PROTOCOL_VERSION, "runtime": "python"})
    try:
        hello = link.receive()
        if hello.get("protocol") != PROTOCOL_VERSION:
            raise RuntimeError(
                f"The run speaks version {hello.get('protocol')} of Flowscope's protocol, and its Python worker version {PROTOCOL_VERSION}. Both must come from one copy of Flowscope."
            )
        serve(link, hello, join_run())
    except BaseException as error:
        _crash(link, error)


def listen(link: Link, receive: Callable[[Message], None]) -> None:
    """On a thread of its own, so that users' code has the main one."""

    def read() -> NoReturn:
        try:
            while True:
                receive(link.receive())
        except BaseException as error:
            _crash(link, error)

    threading.Thread(target=read, name="flowscope", daemon=True).start()


def _crash(link: Link, error: BaseException) -> NoReturn:
    try:
        if not isinstance(error, EOFError | ConnectionError):
            link.send({"t": "crash", "error": describe(error)})
    finally:
        # Not sys.exit, which would wait for whatever threads the user's code has left.
        os._exit(1)


def _leave_job() -> None:
    """A forked child is not the job, and `multiprocessing` ends it with SIGTERM."""
    current_scope.set(None)
    current_task.set(None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
