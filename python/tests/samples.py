"""The names that the vectors' expressions use, and an equality that overlooks nothing."""

import collections
import dataclasses
import enum
import math
from datetime import datetime, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pydantic
from ase import Atoms
from ase.calculators.singlepoint import SinglePointCalculator
from langchain_core.messages import AIMessage
from langgraph.types import Command, Send

__all__ = ["AIMessage", "Command", "Decimal", "Send", "ZoneInfo", "math", "timezone"]


@dataclasses.dataclass(frozen=True)
class Point:
    x: float
    tags: tuple = ()


class Alloy(pydantic.BaseModel):
    metal: str = pydantic.Field(alias="Metal")
    share: float = 1.0
    _note: str = "none"


class Phase(enum.Enum):
    FCC = 1
    BCC = 2


Pair = collections.namedtuple("Pair", "left right")


def twice(value):
    return [value, value]


def dimer():
    atoms = Atoms("Cu2", positions=[[0, 0, 0], [0, 0, 2.5]], cell=[5, 5, 5], pbc=[True, True, False])
    atoms.calc = SinglePointCalculator(atoms, energy=-1.5)
    return atoms


def spelling(item):
    """The repr of a set's item, whatever the order of the sets in it."""
    if type(item) is frozenset:
        return f"frozenset({sorted(map(spelling, item))})"
    return f"tuple({list(map(spelling, item))})" if type(item) is tuple else repr(item)


def assert_same(a, b):
    assert type(a) is type(b)
    if isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b, check_exact=True, check_index_type=True, check_column_type=True)
    elif isinstance(a, pd.Series):
        pd.testing.assert_series_equal(a, b, check_exact=True, check_index_type=True)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif isinstance(a, Atoms):
        assert a == b
        assert_same(
            [a.arrays, a.info, a.calc and a.calc.results], [b.arrays, b.info, b.calc and b.calc.results]
        )
    elif isinstance(a, dict):
        assert_same(list(a.items()), list(b.items()))
    elif isinstance(a, list | tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    elif isinstance(a, set | frozenset):
        assert sorted(map(spelling, a)) == sorted(map(spelling, b))
    elif isinstance(a, int | pydantic.BaseModel):
        assert a == b
    elif isinstance(a, datetime):
        assert (a.isoformat(), a.fold, str(a.tzinfo)) == (b.isoformat(), b.fold, str(b.tzinfo))
    else:
        assert repr(a) == repr(b)
