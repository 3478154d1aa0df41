"""Follows a graph's nodes through LangChain's callbacks, and holds each until the run lets it start."""

from __future__ import annotations

import asyncio
import queue
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.constants import START

from flowscope._link import Message, without_none


@dataclass
class NodeRun:
    """One run of one node, at any depth."""

    #: LangChain's id for this attempt.
    id: str
    #: Its id in the drawing, and its name in its own graph.
    node: str
    name: str
    #: LangGraph's id for this run of it.
    task: str
    #: The same on every replay.
    path: str
    superstep: str
    parent: NodeRun | None
    #: The run's number for its step.
    step: int | None
    #: For a subgraph, the latest of its nodes to have ended.
    last_inside: str | None = None


class NodeEvents(Protocol):
    loop: asyncio.AbstractEventLoop

    def entered(self, run: NodeRun) -> None: ...
    def admit(self, run: NodeRun, reply: Callable[[Message], None], on_loop: bool) -> None: ...
    def ended(self, run: NodeRun, error: BaseException | None) -> None: ...


class NodeWatcher(BaseCallbackHandler):
    run_inline = True
    raise_error = True
    ignore_llm = ignore_chat_model = ignore_agent = ignore_retriever = ignore_retry = ignore_custom_event = (
        True
    )

    def __init__(self, events: NodeEvents) -> None:
        self._events = events
        self._open: dict[UUID, NodeRun] = {}
        self.by_task: dict[str, NodeRun] = {}

    def locate(self) -> Message | None:
        """The node whose code is calling."""
        config = var_child_runnable_config.get() or {}
        run = self._innermost(config.get("metadata", {}).get("langgraph_checkpoint_ns", "").split("|"))
        return without_none(step=run.step, node=run.node, path=run.path) if run else None

    def locate_unknown(self) -> Message | None:
        """For code that has lost its context: the one node that is running, or only the step if several are."""
        runs = list(self._open.values())
        around = {run.parent.id for run in runs if run.parent}
        match [run for run in runs if run.id not in around]:
            case [run]:
                return without_none(step=run.step, node=run.node, path=run.path)
            case [run, *_]:
                return without_none(step=run.step)
        return None

    def start_node(self, ns: str, task_path: str) -> NodeRun | None:
        """LangGraph's own first node, if the task is that. Not every version calls back for it."""
        if not task_path.endswith(", __start__"):
            return None
        parent = self._innermost(ns.split("|"))
        return NodeRun("", f"{parent.node}:{START}" if parent else START, START, "", "", "", parent, None)

    @property
    def on_chain_start(self) -> Any:
        """LangChain would make an event loop for each call of a coroutine from plain code."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            return self._start_on_thread
        return self._start

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        self._close(run_id, None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._close(run_id, error)

    async def _start(self, *_: Any, **about: Any) -> None:
        if asyncio.get_running_loop() is not self._events.loop:
            return self._start_on_thread(**about)
        if run := self._enter(**about):
            replied: asyncio.Future[Message] = self._events.loop.create_future()
            self._events.admit(run, lambda reply: None if replied.done() else replied.set_result(reply), True)
            self._begin(run, await replied)
        return None

    def _start_on_thread(self, *_: Any, **about: Any) -> None:
        if run := self._enter(**about):
            replies: queue.SimpleQueue[Message] = queue.SimpleQueue()
            self._events.admit(run, replies.put, False)
            self._begin(run, replies.get())

    def _enter(
        self, run_id: UUID, tags: list[str] | None, metadata: Message | None, **_: Any
    ) -> NodeRun | None:
        """Gives a node that is to be held."""
        # The runnables inside a node inherit its metadata, but not this tag.
        if not metadata or f"graph:step:{metadata.get('langgraph_step')}" not in (tags or ()):
            return None
        name = metadata["langgraph_node"]
        *levels, own = metadata["langgraph_checkpoint_ns"].split("|")
        parent = self._innermost(levels)
        call = f"#{levels[-1]}" if levels and ":" not in levels[-1] else ""
        superstep = f"{f'{parent.path}{call}/' if parent else ''}{metadata['langgraph_step']}"
        path = ":".join([superstep, name, *_numbers(metadata["langgraph_path"])])
        node, task = f"{parent.node}:{name}" if parent else name, own.rpartition(":")[2]
        run = self.by_task[task] = NodeRun(
            str(run_id), node, name, task, path, superstep, parent, parent.step if parent else None
        )
        self._events.entered(run)
        # LangGraph's own first node only routes the input.
        return None if name == START else run

    def _begin(self, run: NodeRun, admission: Message) -> None:
        if not admission["start"]:
            # No retry policy takes this for a failure.
            raise asyncio.CancelledError
        run.step = admission.get("step")
        self._open[UUID(run.id)] = run

    def _close(self, run_id: UUID, error: BaseException | None) -> None:
        if run := self._open.pop(run_id, None):
            outer = run.parent
            while outer:
                outer.last_inside, outer = run.node, outer.parent
            self._events.ended(run, error)

    def _innermost(self, levels: list[str]) -> NodeRun | None:
        """A checkpoint's namespace has `name:task` for each level, and bare counters."""
        named = [level for level in levels if ":" in level]
        return self.by_task.get(named[-1].rpartition(":")[2]) if named else None


def _numbers(path: Any) -> Iterator[str]:
    """Its place among the `Send`s of its step, or among the calls of the functional API."""
    for part in path:
        if isinstance(part, list | tuple):
            yield from _numbers(part)
        elif type(part) is int:
            yield str(part)
