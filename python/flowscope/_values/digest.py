"""A hash of what a pickle holds. Its bytes would not do: they vary with sets' order, sharing and strides."""

import copyreg
import hashlib
import types
from collections.abc import Iterable
from typing import Any

from flowscope._agent import Handle
from flowscope._file import File
from flowscope._values.classes import is_a, is_exactly, is_global_generator

NAMED = (type, types.FunctionType)


def digest(value: object) -> str:
    return _Hasher().visit(value).hex()


def _joined(label: str, parts: Iterable[bytes]) -> bytes:
    total = hashlib.sha256(label.encode("utf-8", "surrogatepass") + b"\0")
    for part in parts:
        total.update(part)
    return total.digest()


class _Hasher:
    def __init__(self) -> None:
        #: By id, each object with its hash. The object is held so that its id stays its own.
        self._known: dict[int, tuple[object, bytes]] = {}

    def visit(self, value: Any) -> bytes:
        kind = type(value)
        if value is None or kind in (bool, float, complex, str):
            return _joined(f"{kind.__name__} {value!r}", ())
        if kind is int:
            return _joined(f"int {value:x}", ())
        if id(value) not in self._known:
            # What points back at an object that is still being hashed gets its place in the walk.
            self._known[id(value)] = (value, _joined(f"cycle {len(self._known)}", ()))
            self._known[id(value)] = (value, self._content(value))
        return self._known[id(value)][1]

    def _all(self, label: str, values: Iterable[Any]) -> bytes:
        return _joined(label, [self.visit(value) for value in values])

    def _content(self, value: Any) -> bytes:
        kind = type(value)
        if kind in (bytes, bytearray):
            return _joined(kind.__name__, [value])
        if kind in (list, tuple):
            return self._all(kind.__name__, value)
        if kind is dict:
            return self._all("dict", [part for pair in value.items() for part in pair])
        if kind in (set, frozenset):
            return _joined(kind.__name__, sorted(self.visit(item) for item in value))
        if isinstance(value, NAMED):
            return _joined(f"named {value.__module__}:{value.__qualname__}", ())
        if is_global_generator(value):
            return _joined("global generator", ())
        if kind is File:
            return self._all("file", [value._kept or str(value)])
        if kind is Handle:
            return self._all("agent", [value._data["uid"]])
        if is_exactly(value, "numpy", "ndarray"):
            return self._array(value)
        return self._reduced(value)

    def _array(self, value: Any) -> bytes:
        label = f"ndarray {value.dtype} {value.shape}"
        if value.dtype.names:
            # Field by field, since the padding between them holds whatever the memory did.
            return self._all(label, [value[name] for name in value.dtype.names])
        return self._all(label, value.flat) if value.dtype.hasobject else _joined(label, [value.tobytes()])

    def _reduced(self, value: Any) -> bytes:
        reducer: Any = copyreg.dispatch_table.get(type(value))
        if is_a(value, "ase.atoms", "Atoms"):
            from flowscope._values import atoms

            reducer = atoms.reduce
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return _joined(f"named {getattr(value, '__module__', '')}:{reduced}", ())
        maker, args, state, items, pairs = (*reduced, None, None, None)[:5]
        if isinstance(value, set | frozenset):
            args = frozenset(value)
        # The order in which attributes were set is no part of an object.
        if type(state) is dict and all(type(key) is str for key in state) and not hasattr(value, "keys"):
            state = dict(sorted(state.items()))
        return self._all("object", [maker, args, state, list(items or ()), list(pairs or ())])
