"""engine/values/python-vectors.test.ts holds the engine's codec to the same file."""

import json
from pathlib import Path

import pytest
import samples

from flowscope._values.decode import decode
from flowscope._values.encode import encode


def with_bytes(node):
    return bytes.fromhex(node["hex"]) if node.keys() == {"hex"} else node


VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text("utf-8"), object_hook=with_bytes)


def named(vectors):
    return pytest.mark.parametrize("vector", vectors, ids=[vector["python"] for vector in vectors])


@named(VECTORS["fromPython"])
def test_a_value_is_written_as_its_vector(vector):
    # As text, where 1 is not True and keys have an order.
    assert repr(encode(eval(vector["python"], vars(samples)))) == repr(vector["node"])


@named(VECTORS["fromPython"] + VECTORS["fromJavaScript"])
def test_a_vector_is_read_as_its_value(vector):
    samples.assert_same(decode(vector["node"]), eval(vector["python"], vars(samples)))
