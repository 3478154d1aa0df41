"""Runs of a long container's rows, which keep their nodes from one encoding to the next while a witness holds."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from flowscope._values.nodes import Encoded
from flowscope._values.witness import Witness, witness_of

if TYPE_CHECKING:
    from flowscope._values.encode import Encoder

BLOCK_LENGTH = 64
#: A shorter container is simply encoded again.
MIN_ROWS = 16

#: A block's form, its depth, and the ids of its values.
Key = tuple[object, ...]


@dataclass
class Block:
    #: Held so that the ids in its key stay their own.
    values: list[object]
    nodes: list[Encoded]
    #: None where it cannot be used again.
    witness: Witness | None
    #: Of the mutable objects in it.
    ids: set[int]
    #: What it adds to the encoder's measures.
    used: dict[str, int]

    def join(self, other: Block) -> Block:
        witness = self.witness and other.witness and self.witness.join(other.witness)
        used = {measure: amount + other.used[measure] for measure, amount in self.used.items()}
        return Block(
            self.values + other.values, self.nodes + other.nodes, witness, self.ids | other.ids, used
        )


class Blocks:
    """Those of one encoding."""

    def __init__(self, earlier: dict[Key, Block]) -> None:
        self.latest: dict[Key, Block] = {}
        self.reused: list[Block] = []
        self._earlier = earlier

    def reuse(self, key: Key) -> Block | None:
        block = self._earlier.get(key)
        if not (block and block.witness and block.witness.holds()):
            return None
        self.reused.append(block)
        return block

    def hide_sharing(self, others: Collection[int]) -> bool:
        """Whether an object in a reused block occurs a second time, which its node would have to say."""
        sets = [block.ids for block in self.reused if block.ids]
        # Two blocks of one encoding overlap only if one is inside the other, so one object can stand for each.
        marks = {*others, *(next(iter(ids)) for ids in sets)}
        return len(marks) < len(others) + len(sets) or any(len(marks & ids) > 1 for ids in sets)

    def lasting(self, shared: set[int]) -> dict[Key, Block]:
        """For the next encoding, where what is shared now will most likely be so again."""
        return {key: one for key, one in self.latest.items() if one.witness and shared.isdisjoint(one.ids)}


@dataclass
class Rows:
    """One container, as it is encoded. `write` gives the node of a row of `columns`, in the form that is so named."""

    encoder: Encoder
    blocks: Blocks
    form: str
    columns: list[list[Any]]
    write: Callable[[int], Encoded]

    def nodes(self) -> list[Encoded]:
        nodes: list[Encoded] = []
        while left := len(self.columns[0]) - len(nodes):
            # What is left over goes in ever shorter blocks, which are joined as the container grows.
            rows = range(len(nodes), len(nodes) + min(BLOCK_LENGTH, 1 << (left.bit_length() - 1)))
            key = self._key(rows)
            block = self._reuse(key) or self._new(rows)
            self.blocks.latest[key] = block
            nodes += block.nodes
        return nodes

    def _values(self, rows: range) -> list[Any]:
        values: list[Any] = []
        for column in self.columns:
            values += column[rows.start : rows.stop]
        return values

    def _key(self, rows: range) -> Key:
        return (self.form, self.encoder.depth, *map(id, self._values(rows)))

    def _reuse(self, key: Key) -> Block | None:
        block = self.blocks.reuse(key)
        for measure, amount in block.used.items() if block else ():
            self.encoder.use(measure, amount)
        return block

    def _new(self, rows: range) -> Block:
        half = len(rows) // 2
        if half and (first := self._reuse(self._key(rows[:half]))):
            return first.join(self._new(rows[half:]))
        encoder, values = self.encoder, self._values(rows)
        used, seen, references = dict(encoder.used), len(encoder.seen), encoder.references
        reused = len(self.blocks.reused)
        nodes = list(map(self.write, rows))
        ids = set(islice(reversed(encoder.seen), len(encoder.seen) - seen))
        return Block(
            values=values,
            nodes=nodes,
            witness=witness_of(values) if encoder.references == references else None,
            ids=ids.union(*(inner.ids for inner in self.blocks.reused[reused:])),
            used={measure: amount - used[measure] for measure, amount in encoder.used.items()},
        )
