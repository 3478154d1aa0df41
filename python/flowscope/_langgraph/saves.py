from __future__ import annotations

import threading
from collections.abc import Callable

from flowscope._langgraph.checkpoints import Saved
from flowscope._link import Message
from flowscope._values.nodes import Encoded, Node
from flowscope._values.series import find_patch


class Saves:
    """Tells the run of a cycle's checkpoints and writes, with each channel's value as a patch of the one last sent."""

    def __init__(self, tell: Callable[..., None]) -> None:
        self._tell = tell
        self._values: dict[str, Encoded] = {}
        self._written: dict[str, Encoded] = {}
        # Subgraphs save from their nodes' threads, and patches must arrive in the order of their making.
        self._lock = threading.Lock()

    def checkpoint(self, saved: Saved, state: dict[str, Encoded] | None) -> None:
        """`state` is for a checkpoint of the top-level graph that follows another."""
        with self._lock:
            sent = self._values
            changed = [[key, version, _patch(sent, key, value)] for key, version, value in saved["changed"]]
            after = None if state is None else [[key, _patch(sent, key, state[key])] for key in state]
            self._tell("checkpointSaved", saved | {"changed": changed}, after)

    def writes(self, saved: Saved, hop: Message | None) -> None:
        with self._lock:
            writes = [[i, key, _patch(self._written, key, value)] for i, key, value in saved["writes"]]
            self._tell("writesSaved", saved | {"writes": writes}, hop)


def _patch(sent: dict[str, Encoded], key: str, value: Encoded) -> Node | None:
    patch = find_patch(sent[key], value) if key in sent else {"to": value}
    sent[key] = value
    return patch
