"""The tasks of the step that led to a checkpoint, and the choices that they made."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from flowscope._langgraph.checkpoints import SENDS, Checkpoints, Saved
from flowscope._link import Message


@dataclass
class Source:
    task: Saved
    sends: int
    #: The nodes that it chose by name, and not by a plain edge.
    chosen: list[str]
    #: None when only plain edges follow it.
    route: Message | None


def sources_of(graph: Any, store: Checkpoints, saved: Saved) -> list[Source]:
    parent = store.parent_of(saved)
    return [_source(graph, task) for task in store.writes_at(parent)] if parent else []


def _source(graph: Any, task: Saved) -> Source:
    node, routing = task.get("node", ""), task.get("routing")
    channels = [channel for _, channel, _ in task["writes"]]
    edges = getattr(getattr(graph, "builder", None), "edges", ())
    targets = {found[1] for found in map(re.compile(r"branch:to:(.+)").fullmatch, channels) if found}
    chosen = sorted(
        {one for one in targets if (node, one) not in edges} | set(routing["chosen"] if routing else ())
    )
    sends = channels.count(SENDS)
    choice = {"node": node, "sends": sends > 0}
    if routing and routing["sends"] == sends:
        return Source(task, sends, chosen, choice | {"by": "router", "read": routing["read"], "unset": []})
    return Source(task, sends, chosen, choice | {"by": "command"} if sends or chosen else None)
