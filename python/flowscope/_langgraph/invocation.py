from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from langgraph._internal._typing import MISSING
from langgraph.errors import GraphBubbleUp, GraphInterrupt

from flowscope._langgraph.checkpointer import Recorder, Write
from flowscope._langgraph.checkpoints import INPUT, SENDS, Saved
from flowscope._langgraph.watcher import NodeRun, NodeWatcher
from flowscope._link import Message, without_none
from flowscope._values.encode import describe

if TYPE_CHECKING:
    from flowscope._langgraph.driver import Driver

TRIGGER = re.compile(r"(?:branch:to|join:[^:]*):(.+)")


class Invocation(Recorder):
    """One call of the graph. It reports steps, nodes and checkpoints to the run, until it is over."""

    def __init__(self, driver: Driver, number: int) -> None:
        super().__init__(driver.store)
        self.loop: asyncio.AbstractEventLoop = driver.server.loop
        self.watcher = NodeWatcher(self)
        self.unwinding = False
        self.over = False
        self._driver = driver
        self._number = number
        self._routings: dict[str, Message] = {}
        self._supersteps: set[str] = set()
        self._arriving: list[NodeRun] = []

    def locate(self) -> Message | None:
        return self.watcher.locate()

    def routing_of(self, task: str) -> Message:
        return self._routings.setdefault(task, {"read": [], "sends": 0, "chosen": []})

    def recordable(self, ns: str, channel: str, value: Any) -> Any:
        return self._swap_untracked(self._driver.withheld.mark, ns, channel, value)

    def restored(self, ns: str, channel: str, value: Any) -> Any:
        return self._swap_untracked(self._driver.withheld.fill, ns, channel, value)

    def checkpoint(self, saved: Saved) -> None:
        if self.over:
            return
        driver = self._driver
        on_top = saved["thread"] == driver.thread and saved["ns"] == ""
        if on_top and (held := driver.untracked_from_nodes()):
            saved["untracked"] = held
        if on_top:
            driver.withheld.keep_only([one for one in saved["changed"] if one[0] in (INPUT, SENDS)])
        super().checkpoint(saved)
        state = driver.channels.state_at(saved) if on_top and saved["parent"] else None
        driver.saves.checkpoint(driver.for_record(saved), state)

    def writes(self, saved: Saved, writes: Sequence[Write]) -> None:
        if self.over:
            return
        run = self.watcher.by_task.get(saved["task"]) or self.watcher.start_node(saved["ns"], saved["path"])
        saved |= without_none(
            node=run and run.name, place=run and run.path, routing=self._routings.pop(saved["task"], None)
        )
        super().writes(saved, writes)
        self._driver.saves.writes(self._driver.for_record(saved), _hop(run, writes) if run else None)

    def entered(self, run: NodeRun) -> None:
        self.unwinding = self.over
        # A node that is retried asks its routers again, and only the last attempt counts.
        self._routings.pop(run.task, None)

    def admit(self, run: NodeRun, reply: Callable[[Message], None], on_loop: bool) -> None:
        if self.over:
            return reply({"start": False})
        self._driver.server.admissions[run.id] = reply
        if not on_loop:
            return self._announce([run], direct=True)
        # The nodes of a superstep go together, since a breakpoint on any of them holds them all.
        if not self._arriving:
            self._driver.server.loop.when_quiet(self._announce_arrivals)
        return self._arriving.append(run)

    def ended(self, run: NodeRun, error: BaseException | None) -> None:
        tell = self._driver.tell
        if isinstance(error, GraphInterrupt):
            tell("nodeEnded", run.id, "waiting")
        elif error is None or isinstance(error, GraphBubbleUp):
            tell("nodeEnded", run.id, "done")
        elif isinstance(error, asyncio.CancelledError):
            tell("nodeEnded", run.id, "cancelled")
        else:
            self.unwinding = True
            tell("nodeEnded", run.id, "failed", describe(error))

    def _swap_untracked(
        self, swap: Callable[[Any, list[str]], Any], ns: str, channel: str, value: Any
    ) -> Any:
        driver = self._driver
        if channel in (INPUT, SENDS):
            return swap(value, driver.hidden_keys if ns else driver.untracked)
        if channel in driver.untracked and not ns:
            return swap({channel: value}, [channel]).get(channel, MISSING)
        return value

    def _announce_arrivals(self) -> None:
        runs, self._arriving = self._arriving, []
        self._announce(runs, direct=False)

    def _announce(self, runs: list[NodeRun], direct: bool) -> None:
        driver = self._driver
        for run in runs:
            if not run.parent and run.superstep not in self._supersteps and not self.over:
                start = driver.step_start(with_state=not self._supersteps)
                driver.server.link.defer(driver.event("stepStarting", start))
                self._supersteps.add(run.superstep)
        nodes = [
            without_none(
                id=run.id,
                invocation=self._number,
                node=run.node,
                path=run.path,
                superstep=run.superstep,
                within=without_none(step=run.parent.step) if run.parent else None,
            )
            for run in runs
        ]
        driver.server.link.send({"t": "admit", "cycle": driver.ticket, "nodes": nodes, "direct": direct})


def _hop(run: NodeRun, writes: Sequence[Write]) -> Message | None:
    """A node's writes name the nodes that it sets off."""
    channels = {channel for channel, _ in writes}
    if channels & {"__error__", "__interrupt__"} or channels == {"__resume__"}:
        return None
    sent = [value.node for channel, value in writes if channel == SENDS]
    named = [found[1] for channel, _ in writes if (found := TRIGGER.fullmatch(channel))]
    return without_none(
        node=run.node, parent=run.parent and run.parent.node, targets=named + sent, lastInside=run.last_inside
    )
