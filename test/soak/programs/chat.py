"""chat.ts in Python."""

import operator
from functools import reduce
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from work import mix, note, plain, seen

SPACE = ("soak",)

note("campaign")


class State(TypedDict, total=False):
    say: int
    replies: Annotated[list, operator.add]


def counting(key, salt):
    async def node(state, runtime):
        item = await runtime.store.aget(SPACE, key)
        count = (item.value["count"] if item else 0) + 1
        await runtime.store.aput(SPACE, key, {"count": count})
        x = mix(mix(reduce(mix, state["replies"], state["say"]), count), salt)
        await runtime.store.aput(SPACE, f"{key}-result", {"y": await seen(f"plain:{x}", plain(x))})
        return {}

    return node


def reply(state, runtime):
    left, right = (runtime.store.get(SPACE, f"{key}-result").value["y"] for key in ("left", "right"))
    return {"replies": [mix(left, right)]}


graph = (
    StateGraph(State)
    .add_node("left", counting("left", 1))
    .add_node("right", counting("right", 2))
    .add_node(reply)
    .add_edge(START, "left")
    .add_edge(START, "right")
    .add_edge(["left", "right"], "reply")
    .add_conditional_edges(
        "reply", lambda state: END if len(state["replies"]) % 4 == 0 else ["left", "right"]
    )
    .compile()
)
