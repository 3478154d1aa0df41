from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._typing import MISSING
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_metadata,
)
from langgraph.pregel._checkpoint import empty_checkpoint

from flowscope._langgraph.checkpoints import INPUT, PREVIOUS, Checkpoints, Saved
from flowscope._values.decode import decode
from flowscope._values.encode import describe, encode
from flowscope._values.nodes import Encoded
from flowscope._values.series import Series

Write = tuple[str, Any]


class Recorder:
    """Stands between a checkpointer and its store. This one only passes things on."""

    def __init__(self, store: Checkpoints) -> None:
        self.store = store

    def recordable(self, ns: str, channel: str, value: Any) -> Any:
        return value

    def restored(self, ns: str, channel: str, value: Any) -> Any:
        """The inverse of `recordable`. MISSING for a value that is gone."""
        return value

    def checkpoint(self, saved: Saved) -> None:
        self.store.add_checkpoint(saved)

    def writes(self, saved: Saved, writes: Sequence[Write]) -> None:
        self.store.add_writes(saved)


class Checkpointer(BaseCheckpointSaver[int]):
    """Keeps checkpoints exactly, in our codec, so that the journal can give them back and the window can read them."""

    def __init__(self, recorder: Recorder | None = None) -> None:
        super().__init__()
        self._recorder = recorder or Recorder(Checkpoints(None))
        self._store = self._recorder.store
        #: By channel. Writes have their own, since a write to a channel with no reducer is the whole value.
        self._values: defaultdict[str, Series] = defaultdict(Series)
        self._written: defaultdict[str, Series] = defaultdict(Series)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        thread, ns, wanted = _address(config)
        saved = self._store.find(thread, ns, wanted)
        if saved or wanted or not (initial := self._store.initial(thread, ns)):
            return self._tuple(saved) if saved else None
        # What LangGraph begins a new thread with, but for the values. With no versions, it takes nothing for a resume.
        first = empty_checkpoint()
        first["channel_values"] = {key: self._decode(ns, key, value) for key, value in initial.items()}
        # An entrypoint reads this from the latest checkpoint, which keeps only the channels that have a version.
        first["channel_versions"] = {PREVIOUS: 0} if PREVIOUS in initial else {}
        address: RunnableConfig = {"configurable": {"thread_id": thread, "checkpoint_ns": ns}}
        return CheckpointTuple(address, first, {"step": -2}, None, [])

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        asked = (config or {}).get("configurable", {})
        fields = {"thread": "thread_id", "ns": "checkpoint_ns", "id": "checkpoint_id"}
        bound = before and before["configurable"].get("checkpoint_id")

        def matches(saved: Saved) -> bool:
            here = all(asked.get(key) is None or str(asked[key]) == saved[own] for own, key in fields.items())
            earlier = not bound or saved["id"] < bound
            return here and earlier and (filter or {}).items() <= decode(saved["metadata"]).items()

        found = sorted(
            (saved for saved in self._store.all() if matches(saved)), key=lambda saved: saved["id"]
        )
        return map(self._tuple, found[::-1][:limit])

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        thread, ns, parent = _address(config)
        values = checkpoint["channel_values"]
        saved = {
            "thread": thread,
            "ns": ns,
            "id": checkpoint["id"],
            "parent": parent,
            "frame": encode({key: item for key, item in checkpoint.items() if key != "channel_values"}),
            # The config's own values are left out of a run's record, since they may be secrets.
            "metadata": describe(
                metadata if self._store.run_dir else get_checkpoint_metadata(config, metadata)
            ),
            "changed": [
                [key, version, self._encode(self._values[key], ns, key, values[key])]
                for key, version in new_versions.items()
                if key in values
            ],
        }
        self._recorder.checkpoint(saved)
        return _config(saved, saved["id"])

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[Write], task_id: str, task_path: str = ""
    ) -> None:
        thread, ns, checkpoint = _address(config)
        encoded = [
            [WRITES_IDX_MAP.get(key, i), key, self._encode(self._written[key], ns, key, value)]
            for i, (key, value) in enumerate(writes)
        ]
        saved = {
            "thread": thread,
            "ns": ns,
            "id": checkpoint,
            "task": task_id,
            "path": task_path,
            "writes": encoded,
        }
        self._recorder.writes(saved, writes)

    def delete_thread(self, thread_id: str) -> None:
        self._store.delete(str(thread_id))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self.get_tuple(config)

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        for found in self.list(config, **options):
            yield found

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return self.put(config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[Write], task_id: str, task_path: str = ""
    ) -> None:
        self.put_writes(config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        self.delete_thread(thread_id)

    def _encode(self, series: Series, ns: str, channel: str, value: Any) -> Encoded:
        label = "input" if channel == INPUT else f"state.{channel}"
        return series.encode(self._recorder.recordable(ns, channel, value), self._store.run_dir, label)

    def _decode(self, ns: str, channel: str, value: Encoded) -> Any:
        return self._recorder.restored(ns, channel, decode(value, self._store.run_dir))

    def _tuple(self, saved: Saved) -> CheckpointTuple:
        store = self._store
        checkpoint = decode(saved["frame"])
        checkpoint["channel_values"] = {
            key: self._decode(saved["ns"], key, value) for key, value in store.values_at(saved).items()
        }
        pending: builtins.list[tuple[str, str, Any]] = [
            (task["task"], key, restored)
            for task in store.writes_at(saved)
            for _, key, value in task["writes"]
            if (restored := self._decode(saved["ns"], key, value)) is not MISSING
        ]
        parent = _config(saved, saved["parent"]) if saved["parent"] else None
        return CheckpointTuple(
            _config(saved, saved["id"]), checkpoint, decode(saved["metadata"]), parent, pending
        )


def _address(config: RunnableConfig) -> tuple[str, str, str | None]:
    given = config["configurable"]
    return str(given["thread_id"]), given.get("checkpoint_ns", ""), given.get("checkpoint_id")


def _config(saved: Saved, checkpoint: Any) -> RunnableConfig:
    return {
        "configurable": {
            "thread_id": saved["thread"],
            "checkpoint_ns": saved["ns"],
            "checkpoint_id": checkpoint,
        }
    }
