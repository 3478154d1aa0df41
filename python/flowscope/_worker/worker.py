from __future__ import annotations

import os
import queue
import threading
import time

from flowscope._calls import Calls, Scope
from flowscope._link import Message, Sender
from flowscope._worker.attempt import Attempt
from flowscope._worker.batches import Batches, in_time, jobs_in
from flowscope._worker.invoker import Invoker
from flowscope._worker.loading import load
from flowscope._worker.provenance import Provenance


class Worker:
    """One end of the protocol: a whole process, or a thread of a Python campaign's."""

    def __init__(
        self,
        link: Sender,
        hello: Message,
        root: str,
        invoker: Invoker,
        provenance: Provenance,
        batches: Batches | None = None,
    ) -> None:
        self.attempt: Attempt | None = None
        self._link = link
        self._hello = hello
        self.calls = Calls(link, hello["run"], root)
        self._invoker = invoker
        self._provenance = provenance
        self._batches = batches
        owner = hello.get("owner")
        self._successor = (
            None if owner is None else os.path.join(hello["run"]["dir"], "owners", str(owner + 1))
        )
        self._orders: queue.SimpleQueue[tuple[Message, Attempt | None] | None] = queue.SimpleQueue()
        self._given_up = False

    def serve(self) -> None:
        """Runs users' code on the calling thread, until `stop`."""
        while (order := self._invoker.idle(self._orders.get)) is not None:
            message, attempt = order
            if attempt is None:
                self._link.send({"t": "loaded", "module": message["module"], **load(message["module"])})
            elif "batch" in message and self._batches:
                self._perform_batch(attempt, message, self._batches)
            else:
                self._perform(attempt)

    def stop(self) -> None:
        self._orders.put(None)

    def receive(self, message: Message) -> None:
        """From another thread than the one that serves."""
        attempt = self.attempt
        match message["t"]:
            case "load":
                self._orders.put((message, None))
            case "job":
                attempt = self._take(message["job"], message["work"])
                if self._given_up:
                    # Its thread may never come back from that action, and the agent is still to shut down.
                    threading.Thread(target=self._perform, args=(attempt,), daemon=True).start()
                else:
                    self._orders.put((message, attempt))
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

    def _take(self, job: int, work: Message) -> Attempt:
        """From now on an `abort` can reach it."""
        attempt = Attempt(work, Scope(self.calls, job, work["uid"]), self._hello["workDir"])
        self.attempt = attempt
        return attempt

    def _perform(self, attempt: Attempt) -> None:
        if result := self._run(attempt):
            self._answer(attempt, result)

    def _perform_batch(self, attempt: Attempt, message: Message, batches: Batches) -> None:
        for job, work in jobs_in(message):
            if not (result := self._run(attempt)):
                return None
            # Before the result leaves, since the engine then takes the next for begun and may abort it.
            following = self._take(job, work)
            if not ("took" in result and in_time(message) and batches.put(result)):
                return self._answer(attempt, result)
            if not in_time(message):
                return self._link.send({"t": "declined", "job": job})
            attempt = following
        return self._perform(attempt)

    def _run(self, attempt: Attempt) -> Message | None:
        """Gives the result, if one is owed. It has `took` only if a batch could go on after it."""
        # The engine is about to learn that it was replaced, and to end this worker.
        if self._successor and os.access(self._successor, os.F_OK):
            return None
        batches = self._batches if attempt.work["type"] == "task" else None
        before, began = batches and batches.written(), time.perf_counter()
        # Before as well as after, since the worker may not live to the end.
        self._provenance.report(attempt.scope.note)
        result = self._invoker.run(attempt)
        self._provenance.report(attempt.scope.note)
        if batches and not (result["thrown"] or "last" in result) and batches.written() == before:
            result["took"] = (time.perf_counter() - began) * 1000
        return result if attempt.claim_result() else None

    def _answer(self, attempt: Attempt, result: Message) -> None:
        self._link.send({"t": "result", "job": attempt.scope.job, "result": result})
