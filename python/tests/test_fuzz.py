"""Damaged input to the protocol's reader and to the codec."""

import contextlib
import copy
import socket
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_vectors import VECTORS

from flowscope._link import Link, pack
from flowscope._values.decode import decode

NODES = [vector["node"] for vectors in VECTORS.values() for vector in vectors]
STRAYS = [None, -1, 1000, "", "this:s", "os:system", "__class__", [], {}, [[]]]


def containers_of(node):
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else None
    return [] if children is None else [node, *(one for child in children for one in containers_of(child))]


@settings(max_examples=500)
@given(st.sampled_from(NODES), st.sampled_from(STRAYS + NODES), st.data())
def test_a_damaged_value_that_is_not_trusted_imports_nothing_that_it_names(node, stray, data):
    damaged = [copy.deepcopy(node)]
    container = data.draw(st.sampled_from([one for one in containers_of(damaged) if one]))
    keys = list(container) if isinstance(container, dict) else range(len(container))
    container[data.draw(st.sampled_from(keys))] = copy.deepcopy(stray)
    before = repr(damaged)
    with contextlib.suppress(Exception):
        decode(damaged, trusted=False)
    assert repr(damaged) == before
    assert "this" not in sys.modules


@pytest.mark.parametrize("node", [{"$": "matrix"}, {"$": "ref", "id": 3}])
def test_a_damaged_value_is_refused_in_words(node):
    with pytest.raises(ValueError, match="damaged"):
        decode([node])


FIRST = {"t": "load", "module": "m"}
SECOND = b"".join(pack({"t": "job", "bytes": b"12"}))


@given(st.integers(0, len(SECOND) - 1))
def test_a_stream_that_is_cut_gives_its_whole_messages_and_then_ends(length):
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.sendall(b"".join(pack(FIRST)) + SECOND[:length])
    link = Link(ours.detach())
    assert link.receive() == FIRST
    with pytest.raises(EOFError):
        link.receive()
    link._disown()
