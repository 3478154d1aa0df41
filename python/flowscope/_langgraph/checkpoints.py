"""One cycle's checkpoints and writes, as the journal keeps them: each with only the channels that changed."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from flowscope._values.decode import decode
from flowscope._values.encode import encode
from flowscope._values.nodes import Encoded

Saved = dict[str, Any]

INPUT = "__start__"
SENDS = "__pregel_tasks"
PREVIOUS = "__previous__"
ERROR = "__error__"
#: Marks an error that goes to the node's error handler, and so does not fail the step.
HANDLED = "__error_source_node__"


@dataclass
class _Namespace:
    checkpoints: dict[str, Saved] = field(default_factory=dict)
    latest: str = ""
    #: What an earlier cycle has left. A channel has that value until it has a version above 0.
    initial: dict[str, Encoded] = field(default_factory=dict)
    versions: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: By channel and version.
    values: dict[tuple[str, Any], Encoded] = field(default_factory=dict)
    #: By checkpoint and task.
    writes: dict[str, dict[str, Saved]] = field(default_factory=dict)


class Checkpoints:
    def __init__(self, run_dir: str | None) -> None:
        self.run_dir = run_dir
        self._spaces: dict[tuple[str, str], _Namespace] = {}

    def add_checkpoint(self, saved: Saved) -> None:
        space = self._space(saved)
        space.checkpoints[saved["id"]] = saved
        space.versions[saved["id"]] = decode(saved["frame"]["channel_versions"])
        for channel, version, value in saved["changed"]:
            space.values[channel, version] = value
        space.latest = max(space.latest, saved["id"])

    def start_from(self, thread: str, values: dict[str, dict[str, Encoded]]) -> None:
        for ns, initial in values.items():
            self._space({"thread": thread, "ns": ns}).initial = initial

    def initial(self, thread: str, ns: str) -> dict[str, Encoded]:
        space = self._spaces.get((thread, ns))
        return space.initial if space else {}

    def lasting_values(self, thread: str) -> dict[str, dict[str, Encoded]]:
        """Those of the top-level graph, and of each subgraph that remembers: its namespace has no task's id."""
        return {
            ns: self.values_at(saved) if (saved := self.find(thread, ns)) else space.initial
            for (own, ns), space in list(self._spaces.items())
            if own == thread and ":" not in ns
        }

    def add_writes(self, saved: Saved) -> None:
        tasks = self._space(saved).writes.setdefault(saved["id"], {})
        earlier = tasks.get(saved["task"], {"writes": []})
        kept = [
            write
            for write in earlier["writes"]
            if not _failed(earlier) or (write[0] < 0 and write[1] != ERROR)
        ]
        by_index = {write[0]: write for write in kept}
        # LangGraph keeps one of each special write for a task, and a later one replaces it.
        by_index |= {write[0]: write for write in saved["writes"] if write[0] < 0 or write[0] not in by_index}
        tasks[saved["task"]] = saved | {"writes": [by_index[index] for index in sorted(by_index)]}

    def delete(self, thread: str) -> None:
        self._spaces = {key: space for key, space in self._spaces.items() if key[0] != thread}

    def all(self) -> list[Saved]:
        return [saved for space in list(self._spaces.values()) for saved in list(space.checkpoints.values())]

    def find(self, thread: str, ns: str = "", checkpoint: str | None = None) -> Saved | None:
        """By default the latest."""
        space = self._spaces.get((thread, ns))
        return space.checkpoints.get(checkpoint or space.latest) if space else None

    def parent_of(self, saved: Saved) -> Saved | None:
        return self._space(saved).checkpoints.get(saved["parent"])

    def channels_at(self, saved: Saved) -> dict[str, Any]:
        return self._space(saved).versions[saved["id"]]

    def value_at(self, saved: Saved, channel: str) -> list[Encoded]:
        """A list of one, or an empty one: None is a value."""
        space, version = self._space(saved), self.channels_at(saved).get(channel)
        if not version:
            return [space.initial[channel]] if channel in space.initial else []
        return [space.values[channel, version]] if (channel, version) in space.values else []

    def values_at(self, saved: Saved) -> dict[str, Encoded]:
        channels = self._space(saved).initial | self.channels_at(saved)
        return {channel: value for channel in channels for value in self.value_at(saved, channel)}

    def writes_at(self, saved: Saved) -> list[Saved]:
        """What the step that starts there has written, in the order in which LangGraph applies it.

        LangGraph saves a node's update even if its router then raised. That is withheld, so that it runs again.
        """
        tasks = sorted(
            self._space(saved).writes.get(saved["id"], {}).values(),
            key=lambda task: (task["path"], task["task"]),
        )
        return [
            task | {"writes": [one for one in task["writes"] if one[0] < 0]} if _failed(task) else task
            for task in tasks
        ]

    def subgraphs_at(self, saved: Saved) -> list[Saved]:
        """The latest checkpoint of each subgraph that was invoked in the step that starts from a top-level one."""
        latest = [
            self.find(thread, ns) for thread, ns in list(self._spaces) if thread == saved["thread"] and ns
        ]
        return [
            one for one in latest if one and decode(one["metadata"]).get("parents", {}).get("") == saved["id"]
        ]

    def replace(self, saved: Saved, values: dict[str, Encoded], before: dict[str, Encoded]) -> Saved:
        """Under the same id: LangGraph's own `update_state` would also change what runs next."""
        frame = decode(saved["frame"])
        changed = [
            [channel, frame["channel_versions"].setdefault(channel, 1), value]
            for channel, value in values.items()
        ]
        unedited = {
            channel: [before[channel]] if channel in before else [] for channel in values
        } | saved.get("unedited", {})
        edited = saved | {"frame": encode(frame), "changed": changed, "unedited": unedited}
        self.add_checkpoint(edited)
        return edited

    def _space(self, saved: Saved) -> _Namespace:
        key = (saved["thread"], saved["ns"])
        return self._spaces.get(key) or self._spaces.setdefault(key, _Namespace())


def read_only(node: Encoded) -> Encoded:
    """A checkpoint is read many times, and an array would take a message's memory for its own."""
    if type(node) is dict:
        return {key: read_only(item) for key, item in node.items()}
    if type(node) is list:
        return [read_only(item) for item in node]
    return bytes(node) if type(node) is bytearray else node


def _failed(task: Saved) -> bool:
    channels = {write[1] for write in task["writes"]}
    return ERROR in channels and HANDLED not in channels
