"""The values that one thing has over time, such as an agent's state, at about the cost of what has changed."""

from __future__ import annotations

from itertools import compress, count
from operator import is_not
from typing import Any

from flowscope._errors import UnsupportedValue
from flowscope._values.blocks import Block, Blocks, Key
from flowscope._values.encode import Encoder
from flowscope._values.nodes import Encoded, Node


class Series:
    def __init__(self) -> None:
        self._blocks: dict[Key, Block] = {}

    def encode(self, value: object, run_dir: str | None, label: str) -> Encoded:
        encoder, blocks = Encoder(run_dir), Blocks(self._blocks)
        encoder.blocks = blocks
        self._blocks = {}
        try:
            node = encoder.whole(value, label)
        except UnsupportedValue:
            # What a reused block shares has been counted twice against the limits.
            if not blocks.reused:
                raise
        else:
            if not (blocks.reused and blocks.hide_sharing(encoder.seen)):
                self._blocks = blocks.lasting(set(encoder.repeated))
                return node
        return self.encode(value, run_dir, label)


def find_patch(earlier: Any, later: Any) -> Node | None:
    """As docs/protocol.md has it, or None if the two are exactly the same. The engine finds what has only moved."""
    if earlier is later:
        return None
    # `==` would take True for 1.
    if type(earlier) is not type(later):
        return {"to": later}
    if type(later) is list:
        return _list_patch(earlier, later)
    if type(later) is dict:
        return _dict_patch(earlier, later)
    if earlier == later:
        return None
    if type(later) is bytes and later.startswith(earlier):
        return _appended(earlier, later)
    return {"to": later}


def _changes(earlier: list[Encoded], later: list[Encoded]) -> list[tuple[int, Node]]:
    """At the places that both have."""
    suspects = compress(count(), map(is_not, earlier, later))
    return [(i, patch) for i in suspects if (patch := find_patch(earlier[i], later[i]))]


def _appended(earlier: Any, later: Any) -> Node:
    return {"parts": [[0, len(earlier)], {"add": later[len(earlier) :]}]}


def _list_patch(earlier: list[Encoded], later: list[Encoded]) -> Node | None:
    changes = _changes(earlier, later)
    if not changes and len(earlier) == len(later):
        return None
    common = min(len(earlier), len(later))
    if 2 * sum("to" in patch for _, patch in changes) >= common:
        return {"to": later}
    parts: list[object] = []
    start = 0
    for index, patch in changes:
        parts += [[start, index], {"at": index, "patch": patch}]
        start = index + 1
    return {"parts": [*parts, [start, common], {"add": later[common:]}]}


def _dict_patch(earlier: Node, later: Node) -> Node | None:
    before, keys = list(earlier), list(later)
    if keys[: len(before)] != before:
        patches = (
            (key, find_patch(earlier[key], later[key]) if key in earlier else {"to": later[key]})
            for key in keys
        )
        return {"keys": {"to": keys}, "fields": [[key, patch] for key, patch in patches if patch]}
    fields = [[keys[i], patch] for i, patch in _changes(list(earlier.values()), list(later.values()))]
    if len(keys) == len(before):
        return {"fields": fields} if fields else None
    added = [[key, {"to": later[key]}] for key in keys[len(before) :]]
    return {"keys": _appended(before, keys), "fields": fields + added}
