"""numpy's arrays and scalars. Imported only where there is one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from flowscope._values.decode import TYPE_CODES
from flowscope._values.nodes import Node, python_node

if TYPE_CHECKING:
    from flowscope._values.decode import Decoder
    from flowscope._values.encode import Encoder

TYPED_ARRAYS = {np.dtype(code): name for name, code in reversed(TYPE_CODES.items())}


def write(value: Any, encoder: Encoder) -> Node | None:
    """None for records and extended precision, which are pickled."""
    dtype = value.dtype
    stored = _stored_as(dtype)
    if not isinstance(value, np.ndarray):
        if dtype.kind not in "biufU" or (stored is None and dtype.kind != "U"):
            return None
        return python_node("numpy", dtype=str(dtype), value=encoder.visit(value.item()))
    about = {"dtype": str(dtype), "shape": list(value.shape)}
    if dtype.kind in "OUS":
        return python_node("ndarray", **about, value=encoder.items(value.ravel().tolist()))
    if stored is None:
        return None
    encoder.use("bytes", value.size * stored.itemsize)
    flat = value.astype(stored, copy=False).ravel()
    data = flat.view("u1").data if encoder.borrows else flat.tobytes()
    return {"$": "binary", "type": TYPED_ARRAYS[_part_of(stored)], **about, "bytes": data}


def read(node: Node, decoder: Decoder) -> Any:
    if node["$"] == "binary":
        dtype = np.dtype(node.get("dtype") or TYPE_CODES[node["type"]])
        stored = np.frombuffer(node["bytes"], _stored_as(dtype))
        return stored.astype(dtype, copy=not stored.flags.writeable).reshape(node.get("shape", -1))
    value = decoder.visit(node["value"])
    if node["type"] == "numpy":
        return np.dtype(node["dtype"]).type(value)
    dtype = np.dtype(node["dtype"])
    # Text that has grown since, as TypeScript may make it, must not be cut.
    if dtype.kind != "O" and value:
        dtype = max(dtype, np.array(value).dtype, key=lambda one: one.itemsize)
    return np.fromiter(value, dtype, len(value)).reshape(node["shape"])


def _stored_as(dtype: Any) -> Any:
    """Little-endian, and of a size that JavaScript has."""
    if dtype.kind not in "biufcMm" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        return None
    return np.dtype("<f4") if dtype.kind == "f" and dtype.itemsize == 2 else dtype.newbyteorder("<")


def _part_of(stored: Any) -> Any:
    """The numbers that its items are made of."""
    code = {"b": "u1", "c": f"f{stored.itemsize // 2}", "M": "i8", "m": "i8"}.get(stored.kind)
    return np.dtype(code or f"{stored.kind}{stored.itemsize}")
