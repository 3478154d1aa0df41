from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph

from flowscope import accept, campaign, inline, task
from flowscope.langgraph import run_graph


@task
def propose(place, attempt):
    return attempt


@task
def go_on(place):
    if Path(f"break-{place}").exists():
        raise ValueError(f"Broken after {place}.")


def decide(place):
    checks = {"positive": lambda value: value > 0}
    return accept(place, lambda earlier: propose(place, len(earlier)), checks=checks, max_attempts=2)


class State(TypedDict):
    total: int


def plain(state):
    value = decide("plain").result().value
    go_on("plain").result()
    return {"total": state["total"] + value}


async def awaiting(state):
    value = (await decide("awaiting")).value
    await go_on("awaiting")
    return {"total": state["total"] + value}


graph = StateGraph(State).add_sequence([plain, awaiting]).add_edge(START, "plain").compile()


@campaign(backends={"here": inline()})
async def decisions():
    return await run_graph(graph, {"total": (await decide("top")).value})
