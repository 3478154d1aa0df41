from __future__ import annotations

import datetime
import math
import sys
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from flowscope._agent import Handle
from flowscope._errors import UnsupportedValue
from flowscope._file import File, keep
from flowscope._future import Future
from flowscope._values import dates, exceptions, instances, langchain, pickles
from flowscope._values.blocks import MIN_ROWS, Blocks, Rows
from flowscope._values.classes import is_a, is_exactly
from flowscope._values.digest import digest
from flowscope._values.nodes import (
    LIMITS,
    MAX_DEPTH,
    MAX_SAFE_INTEGER,
    Encoded,
    Node,
    Refusal,
    custom_node,
    python_node,
)

Placeholder = Callable[[Future[Any]], int | None]

MAX_SHOWN_STEPS = 12


def encode(value: object, run_dir: str | None = None, label: str = "value") -> Encoded:
    """`label` is what an error calls the whole value."""
    return Encoder(run_dir).whole(value, label)


def encode_result(value: object, run_dir: str) -> Encoded:
    """For a value that is sent at once, so that its arrays need not be copied."""
    encoder = Encoder(run_dir)
    encoder.borrows = True
    return encoder.whole(value, "result")


def encode_arguments(
    args: tuple[Any, ...], kwargs: dict[str, Any], run_dir: str | None, placeholder: Placeholder
) -> Encoded:
    given = [*args, instances.Keywords(kwargs)] if kwargs else list(args)
    return Encoder(run_dir, placeholder).whole(given, "arguments")


def describe(value: object, run_dir: str | None = None) -> Encoded:
    """For errors, and for values that are only shown: nothing about them may fail."""
    try:
        return Encoder(run_dir, lenient=True).whole(value, "value")
    except Exception as error:
        return {"$": "opaque", "text": f"[unreadable: {error}]"}


class Encoder:
    def __init__(
        self, run_dir: str | None, placeholder: Placeholder | None = None, lenient: bool = False
    ) -> None:
        self.run_dir = run_dir
        self.lenient = lenient
        self.borrows = False
        #: From an earlier encoding of much the same value, whose nodes are given again for what has not changed.
        self.blocks: Blocks | None = None
        self._placeholder = placeholder
        self.depth = 0
        self.used = dict.fromkeys(LIMITS, 0)
        #: By id, each mutable object with its node. The object is held so that its id stays its own.
        self.seen: dict[int, tuple[object, Encoded]] = {}
        self.repeated: dict[int, int] = {}
        self.references = 0
        self._sharing = True

    def whole(self, value: object, label: str) -> Encoded:
        try:
            node = self.visit(value)
        except Refusal as refusal:
            place = _path(label, refusal.steps[::-1])
            raise UnsupportedValue(
                f"{place} is {refusal.what}, which {sys.executable} cannot record or send to a worker. {refusal.fix}"
            ) from None
        numbers = {id(self.seen[key][1]): number for key, number in self.repeated.items()}
        return _mark_shared(node, numbers) if numbers else node

    def child(self, step: str | int, value: object) -> Encoded:
        try:
            return self.visit(value)
        except Refusal as refusal:
            if self.lenient:
                return {"$": "opaque", "text": f"[{refusal.what}]"}
            refusal.steps.append(step)
            raise

    def apart(self, step: str | int, value: object) -> Encoded:
        """For a part that is read on its own, and so may share nothing with the rest."""
        sharing, self._sharing = self._sharing, False
        try:
            return self.child(step, value)
        finally:
            self._sharing = sharing

    def items(self, values: Iterable[object]) -> list[Encoded]:
        listed = list(values)
        self.use("elements", len(listed))
        if self.blocks and len(listed) >= MIN_ROWS:
            return self._in_blocks("items", [listed], lambda i: self.child(i, listed[i]))
        return [self.child(index, item) for index, item in enumerate(listed)]

    def mapping(self, value: dict[Any, Any]) -> Node:
        self.use("elements", len(value))
        is_map = not {str}.issuperset(map(type, value))
        # JavaScript would reorder keys that are numbers, and gives the other two a meaning.
        is_plain = not (is_map or "$" in value or "__proto__" in value or any(map(str.isdecimal, value)))
        if is_plain and not (self.blocks and len(value) >= MIN_ROWS):
            return {key: self.child(key, item) for key, item in value.items()}
        fields = value if type(value) is dict else dict(value.items())
        keys, items = list(fields), list(fields.values())

        def item(i: int) -> Encoded:
            return self.child(_step(keys[i], i), items[i])

        if is_plain:
            return dict(zip(keys, self._in_blocks("items", [items], item), strict=True))
        if is_map:
            entries = self._in_blocks("map", [keys, items], lambda i: [self.child(i, keys[i]), item(i)])
            return {"$": "map", "entries": entries}
        entries = self._in_blocks("object", [keys, items], lambda i: [keys[i], item(i)])
        return {"$": "object", "class": "", "entries": entries}

    def _in_blocks(
        self, form: str, columns: list[list[Any]], write: Callable[[int], Encoded]
    ) -> list[Encoded]:
        """`write` gives the node of a row of `columns`, in the form that is so named."""
        if not self.blocks or self.lenient or not self._sharing:
            return list(map(write, range(len(columns[0]))))
        return Rows(self, self.blocks, form, columns, write).nodes()

    def use(self, measure: str, amount: int) -> None:
        """Asked before a part is copied, so that a huge one is refused at once."""
        limit, text, fix = LIMITS[measure]
        if self.used[measure] + amount > limit:
            raise Refusal(f"past a value's limit of {text}", fix)
        self.used[measure] += amount

    def visit(self, value: Any) -> Encoded:
        kind = type(value)
        if kind is float:
            return _float(value)
        if kind is int:
            # Decimal has no limit on the digits that it converts.
            return value if abs(value) <= MAX_SAFE_INTEGER else {"$": "bigint", "text": f"{Decimal(value):f}"}
        if kind is str:
            self.use("characters", len(value))
            return value
        if value is None or kind is bool:
            return value
        if kind.__name__ == "TextAccessor" and isinstance(value, str):
            # A LangChain message's `text`, which is a subclass only so that it can be called.
            return self.visit(str(value))
        if kind is Future:
            return self._future(value)
        if id(value) in self.seen and self._sharing:
            self.references += 1
            return {"$": "ref", "id": self.repeated.setdefault(id(value), len(self.repeated))}
        return self._nested(value)

    def _future(self, future: Future[Any]) -> Node:
        index = self._placeholder(future) if self._placeholder else None
        if index is None:
            raise Refusal("a future", "Await it first.")
        return {"$": "future", "index": index}

    def _nested(self, value: Any) -> Encoded:
        if self.depth >= MAX_DEPTH:
            raise Refusal(f"nested more than {MAX_DEPTH} levels deep", "Flatten it.")
        tracked = self._sharing and not _is_immutable(value)
        if tracked:
            self.seen[id(value)] = (value, None)
        self.depth += 1
        try:
            node = self._object(value)
        except Refusal as refusal:
            if not self.lenient:
                raise
            node = {"$": "opaque", "text": f"[{refusal.what}]"}
        finally:
            self.depth -= 1
        if tracked:
            self.seen[id(value)] = (value, node)
        return node

    def _object(self, value: Any) -> Encoded:
        kind = type(value)
        if kind is list:
            return self.items(value)
        if kind is dict:
            return self.mapping(value)
        if kind is tuple:
            return python_node("tuple", value=self.items(value))
        if kind in (set, frozenset):
            node = {"$": "set", "items": self.items(_in_order(value))}
            return node if kind is set else python_node("frozenset", value=node)
        if kind in (bytes, bytearray):
            self.use("bytes", len(value))
            return {"$": "binary", "type": kind.__name__, "bytes": bytes(value)}
        if kind is File:
            return custom_node("file", keep(value, self.run_dir) if self.run_dir else {"path": str(value)})
        if kind is Handle:
            return custom_node("agent", dict(value._data))
        if isinstance(value, BaseException):
            return exceptions.write(value, self)
        written = dates.write(value) if kind is datetime.datetime else self._of_library(value)
        return written or instances.write(value, self) or pickles.write(value, self)

    def _of_library(self, value: Any) -> Node | None:
        if is_exactly(value, "numpy", "ndarray") or is_a(value, "numpy", "generic"):
            from flowscope._values import arrays

            return arrays.write(value, self)
        if is_exactly(value, "pandas", "DataFrame") or is_exactly(value, "pandas", "Series"):
            from flowscope._values import frames

            return frames.write(value, self)
        if is_a(value, "ase.atoms", "Atoms"):
            from flowscope._values import atoms

            return atoms.write(value, self)
        return langchain.write(value, self)


def _float(value: float) -> Encoded:
    if math.isfinite(value) and not value.is_integer():
        return value
    # As a plain number, 1.0 would come back as 1.
    text = repr(value)
    return {
        "$": "number",
        "text": {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity", "-0.0": "-0"}.get(text, text),
    }


def _is_immutable(value: object) -> bool:
    return isinstance(value, instances.IMMUTABLE) or is_a(value, "numpy", "generic")


def _in_order(items: set[Any] | frozenset[Any]) -> list[Any]:
    """A set's own order differs between processes, and must not decide whether two values are the same."""
    if all(type(item) is str for item in items) or all(type(item) is int for item in items):
        return sorted(items)
    try:
        return sorted(items, key=digest)
    except Exception:
        # The item that cannot be hashed is about to be refused, with its path.
        return list(items)


def _step(key: object, index: int) -> str | int:
    return key if isinstance(key, str | int) else index


def _path(label: str, steps: list[str | int]) -> str:
    shown = steps[:MAX_SHOWN_STEPS]
    text = "".join(
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{step!r}]" for step in shown
    )
    return label + text + ("…" if len(steps) > len(shown) else "")


def _mark_shared(node: Encoded, numbers: dict[int, int]) -> Encoded:
    """Which objects occur twice is known only after the whole pass."""
    marked: Encoded
    if type(node) is list:
        marked = [_mark_shared(item, numbers) for item in node]
    elif type(node) is dict:
        marked = {key: _mark_shared(item, numbers) for key, item in node.items()}
    else:
        return node
    return {"$": "shared", "id": numbers[id(node)], "value": marked} if id(node) in numbers else marked
