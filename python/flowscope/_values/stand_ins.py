"""What a reader gets in place of a value whose class it may not import. Passed on, each is that value again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from flowscope._values.nodes import Node

if TYPE_CHECKING:
    from flowscope._values.decode import Decoder
    from flowscope._values.encode import Encoder


class Opaque:
    """A recorded value that was not opened, such as a pickle. It prints as the value did, and can be passed on."""

    def __init__(self, node: Node, text: str) -> None:
        self._node = node
        self._text = text
        #: As `module:name`.
        self.class_name: str = node.get("class", "")

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opaque) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> object:
        return self._node.get("digest", id(self))


class Fields(dict[Any, Any]):
    """The fields of a recorded dataclass, model, enum or kind of dict, as keys and as attributes."""

    __slots__ = ("_about",)

    def __init__(self, about: Node, fields: Any = ()) -> None:
        super().__init__(fields)
        self._about = about

    def __getattr__(self, name: str) -> Any:
        # Libraries probe for special names, and a record must not answer for them.
        if name.startswith("_") or name not in self:
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "_about":
            super().__setattr__(name, value)
        else:
            self[name] = value

    def __hash__(self) -> int:  # type: ignore[override]
        """An enum or a frozen dataclass may be a key."""
        return hash(frozenset(item for item in self.values() if isinstance(item, str | int | float)))

    def __repr__(self) -> str:
        return f"{_short_name(self._about)}({super().__repr__()})"


class NamedItems(tuple[Any, ...]):
    """A recorded named tuple."""

    _about: Node
    _names: list[str]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._names:
            raise AttributeError(name)
        return self[self._names.index(name)]

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._names, self, strict=True))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={item!r}" for name, item in self._asdict().items())
        return f"{_short_name(self._about)}({fields})"


CLASSES = (Opaque, Fields, NamedItems)


def read(node: Node, decoder: Decoder, number: int | None) -> Any:
    about = {key: item for key, item in node.items() if key != "value"}
    if node["type"] != "namedtuple":
        return decoder.fill(decoder.share(number, Fields(about)), node["value"])
    fields = decoder.visit(node["value"])
    items = NamedItems(fields.values())
    items._about, items._names = about, list(fields)
    return items


def without_library(node: Node, decoder: Decoder, advice: str) -> Any:
    if node["type"] == "Atoms":
        return read(node, decoder, None)
    if node["type"] == "numpy":
        return decoder.visit(node["value"])
    if node["type"] == "ndarray":
        return _nested(iter(decoder.visit(node["value"])), node["shape"])
    return Opaque(node, advice)


def write(value: Any, encoder: Encoder) -> Node:
    if isinstance(value, Opaque):
        encoder.use("bytes", len(value._node.get("bytes", b"")))
        return dict(value._node)
    fields = encoder.mapping(value._asdict() if isinstance(value, NamedItems) else value)
    return {**value._about, "data" if value._about["$"] == "custom" else "value": fields}


def _nested(items: Iterator[Any], shape: list[int]) -> Any:
    return [_nested(items, shape[1:]) for _ in range(shape[0])] if shape else next(items)


def _short_name(about: Node) -> str:
    return str(about.get("class", about["type"])).rpartition(":")[2]
