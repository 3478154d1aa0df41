"""Any other value: a pickle for a run's own processes, and a repr for everybody else."""

from __future__ import annotations

import hashlib
import io
import pickle
import sys
from typing import TYPE_CHECKING, Any

from flowscope._agent import Handle
from flowscope._errors import UnsupportedValue
from flowscope._file import File, keep, kept_file
from flowscope._values.classes import (
    GLOBAL_GENERATOR,
    class_name,
    find_class,
    is_a,
    is_global_generator,
)
from flowscope._values.digest import digest
from flowscope._values.nodes import Node, Refusal, python_node

if TYPE_CHECKING:
    from flowscope._values.decode import Decoder
    from flowscope._values.encode import Encoder

PROTOCOL = 5
MAX_REPR = 2000


class Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, run_dir: str | None) -> None:
        super().__init__(stream, PROTOCOL)
        self._run_dir = run_dir

    def persistent_id(self, value: Any) -> Any:
        """A file's path changes with its run's, as in a fork. Each process has its own global generator."""
        if is_global_generator(value):
            return GLOBAL_GENERATOR
        return keep(value, self._run_dir) if type(value) is File and self._run_dir else None

    def reducer_override(self, value: Any) -> Any:
        if is_a(value, "ase.atoms", "Atoms"):
            from flowscope._values import atoms

            return atoms.reduce(value)
        return (Handle, (value._data,)) if type(value) is Handle else NotImplemented


class Unpickler(pickle.Unpickler):
    run_dir = ""

    def persistent_load(self, data: Any) -> Any:
        if data == GLOBAL_GENERATOR:
            return find_class(GLOBAL_GENERATOR)
        return kept_file(self.run_dir, data)


def write(value: object, encoder: Encoder) -> Node:
    try:
        data = _dumps(value, encoder.run_dir)
    except OSError:
        raise
    except Exception as error:
        raise _refusal(value, error, encoder.run_dir, set()) from None
    encoder.use("bytes", len(data))
    try:
        identity = digest(value)
    except RecursionError:
        identity = hashlib.sha256(data).hexdigest()
    fields = {"class": class_name(type(value)), "repr": _repr(value), "digest": identity}
    return python_node("pickle", **fields, bytes=data)


def read(node: Node, decoder: Decoder) -> Any:
    unpickler = Unpickler(io.BytesIO(node["bytes"]))
    unpickler.run_dir = decoder.run_dir or ""
    try:
        return unpickler.load()
    except Exception as cause:
        name = node["class"].replace(":", ".")
        raise UnsupportedValue(
            f"A pickled {name} cannot be read by {sys.executable}: {cause}. Use the packages and the classes that it was made with."
        ) from cause


def _dumps(value: object, run_dir: str | None) -> bytes:
    stream = io.BytesIO()
    Pickler(stream, run_dir).dump(value)
    return stream.getvalue()


def _refusal(value: Any, error: Exception, run_dir: str | None, seen: set[int]) -> Refusal:
    """Follows attributes and items to the innermost part that cannot be pickled."""
    seen.add(id(value))
    fields = value if isinstance(value, dict) else {} if callable(value) else getattr(value, "__dict__", {})
    for step, part in enumerate(value) if isinstance(value, list | tuple) else fields.items():
        try:
            if id(part) not in seen:
                _dumps(part, run_dir)
        except Exception as inner:
            refusal = _refusal(part, inner, run_dir, seen)
            refusal.steps.append(step)
            return refusal
    name = type(value).__name__
    return Refusal(f"{'an' if name[0] in 'aeioAEIO' else 'a'} {name} that cannot be pickled ({error})")


def _repr(value: object) -> str:
    try:
        text = repr(value)
    except Exception:
        text = object.__repr__(value)
    return text if len(text) <= MAX_REPR else f"{text[:MAX_REPR]}…"
