import json
import random
from dataclasses import dataclass, field

import numpy as np
import pytest
from langchain_core.messages import AIMessage

from flowscope._values.encode import encode
from flowscope._values.series import Series, find_patch


@dataclass
class Point:
    x: list = field(default_factory=list)


class Opaque:
    def __init__(self):
        self.x = 0

    def __repr__(self):
        return "Opaque"


MAKERS = [
    lambda n: [n, float(n), True, 1, None, -0.0, 0.0, "text"][n % 8],
    lambda n: [[i] for i in range(n % 20)],
    lambda n: {"n": n, "inner": ([], {n})},
    lambda n: {key(i): [i] for key in [[str, int, "k{}".format][n % 3]] for i in range(17)},
    lambda n: np.arange(4.0) * n,
    lambda n: AIMessage(str(n)),
    lambda n: Point(),
]


def text_of(node):
    return json.dumps(node, default=bytes.hex)


def applied(earlier, patch):
    """As docs/protocol.md has it."""
    if patch is None or "to" in patch:
        return earlier if patch is None else patch["to"]
    if "fields" in patch:
        fields = dict(patch["fields"])
        return {
            key: applied(earlier.get(key), fields.get(key))
            for key in applied(list(earlier), patch.get("keys"))
        }
    joined = type(earlier)()
    for part in patch["parts"]:
        if isinstance(part, list):
            joined += earlier[part[0] : part[1]]
        else:
            joined += part["add"] if "add" in part else [applied(earlier[part["at"]], part["patch"])]
    return joined


def objects_in(value, found):
    if isinstance(value, int | float | str | None) or id(value) in found:
        return found
    found[id(value)] = value
    inner = getattr(value, "__dict__", value)
    if isinstance(inner, dict | list | tuple):
        for item in inner.values() if isinstance(inner, dict) else inner:
            objects_in(item, found)
    return found


def change(target, n, item):
    if isinstance(target, list):
        at = n % (len(target) + 1)
        target[at : at + n % 2] = [item][: n % 5]
    elif isinstance(target, dict):
        moved = target.pop(next(iter(target), None), 0) if n % 3 == 0 else item
        target[f"k{n % 4}"] = moved
    elif isinstance(target, set):
        target.add(n)
    elif isinstance(target, np.ndarray):
        target.flat[n % 4] = n
    elif isinstance(target, AIMessage):
        setattr(target, "content" if n % 2 else "extra", str(n))
    elif not isinstance(target, tuple):
        target.x = n if isinstance(target, Opaque) else item


@pytest.mark.parametrize("seed", range(6))
def test_after_any_changes_in_place_a_series_gives_what_a_fresh_encoding_does(seed):
    chance = random.Random(seed)
    state = [MAKERS[i % len(MAKERS)](i) for i in range(35)] + [Opaque() for _ in range(16)]
    series = Series()
    received = earlier = series.encode(state, None, "state")
    for _ in range(60):
        objects = list(objects_in(state, {}).values())
        item = (
            chance.choice(objects) if chance.random() < 0.05 else chance.choice(MAKERS)(chance.randrange(99))
        )
        change(chance.choice(objects), chance.randrange(99), item)
        node, fresh = series.encode(state, None, "state"), text_of(encode(state))
        patch = find_patch(earlier, node)
        assert (patch is None) == (text_of(earlier) == fresh)
        received, earlier = applied(received, patch), node
        assert text_of(node) == text_of(received) == fresh


def test_what_has_not_changed_is_neither_encoded_nor_sent_again():
    state = {"messages": [AIMessage(str(i)) for i in range(200)], "rows": np.ones((200, 9))}
    series = Series()
    earlier = series.encode(state, None, "state")
    state["messages"].append(AIMessage("more"))
    state["rows"] = np.vstack([state["rows"], np.zeros(9)])
    later = series.encode(state, None, "state")
    assert later["messages"][100] is earlier["messages"][100]
    assert len(text_of(find_patch(earlier, later))) < 1000


def test_a_growing_list_encodes_each_item_once():
    state, series, nodes = [], Series(), []
    for n in range(150):
        state.append(AIMessage(str(n)))
        nodes.append(series.encode(state, None, "state"))
    assert all(nodes[-1][n] is nodes[n][n] for n in range(16, 150))
    assert nodes[-1] == encode(state)


def rows():
    return [[n] for n in range(16)]


@pytest.mark.parametrize(
    "share",
    [
        lambda state: state["before"].append(state["outer"][3][5]),
        lambda state: state["after"].append(state["outer"][3][5]),
        lambda state: state["outer"].append(state["outer"][3]),
        lambda state: state.update(after=list(state["outer"])),
        lambda state: state["after"].append(list(state["outer"][3])),
    ],
    ids=["earlier", "later", "appended", "the same block", "a block within a block"],
)
def test_an_unchanged_object_that_comes_to_occur_twice_is_marked_as_shared(share):
    state, series = {"before": [], "outer": [rows() for _ in range(16)], "after": []}, Series()
    series.encode(state, None, "state")
    share(state)
    for _ in range(2):
        text = text_of(series.encode(state, None, "state"))
        assert '"shared"' in text
        assert text == text_of(encode(state))


def test_a_shared_object_counts_once_towards_the_limits():
    state, series = [["x" * 50_000_000], *rows()], Series()
    series.encode(state, None, "state")
    assert series.encode([*state, state[0]], None, "state")[-1] == {"$": "ref", "id": 0}
