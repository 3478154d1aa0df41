"""LangGraph's `InMemoryStore`, as the run records and restores it. The engine decides which writes stand.

It stays the user's own object, with its index, since a campaign may fill it before a cycle and read it after.
"""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
import warnings
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from langchain_core.runnables.config import var_child_runnable_config
from langgraph.store.base import Op, PutOp, Result, SearchOp
from langgraph.store.memory import InMemoryStore

from flowscope._context import current_scope
from flowscope._errors import UnsupportedValue
from flowscope._langgraph.checkpoints import read_only
from flowscope._link import Message, without_none
from flowscope._values.decode import decode
from flowscope._values.encode import describe, encode
from flowscope._values.nodes import Encoded

#: The key in `configurable` under which a node's code finds its cycle's `StoreWriter`.
STORE_WRITER = "__flowscope_store_writer"

Address = tuple[tuple[str, ...], str]

#: By the `id` of the store, which each keeps alive.
_records: dict[int, StoreRecord] = {}


#: Those of the cycles that are running.
_writers: list[StoreWriter] = []


@dataclass(eq=False)
class StoreWriter:
    store: object
    written: Callable[[Message], None]

    @contextlib.asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        _writers.append(self)
        try:
            yield
        finally:
            _writers.remove(self)


@dataclass
class _Version:
    """An item as one write left it. One with no id was there before any that is recorded."""

    id: str | None
    put: Callable[[], PutOp]
    at: float


def cycle_store(store: Any, run_dir: str, known: dict[int, Any]) -> int | str | None:
    """Its number among `known`, or the class of a store that keeps its own items, as any subclass may."""
    if store is None:
        return None
    if type(store) is InMemoryStore:
        known[id(store)] = _records[id(store)] = StoreRecord(store, run_dir)
        store.__class__ = RecordedStore
    return id(store) if id(store) in _records else type(store).__name__


class RecordedStore(InMemoryStore):
    __slots__ = ()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        # A copy of the store has this class too.
        record = _records.get(id(self))
        if record and self.embeddings and (places := record.to_embed(ops)):
            record.embedded(places, self.embeddings.embed_documents([text for text, _ in places]))
        done = record and record.writing(ops)
        results = super().batch(ops)
        if done:
            done()
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        record = _records.get(id(self))
        if record and self.embeddings and (places := record.to_embed(ops)):
            record.embedded(places, await self.embeddings.aembed_documents([text for text, _ in places]))
        done = record and record.writing(ops)
        results = await super().abatch(ops)
        if done:
            done()
        return results


class StoreRecord:
    """The engine calls `restore`, `undo` and `settle`, as engine/graphs/graph-store.ts describes them."""

    def __init__(self, store: InMemoryStore, run_dir: str) -> None:
        self._store = store
        self._run_dir = run_dir
        # Plain nodes write from threads of their own.
        self._lock = threading.RLock()
        #: The oldest first.
        self._versions: dict[Address, list[_Version]] = {}
        #: The item of each write that may yet be undone.
        self._items: dict[str, Address] = {}
        #: Restored items are embedded only when a search needs them, since that may cost money.
        self._unembedded: dict[Address, PutOp] = {}

    def restore(self, writes: list[Message]) -> None:
        with self._lock:
            for write in writes:
                self._remember(_address(write))
                self._show(self._add(write))

    def undo(self, ids: list[str]) -> None:
        with self._lock:
            for versions, position in filter(None, map(self._take, ids)):
                del versions[position]
                if position == len(versions) > 0:
                    self._show(versions[-1])

    def settle(self, ids: list[str]) -> None:
        with self._lock:
            for versions, position in filter(None, map(self._take, ids)):
                del versions[:position]

    def writing(self, ops: list[Op]) -> Callable[[], None]:
        """Gives the function to call once the store has carried them out."""
        puts = [op for op in ops if isinstance(op, PutOp)]
        writer = self._calling_writer() if puts else None
        writes = [self._write_of(put) for put in puts] if writer else []
        with self._lock:
            for write in writes:
                self._remember(_address(write))

        def done() -> None:
            with self._lock:
                for put in puts:
                    self._unembedded.pop((put.namespace, put.key), None)
                    if not writes:
                        self._versions.pop((put.namespace, put.key), None)
                for write in writes:
                    self._remember(_address(write))
                    self._add(write)
                    if writer:
                        writer.written(write)

        return done

    def to_embed(self, ops: list[Op]) -> list[tuple[str, tuple[tuple[str, ...], str, str]]]:
        """Each text that these need embedded, with its item and field."""
        if not any(isinstance(op, SearchOp) and op.query for op in ops):
            return []
        with self._lock:
            texts = self._store._extract_texts(self._unembedded)
        return [(text, place) for text, places in texts.items() for place in places]

    def embedded(
        self, places: list[tuple[str, tuple[tuple[str, ...], str, str]]], vectors: list[list[float]]
    ) -> None:
        with self._lock:
            for (_, (namespace, key, field)), vector in zip(places, vectors, strict=True):
                if (namespace, key) in self._unembedded:
                    self._store._vectors[namespace][key][field] = vector
            for _, (namespace, key, _) in places:
                self._unembedded.pop((namespace, key), None)

    def _calling_writer(self) -> StoreWriter | None:
        config: Any = var_child_runnable_config.get() or {}
        writer: StoreWriter | None = config.get("configurable", {}).get(STORE_WRITER)
        if writer or current_scope.get():
            return writer if writer and writer.store is self._store else None
        # A thread that a node starts, as in a `ThreadPoolExecutor`, has no context.
        running = [one for one in list(_writers) if one.store is self._store]
        if len(running) > 1:
            warnings.warn(
                "A thread with no context has put an item in the store of several running graphs. It is not"
                " recorded, so a resume will lack it. Start the thread with asyncio.to_thread.",
                stacklevel=1,
            )
        return running[0] if len(running) == 1 else None

    def _write_of(self, put: PutOp) -> Message:
        """A value that the codec refuses is put all the same, as it would be without Flowscope."""
        write = without_none(
            id=secrets.token_urlsafe(9),
            at=time.time() * 1000,
            namespace=list(put.namespace),
            key=put.key,
            index=put.index,
        )
        try:
            return write if put.value is None else write | {"value": encode(put.value, self._run_dir)}
        except UnsupportedValue as refusal:
            return write | {"value": describe(put.value, self._run_dir), "refusal": str(refusal)}

    def _remember(self, address: Address) -> None:
        """Keeps what the item is before its first recorded write."""
        if address not in self._versions:
            item = self._item(address)
            put = PutOp(*address, item and dict(item.value))
            self._versions[address] = [
                _Version(None, lambda: put, item.updated_at.timestamp() if item else 0)
            ]

    def _add(self, write: Message) -> _Version:
        address = _address(write)
        live = self._item(address) if "refusal" in write else None
        encoded: Encoded = read_only(write.get("value"))

        def put() -> PutOp:
            # From its encoding, since nodes change in place what the store has given them.
            value = None if encoded is None else live.value if live else decode(encoded, self._run_dir)
            return PutOp(*address, value, write.get("index"))

        version = _Version(write["id"], put, write["at"] / 1000)
        self._versions[address].append(version)
        self._items[write["id"]] = address
        return version

    def _take(self, write: str) -> tuple[list[_Version], int] | None:
        versions = self._versions.get(self._items.pop(write, ((), "")), [])
        return next(((versions, at) for at, version in enumerate(versions) if version.id == write), None)

    def _show(self, version: _Version) -> None:
        put = version.put()
        address = (put.namespace, put.key)
        self._store._apply_put_ops({address: put})
        if item := self._item(address):
            item.created_at = item.updated_at = datetime.fromtimestamp(version.at, UTC)
        if self._store.embeddings:
            self._unembedded[address] = put

    def _item(self, address: Address) -> Any:
        return self._store._data.get(address[0], {}).get(address[1])


def _address(write: Message) -> Address:
    return tuple(write["namespace"]), write["key"]
