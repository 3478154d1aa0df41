import collections
import dataclasses
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples
from ase.build import bulk
from ase.calculators.emt import EMT
from ase.cluster import Octahedron
from ase.constraints import FixAtoms
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from samples import assert_same
from scipy.optimize import minimize
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor

from flowscope import TaskFailed, file
from flowscope._errors import UnsupportedValue
from flowscope._link import assemble, pack
from flowscope._values.decode import decode
from flowscope._values.digest import digest
from flowscope._values.encode import describe, encode, encode_result


def over_the_wire(node):
    data = b"".join(pack(node))
    count = int.from_bytes(data[:4], "big")
    parts, offset = [], 4 * (count + 1)
    for index in range(1, count + 1):
        length = int.from_bytes(data[4 * index : 4 * index + 4], "big")
        parts.append(bytearray(data[offset : offset + length]))
        offset += length
    return assemble(parts)


def copy(value, run_dir=None):
    return decode(over_the_wire(encode(value, run_dir)), run_dir)


leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["$", "__proto__", "2", "1"])
    | st.binary()
    | st.datetimes(timezones=st.none() | st.timezones())
    | st.sampled_from(samples.Phase)
    | st.fractions()
)


@st.composite
def keys(draw, depth=2):
    nested = [st.tuples(keys(depth - 1), leaves), st.frozensets(keys(depth - 1), max_size=3)] if depth else []
    return draw(st.one_of(leaves, *nested))


@st.composite
def values(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 3)) == 0:
        dtypes = arrays.scalar_dtypes() | arrays.unicode_string_dtypes()
        return draw(keys() if draw(st.booleans()) else arrays.arrays(dtypes, arrays.array_shapes(min_dims=0)))
    inner = values(depth - 1)
    return draw(
        st.lists(inner, max_size=3)
        | st.tuples(inner)
        | st.sets(keys(), max_size=3)
        | st.dictionaries(keys() | st.text(), inner, max_size=3)
        | st.builds(samples.Pair, inner, inner)
        | st.builds(samples.twice, inner)
    )


@settings(max_examples=300)
@given(values())
def test_a_value_comes_back_exactly(value):
    assert_same(copy(value), value)
    assert_same(decode(over_the_wire(encode_result(value, ""))), value)


def test_shared_and_circular_parts_stay_so():
    part = {"field": np.zeros(2)}
    value = [part, (part,), part["field"]]
    value.append(value)
    back = copy(value)
    assert back[0] is back[1][0]
    assert back[2] is back[0]["field"]
    assert back[3] is back


def test_an_integer_has_no_limit_of_digits():
    assert copy(-(7**9000)) == -(7**9000)


def test_an_array_is_a_writable_copy_and_a_view_is_its_content():
    whole = np.arange(24.0).reshape(4, 6)
    view = whole[::2, 1:4].T
    assert encode(view) == encode(view.copy())
    node = encode(whole)
    decode(node)[0, 0] = 9
    whole[0, 1] = 9
    assert decode(node)[0, :2].tolist() == [0, 1]


days = pd.date_range("2026-03-28", periods=3, tz="Europe/Oslo")


@pytest.mark.parametrize(
    "value",
    [
        pd.DataFrame(),
        pd.DataFrame(index=["a", "b"]),
        pd.DataFrame(np.eye(2)),
        pd.DataFrame([[1, 2.0]], columns=["same", "same"]),
        pd.DataFrame({"text": ["a", None, "c"], "count": pd.array([1, None, 3]), "when": days}, index=days),
        pd.DataFrame({"kind": pd.Categorical(["b", None], ["b", "a"], ordered=True), "any": [(1, 2), {3}]}),
        pd.DataFrame({"a": [1, 1, 2], "b": list("xyx"), "e": [0.5, 1, 2]})
        .groupby(["a", "b"])
        .agg(["min", "max"]),
        pd.DataFrame({"span": pd.to_timedelta([1, 2], "s"), "bin": pd.cut([1, 5], 2)}).iloc[::-1],
        pd.DataFrame({"month": pd.period_range("2026-01", periods=2, freq="M")}),
        pd.Series([1.0, np.nan], index=["Cu", "Ni"], name="gap"),
        pd.Series([True]),
        np.array([[1, "a"], [None, (2,)]], dtype=object),
        np.zeros(2, [("a", "i1"), ("b", "f8")]),
        np.datetime64("2026-01-01"),
        collections.Counter("aab"),
        collections.OrderedDict(b=1, a=2),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_of_a_library_comes_back_exactly(value):
    assert_same(copy(value), value)


def test_a_send_keeps_its_timeout():
    send = samples.Send("relax", {"x": 1.0}, timeout=30)
    assert copy(send).timeout == send.timeout


def test_kinds_of_dict_are_readable_and_keep_their_ways():
    result = minimize(lambda x: x @ x, [1.0])
    assert encode(result)["value"]["success"] is True
    assert copy(result).nit == result.nit
    assert copy(collections.defaultdict(list))["new"] == []


def relaxed():
    atoms = bulk("Cu", cubic=True)
    atoms.set_tags([1, 2, 3, 4])
    atoms.set_constraint(FixAtoms([0]))
    atoms.info["step"] = 3
    atoms.calc = EMT()
    atoms.get_forces()
    return atoms


class Holder:
    def __init__(self, **parts):
        vars(self).update(parts)


@pytest.mark.parametrize("wrap", [lambda atoms: atoms, lambda atoms: Holder(atoms=atoms)])
def test_atoms_keep_the_results_of_a_calculator_that_has_run(wrap):
    atoms = relaxed()
    back = copy(wrap(atoms))
    back = getattr(back, "atoms", back)
    assert back.get_potential_energy() == atoms.get_potential_energy()
    assert_same(back.get_forces(), atoms.get_forces())
    assert (back.get_tags().tolist(), back.info, back.constraints[0].index.tolist()) == (
        [1, 2, 3, 4],
        {"step": 3},
        [0],
    )


def test_a_cluster_is_a_cluster_again_with_its_energy():
    particle = Octahedron("Cu", 3)
    particle.calc = EMT()
    energy = particle.get_potential_energy()
    back = copy(particle)
    assert (type(back), back.get_potential_energy()) == (type(particle), energy)
    assert_same([back.surfaces, back.lattice_basis], [particle.surfaces, particle.lattice_basis])
    assert_same(back.get_layers(), particle.get_layers())


class Scaled(samples.Pair):
    __slots__ = ()

    def __new__(cls, left, right):
        return super().__new__(cls, 10 * left, 10 * right)


def test_a_named_tuples_constructor_runs_once():
    assert copy(Scaled(1, 2)) == (10, 20)


def test_atoms_never_get_the_results_of_another_geometry():
    atoms = relaxed()
    node = encode(atoms)
    node["value"]["numbers"][0] = 28
    assert decode(node).calc is None
    atoms.positions[1] += 0.1
    assert copy(atoms).calc is None


@pytest.mark.parametrize("model", [GaussianProcessRegressor(optimizer=None), RandomForestRegressor(3)])
def test_a_model_keeps_its_identity_through_the_record(model):
    x = np.linspace(0, 1, 8)[:, None]
    node = encode(model.fit(x, x[:, 0]))
    np.random.random()
    assert encode(model)["digest"] == node["digest"]
    back = decode(node)
    assert encode(back)["digest"] == node["digest"]
    assert_same(back.predict(x), model.predict(x))
    assert encode(back.fit(x, -x[:, 0]))["digest"] != node["digest"]


def test_a_digest_is_of_content_and_not_of_pickled_bytes():
    whole = np.arange(12.0).reshape(3, 4)
    assert pickle.dumps(Holder(a=whole.T)) != pickle.dumps(Holder(a=whole.T.copy()))
    assert digest(Holder(a=whole.T)) == digest(Holder(a=whole.T.copy()))
    others = [1, 1.0, True, "1", (1,), [1], {1}, {1: None}, np.array([1]), np.array([[1]])]
    assert len({digest(Holder(a=other)) for other in others}) == len(others)


def test_identity_is_the_same_in_every_process():
    script = "from flowscope._values.encode import encode; from argparse import Namespace; s = set('abcdefgh'); print(encode(s | {1, ('x', None)}), encode(Namespace(s=s))['digest'])"
    said = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "123"
    }
    assert len(said) == 1


def test_what_cannot_be_pickled_is_refused_by_its_path():
    value = {"runs": [1, Holder(fine=2, inner=Holder(lock=threading.Lock()))]}
    with pytest.raises(
        UnsupportedValue, match=r"result\.runs\[1\]\.inner\.lock is a lock that cannot be pickled"
    ):
        encode(value, label="result")


def test_a_value_past_a_limit_is_refused_before_it_is_copied():
    with pytest.raises(UnsupportedValue, match=r"value\[0\] is past a value's limit of 1 GiB"):
        encode([np.broadcast_to(0.0, 2**40)])


def test_a_class_that_has_gained_a_field_needs_a_default_for_it():
    node = encode(samples.Point(1.0))
    del node["value"]["tags"]
    assert decode(node) == samples.Point(1.0)
    del node["value"]["x"]
    with pytest.raises(UnsupportedValue, match='no field "x"'):
        decode(node)


def test_a_class_inside_a_function_is_readable_and_says_why_it_cannot_be_made():
    @dataclasses.dataclass
    class Local:
        x: int

    node = encode(Local(1))
    assert node["value"] == {"x": 1}
    with pytest.raises(UnsupportedValue, match="inside a function"):
        decode(node)


def test_a_file_is_kept_with_the_run_also_inside_a_pickle(tmp_path):
    (tmp_path / "OUTCAR").write_text("energy")
    direct, held = copy([file(tmp_path / "OUTCAR"), Holder(file=file(tmp_path / "OUTCAR"))], str(tmp_path))
    (tmp_path / "OUTCAR").write_text("overwritten")
    assert direct.path == held.file.path
    assert Path(direct).read_text() == "energy"


def test_a_folder_is_kept_once_and_leaves_no_draft(tmp_path):
    (tmp_path / "deck/empty").mkdir(parents=True)
    direct, held = copy(
        [file(tmp_path / "deck"), Holder(file=file(tmp_path / "deck/empty/.."))], str(tmp_path)
    )
    assert direct.path == held.file.path
    assert os.listdir(direct) == ["empty"]
    assert os.listdir(tmp_path / "files") == [direct.path.parent.name]
    with pytest.raises(OSError, match="it holds the run itself"):
        copy(file(tmp_path), str(tmp_path))


@pytest.mark.parametrize(
    ("target", "reason"),
    [("..", "leads outside it"), ("gone", "leads nowhere"), (".", "a folder that holds it")],
)
def test_a_folder_with_a_bad_link_is_refused(tmp_path, target, reason):
    (tmp_path / "deck").mkdir()
    (tmp_path / "deck/link").symlink_to(target)
    with pytest.raises(OSError, match=f'"link" in it .*{reason}'):
        copy(file(tmp_path / "deck"), str(tmp_path))


class Diverged(ArithmeticError):
    def __init__(self, step, residual):
        super().__init__(f"Diverged at step {step}.")
        self.residual = residual


@pytest.mark.parametrize(
    "error",
    [
        Diverged(3, 0.5),
        KeyError("Cu"),
        FileNotFoundError(2, "No such file", "POSCAR"),
        UnicodeDecodeError("utf-8", b"\xff", 0, 1, "invalid start byte"),
        subprocess.CalledProcessError(3, ["lmp"]),
        ExceptionGroup("both", [ValueError(1), KeyError(2)]),
        TaskFailed("timeout", "Too slow."),
    ],
    ids=repr,
)
def test_an_exception_keeps_its_class_text_fields_and_cause(error):
    error.__cause__ = ValueError("the root")
    back = copy(copy(error))
    assert (type(back), str(back), repr(back.__cause__)) == (
        type(error),
        str(error),
        "ValueError('the root')",
    )
    assert vars(error).items() <= vars(back).items()


def test_a_traceback_leads_with_the_exception_and_goes_on_through_processes():
    def caught(fn):
        try:
            fn()
        except Exception as error:
            error.lock = threading.Lock()
            return describe(error)

    def outer():
        raise decode(caught(lambda: 1 / 0))

    lines = caught(outer)["stack"].splitlines()
    assert lines[:2] == ["ZeroDivisionError: division by zero", "Traceback (most recent call last):"]
    assert [line.split()[-1] for line in lines if "File" in line] == ["caught", "outer", "caught", "<lambda>"]
