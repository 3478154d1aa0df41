from __future__ import annotations

import os
import queue
import threading

from flowscope._calls import Calls, Scope
from flowscope._link import Message, Sender
from flowscope._worker.attempt import Attempt
from flowscope._worker.invoker import Invoker
from flowscope._worker.loading import load
from flowscope._worker.provenance import Provenance


class Worker:
    """One end of the protocol: a whole process, or a thread of a Python campaign's."""

    def __init__(
        self, link: Sender, hello: Message, root: str, invoker: Invoker, provenance: Provenance
    ) -> None:
        self.attempt: Attempt | None = None
        self._link = link
        self._hello = hello
        self.calls = Calls(link, hello["run"], root)
        self._invoker = invoker
        self._provenance = provenance
        self._orders: queue.SimpleQueue[Message | Attempt | None] = queue.SimpleQueue()
        self._given_up = False

    def serve(self) -> None:
        """Runs users' code on the calling thread, until `stop`."""
        while (order := self._invoker.idle(self._orders.get)) is not None:
            if isinstance(order, Attempt):
                self._perform(order)
            else:
                self._link.send({"t": "loaded", "module": order["module"], **load(order["module"])})

    def stop(self) -> None:
        self._orders.put(None)

    def receive(self, message: Message) -> None:
        """From another thread than the one that serves."""
        attempt = self.attempt
        match message["t"]:
            case "load":
                self._orders.put(message)
            case "job":
                scope = Scope(self.calls, message["job"], message["work"]["uid"])
                self.attempt = Attempt(message["work"], scope, self._hello["workDir"])
                if self._given_up:
                    # Its thread may never come back from that action, and the agent is still to shut down.
                    threading.Thread(target=self._perform, args=(self.attempt,), daemon=True).start()
                else:
                    self._orders.put(self.attempt)
            case "abort" | "giveUp" if attempt is None or attempt.scope.job != message["job"]:
                pass
            case "abort" if attempt:
                attempt.abort(message["reason"])
            case "giveUp" if attempt:
                if attempt.claim_result():
                    self._given_up = True
                    self._answer(attempt, self._invoker.give_up(message["reason"]))
            case _:
                self.calls.receive(message)

    def _perform(self, attempt: Attempt) -> None:
        owner = self._hello.get("owner")
        # No result is owed: the engine is about to learn that it was replaced, and to end this worker.
        if owner is not None and os.path.exists(
            os.path.join(attempt.scope.run_dir, "owners", str(owner + 1))
        ):
            return
        # Before as well as after, since the worker may not live to the end.
        self._provenance.report(attempt.scope.note)
        result = self._invoker.run(attempt)
        self._provenance.report(attempt.scope.note)
        if attempt.claim_result():
            self._answer(attempt, result)

    def _answer(self, attempt: Attempt, result: Message) -> None:
        self._link.send({"t": "result", "job": attempt.scope.job, "result": result})
