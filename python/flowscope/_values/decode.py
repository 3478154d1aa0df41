from __future__ import annotations

import array
import importlib
import importlib.util
import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from flowscope._agent import Handle
from flowscope._errors import UnsupportedValue
from flowscope._file import File, kept_file
from flowscope._values import dates, exceptions, instances, langchain, pickles, stand_ins
from flowscope._values.nodes import MAX_SAFE_INTEGER, Encoded, Node

T = TypeVar("T")

#: The codes of `array` and numpy for JavaScript's typed arrays.
TYPE_CODES = {
    "Int8Array": "b",
    "Uint8Array": "B",
    "Uint8ClampedArray": "B",
    "Int16Array": "h",
    "Uint16Array": "H",
    "Int32Array": "i",
    "Uint32Array": "I",
    "BigInt64Array": "q",
    "BigUint64Array": "Q",
    "Float32Array": "f",
    "Float64Array": "d",
}
#: For each type of a library, the module here that reads it and the package that it needs.
LIBRARIES = {
    "ndarray": ("arrays", "numpy"),
    "numpy": ("arrays", "numpy"),
    "DataFrame": ("frames", "pandas"),
    "Series": ("frames", "pandas"),
    "Atoms": ("atoms", "ase"),
}
REGEXP_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}


def decode(node: Encoded, run_dir: str | None = None, trusted: bool = True) -> Any:
    """A fresh copy each time, except that an array keeps the memory in which its message arrived."""
    return Decoder(run_dir, trusted=trusted).visit(node)


def decode_error(node: Encoded, run_dir: str | None = None, trusted: bool = True) -> BaseException:
    """JavaScript can throw any value."""
    thrown = decode(node, run_dir, trusted)
    return thrown if isinstance(thrown, BaseException) else Exception(thrown)


def decode_arguments(
    node: list[Encoded], arrivals: Sequence[Encoded], run_dir: str, trusted: bool = True
) -> tuple[list[Any], dict[str, Any]]:
    given = list(node)
    # As in JavaScript, an argument that is undefined leaves the default in place.
    while given and given[-1] == {"$": "undefined"}:
        given.pop()
    args = Decoder(run_dir, arrivals, trusted).visit(given)
    return (args[:-1], dict(args[-1])) if args and type(args[-1]) is instances.Keywords else (args, {})


class Decoder:
    def __init__(self, run_dir: str | None, arrivals: Sequence[Encoded] = (), trusted: bool = True) -> None:
        self.run_dir = run_dir
        #: Whether it may unpickle, and import what a value names. If not, nothing in a value is run.
        self.trusted = trusted
        self._arrivals = arrivals
        self._arrived: dict[int, Any] = {}
        self._shared: dict[int, Any] = {}

    def share(self, number: int | None, value: T) -> T:
        """A shared object must be known before its children can point back at it."""
        if number is not None:
            self._shared[number] = value
        return value

    def visit(self, node: Encoded, number: int | None = None) -> Any:
        kind = type(node)
        if kind is list:
            items: list[Any] = self.share(number, [])
            items.extend([self.visit(item) for item in node])
            return items
        if kind is not dict:
            # JSON writes a large whole double without a point.
            return float(node) if kind is int and abs(node) > MAX_SAFE_INTEGER else node
        if "$" not in node or node["$"] in ("object", "map"):
            return self.fill(self.share(number, {}), node)
        if node["$"] == "shared":
            return self.visit(node["value"], node["id"])
        return self.share(number, self._tagged(node, number))

    def fill(self, target: dict[Any, Any], node: Node) -> dict[Any, Any]:
        for key, item in node["entries"] if "$" in node else node.items():
            # The key first, since it may hold the first occurrence of something shared.
            name = key if type(key) is str else _hashable(self.visit(key))
            target[name] = self.visit(item)
        return target

    def _tagged(self, node: Node, number: int | None) -> Any:
        match node["$"]:
            case "undefined" | "hole":
                return None
            case "number":
                return float(node["text"])
            case "bigint":
                return int(Decimal(node["text"]))
            case "opaque":
                return node["text"]
            case "ref" if node["id"] in self._shared:
                return self._shared[node["id"]]
            case "future":
                return self._arrival(node["index"])
            case "boxed":
                return self.visit(node["value"])
            case "array":
                return self.visit(node["items"], number)
            case "set":
                return {_hashable(self.visit(item)) for item in node["items"]}
            case "date":
                return dates.from_ms(self.visit(node["ms"]))
            case "regexp":
                return re.compile(node["source"], sum(REGEXP_FLAGS.get(flag, 0) for flag in node["flags"]))
            case "binary":
                return self._binary(node)
            case "error":
                return exceptions.read(node, self, number)
            case "custom":
                return self._custom(node["type"], self.visit(node["data"]))
            case "python":
                return self._python(node, number)
            case kind:
                raise ValueError(
                    f"A value is damaged, or from a later Flowscope: its {kind!r} cannot be read."
                )

    def _python(self, node: Node, number: int | None) -> Any:
        match node["type"]:
            case "tuple":
                return tuple(self.visit(node["value"]))
            case "frozenset":
                return frozenset(self.visit(node["value"]))
            case "datetime":
                return dates.read(node)
            case "pickle":
                return pickles.read(node, self) if self.trusted else stand_ins.Opaque(node, node["repr"])
            case kind if kind in LIBRARIES:
                return self._of_library(kind, node)
            case _:
                return instances.read(node, self, number)

    def _binary(self, node: Node) -> Any:
        kind, data = node["type"], node["bytes"]
        if "shape" in node:
            return self._of_library("ndarray", node)
        if kind not in TYPE_CODES or kind == "Uint8Array":
            return bytearray(data) if kind == "bytearray" else bytes(data)
        if importlib.util.find_spec("numpy"):
            return self._of_library("ndarray", node)
        return array.array(TYPE_CODES[kind], data)

    def _of_library(self, kind: str, node: Node) -> Any:
        module, package = LIBRARIES[kind]
        if importlib.util.find_spec(package):
            return importlib.import_module(f"flowscope._values.{module}").read(node, self)
        if not self.trusted:
            return stand_ins.without_library(node, self, f"<{kind}: install {package} to read it>")
        raise UnsupportedValue(
            f"A value of the type {kind} needs {package}, which {sys.executable} does not have. Install it: {sys.executable} -m pip install {package}"
        )

    def _custom(self, kind: str, data: Any) -> Any:
        if kind == "file":
            return File(Path(data["path"])) if "path" in data else kept_file(self.run_dir or "", data)
        return Handle(data) if kind == "agent" else langchain.read(kind, data, self.trusted)

    def _arrival(self, index: int) -> Any:
        if index not in self._arrived:
            self._arrived[index] = decode(self._arrivals[index], self.run_dir, self.trusted)
        return self._arrived[index]


def _hashable(key: Any) -> Any:
    """JavaScript has no tuples, so an array that is a key stands for one."""
    if type(key) is list:
        return tuple(map(_hashable, key))
    try:
        hash(key)
    except TypeError:
        raise UnsupportedValue(
            f"A Map's key or a Set's item is {key!r}, which Python cannot hash. Use text, a number or an array."
        ) from None
    return key
