"""A graph that keeps notes in its store. Each word of a message is something for the node to do."""

import time
from pathlib import Path
from typing import TypedDict

from langgraph.graph import StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import interrupt

from flowscope import task


class State(TypedDict, total=False):
    say: str
    seen: dict


@task
def measure():
    return int(Path("reading").read_text())


def count(store, key):
    # In place, as nodes often do.
    item = store.get(("lab",), key)
    value = item.value if item else {"n": 0}
    value["n"] += 1
    store.put(("lab",), key, value)


def act(state, config, runtime):
    store = runtime.store
    for word in state["say"].split():
        if word == "count":
            count(store, "count")
        if word == "mine":
            store.put((config["configurable"]["thread_id"],), "mine", {"n": 7})
        if word == "forget":
            store.delete(("lab",), "count")
        if word == "measure":
            store.put(("lab",), "reading", {"n": measure().result()})
        if word == "ask":
            interrupt("Go on?")
        if word == "fail" and Path("broken").exists():
            raise RuntimeError("broken")
        while word == "hang" and Path("held").exists():
            time.sleep(0.02)
    return {}


async def look(state, config, runtime):
    spaces = ("lab",), (config["configurable"]["thread_id"],)
    return {
        "seen": {item.key: item.value["n"] for one in spaces for item in await runtime.store.asearch(one)}
    }


class DiskStore(InMemoryStore):
    def batch(self, ops):
        with open("disk", "a") as disk:
            disk.writelines(f"{op.key}\n" for op in ops if getattr(op, "value", None))
        return super().batch(ops)


builder = StateGraph(State).add_sequence([act, look]).set_entry_point("act")
graph = builder.compile()
own = builder.compile(store=DiskStore())
