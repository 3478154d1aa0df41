from __future__ import annotations

import asyncio
import contextlib
import contextvars
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs, var_child_runnable_config
from langgraph.types import Command

from flowscope._campaign.scope import CampaignScope
from flowscope._langgraph import edits
from flowscope._langgraph.channels import Channels
from flowscope._langgraph.checkpointer import Checkpointer
from flowscope._langgraph.checkpoints import Checkpoints, Saved, read_only
from flowscope._langgraph.drawing import drawing_of
from flowscope._langgraph.invocation import Invocation
from flowscope._langgraph.recorded_store import STORE_WRITER, StoreWriter
from flowscope._langgraph.routers import watched_nodes
from flowscope._langgraph.saves import Saves
from flowscope._langgraph.sources import sources_of
from flowscope._langgraph.untracked import (
    UNTRACKED_METADATA,
    HeldValue,
    Withheld,
    fields_of,
    untracked_keys,
    without,
)
from flowscope._link import Message
from flowscope._values.decode import decode
from flowscope._values.encode import describe, encode
from flowscope._values.nodes import Encoded

if TYPE_CHECKING:
    from flowscope._campaign.main import Server

INTERRUPT = "__interrupt__"
NOT_GIVEN: Any = object()


class Driver:
    """One graph with its input, for one cycle. The engine calls the methods from `draw` to `apply_edit`."""

    def __init__(self, server: Server, graph: Any, given: Any, config: RunnableConfig, context: Any) -> None:
        self.server = server
        self.graph = graph
        self.config = config
        self.runtime_context = context
        self.run_dir: str = server.calls.run["dir"]
        self.store = Checkpoints(self.run_dir)
        self.saves = Saves(self.tell)
        self.channels = Channels(graph, self.store)
        self.untracked = untracked_keys(graph)
        inner = (key for _, subgraph in graph.get_subgraphs(recurse=True) for key in untracked_keys(subgraph))
        self.hidden_keys = sorted({*self.untracked, *inner})
        self._given_untracked = {key: item for key, item in fields_of(given).items() if key in self.untracked}
        self.held = dict(self._given_untracked)
        self.withheld = Withheld(self.held)
        self.context = contextvars.copy_context()
        # With a config around it, as inside a node, LangGraph would take this cycle for a subgraph.
        self.context.run(var_child_runnable_config.set, None)
        self.ticket = 0
        self.thread = self._uid = ""
        self._input = given
        self._latest: tuple[Invocation, asyncio.Task[Any] | None] | None = None
        #: LangGraph's id for the question that the next answer is to.
        self._asked: str | None = None

    def draw(self, uid: str, number: int, prefix: str, thread: Message | None = None) -> Message:
        self._uid = uid
        # Users key their stores by it, so it differs between runs, and has no period, which a store would refuse.
        own = f"{prefix}-{thread['first'] if thread else number}"
        self.thread = str(self.config.get("configurable", {}).get("thread_id") or own)
        if thread:
            self.store.start_from(self.thread, read_only(thread["values"]))
        return drawing_of(self.graph)

    def restore(self, saved: list[Message]) -> str | None:
        for record in saved:
            add = self.store.add_checkpoint if record["t"] == "checkpoint" else self.store.add_writes
            add(_rethreaded(read_only(record["value"]), self._uid, self.thread))
        latest = self.store.find(self.thread)
        if latest is None:
            return None
        # The writes of the first checkpoint are the input itself.
        tasks = self.store.writes_at(latest) if latest["parent"] else []
        from_nodes = {*latest.get("untracked", ()), *(write[1] for task in tasks for write in task["writes"])}
        lost = [key for key in self.untracked if key in from_nodes]
        for key in lost:
            # A node had replaced what the input gave.
            self.held.pop(key, None)
        if lost:
            loss = f"Untracked values end with their process, so the graph goes on without {', '.join(lost)}."
            self.tell(
                "note", f"{loss} If a later node needs that, fork at a step before the node that sets it."
            )
        return str(latest["id"])

    async def invoke(self, number: int, scope: int, answer: Encoded = NOT_GIVEN) -> Message:
        invocation = Invocation(self, number)
        self._latest = (invocation, asyncio.current_task())
        CampaignScope(self.server, scope, invocation).enter()
        try:
            output, interrupts = await self._stream(invocation, self._input_for(answer))
        finally:
            invocation.over = True
        if interrupts is None:
            return {
                "status": "done",
                "output": encode(without(output, self.untracked), self.run_dir, "output"),
            }
        self._asked = next(iter(interrupts), None)
        # With no question, it is one of the graph's own `interrupt_before` or `interrupt_after`.
        if not interrupts:
            return {"status": "stopped"}
        return {"status": "asking", "questions": describe(list(interrupts.values()), self.run_dir)}

    def abort(self) -> None:
        if self._latest:
            invocation, task = self._latest
            invocation.over = invocation.unwinding = True
            if task:
                task.cancel()

    def examine_edit(self, changes: Encoded) -> Message:
        return edits.examine(self, decode(changes, self.run_dir))

    async def ask_routers(self, source: int, edits_made: Encoded, step: int | None, scope: int) -> Message:
        return await edits.ask_again(self, source, decode(edits_made, self.run_dir), step, scope)

    def apply_edit(self, values: Encoded, sends: Encoded = None) -> Message:
        edited = edits.apply(self, decode(values, self.run_dir), decode(sends, self.run_dir))
        return {"checkpoint": self.for_record(edited), "start": self.step_start(with_state=True)}

    def thread_values(self) -> Message:
        values, latest = self.store.lasting_values(self.thread), self.store.find(self.thread)
        return values | {"": values.get("", {}) | (self.channels.state_at(latest) if latest else {})}

    def event(self, name: str, *args: object) -> Message:
        return {"t": "event", "cycle": self.ticket, "name": name, "args": args}

    def tell(self, name: str, *args: object) -> None:
        self.server.link.send(self.event(name, *args))

    def for_record(self, saved: Saved) -> Saved:
        """What is saved has the cycle's uid as its thread, which a fork or a copy of the run shares."""
        return _rethreaded(saved, self.thread, self._uid)

    def step_start(self, with_state: bool) -> Message:
        latest = self.store.find(self.thread)
        assert latest
        routes = [source.route for source in sources_of(self.graph, self.store, latest) if source.route]
        start = {
            "checkpoint": latest["id"],
            "parent": latest["parent"],
            "routes": routes,
            "untracked": self.untracked,
        }
        return start | {"state": self.channels.state_at(latest)} if with_state else start

    def untracked_from_nodes(self) -> list[str]:
        return [
            key for key, value in self.held.items() if value is not self._given_untracked.get(key, NOT_GIVEN)
        ]

    def _input_for(self, answer: Encoded) -> Any:
        """None makes LangGraph go on from the latest checkpoint."""
        if answer is not NOT_GIVEN and self._asked:
            # By id, since LangGraph takes a bare None for no answer.
            return Command(resume={self._asked: decode(answer, self.run_dir)})
        return None if self.store.find(self.thread) else self._input

    async def _stream(self, invocation: Invocation, given: Any) -> tuple[Any, dict[str, Any] | None]:
        """As `ainvoke` does, but that cannot tell an end from a stop at one of the graph's own breakpoints."""
        graph = self.graph
        held = {key: HeldValue(graph.channels[key], self.held) for key in self.untracked}
        nodes = watched_nodes(graph, self.channels.keys, invocation.routing_of)
        invoked = graph.copy(
            {"checkpointer": Checkpointer(invocation), "nodes": nodes, "channels": graph.channels | held}
        )
        ours: RunnableConfig = {"callbacks": [invocation.watcher], "configurable": {"thread_id": self.thread}}
        watcher = invocation.watcher
        writer = StoreWriter(
            graph.store,
            lambda write: self.tell("itemWritten", write, watcher.locate() or watcher.locate_unknown()),
        )
        if graph.store is not None:
            ours["configurable"][STORE_WRITER] = writer
        if self.hidden_keys:
            ours["metadata"] = {UNTRACKED_METADATA: self.hidden_keys}
        config = merge_configs(self.config, ours)
        stream = invoked.astream(
            given, config, context=self.runtime_context, stream_mode=["updates", "values"], durability="sync"
        )
        output, interrupts = None, None
        async with writer.at_work(), contextlib.aclosing(stream):
            async for mode, chunk in stream:
                if mode == "values":
                    output = chunk
                elif isinstance(chunk, dict) and INTERRUPT in chunk:
                    interrupts = (interrupts or {}) | {one.id: one.value for one in chunk[INTERRUPT]}
        return output, interrupts


def _rethreaded(saved: Saved, old: str, new: str) -> Saved:
    """A node may invoke a subgraph on a thread of its own, which is left as it is."""
    return saved | {"thread": new} if saved["thread"] == old else saved
