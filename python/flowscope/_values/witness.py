"""Tells whether any object under some values has changed, many times faster than the encoder could.

Nothing is assumed of the code that ran in between: every field of every object is compared with what it was. The
comparison is by identity, since `==` takes True for 1, and is left to iterators, which run no bytecode.
"""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from operator import attrgetter, is_
from typing import Any

from flowscope._values.classes import is_a, is_exactly
from flowscope._values.langchain import is_message

ATOMS = {type(None), bool, int, float, str, bytes, datetime}
SEQUENCES = {list, tuple, set, frozenset}
#: The attributes from which each kind of instance is encoded.
RECORD = (attrgetter("__dict__"),)
MESSAGE = (*RECORD, attrgetter("__pydantic_extra__"))
MODEL = (*MESSAGE, attrgetter("__pydantic_private__"), attrgetter("__pydantic_fields_set__"))


class Witness:
    """It keeps the objects alive, so that their ids stay their own."""

    def __init__(self) -> None:
        #: Containers with nothing in them, of which a message has several.
        self.empties: list[Any] = []
        #: Sequences, and the keys and the values of dicts.
        self.containers: list[Any] = []
        #: The `__dict__` of each instance. Names need only be equal, which is quicker to tell.
        self.named: list[dict[str, Any]] = []
        self.instances: dict[tuple[attrgetter[Any], ...], list[Any]] = {}
        self.arrays: list[Any] = []
        self._members: list[Any] = []
        self._measures: list[Any] = []

    def note(self) -> None:
        self._members, self._measures = list(self._read_members()), self._read_measures()

    def holds(self) -> bool:
        if any(self.empties) or self._read_measures() != self._measures:
            return False
        return all(map(is_, self._read_members(), self._members))

    def join(self, other: Witness) -> Witness:
        """Of two that hold."""
        both = Witness()
        both.empties = self.empties + other.empties
        both.containers = self.containers + other.containers
        both.named = self.named + other.named
        both.arrays = self.arrays + other.arrays
        for parts in self.instances | other.instances:
            both.instances[parts] = self.instances.get(parts, []) + other.instances.get(parts, [])
        both.note()
        return both

    def _read_members(self) -> Iterator[Any]:
        """What must be the very same objects."""
        attributes = [map(part, found) for parts, found in self.instances.items() for part in parts]
        return chain.from_iterable(self.containers + attributes)

    def _read_measures(self) -> list[Any]:
        """What must be equal."""
        return [
            *map(len, self.containers),
            *chain.from_iterable(self.named),
            *map(type, chain.from_iterable(self.instances.values())),
            *[(array.dtype, array.shape, array.tobytes()) for array in self.arrays],
        ]


def witness_of(values: list[Any]) -> Witness | None:
    """None if any of them can change in a way that a witness would not see."""
    witness = Witness()
    waiting = list(values)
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
            witness.containers.append(value)
            waiting += value
        elif kind is dict:
            witness.containers += [value.values(), value]
            waiting += [*value, *value.values()]
        elif parts := _parts_of(value):
            witness.instances.setdefault(parts, []).append(value)
            fields, *others = (part(value) for part in parts)
            witness.named.append(fields)
            witness.containers.append(fields.values())
            waiting += [*fields.values(), *others]
        elif is_exactly(value, "numpy", "ndarray") and value.dtype.kind in "biufc":
            witness.arrays.append(value)
        elif isinstance(value, enum.Enum):
            waiting.append(value.value)
        elif not (is_a(value, "numpy", "number") or is_a(value, "numpy", "bool_")):
            return None
    witness.note()
    return witness


def _parts_of(value: Any) -> tuple[attrgetter[Any], ...]:
    if is_a(value, "pydantic.main", "BaseModel"):
        return MESSAGE if is_message(value) else MODEL
    return RECORD if _is_record(value) else ()


def _is_record(value: Any) -> bool:
    """A dataclass whose `__dict__` is all there is to it."""
    if not dataclasses.is_dataclass(type(value)) or isinstance(
        value, dict | list | set | tuple | BaseException
    ):
        return False
    return hasattr(value, "__dict__") and all(one.name in vars(value) for one in dataclasses.fields(value))
