"""pandas' DataFrames and Series, as columns. Imported only where there is one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from flowscope._values.frame_dtypes import dtype_like
from flowscope._values.nodes import Node, python_node
from flowscope._values.stand_ins import Opaque

if TYPE_CHECKING:
    from flowscope._values.decode import Decoder
    from flowscope._values.encode import Encoder


def write(value: Any, encoder: Encoder) -> Node:
    is_series = isinstance(value, pd.Series)
    frame = value.to_frame(name=value.name) if is_series else value
    return python_node(
        "Series" if is_series else "DataFrame",
        rows=len(frame),
        columns=[_column(name, frame.iloc[:, i], encoder) for i, name in enumerate(frame.columns)],
        index=_index(frame.index, encoder),
        header=encoder.apart("name", value.name) if is_series else _index(frame.columns, encoder),
        attrs=encoder.apart("attrs", value.attrs),
    )


def read(node: Node, decoder: Decoder) -> Any:
    index = _read_index(node["index"], decoder)
    columns = [_read_column(column, decoder) for column in node["columns"]]
    if node["type"] == "Series":
        value = columns[0].rename(None).set_axis(index)
        value.name = decoder.visit(node["header"])
    else:
        value = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(node["rows"]))
        value.index, value.columns = index, _read_index(node["header"], decoder)
    value.attrs = decoder.visit(node["attrs"])
    return value


def _column(name: Any, items: Any, encoder: Encoder) -> Node:
    """`label` and `values` are what anybody can read. A `dtype` of pandas' own goes beside them."""
    dtype, label = items.dtype, "" if name is None else str(name)
    if isinstance(dtype, np.dtype):
        return {"label": label, "values": encoder.apart(label, items.to_numpy())}
    if isinstance(dtype, pd.DatetimeTZDtype):
        values = pd.DatetimeIndex(items).tz_convert(None).to_numpy()
    else:
        values = [
            None if missing else item for item, missing in zip(items.tolist(), items.isna(), strict=True)
        ]
    return {"label": label, "values": encoder.apart(label, values), "dtype": encoder.apart(label, dtype)}


def _read_column(column: Node, decoder: Decoder) -> Any:
    values = decoder.visit(column["values"])
    dtype = decoder.visit(column["dtype"]) if "dtype" in column else values.dtype
    if isinstance(dtype, Opaque):
        dtype = dtype_like(dtype, values)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return pd.Series(values).dt.tz_localize("UTC").dt.tz_convert(dtype.tz)
    return pd.Series(values, dtype=dtype)


def _index(index: Any, encoder: Encoder) -> Node:
    node = {"names": encoder.apart("names", list(index.names))}
    if isinstance(index, pd.RangeIndex):
        return node | {"range": [index.start, index.stop, index.step]}
    levels = [_column(name, index.get_level_values(i), encoder) for i, name in enumerate(index.names)]
    freq = (
        encoder.apart("freq", index.freq) if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) else None
    )
    return node | {"levels": levels, "multi": isinstance(index, pd.MultiIndex), "freq": freq}


def _read_index(node: Node, decoder: Decoder) -> Any:
    names = decoder.visit(node["names"])
    if "range" in node:
        return pd.RangeIndex(*node["range"], name=names[0])
    levels = [_read_column(level, decoder) for level in node["levels"]]
    if node["multi"]:
        return pd.MultiIndex.from_arrays(levels, names=names)
    index = pd.Index(levels[0], dtype=levels[0].dtype, name=names[0], tupleize_cols=False)
    # A frequency is a pickle.
    if node["freq"] and decoder.trusted:
        index.freq = decoder.visit(node["freq"])
    return index
