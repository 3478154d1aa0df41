"""A reader that does not trust a record runs nothing of it, and still gets nearly all of it."""

import collections
import copy
import dataclasses
import enum
import importlib.util
import pickle
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pydantic
import pytest
from ase.build import bulk
from ase.constraints import FixAtoms, FixBondLength
from langchain_core.messages import AIMessage
from langgraph.types import Send

from flowscope import Fields, Opaque
from flowscope._values.decode import decode, decode_arguments
from flowscope._values.encode import encode


@dataclasses.dataclass(frozen=True)
class Point:
    x: float


class Model(pydantic.BaseModel):
    points: list[Point]


class Phase(enum.Enum):
    FCC = 1


Pair = collections.namedtuple("Pair", "low high")


def look(value):
    return decode(encode(value), trusted=False)


def test_instances_are_fields_and_are_themselves_again_when_passed_on():
    value = [
        Model(points=[Point(1.0)]),
        {Phase.FCC: Pair(1, 2.0)},
        collections.Counter("aab"),
        {Fraction(1, 3)},
    ]
    model, by_phase, counts, (third,) = seen = look(value)
    [(phase, pair)] = by_phase.items()
    assert repr(model.points[0]) == "Point({'x': 1.0})"
    assert (phase.name, pair, pair.high, counts["a"]) == ("FCC", (1, 2.0), 2.0, 2)
    assert isinstance(third, Opaque) and repr(third) == "Fraction(1, 3)"
    assert (
        encode(seen)
        == encode(copy.deepcopy(seen))
        == encode(pickle.loads(pickle.dumps(seen)))
        == encode(value)
    )
    model.points[0].x = 2.0
    assert decode(encode(model)) == Model(points=[Point(2.0)])


@pytest.mark.parametrize("kind", ["dataclass", "pydantic", "enum", "namedtuple", "dict", "pickle", "error"])
def test_no_module_that_a_record_names_is_imported(kind, tmp_path, monkeypatch):
    (tmp_path / "marking.py").write_text("open(__file__ + '.mark', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    node = {"$": "python", "type": kind, "class": "marking:A", "factory": "marking:A", "value": {}}
    node |= {"repr": "A()", "digest": "0", "bytes": b"cmarking\nA\n."}
    if kind == "error":
        node = encode(ValueError()) | {
            "hidden": [["pythonClass", "marking:A"], ["cause", node | {"type": "pickle"}]]
        }
    decode_arguments([node, {"$": "future", "index": 0}], [node], "", trusted=False)
    assert "marking" not in sys.modules and not (tmp_path / "marking.py.mark").exists()


def test_a_record_cannot_choose_what_is_called():
    error = encode(ValueError("1/0")) | {"hidden": [["pythonClass", "builtins:eval"], ["args", ["1/0"]]]}
    assert type(decode(error, trusted=False)).__name__ == "ValueError"
    for kind, data in [("message", {"class": "base.BaseMessage"}), ("interrupt", {"value": 1})]:
        assert type(decode({"$": "custom", "type": kind, "data": data}, trusted=False)) is Fields
    assert type(look(KeyError("a"))) is KeyError
    assert look([AIMessage("hi"), Send("a", 1)]) == [AIMessage("hi"), Send("a", 1)]


def test_a_frame_keeps_the_dtypes_of_pandas():
    frame = pd.DataFrame(
        {
            "text": ["a", None],
            "string": pd.array(["a", None], dtype="string"),
            "count": pd.array([1, None], dtype="Int32"),
            "flag": pd.array([True, None], dtype="boolean"),
            "size": pd.Categorical(["big", None], ["small", "big", "huge"], ordered=True),
            "when": pd.date_range("2026-01-01", periods=2, tz="Europe/Paris"),
        },
        index=pd.date_range("2026-01-01", periods=2),
    )
    pd.testing.assert_frame_equal(look(frame), frame, check_freq=False)
    many = pd.Series([f"c{i}" for i in range(500)], dtype="category")
    pd.testing.assert_series_equal(look(many), many)
    assert repr(look(pd.Series(pd.period_range("2026", periods=1, freq="Y")))[0]).startswith("Period(")


def test_atoms_lose_no_constraint():
    atoms = bulk("Cu", cubic=True)
    atoms.set_constraint(FixAtoms([0, 2]))
    assert look(atoms).constraints[0].index.tolist() == [0, 2]
    atoms.set_constraint([FixAtoms([0]), FixBondLength(1, 2)])
    seen = look(atoms)
    assert seen == atoms and len(seen.info["unread_constraints"]) == 2
    again = decode(encode(seen))
    assert len(again.constraints) == 2 and again.info == {}


def test_a_missing_library_costs_only_its_own_values(monkeypatch):
    value = [
        np.ones(2),
        pd.Series([1]),
        bulk("Cu"),
        AIMessage("hi"),
        np.float32(1.5),
        np.array([["a"], ["b"]]),
    ]
    nodes = encode(value)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    array, series, atoms, message, *plain = seen = decode(nodes, trusted=False)
    assert (
        repr([array, series]) == "[<ndarray: install numpy to read it>, <Series: install pandas to read it>]"
    )
    assert (atoms.numbers, message.content, plain) == ([29], "hi", [1.5, [["a"], ["b"]]])
    assert encode(seen[:4]) == nodes[:4]
