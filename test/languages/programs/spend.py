from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from opentelemetry import trace

from flowscope import campaign, processes, task
from flowscope.langgraph import run_graph


@task
def leaf(n):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "small" if n == 0 else "large",
        "gen_ai.usage.input_tokens": 60,
        "gen_ai.usage.output_tokens": 40,
    }
    trace.get_tracer("spend").start_span("chat", attributes=attributes).end()
    return n


@task
async def parent(n):
    with open("ran", "a") as ran:
        print(n, file=ran)
    return await leaf(n)


class State(TypedDict):
    round: int


async def work(state):
    return {"round": await parent(state["round"]) + 1}


graph = (
    StateGraph(State)
    .add_node(work)
    .add_node("ask", lambda _: {"round": interrupt("Publish <it>?")})
    .add_edge(START, "work")
    .add_conditional_edges("work", lambda state: "work" if state["round"] < 3 else "ask")
    .compile()
)


@campaign(
    backends={"here": processes(workers=1)},
    limits={"tasks": 1, "core_hours": 5},
    notify=["sh", "-c", "cat >> heard"],
)
async def spend():
    return (await run_graph(graph, {"round": 0}))["round"]
