import operator
import os
import time
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send, interrupt

from flowscope import campaign, task, threads
from flowscope.langgraph import as_node, run_graph


@task
def simulate(x):
    with open("log", "a") as log:
        print("simulate", x, file=log)
    while os.path.exists(f"hold-{x}"):
        time.sleep(0.01)
    if os.path.exists(f"break-{x}"):
        raise ValueError(f"Diverged at {x}.")
    return x * 10


class State(TypedDict):
    radius: int
    points: int
    energies: Annotated[list, operator.add]
    verdict: Any


class Verdict(TypedDict):
    verdict: Any


def ask(_):
    return {"verdict": interrupt("Go on?") if os.path.exists("ask") else "unasked"}


@as_node
async def run(state):
    return {"energies": [await simulate(state["x"])]}


def fan_out(state):
    if os.path.exists("break-router"):
        raise ValueError("No route.")
    return [Send("run", {"x": state["radius"] + i}) for i in range(state["points"])]


graph = (
    StateGraph(State)
    .add_node("plan", lambda state: {"radius": state["radius"] * 2})
    .add_node(run)
    .add_node("review", StateGraph(Verdict).add_node(ask).add_edge(START, "ask").compile())
    .add_edge(START, "plan")
    .add_conditional_edges("plan", fan_out, ["run"])
    .add_edge("run", "review")
    .add_conditional_edges("review", lambda state: "plan" if state["radius"] < 4 else END, ["plan", END])
    .compile(name="search")
)


@campaign(backends={"compute": threads(workers=3)})
def search():
    return run_graph(graph, {"radius": 1, "points": 2}).result()
