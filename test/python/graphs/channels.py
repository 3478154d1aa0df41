"""A dataclass state with an untracked key and a delta channel, a Command's Sends, and the graph's own breakpoint."""

import operator
import threading
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypedDict

from langgraph.channels import DeltaChannel, UntrackedValue
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send, interrupt

from flowscope import campaign
from flowscope.langgraph import as_node, run_graph


class Client:
    def __init__(self):
        self.lock = threading.Lock()

    def __repr__(self):
        return "hush" + "-hush"


def extend(items, writes):
    return [*items, *(item for write in writes for item in write)]


@dataclass
class State:
    scale: int = 1
    token: Annotated[Any, UntrackedValue] = None
    client: Annotated[Any, UntrackedValue] = None
    trail: Annotated[list, DeltaChannel(extend, snapshot_frequency=3)] = field(default_factory=list)
    messages: Annotated[list[dict], operator.add] = field(default_factory=list)


class Inner(TypedDict):
    x: int


inner = (
    StateGraph(Inner).add_node("add", lambda state: {"x": state["x"] + 1}).add_edge(START, "add").compile()
)


def has(state):
    return "+".join(key for key in ("token", "client") if getattr(state, key))


@as_node
def connect(state) -> Command[Literal["work"]]:
    client = Client()
    sends = [Send("work", {"x": x, "scale": state.scale, "client": client}) for x in (1, 2)]
    return Command(update={"client": client, "trail": ["connect"]}, goto=sends)


def work(job, config):
    x = run_graph(inner, {"x": job["x"] * job["scale"]}, config).result()["x"]
    return {"trail": [f"work {x} {'client' if job.get('client') else 'alone'}"]}


@as_node
def ask(state):
    return {"trail": [f"{interrupt('Again?')} {has(state)}"]}


graph = (
    StateGraph(State)
    .add_node(connect)
    .add_node(work)
    .add_node(ask)
    .add_node("report", lambda state: {"trail": [f"report {has(state)}"]})
    .add_edge(START, "connect")
    .add_edge("work", "ask")
    .add_conditional_edges("ask", lambda state: "report" if state.scale else END, ["report", END])
    .compile(interrupt_before=["report"])
)


@campaign
def channels():
    return run_graph(graph, State(token=Client())).result()["trail"]
