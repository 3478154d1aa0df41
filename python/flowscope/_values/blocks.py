"""Runs of a long container's items, which keep their nodes from one encoding to the next.

Nothing is assumed of the code that ran in between: a block is used again only after every field of every object in it
has been compared with what it was. The comparison is left to iterators, which are many times faster than the encoder.
"""

from __future__ import annotations

import dataclasses
import enum
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from operator import attrgetter, is_
from typing import Any

from flowscope._values.classes import is_a, is_exactly
from flowscope._values.nodes import Encoded

BLOCK_LENGTH = 32
#: A shorter container is simply encoded again.
MIN_ROWS = 16

ATOMS = {type(None), bool, int, float, str, bytes, datetime}
SEQUENCES = {list, tuple, set, frozenset}
MODEL_PARTS = attrgetter("__dict__", "__pydantic_extra__", "__pydantic_private__", "__pydantic_fields_set__")


class Witness:
    """All the objects under some values, and what each held. It keeps them alive, so that their ids stay their own."""

    def __init__(self) -> None:
        #: Containers with nothing in them, of which a message has several.
        self.empties: list[Any] = []
        self.sequences: list[Any] = []
        self.dicts: list[dict[Any, Any]] = []
        self.records: list[Any] = []
        self.models: list[Any] = []
        self.arrays: list[Any] = []
        self._members: list[Any] = []
        self._measures: list[Any] = []

    def note(self) -> None:
        self._members, self._measures = self._read()

    def holds(self) -> bool:
        members, measures = self._read()
        return not any(self.empties) and measures == self._measures and all(map(is_, members, self._members))

    def _read(self) -> tuple[list[Any], list[Any]]:
        """What must be the very same objects, and what must be equal."""
        flat = chain.from_iterable
        members = [*flat(self.sequences), *flat(self.dicts), *flat(map(dict.values, self.dicts))]
        measures: list[Any] = [*map(len, self.sequences), *map(len, self.dicts)]
        if self.records:
            members += [*map(type, self.records), *map(vars, self.records)]
        if self.models:
            members += [*map(type, self.models), *flat(map(MODEL_PARTS, self.models))]
        if self.arrays:
            measures += [(array.dtype, array.shape, array.tobytes()) for array in self.arrays]
        return members, measures


def witness_of(values: list[Any]) -> Witness | None:
    """None if any of them can change in a way that a witness would not see."""
    witness = Witness()
    waiting: list[Any] = [values]
    met: set[int] = set()
    while waiting:
        value = waiting.pop()
        kind = type(value)
        if kind in ATOMS or id(value) in met:
            continue
        met.add(id(value))
        if (kind in SEQUENCES or kind is dict) and not value:
            witness.empties.append(value)
        elif kind in SEQUENCES:
            witness.sequences.append(value)
            waiting += value
        elif kind is dict:
            witness.dicts.append(value)
            waiting += [*value, *value.values()]
        elif is_a(value, "pydantic.main", "BaseModel"):
            witness.models.append(value)
            waiting += MODEL_PARTS(value)
        elif _is_record(value):
            witness.records.append(value)
            waiting.append(vars(value))
        elif is_exactly(value, "numpy", "ndarray") and value.dtype.kind in "biufc":
            witness.arrays.append(value)
        elif isinstance(value, enum.Enum):
            waiting.append(value.value)
        elif not (is_a(value, "numpy", "number") or is_a(value, "numpy", "bool_")):
            return None
    witness.note()
    return witness


def _is_record(value: Any) -> bool:
    """A dataclass whose `__dict__` is all there is to it."""
    if not dataclasses.is_dataclass(type(value)) or isinstance(
        value, dict | list | set | tuple | BaseException
    ):
        return False
    return hasattr(value, "__dict__") and all(one.name in vars(value) for one in dataclasses.fields(value))


@dataclass
class Block:
    nodes: list[Encoded]
    #: None where it cannot be used again.
    witness: Witness | None
    #: What encoding it added to the encoder's objects and to its measures.
    seen: dict[int, tuple[object, Encoded]]
    used: dict[str, int]


@dataclass
class Blocks:
    """By their form, their depth and the ids of their items."""

    earlier: dict[tuple[object, ...], Block]
    latest: dict[tuple[object, ...], Block] = field(default_factory=dict)
