"""Two nodes and a subgraph that share a store. The nodes say which items they found as they started."""

import operator
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict, total=False):
    seen: Annotated[list, operator.add]


def putting(key):
    def node(state, runtime):
        store = runtime.store
        found = [item.key for item in store.search(("lab",)) if item.value["old"]]
        item = ("lab",), key, {"old": Path("held").exists()}
        if key == "kept":
            # A thread that lacks the node's context.
            with ThreadPoolExecutor() as pool:
                pool.submit(store.put, *item).result()
            return {}
        store.put(*item)
        while Path("held").exists():
            time.sleep(0.02)
        return {"seen": [found]} if key.startswith("top") else {}

    return node


def subgraph():
    nodes = [(key, putting(key)) for key in ("kept", "cut")]
    return StateGraph(State).add_sequence(nodes).set_entry_point("kept").compile()


builder = StateGraph(State)
for name, node in {"a": putting("top a"), "b": putting("top b"), "inner": subgraph()}.items():
    builder.add_node(name, node).add_edge(START, name)
graph = builder.compile()
