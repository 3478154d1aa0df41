"""The calls that a job's code makes on the engine: "Calls from a job" in docs/protocol.md."""

from __future__ import annotations

import collections
import itertools
import math
import threading
from collections.abc import Callable
from typing import Any

from flowscope._code import Address, closure_code, code_fields
from flowscope._errors import with_origin
from flowscope._future import Future
from flowscope._link import Message, Sender, without_none
from flowscope._options import Retry
from flowscope._spans import open_span
from flowscope._values.decode import decode, decode_error
from flowscope._values.encode import describe, encode, encode_arguments


class RemoteTicket:
    def __init__(self, scope: Scope, number: int, retry: Retry | None) -> None:
        self.scope = scope
        self.number = number
        self.ordinal = next(scope.ordinals)
        self.retry = retry
        #: Gives the value of an outcome, or raises it.
        self.read: Callable[[RemoteTicket, Message], Any] = RemoteTicket.decoded
        self.state = "pending"
        self.name = ""
        self.watcher: Future[Any] | None = None
        self.dropped = False
        #: What must last as long as the work does.
        self.held: object = None
        #: A launch is answered unasked, with the agent's uid.
        self.is_launch = False
        self.named = False

    def uid(self) -> str:
        if not self.named:
            # A campaign's engine holds back news of tickets until it has something else to say.
            self.scope.flush()
        with self.scope.calls.changed:
            self.scope.calls.changed.wait_for(lambda: self.named)
        return self.name

    def watch(self, future: Future[Any]) -> None:
        if not self.is_launch:
            self.watcher = future
            self.scope.watch(self.number)

    def cancel(self) -> bool:
        """False if the work is to go on all the same."""
        if self.scope.spares_work():
            return False
        self.scope.calls.link.send({"t": "cancel", "ticket": self.number})
        return True

    def drop(self) -> None:
        self.scope.calls.collected.append(self.number)

    def decoded(self, outcome: Message) -> Any:
        if outcome["state"] != "done":
            raise with_origin(decode_error(outcome["value"], self.scope.run_dir), self.name)
        return decode(outcome["value"], self.scope.run_dir)


class Calls:
    """This process's end of the scheduler."""

    def __init__(self, link: Sender, run: Message, root: str) -> None:
        self.link = link
        self.run = run
        #: The folder from which this process imports users' modules.
        self.root = root
        #: Whether a backend's workers are threads of this process, which can run closures.
        self.is_hosted: Callable[[str | None], bool] = lambda backend: False
        #: Held while a reply is taken, and notified after it.
        self.changed = threading.Condition()
        self._numbers = itertools.count(1)
        self._tickets: dict[int, RemoteTicket] = {}
        # A finalizer can run in the middle of a message, so it only leaves a number here.
        self.collected: collections.deque[int] = collections.deque()

    def open(self, scope: Scope, retry: Retry | None) -> tuple[RemoteTicket, Future[Any]]:
        ticket = RemoteTicket(scope, next(self._numbers), retry)
        self._tickets[ticket.number] = ticket
        return ticket, Future(ticket)

    def receive(self, reply: Message) -> None:
        with self.changed:
            self._receive(reply)
            while self.collected:
                dropped = self._tickets[self.collected.popleft()]
                dropped.dropped = True
                self._forget_if_idle(dropped)

    def _receive(self, reply: Message) -> None:
        if reply["t"] == "ask":
            # The user's test may take long, or wait for a reply itself.
            ticket = self._tickets.get(reply["ticket"])
            threading.Thread(target=self._answer, args=(ticket, reply), daemon=True).start()
        elif reply["t"] == "ticket":
            self._update([(reply["ticket"], reply["uid"], reply["state"])])
        elif reply["t"] == "tickets":
            self._update(reply["rows"])
        elif ticket := self._tickets.get(reply["ticket"]):
            self._deliver(ticket, reply["outcome"])
            self._forget_if_idle(ticket)

    def _update(self, rows: list[tuple[int, str, str]]) -> None:
        for number, uid, state in rows:
            if ticket := self._tickets.get(number):
                ticket.name, ticket.state, ticket.named = uid, state, True
                self._forget_if_idle(ticket)
        self.changed.notify_all()

    def _deliver(self, ticket: RemoteTicket, outcome: Message) -> None:
        ticket.state = outcome["state"]
        future, ticket.watcher = ticket.watcher, None
        if future:
            future._settle(lambda: ticket.read(ticket, outcome))

    def _answer(self, ticket: RemoteTicket | None, question: Message) -> None:
        retry: object
        try:
            error = decode_error(question["error"], self.run["dir"])
            retry = bool(ticket and ticket.retry and ticket.retry.allows(error))
        except BaseException as thrown:
            retry = {"thrown": describe(thrown)}
        self.link.send({"t": "answer", "ticket": question["ticket"], "retry": retry})

    def _forget_if_idle(self, ticket: RemoteTicket) -> None:
        if ticket.dropped and ticket.state not in ("pending", "running"):
            del self._tickets[ticket.number]
            self.link.defer({"t": "forget", "ticket": ticket.number})


class Scope:
    """The scheduler as one job's code sees it."""

    def __init__(self, calls: Calls, job: int, uid: str) -> None:
        self.calls = calls
        self.job = job
        self.uid = uid
        self.run_dir: str = calls.run["dir"]
        self.ordinals = itertools.count()
        self.task_ordinals = itertools.count()

    def code_fields(
        self, definition: Any, body: Any, address: Address | None, backend: str | None
    ) -> Message:
        fields = code_fields(definition, self.calls.root, address)
        hosted = address is None and self.calls.is_hosted(backend)
        return fields | {"code": closure_code(body)} if hosted else fields

    def spares_work(self) -> bool:
        """Whether a cancellation now is a library's tidying up, which must not cost a simulation."""
        return False

    def submit(
        self, request: Message, args: tuple[Any, ...], kwargs: dict[str, Any], retry: Retry | None = None
    ) -> Future[Any]:
        """Copies the arguments as they are now, with a placeholder for each future among them."""
        waited: dict[int, int] = {}

        def placeholder(future: Future[Any]) -> int | None:
            ticket = future._ticket
            return waited.setdefault(ticket.number, len(waited)) if ticket else None

        try:
            packed = {"args": encode_arguments(args, kwargs, self.run_dir, placeholder)}
        except Exception as refusal:
            packed = {"args": describe(list(args)), "refusal": describe(refusal)}
            waited.clear()
        ticket, future = self.calls.open(self, retry)
        if request["kind"] == "service":
            ticket.is_launch, ticket.watcher = True, future
        if span := open_span(self):
            packed["span"] = span
        asks = retry is not None and retry.on is not None
        self.send(
            "submit", ticket=ticket.number, request=request | packed, dependencies=list(waited), asks=asks
        )
        return future

    def watch(self, ticket: int) -> None:
        self.send("watch", ticket=ticket)

    def metric(self, name: str, value: float, step: float | None) -> None:
        self.send("metric", name=name, value=value if math.isfinite(value) else encode(value), step=step)

    def note(self, note: Message) -> None:
        self.send("note", note=note)

    def flush(self) -> None:
        """Returns once the journal has all that this code has done, so that it can read its own run."""

    def send(self, kind: str, **fields: object) -> None:
        self.calls.link.send(self._call(kind, fields))

    def _call(self, kind: str, fields: Message) -> Message:
        return without_none(t=kind, job=self.job, **fields)
