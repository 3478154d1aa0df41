"""Keys of the state that are never recorded, such as a client. Their values last as long as the process does."""

from __future__ import annotations

import copy
import dataclasses
import uuid
from collections.abc import Callable, Collection, Sequence
from typing import Any

from langgraph._internal._typing import MISSING
from langgraph.channels import BaseChannel, UntrackedValue
from langgraph.types import Command, Send
from pydantic import BaseModel

from flowscope._values.nodes import Encoded

#: In a node's metadata, so that its spans and its block leave these keys out too.
UNTRACKED_METADATA = "flowscope_untracked"
MARK = "untracked:"


def untracked_keys(graph: Any) -> list[str]:
    return [key for key, channel in graph.channels.items() if isinstance(channel, UntrackedValue)]


def fields_of(state: Any) -> dict[str, Any]:
    """Of a state or an update, whether it is a dict, a dataclass or a pydantic model."""
    if dataclasses.is_dataclass(state) and not isinstance(state, type):
        return {field.name: getattr(state, field.name) for field in dataclasses.fields(state)}
    return dict(state) if isinstance(state, dict | BaseModel) else {}


def with_fields(state: Any, changes: dict[str, Any]) -> Any:
    """A copy of the same class, which no validator sees. MISSING takes a key out of a dict, and is None elsewhere."""
    if isinstance(state, dict):
        return {key: item for key, item in (state | changes).items() if item is not MISSING}
    made = copy.copy(state)
    for key, item in changes.items():
        object.__setattr__(made, key, None if item is MISSING else item)
    return made


def without(value: Any, keys: Collection[str]) -> Any:
    return _swapped(value, keys, lambda *_: MISSING)


def _swapped(value: Any, keys: Collection[str], swap: Callable[[str, Any], Any]) -> Any:
    """Of a state, or of anything that a node or a router may return."""
    if not keys:
        return value
    if type(value) in (list, tuple):
        return type(value)(_swapped(item, keys, swap) for item in value)
    if isinstance(value, Send):
        send = copy.copy(value)
        send.arg = _swapped(value.arg, keys, swap)
        return send
    if isinstance(value, Command):
        return dataclasses.replace(
            value, update=_swapped(value.update, keys, swap), goto=_swapped(value.goto, keys, swap)
        )
    changes = {key: swap(key, item) for key, item in fields_of(value).items() if key in keys}
    return with_fields(value, changes) if changes else value


class Withheld:
    """Untracked values on their way, in an input, a write or a `Send`. The record has a mark in the place of each."""

    def __init__(self, held: dict[str, Any]) -> None:
        self._held = held
        self._by_mark: dict[str, Any] = {}

    def mark(self, value: Any, keys: Collection[str]) -> Any:
        def marked(_: str, item: Any) -> str:
            mark = item if _is_mark(item) else f"{MARK}{uuid.uuid4()}"
            self._by_mark.setdefault(mark, item)
            return mark

        return _swapped(value, keys, marked)

    def fill(self, value: Any, keys: Collection[str]) -> Any:
        """A mark of an earlier process stands for what the state has now, if anything."""

        def filled(key: str, item: Any) -> Any:
            found = self._by_mark.get(item, item) if _is_mark(item) else item
            return self._held.get(key, MISSING) if _is_mark(found) else found

        return _swapped(value, keys, filled)

    def keep_only(self, recorded: Encoded) -> None:
        """So that a large value which each step makes anew is not kept for ever."""
        if self._by_mark:
            text = repr(recorded)
            self._by_mark = {mark: item for mark, item in self._by_mark.items() if mark in text}


def _is_mark(value: Any) -> bool:
    return type(value) is str and value.startswith(MARK)


class HeldValue(BaseChannel[Any, Any, Any]):
    """LangGraph's own is empty again in each invocation, and a cycle has another after each question and edit.

    It is no `UntrackedValue`, so that LangGraph leaves its writes and its key in `Send`s for us to withhold.
    """

    __slots__ = ("_held", "_own")

    def __init__(self, own: UntrackedValue[Any], held: dict[str, Any]) -> None:
        super().__init__(own.typ, own.key)
        self._own = own.copy()
        self._own.value = held.get(own.key, MISSING)
        self._held = held

    @property
    def ValueType(self) -> Any:
        return self.typ

    @property
    def UpdateType(self) -> Any:
        return self.typ

    def checkpoint(self) -> Any:
        return MISSING

    def from_checkpoint(self, checkpoint: Any) -> HeldValue:
        return HeldValue(self._own, self._held)

    def copy(self) -> Any:
        # A copy is only a router's view of writes that are yet to be applied.
        return self._own.copy()

    def get(self) -> Any:
        return self._own.get()

    def update(self, values: Sequence[Any]) -> bool:
        changed = self._own.update(values)
        if changed:
            self._held[self.key] = self._own.value
        return changed
