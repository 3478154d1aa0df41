from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from langgraph._internal._typing import MISSING

from flowscope._langgraph.checkpoints import Checkpoints, Saved
from flowscope._langgraph.untracked import untracked_keys
from flowscope._values.decode import decode
from flowscope._values.encode import describe
from flowscope._values.nodes import Encoded

State = dict[str, Encoded]


def state_keys(graph: Any) -> list[str]:
    # The functional API has no state, only a result.
    return [key for key in graph.stream_channels_list if key != "__end__"]


class Channels:
    """Reads a graph's state from its checkpoints."""

    def __init__(self, graph: Any, store: Checkpoints) -> None:
        self._graph = graph
        self._store = store
        #: Those of the state that are recorded.
        self.keys = [key for key in state_keys(graph) if key not in untracked_keys(graph)]
        #: The latest value of each delta channel, so that a step costs one call of its reducer.
        self._deltas: dict[str, tuple[str, Encoded]] = {}

    def state_at(self, saved: Saved) -> State:
        """Keys that have no value are left out."""
        state = {}
        for key in self.keys:
            is_delta = hasattr(self._graph.channels[key], "replay_writes")
            for value in [self._delta_at(saved, key)] if is_delta else self._store.value_at(saved, key):
                state[key] = value
        return state

    def read(self, state: State, writes: Sequence[Any] = ()) -> dict[str, Any]:
        """What a node or a router reads, defaults included, once one task's `writes` are applied to `state`."""
        values = {}
        for key in self.keys:
            channel = self._graph.channels[key].from_checkpoint(
                self._decode(state[key]) if key in state else MISSING
            )
            self._update(channel, key, writes)
            if channel.is_available():
                values[key] = channel.get()
        return values

    def is_due(self, saved: Saved) -> bool:
        """Whether an edge has set off a node."""
        triggers = {name for node in self._graph.nodes.values() for name in node.triggers}
        values = [(name, value) for name in triggers for value in self._store.value_at(saved, name)]
        return any(
            self._graph.channels[name].from_checkpoint(self._decode(value)).is_available()
            for name, value in values
        )

    def forget(self) -> None:
        """After an edit, which gives a checkpoint other values under the same id."""
        self._deltas.clear()

    def _delta_at(self, saved: Saved, key: str) -> Encoded:
        """A checkpoint holds such a channel only now and then. In between, it is the sum of the writes since."""
        known, store = self._deltas.get(key), self._store
        steps, seed = [], []
        at: Saved | None = saved
        while at and not (seed := [known[1]] if known and known[0] == at["id"] else store.value_at(at, key)):
            at = store.parent_of(at)
            steps.append([write for task in store.writes_at(at) for write in task["writes"]] if at else [])
        channel = self._graph.channels[key].from_checkpoint(self._decode(seed[0]) if seed else MISSING)
        for writes in reversed(steps):
            self._update(channel, key, writes)
        self._deltas[key] = (saved["id"], describe(channel.get(), store.run_dir))
        return self._deltas[key][1]

    def _update(self, channel: Any, key: str, writes: Sequence[Any]) -> None:
        if updates := [self._decode(value) for _, name, value in writes if name == key]:
            channel.update(updates)

    def _decode(self, value: Encoded) -> Any:
        return decode(value, self._store.run_dir)
