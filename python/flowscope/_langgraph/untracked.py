"""Keys of the state that are never recorded, such as a client. Their values last as long as the process does."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from langgraph.channels import UntrackedValue

#: In a node's metadata, so that its spans and its block leave these keys out too.
UNTRACKED_METADATA = "flowscope_untracked"


def untracked_keys(graph: Any) -> list[str]:
    return [key for key, channel in graph.channels.items() if isinstance(channel, UntrackedValue)]


def without(value: Any, keys: Collection[str]) -> Any:
    if not keys or not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if key not in keys}


class HeldValue(UntrackedValue[Any]):
    """LangGraph's own is empty again in each invocation, and a cycle has another after each question and edit."""

    __slots__ = ("held",)

    def __init__(self, spec: UntrackedValue[Any], held: dict[str, Any]) -> None:
        super().__init__(spec.typ, spec.guard)
        self.key = spec.key
        self.held = held

    def from_checkpoint(self, checkpoint: Any) -> HeldValue:
        channel = HeldValue(self, self.held)
        channel.value = self.held.get(self.key, channel.value)
        return channel

    def copy(self) -> Any:
        # A copy is only a router's view of writes that are yet to be applied.
        channel: UntrackedValue[Any] = UntrackedValue(self.typ, self.guard)
        channel.key, channel.value = self.key, self.value
        return channel

    def update(self, values: Sequence[Any]) -> bool:
        changed = super().update(values)
        if changed:
            self.held[self.key] = self.value
        return changed
