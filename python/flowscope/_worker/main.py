from __future__ import annotations

import faulthandler
import json
import os
import queue
import signal
import sys
import threading
from types import FrameType
from typing import NoReturn

from flowscope._calls import Calls, Scope
from flowscope._context import Process, current_scope, current_task
from flowscope._link import PROTOCOL_VERSION, Link, Message
from flowscope._values.encode import describe
from flowscope._worker.attempt import Attempt
from flowscope._worker.invoker import Invoker
from flowscope._worker.kept_sources import KeptSources
from flowscope._worker.loading import load
from flowscope._worker.provenance import Provenance

#: The engine's word on where users' code is. It is in the environment so that spawned children have it too.
SETUP_VARIABLE = "FLOWSCOPE_PYTHON_WORKER"
# The codec takes several frames for each of a value's 500 levels.
MIN_RECURSION_LIMIT = 4000
RETRY_INTERRUPT_SECONDS = 0.01


def main() -> NoReturn:
    faulthandler.enable()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MIN_RECURSION_LIMIT))
    link = Link()
    link.send({"t": "hello", "protocol": PROTOCOL_VERSION, "runtime": "python"})
    try:
        hello = link.receive()
        if hello.get("protocol") != PROTOCOL_VERSION:
            raise RuntimeError(
                f"The run speaks version {hello.get('protocol')} of Flowscope's protocol, and its Python worker version {PROTOCOL_VERSION}. Both must come from one copy of Flowscope."
            )
        Worker(link, hello).serve()
    except (EOFError, ConnectionError):
        pass
    except BaseException as error:
        link.send({"t": "crash", "error": describe(error)})
    # Not sys.exit, which would wait for whatever threads the user's code has left.
    os._exit(1)


def join_as_child() -> None:
    """In a process that `multiprocessing` has spawned for a task, which must import the same sources."""
    Process.in_run = True
    KeptSources(json.loads(os.environ[SETUP_VARIABLE])).install()


class Worker:
    def __init__(self, link: Link, hello: Message) -> None:
        setup = json.loads(os.environ[SETUP_VARIABLE])
        self._link = link
        self._hello = hello
        self._sources = KeptSources(setup)
        self._provenance = Provenance(self._sources)
        self._calls = Calls(link, hello["run"], setup["root"])
        self._invoker = Invoker(hello["run"]["dir"])
        self._orders: queue.SimpleQueue[Message | Attempt] = queue.SimpleQueue()
        self._attempt: Attempt | None = None
        self._given_up = False
        self._sources.install()
        Process.in_run = True
        if setup["inBatchJob"]:
            # Slurm signals every process of a job. This one is to hear of it through its task's signal.
            signal.signal(signal.SIGTERM, lambda *_: None)
        os.register_at_fork(after_in_child=_leave_job)

    def serve(self) -> NoReturn:
        threading.Thread(target=self._listen, name="flowscope", daemon=True).start()
        while True:
            order = self._invoker.idle(self._orders.get)
            if isinstance(order, Attempt):
                # Each time, since a task may have set a handler of its own.
                signal.signal(signal.SIGINT, self._interrupt)
                self._perform(order)
            else:
                self._link.send({"t": "loaded", "module": order["module"], **load(order["module"])})

    def _listen(self) -> NoReturn:
        try:
            while True:
                self._receive(self._link.receive())
        except (EOFError, ConnectionError):
            pass
        except BaseException as error:
            self._link.send({"t": "crash", "error": describe(error)})
        os._exit(1)

    def _receive(self, message: Message) -> None:
        attempt = self._attempt
        match message["t"]:
            case "load":
                self._orders.put(message)
            case "job":
                scope = Scope(self._calls, message["job"], message["work"]["uid"])
                self._attempt = Attempt(message["work"], scope, self._hello["workDir"])
                if self._given_up:
                    # The main thread may never come back from that action, and the agent is still to shut down.
                    threading.Thread(target=self._perform, args=(self._attempt,), daemon=True).start()
                else:
                    self._orders.put(self._attempt)
            case "abort" | "giveUp" if attempt is None or attempt.scope.job != message["job"]:
                pass
            case "abort" if attempt:
                attempt.abort(message["reason"])
            case "giveUp" if attempt:
                if attempt.claim_result():
                    self._given_up = True
                    self._answer(attempt, self._invoker.give_up(message["reason"]))
            case _:
                self._calls.receive(message)

    def _perform(self, attempt: Attempt) -> None:
        owner = self._hello.get("owner")
        # No result is owed: the engine is about to learn that it was replaced, and to end this worker.
        if owner is not None and os.path.exists(
            os.path.join(attempt.scope.run_dir, "owners", str(owner + 1))
        ):
            return
        # Before as well as after, since the worker may not live to the end.
        self._provenance.report(attempt.scope)
        result = self._invoker.run(attempt)
        self._provenance.report(attempt.scope)
        if attempt.claim_result():
            self._answer(attempt, result)

    def _answer(self, attempt: Attempt, result: Message) -> None:
        self._link.send({"t": "result", "job": attempt.scope.job, "result": result})

    def _interrupt(self, _number: int, _frame: FrameType | None) -> None:
        if self._attempt is None:
            return
        if self._link.sender == threading.get_ident():
            threading.Timer(RETRY_INTERRUPT_SECONDS, self._attempt.interrupt).start()
        else:
            self._attempt.raise_if_interruptible()


def _leave_job() -> None:
    """A forked child is not the job, and `multiprocessing` ends it with SIGTERM."""
    current_scope.set(None)
    current_task.set(None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
