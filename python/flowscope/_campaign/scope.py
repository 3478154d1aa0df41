from __future__ import annotations

import contextvars
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from flowscope._calls import RemoteTicket, Scope
from flowscope._context import current_scope, scope_for
from flowscope._errors import with_origin
from flowscope._future import Future, _running_loop
from flowscope._link import Message
from flowscope._spans import enter_span, open_span
from flowscope._values.encode import describe
from flowscope._values.instances import Keywords

if TYPE_CHECKING:
    from flowscope._campaign.main import Server


class InGraph(Protocol):
    """One invocation of a graph, as the code in its nodes needs it."""

    #: A node has failed, or the run has stopped the graph, and the library is cancelling the other nodes.
    unwinding: bool

    def locate(self) -> Message | None: ...


class CampaignScope(Scope):
    """The run, a block, or one invocation of a cycle's graph."""

    def __init__(self, server: Server, job: int, graph: InGraph | None = None) -> None:
        super().__init__(server.calls, job, "")
        self.server = server
        self.graph = graph
        weakref.finalize(self, server.left_scopes.append, job)

    def enter(self) -> None:
        current_scope.set(self)
        enter_span(self)

    def spares_work(self) -> bool:
        return self.graph is not None and self.graph.unwinding

    def watch(self, ticket: int) -> None:
        if _running_loop() is not self.server.loop:
            return super().watch(ticket)
        # No outcome can be taken before the loop polls again, and then it sends this.
        return self.calls.link.defer(self._call("watch", {"ticket": ticket}))

    def _call(self, kind: str, fields: Message) -> Message:
        return super()._call(kind, {**fields, "place": self.graph.locate()} if self.graph else fields)

    def flush(self) -> None:
        self.server.flush()

    def block(
        self,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        body: Callable[[], Any],
        shown_as: Callable[[Any], Any],
    ) -> Future[Any]:
        ticket, future = self.calls.open(self, None)
        block = Block(CampaignScope(self.server, ticket.number, self.graph), body, shown_as)
        ticket.read = block.read
        self.server.blocks[ticket.number] = block
        shown = [*args, Keywords(kwargs)] if kwargs else list(args)
        self.send(
            "block", ticket=ticket.number, name=name, args=describe(shown, self.run_dir), span=open_span(self)
        )
        return future

    def cycle(self, identity: Message, driver: Any, store: int | str | None) -> Future[Any]:
        ticket, future = self.calls.open(self, None)
        driver.ticket = ticket.number
        self.server.drivers[ticket.number] = driver
        # The ticket lasts until the work has ended, and nothing else holds the driver.
        ticket.held = driver
        self.send("cycle", ticket=ticket.number, cycle=identity, store=store, span=open_span(self))
        return future


class Block:
    """A block's function, and then its result or its exception, which go by reference."""

    def __init__(self, scope: CampaignScope, body: Callable[[], Any], shown_as: Callable[[Any], Any]) -> None:
        self.context = contextvars.copy_context()
        self._scope = scope
        self._body = body
        self._shown_as = shown_as
        self._value: Any = None
        self._error: Exception | None = None

    async def run(self) -> Any:
        """Gives the result as it is to be recorded."""
        self._scope.enter()
        try:
            self._value = await self._scope.server.loop.complete(self._body)
        except Exception as error:
            self._error = error
            raise
        return self._shown_as(self._value)

    def read(self, ticket: RemoteTicket, outcome: Message) -> Any:
        # A graph's question passes through a block that is recorded as done.
        if self._error is not None:
            raise with_origin(self._error, ticket.name)
        return self._value if outcome["state"] == "done" else ticket.decoded(outcome)


def campaign_scope(what: str, advice: str) -> CampaignScope | None:
    """None in a process with no run."""
    scope = scope_for(what)
    if scope is None or isinstance(scope, CampaignScope):
        return scope
    raise RuntimeError(
        f"{what} was called in a task or an agent, and only a campaign's own code can do that. {advice}"
    )
